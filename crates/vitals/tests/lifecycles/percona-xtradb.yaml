# Percona Operator for MySQL (XtraDB Cluster) after 1.19 (b3b0b10a7): pkg/apis/pxc/v1/pxc_types.go, pkg/controller/pxc/{status,tls}.go.
name: "PerconaXtraDBCluster: being created"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 1}
  status:
    state: initializing
    observedGeneration: 1
    size: 3
    ready: 1
    pxc: {status: initializing, size: 3, ready: 1}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
output: {state: Progressing}
---
name: "PerconaXtraDBCluster: ready"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 1}
  status:
    state: ready
    observedGeneration: 1
    size: 3
    ready: 3
    pxc: {status: ready, size: 3, ready: 3}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
output: {state: Healthy}
---
name: "PerconaXtraDBCluster: an update"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 2}
  status:
    state: initializing
    observedGeneration: 2
    size: 3
    ready: 2
    pxc: {status: initializing, size: 3, ready: 2}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:03:00Z'}
output: {state: Progressing}
---
name: "PerconaXtraDBCluster: paused"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 2}
  spec: {pause: true}
  status:
    state: paused
    observedGeneration: 2
    size: 3
    ready: 0
    pxc: {status: paused, size: 3}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: stopping, status: 'True', lastTransitionTime: '2026-03-01T10:03:00Z'}
    - {type: paused, status: 'True', lastTransitionTime: '2026-03-01T10:04:00Z'}
output: {state: Suspended}
---
name: "PerconaXtraDBCluster: resumed"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 3}
  status:
    state: ready
    observedGeneration: 3
    size: 3
    ready: 3
    pxc: {status: ready, size: 3, ready: 3}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: stopping, status: 'True', lastTransitionTime: '2026-03-01T10:03:00Z'}
    - {type: paused, status: 'True', lastTransitionTime: '2026-03-01T10:04:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:05:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:06:00Z'}
output: {state: Healthy}
---
name: "PerconaXtraDBCluster: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 2}
  status:
    state: error
    observedGeneration: 1
    size: 3
    ready: 3
    pxc: {status: ready, size: 3, ready: 3}
    message: ['Error: no such secret']
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: error, status: 'True', reason: ErrorReconcile, message: no such secret, lastTransitionTime: '2026-03-01T10:03:00Z'}
output: {state: Degraded}
---
name: "PerconaXtraDBCluster: being repaired"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 3}
  status:
    state: initializing
    observedGeneration: 3
    size: 3
    ready: 2
    pxc: {status: initializing, size: 3, ready: 2}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: error, status: 'True', reason: ErrorReconcile, message: no such secret, lastTransitionTime: '2026-03-01T10:03:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:04:00Z'}
output: {state: Progressing}
---
name: "PerconaXtraDBCluster: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  metadata: {name: shop, generation: 3}
  status:
    state: ready
    observedGeneration: 3
    size: 3
    ready: 3
    pxc: {status: ready, size: 3, ready: 3}
    conditions:
    - {type: tls, status: enabled, lastTransitionTime: '2026-03-01T10:00:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:01:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:02:00Z'}
    - {type: error, status: 'True', reason: ErrorReconcile, message: no such secret, lastTransitionTime: '2026-03-01T10:03:00Z'}
    - {type: initializing, status: 'True', lastTransitionTime: '2026-03-01T10:04:00Z'}
    - {type: ready, status: 'True', lastTransitionTime: '2026-03-01T10:05:00Z'}
output: {state: Healthy}
