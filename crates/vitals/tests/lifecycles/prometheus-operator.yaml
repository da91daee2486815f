# The Prometheus operator v0.93.0. From pkg/apis/monitoring/v1/types.go, pkg/prometheus/operator.go, pkg/alertmanager/operator.go
# and pkg/operator/{statefulset_reporter,operator,status,config_resource}.go.
name: "Prometheus: created"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 0
    updatedReplicas: 0
    availableReplicas: 0
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'False', reason: StatefulSetNotFound, observedGeneration: 1, message: its StatefulSet is not found}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Progressing}
---
name: "Prometheus: starting"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 0
    unavailableReplicas: 2
    conditions:
    - {type: Available, status: 'False', reason: NoPodReady, observedGeneration: 1, message: a container is unready}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Progressing}
---
name: "Prometheus: ready"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Healthy}
---
name: "Prometheus: ready, with nothing to scrape"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'True', reason: NoSelectedResources, observedGeneration: 1}
output: {state: Healthy}
---
# A judgement: it has yet to be reconciled.
name: "Prometheus: just after the operator restarts"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'Unknown', reason: NotFound, observedGeneration: 1, message: not found}
output: {state: Progressing}
---
name: "Prometheus: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Progressing}
---
name: "Prometheus: an update, before a pod is replaced"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 0
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 2}
    - {type: Reconciled, status: 'True', observedGeneration: 2}
output: {state: Progressing}
---
name: "Prometheus: an update"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 1
    availableReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Available, status: 'Degraded', reason: SomePodsNotReady, observedGeneration: 2, message: a container is unready}
    - {type: Reconciled, status: 'True', observedGeneration: 2}
output: {state: Progressing}
---
name: "Prometheus: paused"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2, paused: true}
  status:
    paused: true
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 2}
    - {type: Reconciled, status: 'True', observedGeneration: 2}
output: {state: Suspended}
---
name: "Prometheus: an edit failed"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 2}
    - {type: Reconciled, status: 'False', reason: ReconciliationFailed, observedGeneration: 2, message: no such Secret}
output: {state: Degraded}
---
name: "Prometheus: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: shop, generation: 3}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 3}
    - {type: Reconciled, status: 'True', observedGeneration: 3}
output: {state: Healthy}
---
name: "Alertmanager: created"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Alertmanager
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 0
    updatedReplicas: 0
    availableReplicas: 0
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'False', reason: StatefulSetNotFound, observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Progressing}
---
name: "Alertmanager: ready"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Alertmanager
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Healthy}
---
name: "Alertmanager: an update"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Alertmanager
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 1
    availableReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Available, status: 'Degraded', reason: SomePodsNotReady, observedGeneration: 2, message: a container is unready}
    - {type: Reconciled, status: 'True', observedGeneration: 2}
output: {state: Progressing}
---
name: "Alertmanager: an edit failed"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: Alertmanager
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 2}
    - {type: Reconciled, status: 'False', reason: ReconciliationFailed, observedGeneration: 2, message: no such Secret}
output: {state: Degraded}
---
name: "ThanosRuler: created"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ThanosRuler
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 0
    updatedReplicas: 0
    availableReplicas: 0
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'False', reason: StatefulSetNotFound, observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Progressing}
---
name: "ThanosRuler: ready"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ThanosRuler
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 1}
    - {type: Reconciled, status: 'True', observedGeneration: 1}
output: {state: Healthy}
---
name: "ThanosRuler: an update"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ThanosRuler
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 1
    availableReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Available, status: 'Degraded', reason: SomePodsNotReady, observedGeneration: 2, message: a container is unready}
    - {type: Reconciled, status: 'True', observedGeneration: 2}
output: {state: Progressing}
---
name: "ThanosRuler: an edit failed"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ThanosRuler
  metadata: {name: shop, generation: 2}
  spec: {replicas: 2}
  status:
    paused: false
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 0
    conditions:
    - {type: Available, status: 'True', observedGeneration: 2}
    - {type: Reconciled, status: 'False', reason: ReconciliationFailed, observedGeneration: 2, message: no such Secret}
output: {state: Degraded}
---
name: "ServiceMonitor: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "ServiceMonitor: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]
output: {state: Healthy}
---
name: "ServiceMonitor: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]
output: {state: Progressing}
---
name: "ServiceMonitor: refused"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2, message: no such Secret}]
output: {state: Degraded}
---
name: "ServiceMonitor: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'True', observedGeneration: 3}]
output: {state: Healthy}
---
name: "PrometheusRule: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: PrometheusRule
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "PrometheusRule: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: PrometheusRule
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]
output: {state: Healthy}
---
name: "PrometheusRule: refused"
operation: InterpretHealth
observedObj:
  apiVersion: monitoring.coreos.com/v1
  kind: PrometheusRule
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    bindings:
    - resource: prometheuses
      name: main
      conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2, message: a rule does not parse}]
output: {state: Degraded}
