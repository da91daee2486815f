# A Database as a member cluster has it.
apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
  namespace: default
  generation: 4
  annotations:
    resourcetemplate.karmada.io/generation: "2"
spec:
  instances: 3
  cpu: 500m
  proxyCpu: 100m
  passwordSecret: orders-password
status:
  observedGeneration: 4
  readyInstances: 3
  primary: orders-0
