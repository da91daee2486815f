# Istio, 86c9f01fd73 (after 1.31.0-rc.0): pkg/config/analysis/incluster/controller.go, pilot/pkg/status/resourcelock.go,
# pilot/pkg/model/service.go; 1.22.0: pilot/pkg/status/distribution/state.go; 1.23.0: operator/pkg/helmreconciler/reconciler.go.
# istio/api: meta/v1alpha1/status.proto, analysis/v1alpha1/message.proto and, at 1.23.0, operator/v1alpha1/operator.proto.
name: "VirtualService: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "VirtualService: analysis warns"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {observedGeneration: '1', validationMessages: [{level: WARNING, type: {code: IST0130}}]}
output: {state: Healthy}
---
name: "VirtualService: analysis finds an error"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {observedGeneration: '2', validationMessages: [{level: ERROR, type: {code: IST0101}}]}
output: {state: Degraded}
---
name: "VirtualService: an edit after an error, not yet analysed"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 3}
  spec: {}
  status: {observedGeneration: '2', validationMessages: [{level: ERROR, type: {code: IST0101}}]}
output: {state: Degraded}
---
name: "VirtualService: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 3}
  spec: {}
  status: {observedGeneration: '3'}
output: {state: Healthy}
---
name: "VirtualService: a sound edit after a repair, for which nothing is written"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 4}
  spec: {}
  status: {observedGeneration: '3'}
output: {state: Healthy}
---
name: "VirtualService: reaching the proxies, in 1.22"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: '2'
    conditions:
    - {type: Reconciled, status: 'False', message: 1 of 2 proxies up to date}
output: {state: Progressing}
---
name: "VirtualService: in every proxy, in 1.22"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: VirtualService
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: '2'
    conditions:
    - {type: Reconciled, status: 'True', message: 2 of 2 proxies up to date}
output: {state: Healthy}
---
name: "DestinationRule: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: DestinationRule
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "Gateway: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: Gateway
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "ServiceEntry: given an address"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: ServiceEntry
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {addresses: [{host: db.example.com, value: 240.240.0.1}]}
output: {state: Healthy}
---
name: "ServiceEntry: bound to a waypoint"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: ServiceEntry
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: istio.io/WaypointBound, status: 'True', reason: WaypointAccepted}
output: {state: Healthy}
---
name: "ServiceEntry: its waypoint is not ready"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: ServiceEntry
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: istio.io/WaypointBound, status: 'False', reason: WaypointIsNotReady}
output: {state: Progressing}
---
name: "ServiceEntry: its waypoint refuses it"
operation: InterpretHealth
observedObj:
  apiVersion: networking.istio.io/v1
  kind: ServiceEntry
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: istio.io/WaypointBound, status: 'False', reason: AttachmentDenied}
output: {state: Degraded}
---
name: "PeerAuthentication: applied, with default settings"
operation: InterpretHealth
observedObj:
  apiVersion: security.istio.io/v1
  kind: PeerAuthentication
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "AuthorizationPolicy: applied, with sidecars"
operation: InterpretHealth
observedObj:
  apiVersion: security.istio.io/v1
  kind: AuthorizationPolicy
  metadata: {name: shop, generation: 1}
  spec: {}
output: {state: Healthy}
---
name: "AuthorizationPolicy: accepted by ztunnel"
operation: InterpretHealth
observedObj:
  apiVersion: security.istio.io/v1
  kind: AuthorizationPolicy
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: ZtunnelAccepted, status: 'True', reason: Accepted, observedGeneration: '1'}
output: {state: Healthy}
---
name: "AuthorizationPolicy: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: security.istio.io/v1
  kind: AuthorizationPolicy
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: ZtunnelAccepted, status: 'True', reason: Accepted, observedGeneration: '1'}
output: {state: Progressing}
---
name: "AuthorizationPolicy: its target is absent"
operation: InterpretHealth
observedObj:
  apiVersion: security.istio.io/v1
  kind: AuthorizationPolicy
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: WaypointAccepted, status: 'False', reason: TargetNotFound, observedGeneration: '2'}
output: {state: Degraded}
---
name: "IstioOperator: created"
operation: InterpretHealth
observedObj:
  apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {status: RECONCILING}
output: {state: Progressing}
---
name: "IstioOperator: ready"
operation: InterpretHealth
observedObj:
  apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  metadata: {name: shop, generation: 1}
  spec: {}
  status: {status: HEALTHY, componentStatus: {Pilot: {status: HEALTHY}}}
output: {state: Healthy}
---
name: "IstioOperator: an update"
operation: InterpretHealth
observedObj:
  apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {status: RECONCILING, componentStatus: {Pilot: {status: RECONCILING}}}
output: {state: Progressing}
---
name: "IstioOperator: a component failed"
operation: InterpretHealth
observedObj:
  apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {status: ERROR, componentStatus: {Base: {status: HEALTHY}, Pilot: {status: ERROR, error: a manifest was refused}}}
output: {state: Degraded}
---
name: "IstioOperator: it needs a person"
operation: InterpretHealth
observedObj:
  apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {status: ACTION_REQUIRED, message: proxies still use this revision}
output: {state: Unknown}
