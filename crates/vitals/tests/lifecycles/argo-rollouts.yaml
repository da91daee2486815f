# Argo Rollouts, 9f8d111d8 (after v1.10.0-rc1). From utils/rollout/rolloututil.go, utils/conditions/conditions.go,
# rollout/{sync,controller}.go, analysis/analysis.go, experiments/{experiment,conditions,controller}.go and pkg/apis/rollouts/v1alpha1.
name: "Rollout: created"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '1'
    phase: Progressing
    replicas: 3
    updatedReplicas: 3
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Progressing, status: 'True', reason: ReplicaSetUpdated}
    - {type: Available, status: 'False', reason: AvailableReason}
output: {state: Progressing}
---
name: "Rollout: ready"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '1'
    phase: Healthy
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'True', reason: RolloutHealthy}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Available, status: 'True', reason: AvailableReason}
output: {state: Healthy}
---
name: "Rollout: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '1'
    phase: Healthy
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'True', reason: RolloutHealthy}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Available, status: 'True', reason: AvailableReason}
output: {state: Progressing}
---
name: "Rollout: an update"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Progressing
    replicas: 4
    updatedReplicas: 1
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Progressing, status: 'True', reason: ReplicaSetUpdated}
output: {state: Progressing}
---
name: "Rollout: held at a step"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Paused
    replicas: 3
    updatedReplicas: 1
    availableReplicas: 3
    message: CanaryPauseStep
    controllerPause: true
    pauseConditions: [{reason: CanaryPauseStep}]
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Progressing, status: 'Unknown', reason: RolloutPaused}
    - {type: Paused, status: 'True', reason: RolloutPaused}
output: {state: Suspended}
---
name: "Rollout: resumed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Progressing
    replicas: 3
    updatedReplicas: 1
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Progressing, status: 'Unknown', reason: RolloutResumed}
    - {type: Paused, status: 'False', reason: RolloutPaused}
output: {state: Progressing}
---
name: "Rollout: paused by hand when ready"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, paused: true, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Paused
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Paused, status: 'True', reason: RolloutPaused}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
output: {state: Suspended}
---
name: "Rollout: blue-green, switched, with the old pods kept for a while"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {blueGreen: {activeService: shop}}}
  status:
    observedGeneration: '2'
    phase: Healthy
    replicas: 6
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'True', reason: RolloutHealthy}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
output: {state: Healthy}
---
name: "Rollout: a routed canary, promoted, with the old pods kept for a while"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {trafficRouting: {istio: {}}}}}
  status:
    observedGeneration: '2'
    phase: Healthy
    replicas: 6
    updatedReplicas: 3
    availableReplicas: 6
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Paused, status: 'False', reason: RolloutPaused}
    - {type: Progressing, status: 'True', reason: ReplicaSetUpdated}
    - {type: Completed, status: 'True', reason: RolloutCompleted}
output: {state: Healthy}
---
name: "Rollout: a pod is replaced"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Progressing
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 2
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Progressing, status: 'True', reason: ReplicaSetNotAvailable}
    - {type: Available, status: 'False', reason: AvailableReason}
output: {state: Progressing}
---
# A judgement: the controller keeps trying until its deadline.
name: "Rollout: a quota refuses pods"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Progressing
    replicas: 3
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Progressing, status: 'True', reason: ReplicaSetUpdated}
    - {type: ReplicaFailure, status: 'True', reason: FailedCreate, message: over the quota}
output: {state: Progressing}
---
name: "Rollout: past its deadline"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Degraded
    replicas: 4
    updatedReplicas: 1
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded, message: the new pods timed out}
output: {state: Degraded}
---
name: "Rollout: aborted, with the old version serving"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Degraded
    replicas: 3
    availableReplicas: 3
    abort: true
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Paused, status: 'False', reason: RolloutPaused}
    - {type: Progressing, status: 'False', reason: RolloutAborted, message: a metric failed}
output: {state: Degraded}
---
name: "Rollout: retried"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '2'
    phase: Progressing
    replicas: 3
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Healthy, status: 'False', reason: RolloutHealthy, message: not healthy}
    - {type: Completed, status: 'False', reason: RolloutCompleted}
    - {type: Paused, status: 'False', reason: RolloutPaused}
    - {type: Progressing, status: 'Unknown', reason: RolloutRetry}
output: {state: Progressing}
---
name: "Rollout: an invalid edit"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 3}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '3'
    phase: Degraded
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'True', reason: RolloutHealthy}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: InvalidSpec, status: 'True', reason: InvalidSpec, message: no such Service}
output: {state: Degraded}
---
name: "Rollout: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 4}
  spec: {replicas: 3, strategy: {canary: {}}}
  status:
    observedGeneration: '4'
    phase: Healthy
    replicas: 3
    updatedReplicas: 3
    availableReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: AvailableReason}
    - {type: Paused, status: 'False', reason: RolloutPaused}
    - {type: Completed, status: 'True', reason: RolloutCompleted}
    - {type: Healthy, status: 'True', reason: RolloutHealthy}
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
output: {state: Healthy}
---
name: "AnalysisRun: running"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {phase: Running, startedAt: '2026-03-01T10:00:00Z', metricResults: [{name: errors, phase: Running}]}
output: {state: Progressing}
---
name: "AnalysisRun: running, with a failure within its limit"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 3}
  spec: {}
  status: {phase: Running, startedAt: '2026-03-01T10:00:00Z', metricResults: [{name: errors, phase: Running, failed: 1, measurements: [{phase: Failed}]}]}
output: {state: Progressing}
---
name: "AnalysisRun: passed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 4}
  spec: {}
  status: {phase: Successful, startedAt: '2026-03-01T10:00:00Z', metricResults: [{name: errors, phase: Successful}]}
output: {state: Healthy}
---
name: "AnalysisRun: passed, though a dry run failed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 4}
  spec: {}
  status: {phase: Successful, startedAt: '2026-03-01T10:00:00Z', dryRunSummary: {count: 1, failed: 1}, metricResults: [{name: errors, phase: Failed, dryRun: true}]}
output: {state: Healthy}
---
name: "AnalysisRun: failed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 4}
  spec: {}
  status: {phase: Failed, message: too many failures, startedAt: '2026-03-01T10:00:00Z', metricResults: [{name: errors, phase: Failed}]}
output: {state: Degraded}
---
name: "AnalysisRun: an invalid spec"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {phase: Error, message: an argument has no value}
output: {state: Degraded}
---
name: "AnalysisRun: inconclusive"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: shop, generation: 4}
  spec: {}
  status: {phase: Inconclusive, startedAt: '2026-03-01T10:00:00Z', metricResults: [{name: errors, phase: Inconclusive}]}
output: {state: Unknown}
---
name: "Experiment: created"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    phase: Pending
    templateStatuses: [{name: trial, status: Progressing, replicas: 1, updatedReplicas: 1, readyReplicas: 0, availableReplicas: 0}]
    conditions:
    - {type: Progressing, status: 'True', reason: ReplicaSetUpdated}
output: {state: Progressing}
---
# A judgement: it runs to an end, as a Job does.
name: "Experiment: running"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: shop, generation: 3}
  spec: {duration: 1h}
  status:
    phase: Running
    availableAt: '2026-03-01T10:00:00Z'
    templateStatuses: [{name: trial, status: Running, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}]
    conditions:
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
output: {state: Progressing}
---
name: "Experiment: passed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: shop, generation: 4}
  spec: {}
  status:
    phase: Successful
    templateStatuses: [{name: trial, status: Successful, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}]
    conditions:
    - {type: Progressing, status: 'False', reason: ExperimentCompleted}
output: {state: Healthy}
---
name: "Experiment: its analysis failed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: shop, generation: 4}
  spec: {}
  status:
    phase: Failed
    analysisRuns: [{name: errors, phase: Failed}]
    templateStatuses: [{name: trial, status: Running, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}]
    conditions:
    - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
output: {state: Degraded}
---
name: "Experiment: an invalid spec"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: InvalidSpec, status: 'True', reason: InvalidSpec, message: a template has no selector}
output: {state: Degraded}
---
name: "Rollout: its workload has been edited"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, generation: 2, annotations: {rollout.argoproj.io/workload-generation: '5'}}
  spec: {workloadRef: {kind: Deployment, name: shop}}
  status: {observedGeneration: '2', workloadObservedGeneration: '4', phase: Healthy}
output: {state: Progressing}
