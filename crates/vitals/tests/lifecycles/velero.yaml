# Velero after 1.18 (d30d389b5): pkg/apis/velero/v1/{backup,restore,schedule,backupstoragelocation}_types.go,
# pkg/controller/{schedule,backup_storage_location}_controller.go.
name: "Backup: queued"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: Queued, queuePosition: 2}
output: {state: Progressing}
---
name: "Backup: next in line"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: ReadyToStart}
output: {state: Progressing}
---
name: "Backup: new"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: New}
output: {state: Progressing}
---
name: "Backup: under way"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: InProgress, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Backup: waiting for plugins"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: WaitingForPluginOperations, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Backup: finishing, with errors"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: FinalizingPartiallyFailed, errors: 2, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Backup: complete, with warnings"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: Completed, warnings: 3, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Healthy}
---
name: "Backup: a partial failure"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: PartiallyFailed, errors: 2, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Degraded}
---
name: "Backup: a failure"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: Failed, failureReason: the server restarted, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Degraded}
---
name: "Backup: refused"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop, generation: 1}
  status: {phase: FailedValidation, validationErrors: [no such location]}
output: {state: Degraded}
---
name: "Restore: new"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: New}
output: {state: Progressing}
---
name: "Restore: under way"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: InProgress, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Restore: waiting for plugins"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: WaitingForPluginOperations, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Restore: finishing, with errors"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: FinalizingPartiallyFailed, errors: 2, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Progressing}
---
name: "Restore: complete, with warnings"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: Completed, warnings: 3, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Healthy}
---
name: "Restore: a partial failure"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: PartiallyFailed, errors: 2, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Degraded}
---
name: "Restore: a failure"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: Failed, failureReason: the server restarted, startTimestamp: '2026-03-01T10:00:00Z'}
output: {state: Degraded}
---
name: "Restore: refused"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Restore
  metadata: {name: shop, generation: 1}
  status: {phase: FailedValidation, validationErrors: [no such location]}
output: {state: Degraded}
---
name: "Schedule: new"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, generation: 1}
  status: {phase: New}
output: {state: Progressing}
---
name: "Schedule: enabled"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, generation: 1}
  status: {phase: Enabled}
output: {state: Healthy}
---
name: "Schedule: paused"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, generation: 2}
  spec: {paused: true}
  status: {phase: Enabled}
output: {state: Suspended}
---
name: "Schedule: a bad schedule"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, generation: 3}
  status: {phase: FailedValidation, validationErrors: [too few fields]}
output: {state: Degraded}
---
name: "Schedule: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, generation: 4}
  status: {phase: Enabled, lastBackup: '2026-03-01T10:00:00Z'}
output: {state: Healthy}
---
name: "BackupStorageLocation: available"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: BackupStorageLocation
  metadata: {name: shop, generation: 1}
  status: {phase: Available}
output: {state: Healthy}
---
name: "BackupStorageLocation: its bucket is out of reach"
operation: InterpretHealth
observedObj:
  apiVersion: velero.io/v1
  kind: BackupStorageLocation
  metadata: {name: shop, generation: 1}
  status: {phase: Unavailable, message: no such bucket}
output: {state: Degraded}
