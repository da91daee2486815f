# What two members have made of certificate-template.yaml:
#   vitals judge --template certificate-template.yaml certificate-copies.yaml
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop, namespace: default, generation: 1}
spec:
  secretName: shop-tls
  dnsNames: [shop.example.com]
  issuerRef: {name: company}
status:
  conditions:
    - type: Ready
      status: "True"
      reason: Issued
      message: certificate is valid
      observedGeneration: 1
      lastTransitionTime: "2026-01-01T00:00:00Z"
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop, namespace: default, generation: 2}
spec:
  secretName: shop-tls
  dnsNames: [shop.example.com]
  issuerRef: {name: company}
status:
  conditions:
    - type: Ready
      status: "False"
      reason: Expired
      message: certificate expired on 1 April
      observedGeneration: 2
      lastTransitionTime: "2026-04-01T00:00:00Z"
