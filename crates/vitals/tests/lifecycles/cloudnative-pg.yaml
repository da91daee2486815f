# CloudNativePG after 1.30 (a95a534db): api/v1/cluster_types.go, internal/controller/cluster_*.go,
# pkg/resources/status/transactions.go, pkg/reconciler/hibernation/status.go.
name: "Cluster: its primary is being made"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Setting up primary
    instances: 1
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'False', reason: NotFound}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
output: {state: Progressing}
---
name: "Cluster: a replica is being made"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Creating a new replica
    instances: 2
    readyInstances: 1
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: ready"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Healthy}
---
name: "Cluster: a backup is running"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
    - {type: LastBackupSucceeded, status: 'False', reason: BackupStarted}
output: {state: Healthy}
---
name: "Cluster: more instances are asked for"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {instances: 5}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {instances: 3}
  status:
    phase: Upgrading cluster
    instances: 3
    readyInstances: 2
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: its primary restarts"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {instances: 3}
  status:
    phase: Primary instance is being restarted without a switchover
    instances: 3
    readyInstances: 2
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: waiting for a supervised switchover"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {instances: 3, primaryUpdateStrategy: supervised}
  status:
    phase: Waiting for user action
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: failing over"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Failing over
    instances: 3
    readyInstances: 2
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Progressing}
---
name: "Cluster: hibernated"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1, annotations: {cnpg.io/hibernation: 'on'}}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'False', reason: NotFound}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
    - {type: cnpg.io/hibernation, status: 'True', reason: Hibernated}
output: {state: Suspended}
---
name: "Cluster: not reconciled, as asked"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1, annotations: {cnpg.io/reconciliationLoop: disabled}}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Suspended}
---
name: "Cluster: its log cannot be archived"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'False', reason: ContinuousArchivingFailing, message: exit status 2}
output: {state: Degraded}
---
name: "Cluster: its objects are refused"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {instances: 3}
  status:
    phase: Unable to create required cluster objects
    instances: 3
    readyInstances: 3
    phaseReason: over quota
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Degraded}
---
name: "Cluster: beyond recovery"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status:
    phase: Cluster is unrecoverable and needs manual intervention
    instances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'False', reason: NotFound}
    - {type: Ready, status: 'False', reason: ClusterIsNotReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
output: {state: Degraded}
---
name: "Cluster: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, generation: 3}
  spec: {instances: 3}
  status:
    phase: Cluster in healthy state
    instances: 3
    readyInstances: 3
    conditions:
    - {type: Initialized, status: 'True', reason: BootstrapCompleted}
    - {type: ConsistentSystemID, status: 'True', reason: Unique}
    - {type: Ready, status: 'True', reason: ClusterIsReady}
    - {type: ContinuousArchiving, status: 'True', reason: ContinuousArchivingSuccess}
    - {type: LastBackupSucceeded, status: 'True', reason: LastBackupSucceeded}
output: {state: Healthy}
