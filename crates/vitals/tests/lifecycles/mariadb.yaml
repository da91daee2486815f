# mariadb-operator after 26.6 (8970edf8): api/v1alpha1/condition_types.go, pkg/condition, internal/controller/mariadb_controller_status.go.
name: "MariaDB: being created"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: StatefulSetNotReady}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Progressing}
---
name: "MariaDB: ready"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'True', reason: StatefulSetReady}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Healthy}
---
name: "MariaDB: an update that has reached no pod"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'True', reason: PendingUpdate}
    - {type: Updated, status: 'False', reason: PendingUpdate}
output: {state: Progressing}
---
name: "MariaDB: an update"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    replicas: 2
    conditions:
    - {type: Ready, status: 'False', reason: Updating}
    - {type: Updated, status: 'False', reason: Updating}
output: {state: Progressing}
---
name: "MariaDB: a switch of primary"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: SwitchPrimary}
    - {type: Updated, status: 'True', reason: Updated}
    - {type: PrimarySwitched, status: 'False', reason: SwitchPrimary}
output: {state: Progressing}
---
name: "MariaDB: scaling out"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 4}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: ScalingOut}
    - {type: Updated, status: 'True', reason: Updated}
    - {type: ScaledOut, status: 'False', reason: ScalingOut}
output: {state: Progressing}
---
name: "MariaDB: suspended"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, suspend: true}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: Suspended}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Suspended}
---
name: "MariaDB: cordoned"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, maintenance: {enabled: true, cordon: true}}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: Cordoned}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Suspended}
---
name: "MariaDB: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: Failed, message: no such secret}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Degraded}
---
name: "MariaDB: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  metadata: {name: shop, generation: 3}
  spec: {replicas: 3}
  status:
    replicas: 3
    conditions:
    - {type: Ready, status: 'True', reason: StatefulSetReady}
    - {type: Updated, status: 'True', reason: Updated}
output: {state: Healthy}
