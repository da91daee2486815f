name: all instances ready is healthy
operation: InterpretHealth
observedObj:
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders, generation: 4}
  spec: {instances: 3}
  status: {observedGeneration: 4, readyInstances: 3}
output:
  healthy: true
---
name: a status from an earlier generation is not healthy
operation: InterpretHealth
observedObj:
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders, generation: 5}
  spec: {instances: 3}
  status: {observedGeneration: 4, readyInstances: 3}
output:
  healthy: false
---
name: a member reports the template's generation, and not its own primary
operation: InterpretStatus
observedObj:
  apiVersion: example.com/v1
  kind: Database
  metadata:
    name: orders
    generation: 4
    annotations: {resourcetemplate.karmada.io/generation: "2"}
  status: {observedGeneration: 4, readyInstances: 3, primary: orders-0}
output:
  status: {readyInstances: 3, resourceTemplateGeneration: 2, current: true}
---
name: instances are summed afresh, and observedGeneration waits for the last member
operation: AggregateStatus
desiredObj: &template
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders, generation: 2}
  status: {observedGeneration: 1, readyInstances: 40}
statusItems:
  - {clusterName: east, health: Healthy, status: {readyInstances: 3, resourceTemplateGeneration: 2, current: true}}
  - {clusterName: west, health: Unhealthy, status: {readyInstances: 2, resourceTemplateGeneration: 1, current: true}}
output:
  aggregatedStatus:
    <<: *template
    status:
      observedGeneration: 1
      readyInstances: 5
      clusters:
        - {name: east, health: Healthy}
        - {name: west, health: Unhealthy}
---
name: an instance needs the CPU of its proxy too
operation: InterpretReplica
desiredObj:
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders}
  spec: {instances: 3, cpu: 500m, proxyCpu: 100m}
output:
  replica: 3
  requires:
    resourceRequest: {cpu: 0.6}
---
name: a cluster gets its share of the instances
operation: ReviseReplica
inputReplicas: 1
desiredObj: &template
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders}
  spec: {instances: 3}
output:
  revised:
    <<: *template
    spec: {instances: 1}
---
name: the password goes where the database goes
operation: InterpretDependency
desiredObj:
  apiVersion: example.com/v1
  kind: Database
  metadata: {name: orders, namespace: shop}
  spec: {passwordSecret: orders-password}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: shop, name: orders-password}
