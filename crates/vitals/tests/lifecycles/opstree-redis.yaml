# OT-Container-Kit redis-operator after 0.26 (5dd04e17): api/{redis,rediscluster}/v1beta2, internal/controller/rediscluster/rediscluster_controller.go.
# Redis has no case: its status is always empty, so no state can be read from it.
name: "RedisCluster: its pods are starting"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 1}
  spec: {clusterSize: 3}
  status: {state: Initializing}
output: {state: Progressing}
---
name: "RedisCluster: its nodes are joining"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 1}
  spec: {clusterSize: 3}
  status: {state: Bootstrap, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
output: {state: Progressing}
---
name: "RedisCluster: ready"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 1}
  spec: {clusterSize: 3}
  status: {state: Ready, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
output: {state: Healthy}
---
name: "RedisCluster: an update"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 2}
  spec: {clusterSize: 3}
  status: {state: Initializing, readyLeaderReplicas: 2, readyFollowerReplicas: 3}
output: {state: Progressing}
---
name: "RedisCluster: not reconciled, as asked"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 1, annotations: {rediscluster.opstreelabs.in/skip-reconcile: 'true'}}
  spec: {clusterSize: 3}
  status: {state: Ready, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
output: {state: Suspended}
---
name: "RedisCluster: a node has failed"
operation: InterpretHealth
observedObj:
  apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  metadata: {name: shop, generation: 1}
  spec: {clusterSize: 3}
  status: {state: Failed, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
output: {state: Degraded}
