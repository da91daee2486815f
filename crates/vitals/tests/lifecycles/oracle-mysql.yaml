# MySQL Operator 9.1.0-2.2.2 (aec777a): mysqloperator/controller/diagnose.py,
# mysqloperator/controller/innodbcluster/{cluster_controller,operator_cluster}.py.
name: "InnoDBCluster: pending"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: PENDING, onlineInstances: 0}}
output: {state: Progressing}
---
name: "InnoDBCluster: initializing"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: INITIALIZING, onlineInstances: 0}}
output: {state: Progressing}
---
name: "InnoDBCluster: ONLINE with its first member"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: ONLINE, onlineInstances: 1}}
output: {state: Progressing}
---
name: "InnoDBCluster: online"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: ONLINE, onlineInstances: 3}}
output: {state: Healthy}
---
name: "InnoDBCluster: a member restarts"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: ONLINE_PARTIAL, onlineInstances: 2}}
output: {state: Progressing}
---
name: "InnoDBCluster: a member is out of reach"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: ONLINE_UNCERTAIN, onlineInstances: 2}}
output: {state: Progressing}
---
name: "InnoDBCluster: no quorum"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: NO_QUORUM, onlineInstances: 0}}
output: {state: Degraded}
---
name: "InnoDBCluster: a split brain"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: SPLIT_BRAIN, onlineInstances: 2}}
output: {state: Degraded}
---
name: "InnoDBCluster: offline"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: OFFLINE, onlineInstances: 0}}
output: {state: Degraded}
---
name: "InnoDBCluster: a bad spec"
operation: InterpretHealth
observedObj:
  apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: shop, generation: 1}
  spec: {instances: 3}
  status: {cluster: {status: INVALID, onlineInstances: 0}}
output: {state: Degraded}
