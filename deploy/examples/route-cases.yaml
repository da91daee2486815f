name: a route with no status yet is not healthy
operation: InterpretHealth
observedObj:
  apiVersion: example.com/v1
  kind: Route
  metadata: {name: shop}
output:
  healthy: false
---
name: the template names the clusters that have not accepted it
operation: AggregateStatus
desiredObj: &template
  apiVersion: example.com/v1
  kind: Route
  metadata: {name: shop}
statusItems:
  - {clusterName: east, health: Healthy}
  - {clusterName: west, health: Unhealthy}
output:
  aggregatedStatus:
    <<: *template
    status: {state: Pending, reason: not accepted in west}
---
name: a member keeps its status when the manifest is applied again
operation: Retain
desiredObj: &manifest
  apiVersion: example.com/v1
  kind: Route
  metadata: {name: shop}
  spec: {host: new.example.com}
observedObj:
  <<: *manifest
  spec: {host: old.example.com}
  status: {state: Accepted}
output:
  retained:
    <<: *manifest
    status: {state: Accepted}
