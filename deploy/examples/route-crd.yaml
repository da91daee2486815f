# A kind with no status subresource, like Gloo's VirtualService.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.example.com
spec:
  group: example.com
  names: {kind: Route, plural: routes, singular: route}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                host: {type: string}
            status:
              type: object
              properties:
                state: {type: string}
                reason: {type: string}
