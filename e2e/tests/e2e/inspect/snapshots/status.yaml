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
  state: Healthy
  total: 2
  verdicts:
  - cluster: member1
    current: true
    evidence: member
    message: ""
    reason: Applied
    rule: convention
    state: Healthy
  - cluster: member2
    current: true
    evidence: member
    message: ""
    reason: Applied
    rule: convention
    state: Healthy
