# KEDA v2.20.2. From apis/keda/v1alpha1/{condition,scaledobject}_types.go, controllers/keda/{scaledobject,scaledjob}_controller.go,
# pkg/scaling/executor/{scale_scaledobjects,scale_jobs}.go and pkg/fallback/fallback.go.
name: "ScaledObject: created"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'Unknown'}
    - {type: Active, status: 'Unknown'}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False'}
output: {state: Progressing}
---
name: "ScaledObject: ready, before the first poll"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'Unknown'}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
output: {state: Healthy}
---
name: "ScaledObject: scaling"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    health: {s0-queue: {numberOfFailures: 0, status: Happy}}
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Healthy}
---
name: "ScaledObject: cooling down"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'False', reason: ScalerCooldown}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Healthy}
---
name: "ScaledObject: idle at zero"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'True', reason: ScalingDisabled}
output: {state: Healthy}
---
name: "ScaledObject: paused"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1, annotations: {autoscaling.keda.sh/paused: 'true'}}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'True', reason: ScaledObjectPaused}
output: {state: Suspended}
---
name: "ScaledObject: paused at a count"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1, annotations: {autoscaling.keda.sh/paused-replicas: '0'}}
  spec: {}
  status:
    pausedReplicaCount: 0
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'True', reason: ScaledObjectPaused}
output: {state: Suspended}
---
# A judgement: the controller calls it paused.
name: "ScaledObject: only scaling in is paused"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 1, annotations: {autoscaling.keda.sh/paused-scale-in: 'true'}}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'True', reason: ScaledObjectPaused}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Suspended}
---
name: "ScaledObject: its target is absent"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: ScaledObjectCheckFailed, message: no such Deployment}
    - {type: Active, status: 'Unknown', reason: UnknownState}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
output: {state: Degraded}
---
name: "ScaledObject: every trigger fails"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: TriggerError}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'False', reason: FailedGetExternalMetric}
output: {state: Degraded}
---
# A judgement: a trigger has failed, and no work is under way.
name: "ScaledObject: one trigger of two fails"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'Unknown', reason: PartialTriggerError}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Degraded}
---
name: "ScaledObject: on its fallback"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    health: {s0-queue: {numberOfFailures: 4, status: Failing}}
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'True', reason: FallbackExists}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Degraded}
---
# A judgement: it cannot scale, though this also shows briefly after a start.
name: "ScaledObject: its HPA gets no metrics"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False'}
    - {type: HPAActive, status: 'False', reason: FailedGetExternalMetric}
output: {state: Degraded}
---
name: "ScaledObject: repaired and resumed"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledObjectReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'False', reason: NoFallbackFound}
    - {type: Paused, status: 'False', reason: ScaledObjectUnpaused}
    - {type: HPAActive, status: 'True', reason: HPAActive}
output: {state: Healthy}
---
name: "ScaledJob: created"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'Unknown'}
    - {type: Active, status: 'Unknown'}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False'}
output: {state: Progressing}
---
name: "ScaledJob: starting jobs"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledJobReady}
    - {type: Active, status: 'True', reason: ScalerActive}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False'}
output: {state: Healthy}
---
name: "ScaledJob: idle"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledJobReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False'}
output: {state: Healthy}
---
name: "ScaledJob: paused"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 1, annotations: {autoscaling.keda.sh/paused: 'true'}}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledJobReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'True', reason: ScaledJobPaused}
output: {state: Suspended}
---
name: "ScaledJob: an invalid trigger"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: ScaledJobCheckFailed}
    - {type: Active, status: 'Unknown', reason: UnknownState}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False'}
output: {state: Degraded}
---
name: "ScaledJob: repaired and resumed"
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ScaledJobReady}
    - {type: Active, status: 'False', reason: ScalerNotActive}
    - {type: Fallback, status: 'Unknown'}
    - {type: Paused, status: 'False', reason: ScaledJobUnpaused}
output: {state: Healthy}
