# KServe, aaac4e294 (after v0.20.0). From pkg/apis/serving/v1beta1/inference_service_status.go and
# pkg/controller/v1beta1/inferenceservice/{controller,components/predictor}.go.
# observedGeneration is that of a Deployment or a Knative Service below it, not its own.
name: "InferenceService: created"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: InProgress, states: {activeModelState: '', targetModelState: Loading}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'False', reason: MinimumReplicasUnavailable}
    - {type: Ready, status: 'False', reason: MinimumReplicasUnavailable}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Progressing}
---
name: "InferenceService: ready"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
---
name: "InferenceService: ready, after its autoscaler changed the Deployment"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 4
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
---
name: "InferenceService: ready, after an edit that left the Deployment alone"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
---
name: "InferenceService: an update"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    modelStatus: {transitionStatus: InProgress, states: {activeModelState: Loaded, targetModelState: Loading}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: MinimumReplicasAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Progressing}
---
name: "InferenceService: an update that only a reason shows"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: MinimumReplicasAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Progressing}
---
name: "InferenceService: stopped"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1, annotations: {serving.kserve.io/stop: 'true'}}
  spec: {}
  status:
    conditions:
    - {type: IngressReady, status: 'False', reason: Stopped}
    - {type: PredictorReady, status: 'False', reason: Stopped}
    - {type: Ready, status: 'False', reason: Stopped}
    - {type: Stopped, status: 'True', severity: Info}
output: {state: Suspended}
---
name: "InferenceService: the first model does not load"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: BlockedByFailedLoad, states: {activeModelState: '', targetModelState: FailedToLoad}, lastFailureInfo: {reason: ModelLoadFailed}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'False', reason: MinimumReplicasUnavailable}
    - {type: Ready, status: 'False', reason: MinimumReplicasUnavailable}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Degraded}
---
name: "InferenceService: a new model does not load"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    modelStatus: {transitionStatus: BlockedByFailedLoad, states: {activeModelState: Loaded, targetModelState: FailedToLoad}, lastFailureInfo: {reason: ModelLoadFailed}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: MinimumReplicasAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Degraded}
---
name: "InferenceService: an edit that no runtime supports"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: InvalidSpec, states: {activeModelState: Loaded, targetModelState: FailedToLoad}, lastFailureInfo: {reason: NoSupportingRuntime}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Degraded}
---
name: "InferenceService: past its deadline"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    modelStatus: {transitionStatus: InProgress, states: {activeModelState: Loaded, targetModelState: Pending}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'False', reason: ProgressDeadlineExceeded}
    - {type: Ready, status: 'False', reason: ProgressDeadlineExceeded}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Degraded}
---
name: "InferenceService: repaired, with the old failure still listed"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    observedGeneration: 3
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}, lastFailureInfo: {reason: ModelLoadFailed}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: PredictorReady, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Ready, status: 'True'}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
---
name: "InferenceService: ready, on Knative"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: LatestDeploymentReady, status: 'True', severity: Info}
    - {type: PredictorConfigurationReady, status: 'True', severity: Info}
    - {type: PredictorReady, status: 'True'}
    - {type: PredictorRouteReady, status: 'True', severity: Info}
    - {type: Ready, status: 'True'}
    - {type: RoutesReady, status: 'True', severity: Info}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
---
name: "InferenceService: idle at zero, on Knative"
operation: InterpretHealth
observedObj:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    modelStatus: {transitionStatus: InProgress, states: {activeModelState: Loaded, targetModelState: Pending}}
    conditions:
    - {type: IngressReady, status: 'True'}
    - {type: LatestDeploymentReady, status: 'True', severity: Info}
    - {type: PredictorConfigurationReady, status: 'True', severity: Info}
    - {type: PredictorReady, status: 'True'}
    - {type: PredictorRouteReady, status: 'True', severity: Info}
    - {type: Ready, status: 'True'}
    - {type: RoutesReady, status: 'True', severity: Info}
    - {type: Stopped, status: 'False', severity: Info}
output: {state: Healthy}
