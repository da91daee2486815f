# Strimzi after 1.2 (8541da1e33): operator-common's StatusUtils.java; cluster-operator's AbstractOperator.java, KafkaAssemblyOperator.java,
# AbstractConnectOperator.java and KafkaConnectAssemblyOperator.java; topic-operator's BatchingTopicController.java.
name: "Kafka: being created"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 0
    conditions:
    - {type: NotReady, status: 'True', reason: Creating}
output: {state: Progressing}
---
name: "Kafka: ready"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "Kafka: ready, with a warning"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    conditions:
    - {type: Warning, status: 'True', reason: KafkaStorage, message: one ephemeral broker loses its data at a restart}
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "Kafka: a rolling update"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Progressing}
---
name: "Kafka: paused, and then edited"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
  status:
    observedGeneration: 1
    conditions:
    - {type: ReconciliationPaused, status: 'True'}
output: {state: Suspended}
---
name: "Kafka: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    conditions:
    - {type: NotReady, status: 'True', reason: InvalidResourceException, message: two listeners share a port}
output: {state: Degraded}
---
name: "Kafka: a broker never starts"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    conditions:
    - {type: NotReady, status: 'True', reason: TimeoutException, message: a pod took over 300 s}
output: {state: Degraded}
---
name: "Kafka: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, generation: 3}
  status:
    observedGeneration: 3
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "KafkaTopic: ready"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "KafkaTopic: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Progressing}
---
name: "KafkaTopic: ready, with a setting that is ignored"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Warning, status: 'True', reason: InvalidConfig, message: a property is ignored}
output: {state: Healthy}
---
name: "KafkaTopic: paused"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 1, annotations: {strimzi.io/pause-reconciliation: 'true'}}
  status:
    observedGeneration: 1
    conditions:
    - {type: ReconciliationPaused, status: 'True'}
output: {state: Suspended}
---
name: "KafkaTopic: unmanaged"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 1, annotations: {strimzi.io/managed: 'false'}}
  status:
    observedGeneration: 1
    conditions:
    - {type: Unmanaged, status: 'True'}
output: {state: Suspended}
---
name: "KafkaTopic: fewer partitions are asked for"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    conditions:
    - {type: Ready, status: 'False', reason: NotSupported, message: partitions only grow}
output: {state: Degraded}
---
name: "KafkaTopic: Kafka refuses it"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: KafkaError, message: too few brokers}
output: {state: Degraded}
---
name: "KafkaTopic: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: shop, generation: 3}
  status:
    observedGeneration: 3
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "KafkaConnector: Ready before it has a worker"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    connectorStatus: {connector: {state: UNASSIGNED}, tasks: []}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Progressing}
---
name: "KafkaConnector: running"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    connectorStatus: {connector: {state: RUNNING}, tasks: [{id: 0, state: RUNNING}]}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "KafkaConnector: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 1
    connectorStatus: {connector: {state: RUNNING}, tasks: [{id: 0, state: RUNNING}]}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Progressing}
---
name: "KafkaConnector: paused"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 2}
  spec: {state: paused}
  status:
    observedGeneration: 2
    connectorStatus: {connector: {state: PAUSED}, tasks: [{id: 0, state: PAUSED}]}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Suspended}
---
name: "KafkaConnector: stopped"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 2}
  spec: {state: stopped}
  status:
    observedGeneration: 2
    connectorStatus: {connector: {state: STOPPED}, tasks: []}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Suspended}
---
name: "KafkaConnector: a task has failed"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 1}
  status:
    observedGeneration: 1
    connectorStatus: {connector: {state: RUNNING}, tasks: [{id: 0, state: RUNNING}, {id: 1, state: FAILED}]}
    conditions:
    - {type: NotReady, status: 'True', reason: Throwable, message: task 1 has failed}
output: {state: Degraded}
---
name: "KafkaConnector: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 2}
  status:
    observedGeneration: 2
    conditions:
    - {type: NotReady, status: 'True', reason: ConnectRestException, message: no such class}
output: {state: Degraded}
---
name: "KafkaConnector: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: shop, generation: 3}
  status:
    observedGeneration: 3
    connectorStatus: {connector: {state: RUNNING}, tasks: [{id: 0, state: RUNNING}]}
    autoRestart: {count: 1}
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
