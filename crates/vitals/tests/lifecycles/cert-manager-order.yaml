# cert-manager after 1.21 (2d0d7f7f7): pkg/apis/acme/v1/types_order.go, pkg/controller/acmeorders/sync.go.
name: "Order: its challenges are open"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: pending}
output: {state: Progressing}
---
name: "Order: yet to be finalized"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: ready}
output: {state: Progressing}
---
name: "Order: being signed"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: processing}
output: {state: Progressing}
---
name: "Order: signed"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: valid, certificate: Y2VydA==}
output: {state: Healthy}
---
name: "Order: a challenge has failed"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: invalid}
output: {state: Degraded}
---
name: "Order: expired"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: expired}
output: {state: Degraded}
---
name: "Order: an error"
operation: InterpretHealth
observedObj:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: shop, generation: 1}
  status: {state: errored, reason: too many orders}
output: {state: Degraded}
