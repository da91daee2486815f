# Crunchy PGO after 6.0 (0fbac3062): pkg/apis/postgres-operator.crunchydata.com/v1beta1/postgrescluster_types.go,
# internal/controller/postgrescluster/{controller,pgbackrest,volumes}.go.
name: "PostgresCluster: being created"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 1
    instances: [{name: db, replicas: 2, updatedReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'False', reason: RepoHostNotReady, observedGeneration: 1}
    - {type: PGBackRestReplicaRepoReady, status: 'False', reason: StanzaNotCreated, observedGeneration: 1}
    - {type: PGBackRestReplicaCreate, status: 'False', reason: RepoBackupNotComplete, observedGeneration: 1}
output: {state: Progressing}
---
name: "PostgresCluster: ready"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 1
    instances: [{name: db, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 1}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 1}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 1}
output: {state: Healthy}
---
name: "PostgresCluster: ready, with no backups"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: [{name: db, replicas: 2}]}
  status: {observedGeneration: 1, instances: [{name: db, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]}
output: {state: Healthy}
---
name: "PostgresCluster: an update"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 2}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 2
    instances: [{name: db, replicas: 2, readyReplicas: 2, updatedReplicas: 1}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 2}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 2}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 2}
output: {state: Progressing}
---
name: "PostgresCluster: an update that has reached no pod"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 2}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 2
    instances: [{name: db, replicas: 2, readyReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 2}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 2}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 2}
output: {state: Progressing}
---
# A count of zero is left out, and nothing tells why.
name: "PostgresCluster: no instance is ready"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 1
    instances: [{name: db, replicas: 2, updatedReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 1}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 1}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 1}
output: {state: Progressing}
---
name: "PostgresCluster: paused"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 2}
  spec: {instances: [{name: db, replicas: 2}], paused: true}
  status:
    observedGeneration: 1
    instances: [{name: db, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 1}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 1}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 1}
    - {type: Progressing, status: 'False', reason: Paused, observedGeneration: 2}
output: {state: Suspended}
---
name: "PostgresCluster: shut down"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 2}
  spec: {instances: [{name: db, replicas: 2}], shutdown: true}
  status:
    observedGeneration: 2
    instances: [{name: db}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'False', reason: RepoHostNotReady, observedGeneration: 2}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 2}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 2}
output: {state: Suspended}
---
name: "PostgresCluster: a failed restore"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 2}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 2
    instances: [{name: db}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 2}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 2}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 2}
    - {type: PostgresDataInitialized, status: 'False', reason: PGBackRestRestoreFailed, observedGeneration: 2}
output: {state: Degraded}
---
name: "PostgresCluster: restored"
operation: InterpretHealth
observedObj:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: shop, generation: 3}
  spec: {instances: [{name: db, replicas: 2}]}
  status:
    observedGeneration: 3
    instances: [{name: db, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]
    conditions:
    - {type: PGBackRestRepoHostReady, status: 'True', reason: RepoHostReady, observedGeneration: 3}
    - {type: PGBackRestReplicaRepoReady, status: 'True', reason: StanzaCreated, observedGeneration: 3}
    - {type: PGBackRestReplicaCreate, status: 'True', reason: RepoBackupComplete, observedGeneration: 3}
    - {type: PostgresDataInitialized, status: 'True', reason: PGBackRestRestoreComplete, observedGeneration: 3}
output: {state: Healthy}
