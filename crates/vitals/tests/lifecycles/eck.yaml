# Elastic Cloud on Kubernetes after 3.5 (7b93383d8): pkg/apis/elasticsearch/v1/status.go, pkg/controller/common/status.go,
# pkg/controller/elasticsearch/{elasticsearch_controller,reconcile/state}.go, pkg/controller/kibana/controller.go.
name: "Elasticsearch: being created"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1}
  status:
    phase: ApplyingChanges
    health: unknown
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'False'}
    - {type: RunningDesiredVersion, status: Unknown}
    - {type: ElasticsearchIsReachable, status: 'False', message: its service has no endpoint}
output: {state: Progressing}
---
name: "Elasticsearch: ready"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1}
  status:
    phase: Ready
    health: green
    availableNodes: 3
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Healthy}
---
name: "Elasticsearch: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 2}
  status:
    phase: ApplyingChanges
    health: yellow
    availableNodes: 2
    observedGeneration: 2
    conditions:
    - {type: ReconciliationComplete, status: 'False'}
    - {type: RunningDesiredVersion, status: 'False'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Progressing}
---
name: "Elasticsearch: red while a node restarts"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 2}
  status:
    phase: ApplyingChanges
    health: red
    availableNodes: 2
    observedGeneration: 2
    conditions:
    - {type: ReconciliationComplete, status: 'False'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Progressing}
---
name: "Elasticsearch: data leaves a node"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 2}
  status:
    phase: MigratingData
    health: green
    availableNodes: 3
    observedGeneration: 2
    conditions:
    - {type: ReconciliationComplete, status: 'False'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Progressing}
---
name: "Elasticsearch: replica shards have no place"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1}
  status:
    phase: Ready
    health: yellow
    availableNodes: 3
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Progressing}
---
name: "Elasticsearch: its orchestration is paused"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1, annotations: {eck.k8s.elastic.co/pause-orchestration: 'true'}}
  status:
    phase: Ready
    health: green
    availableNodes: 3
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
    - {type: OrchestrationPaused, status: 'True'}
output: {state: Suspended}
---
name: "Elasticsearch: unmanaged"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1, annotations: {eck.k8s.elastic.co/managed: 'false'}}
  status:
    phase: Ready
    health: green
    availableNodes: 3
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Suspended}
---
name: "Elasticsearch: primary shards are lost"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 1}
  status:
    phase: Ready
    health: red
    availableNodes: 3
    observedGeneration: 1
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Degraded}
---
name: "Elasticsearch: a node cannot be emptied"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 2}
  status:
    phase: Stalled
    health: green
    availableNodes: 3
    observedGeneration: 2
    conditions:
    - {type: ReconciliationComplete, status: 'False'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Degraded}
---
name: "Elasticsearch: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 2}
  status:
    phase: Invalid
    health: unknown
    availableNodes: 3
    observedGeneration: 2
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Degraded}
---
name: "Elasticsearch: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  metadata: {name: shop, generation: 3}
  status:
    phase: Ready
    health: green
    availableNodes: 3
    observedGeneration: 3
    conditions:
    - {type: ReconciliationComplete, status: 'True'}
    - {type: RunningDesiredVersion, status: 'True'}
    - {type: ElasticsearchIsReachable, status: 'True'}
output: {state: Healthy}
---
name: "Kibana: waiting for Elasticsearch"
operation: InterpretHealth
observedObj:
  apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  metadata: {name: shop, generation: 1}
  spec: {count: 1}
  status: {associationStatus: Pending, elasticsearchAssociationStatus: Pending, observedGeneration: 1}
output: {state: Progressing}
---
# Red means only that its Deployment is not Available.
name: "Kibana: red while its pod starts"
operation: InterpretHealth
observedObj:
  apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  metadata: {name: shop, generation: 1}
  spec: {count: 1}
  status: {health: red, count: 1, associationStatus: Established, elasticsearchAssociationStatus: Established, observedGeneration: 1}
output: {state: Progressing}
---
name: "Kibana: ready"
operation: InterpretHealth
observedObj:
  apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  metadata: {name: shop, generation: 1}
  spec: {count: 1}
  status: {health: green, count: 1, availableNodes: 1, associationStatus: Established, elasticsearchAssociationStatus: Established, observedGeneration: 1}
output: {state: Healthy}
---
name: "Kibana: an update"
operation: InterpretHealth
observedObj:
  apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  metadata: {name: shop, generation: 2}
  spec: {count: 1}
  status: {health: green, count: 2, availableNodes: 1, associationStatus: Established, elasticsearchAssociationStatus: Established, observedGeneration: 2}
output: {state: Progressing}
---
name: "Kibana: its link to Elasticsearch has failed"
operation: InterpretHealth
observedObj:
  apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  metadata: {name: shop, generation: 2}
  spec: {count: 1}
  status: {health: green, count: 1, availableNodes: 1, associationStatus: Failed, elasticsearchAssociationStatus: Failed, observedGeneration: 2}
output: {state: Degraded}
