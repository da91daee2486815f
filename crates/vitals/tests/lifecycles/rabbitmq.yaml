# RabbitMQ cluster-operator 2.22 (06cda8e8): api/v1beta1/rabbitmqcluster_status.go, internal/status, and its rabbitmqcluster_controller.go.
name: "RabbitmqCluster: no StatefulSet yet"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: AllReplicasReady, status: Unknown, reason: MissingStatefulSet}
    - {type: ClusterAvailable, status: Unknown, reason: CouldNotRetrieveEndpoints}
    - {type: NoWarnings, status: Unknown, reason: MissingStatefulSet}
    - {type: ReconcileSuccess, status: Unknown, reason: Initialising}
output: {state: Progressing}
---
name: "RabbitmqCluster: its pods are starting"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1}
  status:
    quorumStatus: unavailable
    conditions:
    - {type: AllReplicasReady, status: 'False', reason: NotAllPodsReady}
    - {type: ClusterAvailable, status: 'False', reason: NoEndpointsAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: Unknown, reason: Initialising}
output: {state: Progressing}
---
name: "RabbitmqCluster: ready"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Healthy}
---
name: "RabbitmqCluster: ready, with a warning"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'False', reason: MemoryRequestAndLimitDifferent}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Healthy}
---
name: "RabbitmqCluster: two nodes, of which a quorum can spare neither"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1}
  spec: {replicas: 2}
  status:
    observedGeneration: 1
    quorumStatus: 'quorum-critical: shop-server-0, shop-server-1'
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Healthy}
---
name: "RabbitmqCluster: a rolling update"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    quorumStatus: ok (1 unavailable)
    conditions:
    - {type: AllReplicasReady, status: 'False', reason: NotAllPodsReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Progressing}
---
name: "RabbitmqCluster: paused"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 1, labels: {rabbitmq.com/pauseReconciliation: 'true'}}
  status:
    observedGeneration: 1
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'False', reason: reconciliation paused}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Suspended}
---
name: "RabbitmqCluster: scaled to zero"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 2}
  spec: {replicas: 0}
  status:
    observedGeneration: 2
    quorumStatus: unavailable
    conditions:
    - {type: AllReplicasReady, status: 'False', reason: ScaledToZero}
    - {type: ClusterAvailable, status: 'False', reason: NoEndpointsAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Suspended}
---
name: "RabbitmqCluster: fewer nodes are asked for"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 1
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'False', reason: UnsupportedOperation, message: a cluster only grows}
output: {state: Degraded}
---
name: "RabbitmqCluster: no TLS secret"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 1
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'False', reason: TLSError, message: no such secret}
output: {state: Degraded}
---
name: "RabbitmqCluster: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: shop, generation: 3}
  status:
    observedGeneration: 3
    quorumStatus: ok
    conditions:
    - {type: AllReplicasReady, status: 'True', reason: AllPodsAreReady}
    - {type: ClusterAvailable, status: 'True', reason: AtLeastOneEndpointAvailable}
    - {type: NoWarnings, status: 'True', reason: NoWarnings}
    - {type: ReconcileSuccess, status: 'True', reason: Success}
output: {state: Healthy}
