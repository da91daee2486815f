# cert-manager v1.21.1. From pkg/controller/certificates/{readiness,trigger,issuing}, internal/controller/certificates/policies,
# pkg/issuer/*/setup.go and pkg/controller/certificaterequests/{util/reporter,approver/sync}.go.
name: "Certificate: created"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: DoesNotExist, observedGeneration: 1, message: issuing since there is no Secret}
    - {type: Issuing, status: 'True', reason: DoesNotExist, observedGeneration: 1, message: issuing since there is no Secret}
output: {state: Progressing}
---
name: "Certificate: created beside an empty Secret"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: MissingData, observedGeneration: 1, message: issuing since the Secret is empty}
    - {type: Issuing, status: 'True', reason: MissingData, observedGeneration: 1, message: issuing since the Secret is empty}
output: {state: Progressing}
---
name: "Certificate: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1, message: current and not expired}
output: {state: Healthy}
---
name: "Certificate: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1}
output: {state: Progressing}
---
name: "Certificate: an update"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'False', reason: RequestChanged, observedGeneration: 2}
    - {type: Issuing, status: 'True', reason: RequestChanged, observedGeneration: 2}
output: {state: Progressing}
---
name: "Certificate: a change of issuer"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'False', reason: IncorrectIssuer, observedGeneration: 2}
    - {type: Issuing, status: 'True', reason: IncorrectIssuer, observedGeneration: 2}
output: {state: Progressing}
---
name: "Certificate: replacing a damaged Secret"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'False', reason: InvalidKeyPair, observedGeneration: 1, message: issuing since the key is invalid}
    - {type: Issuing, status: 'True', reason: InvalidKeyPair, observedGeneration: 1, message: issuing since the key is invalid}
output: {state: Progressing}
---
# A judgement: work under way wins, though the old certificate is valid.
name: "Certificate: a renewal"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: Issuing, status: 'True', reason: Renewing, observedGeneration: 1}
output: {state: Progressing}
---
name: "Certificate: the first issue failed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    failedIssuanceAttempts: 1
    lastFailureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Ready, status: 'False', reason: DoesNotExist, observedGeneration: 1, message: issuing since there is no Secret}
    - {type: Issuing, status: 'False', reason: Failed, observedGeneration: 1, message: the request failed and is to be retried}
output: {state: Degraded}
---
name: "Certificate: its request was denied"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    failedIssuanceAttempts: 1
    lastFailureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Ready, status: 'False', reason: DoesNotExist, observedGeneration: 1, message: issuing since there is no Secret}
    - {type: Issuing, status: 'False', reason: policy.cert-manager.io, observedGeneration: 1, message: the request failed and is to be retried}
output: {state: Degraded}
---
# A judgement: it has failed, though the old certificate is valid.
name: "Certificate: a renewal failed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    failedIssuanceAttempts: 1
    lastFailureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: Issuing, status: 'False', reason: Failed, observedGeneration: 1, message: the request failed and is to be retried}
output: {state: Degraded}
---
name: "Certificate: expired"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    failedIssuanceAttempts: 1
    lastFailureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Ready, status: 'False', reason: Expired, observedGeneration: 1}
    - {type: Issuing, status: 'False', reason: Failed, observedGeneration: 1}
output: {state: Degraded}
---
# A judgement: expiry is a failure that the renewal did not prevent.
name: "Certificate: expired while its renewal hangs"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'False', reason: Expired, observedGeneration: 1}
    - {type: Issuing, status: 'True', reason: Renewing, observedGeneration: 1}
output: {state: Degraded}
---
name: "Certificate: tried again"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    failedIssuanceAttempts: 1
    lastFailureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Ready, status: 'False', reason: DoesNotExist, observedGeneration: 2}
    - {type: Issuing, status: 'True', reason: DoesNotExist, observedGeneration: 2}
output: {state: Progressing}
---
name: "Certificate: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    revision: 1
    conditions:
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 2}
output: {state: Healthy}
---
name: "Issuer: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: KeyPairVerified, observedGeneration: 1}
output: {state: Healthy}
---
name: "Issuer: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: KeyPairVerified, observedGeneration: 1}
output: {state: Progressing}
---
name: "Issuer: its key pair is absent"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: ErrGetKeyPair, observedGeneration: 2, message: error reading the Secret}
output: {state: Degraded}
---
name: "Issuer: Vault is sealed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: VaultError, observedGeneration: 2}
output: {state: Degraded}
---
name: "Issuer: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: VaultVerified, observedGeneration: 3}
output: {state: Healthy}
---
name: "ClusterIssuer: self-signed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: ClusterIssuer
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: IsReady, observedGeneration: 1}
output: {state: Healthy}
---
name: "ClusterIssuer: registered"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: ClusterIssuer
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    acme: {uri: "https://acme.example.com/1"}
    conditions:
    - {type: Ready, status: 'True', reason: ACMEAccountRegistered, observedGeneration: 1}
output: {state: Healthy}
---
name: "ClusterIssuer: registration failed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: ClusterIssuer
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    acme: {}
    conditions:
    - {type: Ready, status: 'False', reason: ErrRegisterACMEAccount, observedGeneration: 2, message: failed to register}
output: {state: Degraded}
---
name: "CertificateRequest: approved, and not yet taken up"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Approved, status: 'True', reason: cert-manager.io}
output: {state: Progressing}
---
name: "CertificateRequest: pending"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Approved, status: 'True', reason: cert-manager.io}
    - {type: Ready, status: 'False', reason: Pending, message: waiting for its order}
output: {state: Progressing}
---
name: "CertificateRequest: issued"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Approved, status: 'True', reason: cert-manager.io}
    - {type: Ready, status: 'True', reason: Issued}
output: {state: Healthy}
---
name: "CertificateRequest: denied"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    failureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Denied, status: 'True', reason: policy.cert-manager.io}
    - {type: Ready, status: 'False', reason: Denied}
output: {state: Degraded}
---
name: "CertificateRequest: failed"
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    failureTime: '2026-03-01T10:00:00Z'
    conditions:
    - {type: Approved, status: 'True', reason: cert-manager.io}
    - {type: Ready, status: 'False', reason: Failed, message: its order is invalid}
output: {state: Degraded}
