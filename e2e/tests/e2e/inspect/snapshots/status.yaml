items:
- apiVersion: example.com/v1
  binding: front-virtualservice
  causes:
  - NoStatusSubresource
  healthy: 2
  kind: VirtualService
  name: front
  namespace: shop
  stale:
  - template
  total: 2
