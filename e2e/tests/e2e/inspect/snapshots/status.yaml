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
  state: Unknown
  total: 2
  verdicts:
  - cluster: member1
    current: true
    evidence: member
    message: its status does not say how it fares
    reason: NoSignal
    rule: convention
    serving: false
    state: Unknown
  - cluster: member2
    current: true
    evidence: member
    message: its status does not say how it fares
    reason: NoSignal
    rule: convention
    serving: false
    state: Unknown
