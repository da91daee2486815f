apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: statuspolicies.vitals.dev
spec:
  group: vitals.dev
  names:
    kind: StatusPolicy
    listKind: StatusPolicyList
    plural: statuspolicies
    singular: statuspolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.kindCount
      name: Kinds
      type: integer
    - jsonPath: .status.conditions[?(@.type=="FailoverReady")].reason
      name: Failover
      type: string
    - jsonPath: .status.conditions[?(@.type=="Held")].status
      name: Held
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A StatusPolicy has Vitals write verdicts and a merged status for some kinds.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The kinds to take on, and how. Where several policies match a kind, each field comes from the most specific one that sets it, then from the first by name.
            properties:
              degradedAfter:
                description: How long a pod may keep crashing, or fail to pull its image, before its workload is Degraded. The longer waits, such as that for a pod that cannot be scheduled, are multiples of it. If no policy sets it, 1m.
                minLength: 2
                pattern: ^([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$
                type: string
              failover:
                description: Whether the verdict sets Karmada's health, so that a copy that has failed and does not serve can start a failover. Off unless a policy turns it on.
                type: boolean
              health:
                description: A health rule of your own. Without one, a built-in rule or the convention decides.
                maxProperties: 1
                minProperties: 1
                properties:
                  argoCD:
                    description: A health check in Lua, as Argo CD runs it.
                    properties:
                      lua:
                        description: The script. It reads obj, and returns a table with status and message.
                        type: string
                      useOpenLibs:
                        description: Whether the script has the libraries string, math and os. It never has files, processes or the environment.
                        type: boolean
                    required:
                    - lua
                    type: object
                  cel:
                    description: Expressions in CEL, as in Flux's healthCheckExprs.
                    properties:
                      current:
                        description: If true, the object is Healthy, and otherwise Progressing. Evaluated last.
                        minLength: 1
                        type: string
                      failed:
                        description: If true, the object is Degraded. Evaluated second.
                        type: string
                      inProgress:
                        description: If true, the object is Progressing. Evaluated first.
                        type: string
                      message:
                        description: Gives the verdict's message, as a string.
                        type: string
                    required:
                    - current
                    type: object
                type: object
              merge:
                description: Whether to write the members' merged status to the template. On unless a policy turns it off.
                type: boolean
              progressDeadline:
                description: How long a workload with no progressDeadlineSeconds may make no progress before it is Degraded; if no policy sets it, 10m. If one does, also how long a kind other than a workload or a Job may be Progressing.
                minLength: 2
                pattern: ^([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$
                type: string
              staleAfter:
                description: How long a member or its agent may be out of reach before its verdicts turn Unknown, such as 90s, 10m or 1h30m. A Degraded or Missing one stays. If no policy sets it, 2m.
                minLength: 2
                pattern: ^([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$
                type: string
              targets:
                description: The kinds that the policy takes on, at every version.
                items:
                  properties:
                    group:
                      description: The API group, with no version; "" is the core group. * stands for any text, and ? for one character.
                      maxLength: 253
                      pattern: ^[a-z0-9.*?-]*$
                      type: string
                    kind:
                      description: The kind, such as Certificate. * stands for any text, and ? for one character.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9*?-]+$
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                minItems: 1
                type: array
            required:
            - targets
            type: object
          status:
            description: What Vitals makes of the policy.
            properties:
              conditions:
                description: Ready says whether the health rule compiles. FailoverReady, with failover on, says whether a verdict can move an application. Held is there while a change waits to be confirmed.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hold:
                description: Why a change is held back, and how to let it through.
                properties:
                  confirm:
                    description: The command that lets the change through.
                    type: string
                  healthy:
                    description: All the Healthy placements with application failover.
                    format: int64
                    minimum: 0
                    type: integer
                  turning:
                    description: The placements with application failover that the change would turn Unhealthy.
                    format: int64
                    minimum: 0
                    type: integer
                required:
                - turning
                - healthy
                - confirm
                type: object
              kindCount:
                description: How many those are.
                format: int64
                minimum: 0
                type: integer
              kinds:
                description: The kinds in the fleet that the policy covers.
                items:
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                type: array
              lastGoodHealth:
                description: The last health rule that compiled. It stays in force while the one in the spec does not.
                maxProperties: 1
                minProperties: 1
                properties:
                  argoCD:
                    description: A health check in Lua, as Argo CD runs it.
                    properties:
                      lua:
                        description: The script. It reads obj, and returns a table with status and message.
                        type: string
                      useOpenLibs:
                        description: Whether the script has the libraries string, math and os. It never has files, processes or the environment.
                        type: boolean
                    required:
                    - lua
                    type: object
                  cel:
                    description: Expressions in CEL, as in Flux's healthCheckExprs.
                    properties:
                      current:
                        description: If true, the object is Healthy, and otherwise Progressing. Evaluated last.
                        minLength: 1
                        type: string
                      failed:
                        description: If true, the object is Degraded. Evaluated second.
                        type: string
                      inProgress:
                        description: If true, the object is Progressing. Evaluated first.
                        type: string
                      message:
                        description: Gives the verdict's message, as a string.
                        type: string
                    required:
                    - current
                    type: object
                type: object
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
