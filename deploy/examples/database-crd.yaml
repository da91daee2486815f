# A kind with a status subresource and a closed schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.example.com
spec:
  group: example.com
  names: {kind: Database, plural: databases, singular: database}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                instances: {type: integer}
                cpu: {type: string}
                proxyCpu: {type: string}
                passwordSecret: {type: string}
            status:
              type: object
              properties:
                observedGeneration: {type: integer}
                readyInstances: {type: integer}
                primary: {type: string}
                clusters:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      health: {type: string}
