# Argo Workflows, f016ad89eb (the time of v4.1.2). From pkg/apis/workflow/v1alpha1/{workflow_phase,workflow_types,cron_workflow_types}.go,
# workflow/controller/operator.go, workflow/cron/{operator,controller}.go and workflow/util/util.go.
name: "Workflow: waiting for a lock"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {phase: Pending, message: another run holds the lock}
output: {state: Progressing}
---
name: "Workflow: running"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    phase: Running
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Running}}
    conditions:
    - {type: PodRunning, status: 'True'}
output: {state: Progressing}
---
name: "Workflow: running, after an attempt failed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 4}
  spec: {}
  status:
    phase: Running
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Retry, phase: Running}, b: {type: Pod, phase: Failed}, c: {type: Pod, phase: Running}}
    conditions:
    - {type: PodRunning, status: 'True'}
output: {state: Progressing}
---
name: "Workflow: suspended by hand"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 4}
  spec: {suspend: true}
  status:
    phase: Running
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Steps, phase: Running}, b: {type: Pod, phase: Succeeded}}
    conditions:
    - {type: PodRunning, status: 'False'}
output: {state: Suspended}
---
name: "Workflow: at a suspend step"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 4}
  spec: {}
  status:
    phase: Running
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Steps, phase: Running}, b: {type: Suspend, phase: Running}}
    conditions:
    - {type: PodRunning, status: 'False'}
output: {state: Progressing}
---
name: "Workflow: succeeded"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 5}
  spec: {}
  status:
    phase: Succeeded
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Succeeded}}
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: Completed, status: 'True'}
output: {state: Healthy}
---
name: "Workflow: succeeded at the second attempt"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 6}
  spec: {}
  status:
    phase: Succeeded
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Retry, phase: Succeeded}, b: {type: Pod, phase: Failed}, c: {type: Pod, phase: Succeeded}}
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: Completed, status: 'True'}
output: {state: Healthy}
---
# A judgement: the run did its work.
name: "Workflow: succeeded, with a faulty metric"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 5}
  spec: {}
  status:
    phase: Succeeded
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Succeeded}}
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: MetricsError, status: 'True', message: a gauge has no value}
    - {type: Completed, status: 'True'}
output: {state: Healthy}
---
name: "Workflow: failed"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 5}
  spec: {}
  status:
    phase: Failed
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Failed}}
    message: a step ended with code 1
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: Completed, status: 'True'}
output: {state: Degraded}
---
name: "Workflow: an error"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    phase: Error
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Error}}
    message: its pod is gone
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: Completed, status: 'True'}
output: {state: Degraded}
---
name: "Workflow: retried"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, generation: 6}
  spec: {}
  status:
    phase: Running
    startedAt: '2026-03-01T10:00:00Z'
    nodes: {a: {type: Pod, phase: Pending}}
    conditions:
    - {type: PodRunning, status: 'False'}
    - {type: Completed, status: 'False'}
output: {state: Progressing}
---
# A judgement: nothing is written until a run is due, even for an invalid spec.
name: "CronWorkflow: before its first run"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 1}
  spec: {schedules: ['0 * * * *']}
output: {state: Healthy}
---
name: "CronWorkflow: during a run"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 2}
  spec: {schedules: ['0 * * * *']}
  status: {phase: Active, lastScheduledTime: '2026-03-01T10:00:00Z', active: [{name: shop-1}], succeeded: 0, failed: 0}
output: {state: Healthy}
---
name: "CronWorkflow: between runs"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 3}
  spec: {schedules: ['0 * * * *']}
  status: {phase: Active, lastScheduledTime: '2026-03-01T10:00:00Z', succeeded: 9, failed: 1}
output: {state: Healthy}
---
name: "CronWorkflow: between runs, before version 3.6"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 3}
  spec: {schedules: ['0 * * * *']}
  status: {lastScheduledTime: '2026-03-01T10:00:00Z'}
output: {state: Healthy}
---
name: "CronWorkflow: suspended"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 4}
  spec: {schedules: ['0 * * * *'], suspend: true}
  status: {phase: Active, lastScheduledTime: '2026-03-01T10:00:00Z', succeeded: 1, failed: 0}
output: {state: Suspended}
---
# A judgement: it starts no more runs, as asked.
name: "CronWorkflow: its stop strategy was met"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 4}
  spec: {schedules: ['0 * * * *']}
  status: {phase: Stopped, lastScheduledTime: '2026-03-01T10:00:00Z', succeeded: 1, failed: 0}
output: {state: Suspended}
---
name: "CronWorkflow: an invalid spec"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 5}
  spec: {schedules: ['0 * * * *']}
  status:
    phase: Active
    lastScheduledTime: '2026-03-01T10:00:00Z'
    succeeded: 1
    failed: 0
    conditions:
    - {type: SpecError, status: 'True', message: no such template}
output: {state: Degraded}
---
name: "CronWorkflow: a run is refused"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 5}
  spec: {schedules: ['0 * * * *']}
  status:
    phase: Active
    lastScheduledTime: '2026-03-01T10:00:00Z'
    succeeded: 1
    failed: 1
    conditions:
    - {type: SubmissionError, status: 'True', message: a webhook refused it}
output: {state: Degraded}
---
name: "CronWorkflow: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 7}
  spec: {schedules: ['0 * * * *']}
  status: {phase: Active, lastScheduledTime: '2026-03-01T10:00:00Z', succeeded: 2, failed: 1, conditions: []}
output: {state: Healthy}
---
name: "CronWorkflow: it has run and never succeeded"
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {phase: Active, failed: 5, succeeded: 0}
output: {state: Degraded}
