# A template of a kind that has no script. certificate-copies.yaml has its copies.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop, namespace: default, generation: 4}
spec:
  secretName: shop-tls
  dnsNames: [shop.example.com]
  issuerRef: {name: company}
