# Redis Enterprise for Kubernetes 8.0.20 (2c2f61d): redis_enterprise_{cluster,database}_api.md.
# Its controller is not public, so these follow the API reference alone.
name: "RedisEnterpriseCluster: not yet created"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: PendingCreation, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseCluster: its first pod starts"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: BootstrappingFirstPod, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseCluster: running"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: Running, specStatus: Valid}
output: {state: Healthy}
---
name: "RedisEnterpriseCluster: a rolling update"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: RunningRollingUpdate, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseCluster: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: Upgrade, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseCluster: a recovery"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: RecoveryReset, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseCluster: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: Running, specStatus: Invalid}
output: {state: Degraded}
---
name: "RedisEnterpriseCluster: a refused upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: InvalidUpgrade, specStatus: Valid}
output: {state: Degraded}
---
name: "RedisEnterpriseCluster: an error"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1
  kind: RedisEnterpriseCluster
  metadata: {name: shop, generation: 1}
  status: {state: Error, specStatus: Valid}
output: {state: Degraded}
---
name: "RedisEnterpriseDatabase: pending"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1alpha1
  kind: RedisEnterpriseDatabase
  metadata: {name: shop, generation: 1}
  status: {status: pending, specStatus: Valid}
output: {state: Progressing}
---
name: "RedisEnterpriseDatabase: active"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1alpha1
  kind: RedisEnterpriseDatabase
  metadata: {name: shop, generation: 1}
  status: {status: active, specStatus: Valid, observedGeneration: 1}
output: {state: Healthy}
---
name: "RedisEnterpriseDatabase: an update"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1alpha1
  kind: RedisEnterpriseDatabase
  metadata: {name: shop, generation: 2}
  status: {status: active-change-pending, specStatus: Valid, observedGeneration: 2}
output: {state: Progressing}
---
name: "RedisEnterpriseDatabase: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1alpha1
  kind: RedisEnterpriseDatabase
  metadata: {name: shop, generation: 2}
  status: {status: active, specStatus: Invalid, observedGeneration: 1}
output: {state: Degraded}
---
name: "RedisEnterpriseDatabase: a failed creation"
operation: InterpretHealth
observedObj:
  apiVersion: app.redislabs.com/v1alpha1
  kind: RedisEnterpriseDatabase
  metadata: {name: shop, generation: 1}
  status: {status: creation-failed, specStatus: Valid}
output: {state: Degraded}
