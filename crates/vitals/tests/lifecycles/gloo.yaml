# Gloo Edge 1.x, whose statuses are written by solo-kit, 0860a88b (the time of v0.39.2). From solo-kit's api/v1/status.proto,
# pkg/api/v2/reporter/reporter.go, pkg/api/shared/status.go and pkg/api/v1/clients/kube/crd/crd.go.
name: "VirtualService: pending, with the zero state left out"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo}}}
output: {state: Progressing}
---
name: "VirtualService: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Accepted, subresourceStatuses: {proxy: {reportedBy: gloo, state: Accepted}}}}}
output: {state: Healthy}
---
name: "VirtualService: accepted, as a number"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: 1}}}
output: {state: Healthy}
---
name: "VirtualService: rejected"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Rejected, reason: another one has this domain}}}
output: {state: Degraded}
---
name: "VirtualService: rejected, as a number"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: 2, reason: another one has this domain}}}
output: {state: Degraded}
---
# A judgement: part of what it asks for is not in force.
name: "VirtualService: a warning"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Warning, reason: a route has no upstream}}}
output: {state: Degraded}
---
# A judgement: part of what it asks for is not in force.
name: "VirtualService: a warning, as a number"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: 3, reason: a route has no upstream}}}
output: {state: Degraded}
---
name: "VirtualService: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 3}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Accepted}}}
output: {state: Healthy}
---
name: "Upstream: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: gloo.solo.io/v1
  kind: Upstream
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Accepted}}}
output: {state: Healthy}
---
name: "Upstream: rejected by one installation of two"
operation: InterpretHealth
observedObj:
  apiVersion: gloo.solo.io/v1
  kind: Upstream
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {blue: {reportedBy: gloo, state: 1}, green: {reportedBy: gloo, state: 2, reason: no such Secret}}}
output: {state: Degraded}
---
name: "Upstream: accepted, in the older flat form"
operation: InterpretHealth
observedObj:
  apiVersion: gloo.solo.io/v1
  kind: Upstream
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {reportedBy: gloo, state: 1}
output: {state: Healthy}
---
name: "Upstream: rejected, in the older flat form"
operation: InterpretHealth
observedObj:
  apiVersion: gloo.solo.io/v1
  kind: Upstream
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {reportedBy: gloo, state: 2, reason: no such Secret}
output: {state: Degraded}
---
name: "Gateway: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Accepted}}}
output: {state: Healthy}
---
name: "Gateway: rejected"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.solo.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {statuses: {gloo-system: {reportedBy: gloo, state: Rejected, reason: another one has this port}}}
output: {state: Degraded}
