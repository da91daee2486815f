# Gateway API v1.6.1. From apis/v1/{gateway,gatewayclass,shared}_types.go. The project has no controller:
# these are the statuses that it tells controllers to write.
name: "GatewayClass: created"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'Unknown', reason: Pending, message: waiting}
output: {state: Progressing}
---
name: "GatewayClass: accepted"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
    - {type: SupportedVersion, status: 'True', reason: SupportedVersion, observedGeneration: 1}
output: {state: Healthy}
---
name: "GatewayClass: accepted with newer CRDs"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
    - {type: SupportedVersion, status: 'False', reason: UnsupportedVersion, observedGeneration: 1}
output: {state: Healthy}
---
name: "GatewayClass: wrong parameters"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'False', reason: InvalidParameters, observedGeneration: 2}
output: {state: Degraded}
---
name: "Gateway: created"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'Unknown', reason: Pending, message: waiting}
    - {type: Programmed, status: 'Unknown', reason: Pending, message: waiting}
output: {state: Progressing}
---
name: "Gateway: waiting for an address"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
    - {type: Programmed, status: 'False', reason: AddressNotAssigned, observedGeneration: 1}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 1}
output: {state: Progressing}
---
name: "Gateway: ready"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
    - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 1}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 1}
output: {state: Healthy}
---
name: "Gateway: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
    - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 1}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 1}
output: {state: Progressing}
---
name: "Gateway: overlapping certificates"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
    - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 2}
      - {type: OverlappingTLSConfig, status: 'True', reason: OverlappingCertificates, observedGeneration: 2}
output: {state: Healthy}
---
name: "Gateway: its address cannot be used"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
    - {type: Programmed, status: 'False', reason: AddressNotUsable, observedGeneration: 2}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 2}
output: {state: Degraded}
---
name: "Gateway: one listener has no certificate"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: ListenersNotValid, observedGeneration: 2}
    - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 2}
    - name: tls
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: Programmed, status: 'False', reason: Invalid, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'False', reason: InvalidCertificateRef, observedGeneration: 2}
output: {state: Degraded}
---
name: "Gateway: refused"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'False', reason: InvalidParameters, observedGeneration: 2}
    - {type: Programmed, status: 'False', reason: Invalid, observedGeneration: 2}
output: {state: Degraded}
---
name: "Gateway: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    conditions:
    - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 3}
    - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 3}
    listeners:
    - name: web
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 3}
      - {type: Programmed, status: 'True', reason: Programmed, observedGeneration: 3}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 3}
      - {type: Conflicted, status: 'False', reason: NoConflicts, observedGeneration: 3}
output: {state: Healthy}
---
name: "HTTPRoute: not attached"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 1}
  spec: {parentRefs: [{name: edge}]}
  status: {parents: []}
output: {state: Progressing}
---
name: "HTTPRoute: pending"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 1}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'Unknown', reason: Pending, observedGeneration: 1}
output: {state: Progressing}
---
name: "HTTPRoute: ready"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 1}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
output: {state: Healthy}
---
name: "HTTPRoute: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
output: {state: Progressing}
---
name: "HTTPRoute: an edit seen by one parent of two"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}, {name: inner}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
    - parentRef: {name: inner}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
output: {state: Progressing}
---
name: "HTTPRoute: one parent of two has never answered"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 1}
  spec: {parentRefs: [{name: edge}, {name: inner}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
output: {state: Progressing}
---
name: "HTTPRoute: one parent of two refuses it"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}, {name: inner}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
    - parentRef: {name: inner}
      conditions:
      - {type: Accepted, status: 'False', reason: NotAllowedByListeners, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
output: {state: Degraded}
---
name: "HTTPRoute: its backend is absent"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'False', reason: BackendNotFound, observedGeneration: 2}
output: {state: Degraded}
---
name: "HTTPRoute: a rule was dropped"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
      - {type: PartiallyInvalid, status: 'True', reason: UnsupportedValue, observedGeneration: 2}
output: {state: Degraded}
---
name: "HTTPRoute: fell back to its last good spec"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
      - {type: PartiallyInvalid, status: 'True', reason: UnsupportedValue, observedGeneration: 2}
output: {state: Degraded}
---
name: "HTTPRoute: repaired, with a former parent left behind"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: shop, generation: 3}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: inner}
      conditions:
      - {type: Accepted, status: 'False', reason: NotAllowedByListeners, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 3}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 3}
output: {state: Healthy}
---
name: "GRPCRoute: ready"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GRPCRoute
  metadata: {name: shop, generation: 1}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 1}
output: {state: Healthy}
---
name: "GRPCRoute: no listener has its host name"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GRPCRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'False', reason: NoMatchingListenerHostname, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'True', reason: ResolvedRefs, observedGeneration: 2}
output: {state: Degraded}
---
name: "GRPCRoute: its backend is not granted"
operation: InterpretHealth
observedObj:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GRPCRoute
  metadata: {name: shop, generation: 2}
  spec: {parentRefs: [{name: edge}]}
  status:
    parents:
    - parentRef: {name: edge}
      conditions:
      - {type: Accepted, status: 'True', reason: Accepted, observedGeneration: 2}
      - {type: ResolvedRefs, status: 'False', reason: RefNotPermitted, observedGeneration: 2}
output: {state: Degraded}
