# A Route as a member cluster has it.
apiVersion: example.com/v1
kind: Route
metadata:
  name: shop
  namespace: default
  generation: 2
spec:
  host: shop.example.com
status:
  state: Accepted
