# Zalando postgres-operator 2.0 (a7aaad0a): pkg/apis/acid.zalan.do/v1/const.go, pkg/cluster/{cluster,sync}.go.
name: "postgresql: being created"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: Creating}
output: {state: Progressing}
---
name: "postgresql: running"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: Running}
output: {state: Healthy}
---
name: "postgresql: an update"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: Updating}
output: {state: Progressing}
---
name: "postgresql: a failed creation"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: CreateFailed}
output: {state: Degraded}
---
name: "postgresql: a failed update"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: UpdateFailed}
output: {state: Degraded}
---
name: "postgresql: a failed sync"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: SyncFailed}
output: {state: Degraded}
---
name: "postgresql: a bad manifest"
operation: InterpretHealth
observedObj:
  apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: shop, generation: 1}
  spec: {numberOfInstances: 2}
  status: {PostgresClusterStatus: Invalid}
output: {state: Degraded}
