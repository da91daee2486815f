# Kubernetes 1.25 to 1.34: kinds and versions that Karmada has no rule for, and a CronJob's first run.
name: "CronJob: before its first run"
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {}
output: {state: Healthy}
---
name: "CronJob: during its first run"
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {lastScheduleTime: '2026-05-04T08:00:00Z', active: [{name: shop-1}]}
output: {state: Healthy}
---
name: "CronJob: its only run is over, with no success"
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {lastScheduleTime: '2026-05-04T08:00:00Z'}
output: {state: Degraded}
---
name: "HorizontalPodAutoscaler v1: new"
operation: InterpretHealth
observedObj:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {currentReplicas: 0, desiredReplicas: 0}
output: {state: Progressing}
---
name: "HorizontalPodAutoscaler v1: scaling"
operation: InterpretHealth
observedObj:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata:
    name: shop
    annotations:
      autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"},{"type":"ScalingActive","status":"True"}]'
  spec: {}
  status: {currentReplicas: 2, desiredReplicas: 2}
output: {state: Healthy}
---
name: "HorizontalPodAutoscaler v1: no metrics"
operation: InterpretHealth
observedObj:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata:
    name: shop
    annotations:
      autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"},{"type":"ScalingActive","status":"False","reason":"FailedGetResourceMetric"}]'
  spec: {}
  status: {currentReplicas: 2, desiredReplicas: 0}
output: {state: Degraded}
---
name: "HorizontalPodAutoscaler v2beta2: no target"
operation: InterpretHealth
observedObj:
  apiVersion: autoscaling/v2beta2
  kind: HorizontalPodAutoscaler
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {conditions: [{type: AbleToScale, status: 'False', reason: FailedGetScale}]}
output: {state: Degraded}
---
name: "ReplicationController: no pod is ready"
operation: InterpretHealth
observedObj:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status: {observedGeneration: 1, replicas: 2}
output: {state: Progressing}
---
name: "ReplicationController: ready"
operation: InterpretHealth
observedObj:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, availableReplicas: 2}
output: {state: Healthy}
---
name: "ResourceQuota: in use"
operation: InterpretHealth
observedObj:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {hard: {pods: '10'}, used: {pods: '10'}}
output: {state: Healthy}
---
name: "NetworkPolicy: with the empty status of 1.25"
operation: InterpretHealth
observedObj:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {}
output: {state: Healthy}
---
name: "ResourceClaim: not yet used by a pod"
operation: InterpretHealth
observedObj:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {}
output: {state: Healthy}
---
name: "ValidatingAdmissionPolicy: checked"
operation: InterpretHealth
observedObj:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {observedGeneration: 1, typeChecking: {}}
output: {state: Healthy}
---
name: "FlowSchema: in force"
operation: InterpretHealth
observedObj:
  apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
  kind: FlowSchema
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {conditions: [{type: Dangling, status: 'False', reason: Found}]}
output: {state: Healthy}
---
name: "FlowSchema: no such priority level"
operation: InterpretHealth
observedObj:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {conditions: [{type: Dangling, status: 'True', reason: NotFound}]}
output: {state: Degraded}
---
name: "Namespace: active"
operation: InterpretHealth
observedObj:
  apiVersion: v1
  kind: Namespace
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {phase: Active}
output: {state: Healthy}
