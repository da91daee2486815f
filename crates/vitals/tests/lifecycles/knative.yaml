# Knative Serving, 98e5ef90aa (after 1.23.0): pkg/apis/serving/v1/*_lifecycle.go, pkg/reconciler/autoscaling/kpa/kpa.go, and
# knative.dev/pkg's apis/condition_set.go and reconciler/reconcile_common.go.
# Knative Eventing, 8cf4c4b67 (the time of 1.22.2): pkg/apis/eventing/v1/*_lifecycle*.go and pkg/reconciler/broker.
name: "Service: created"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ConfigurationsReady, status: 'Unknown'}
    - {type: Ready, status: 'Unknown', reason: RevisionMissing}
    - {type: RoutesReady, status: 'Unknown', reason: RevisionMissing}
output: {state: Progressing}
---
name: "Service: ready"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ConfigurationsReady, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: RoutesReady, status: 'True'}
output: {state: Healthy}
---
name: "Service: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ConfigurationsReady, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: RoutesReady, status: 'True'}
output: {state: Progressing}
---
name: "Service: an update"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    conditions:
    - {type: ConfigurationsReady, status: 'Unknown'}
    - {type: Ready, status: 'Unknown'}
    - {type: RoutesReady, status: 'True'}
output: {state: Progressing}
---
name: "Service: moving traffic"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    conditions:
    - {type: ConfigurationsReady, status: 'True'}
    - {type: Ready, status: 'Unknown', reason: RolloutInProgress}
    - {type: RoutesReady, status: 'Unknown', reason: RolloutInProgress}
output: {state: Progressing}
---
name: "Service: a reconcile to be retried"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    conditions:
    - {type: ConfigurationsReady, status: 'True'}
    - {type: Ready, status: 'Unknown', reason: NewObservedGenFailure}
    - {type: RoutesReady, status: 'True'}
output: {state: Progressing}
---
name: "Service: the new revision failed"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    conditions:
    - {type: ConfigurationsReady, status: 'False', reason: RevisionFailed}
    - {type: Ready, status: 'False', reason: RevisionFailed}
    - {type: RoutesReady, status: 'True'}
output: {state: Degraded}
---
name: "Service: its name is taken"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ConfigurationsReady, status: 'False', reason: NotOwned}
    - {type: Ready, status: 'False', reason: NotOwned}
    - {type: RoutesReady, status: 'Unknown'}
output: {state: Degraded}
---
name: "Service: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Service
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    observedGeneration: 3
    conditions:
    - {type: ConfigurationsReady, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: RoutesReady, status: 'True'}
output: {state: Healthy}
---
name: "Revision: created"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ContainerHealthy, status: 'Unknown'}
    - {type: Ready, status: 'Unknown', reason: ResolvingDigests}
    - {type: ResourcesAvailable, status: 'Unknown', reason: ResolvingDigests}
output: {state: Progressing}
---
name: "Revision: deploying"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 0
    desiredReplicas: 1
    conditions:
    - {type: Active, status: 'Unknown', reason: Queued, severity: Info}
    - {type: ContainerHealthy, status: 'Unknown', reason: Deploying}
    - {type: Ready, status: 'Unknown', reason: Deploying}
    - {type: ResourcesAvailable, status: 'Unknown', reason: Deploying}
output: {state: Progressing}
---
name: "Revision: ready"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 1
    desiredReplicas: 1
    conditions:
    - {type: Active, status: 'True', severity: Info}
    - {type: ContainerHealthy, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: ResourcesAvailable, status: 'True'}
output: {state: Healthy}
---
name: "Revision: idle at zero"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 0
    desiredReplicas: 0
    conditions:
    - {type: Active, status: 'False', reason: NoTraffic, severity: Info}
    - {type: ContainerHealthy, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: ResourcesAvailable, status: 'True'}
output: {state: Healthy}
---
name: "Revision: waking from zero"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 0
    desiredReplicas: 1
    conditions:
    - {type: Active, status: 'Unknown', reason: Queued, severity: Info}
    - {type: ContainerHealthy, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: ResourcesAvailable, status: 'True'}
output: {state: Healthy}
---
name: "Revision: its image is absent"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: ContainerHealthy, status: 'False', reason: ContainerMissing}
    - {type: Ready, status: 'False', reason: ContainerMissing}
    - {type: ResourcesAvailable, status: 'Unknown', reason: ResolvingDigests}
output: {state: Degraded}
---
name: "Revision: its container exits"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 0
    desiredReplicas: 1
    conditions:
    - {type: Active, status: 'Unknown', reason: Queued, severity: Info}
    - {type: ContainerHealthy, status: 'False', reason: ExitCode1, message: the container failed}
    - {type: Ready, status: 'False', reason: ExitCode1, message: the container failed}
    - {type: ResourcesAvailable, status: 'Unknown', reason: Deploying}
output: {state: Degraded}
---
name: "Revision: past its deadline"
operation: InterpretHealth
observedObj:
  apiVersion: serving.knative.dev/v1
  kind: Revision
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    actualReplicas: 0
    desiredReplicas: 0
    conditions:
    - {type: Active, status: 'False', reason: TimedOut, severity: Info}
    - {type: ContainerHealthy, status: 'Unknown', reason: Deploying}
    - {type: Ready, status: 'False', reason: ProgressDeadlineExceeded}
    - {type: ResourcesAvailable, status: 'False', reason: ProgressDeadlineExceeded}
output: {state: Degraded}
---
name: "Broker: created, before its channel has an address"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Broker
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: Addressable, status: 'Unknown'}
    - {type: DeadLetterSinkResolved, status: 'Unknown'}
    - {type: EventPoliciesReady, status: 'Unknown'}
    - {type: FilterReady, status: 'Unknown'}
    - {type: IngressReady, status: 'Unknown'}
    - {type: Ready, status: 'False', reason: NoAddress}
    - {type: TriggerChannelReady, status: 'False', reason: NoAddress}
output: {state: Progressing}
---
name: "Broker: ready"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Broker
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: Addressable, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: EventPoliciesReady, status: 'True', reason: OIDCDisabled}
    - {type: FilterReady, status: 'True'}
    - {type: IngressReady, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: TriggerChannelReady, status: 'True'}
output: {state: Healthy}
---
name: "Broker: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Broker
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: Addressable, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: EventPoliciesReady, status: 'True', reason: OIDCDisabled}
    - {type: FilterReady, status: 'True'}
    - {type: IngressReady, status: 'True'}
    - {type: Ready, status: 'True'}
    - {type: TriggerChannelReady, status: 'True'}
output: {state: Progressing}
---
name: "Broker: its channel cannot be made"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Broker
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: Addressable, status: 'Unknown'}
    - {type: DeadLetterSinkResolved, status: 'Unknown'}
    - {type: EventPoliciesReady, status: 'Unknown'}
    - {type: FilterReady, status: 'Unknown'}
    - {type: IngressReady, status: 'Unknown'}
    - {type: Ready, status: 'False', reason: ChannelFailure}
    - {type: TriggerChannelReady, status: 'False', reason: ChannelFailure}
output: {state: Degraded}
---
name: "Trigger: created, before its broker is ready"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: BrokerReady, status: 'False', reason: NoAddress}
    - {type: DeadLetterSinkResolved, status: 'Unknown'}
    - {type: DependencyReady, status: 'Unknown'}
    - {type: OIDCIdentityCreated, status: 'Unknown'}
    - {type: Ready, status: 'False', reason: NoAddress}
    - {type: SubscriberResolved, status: 'Unknown'}
    - {type: SubscriptionReady, status: 'Unknown'}
output: {state: Progressing}
---
name: "Trigger: subscribing"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: BrokerReady, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: DependencyReady, status: 'True'}
    - {type: OIDCIdentityCreated, status: 'True', reason: authentication-oidc feature disabled}
    - {type: Ready, status: 'Unknown', reason: SubscriptionNotConfigured}
    - {type: SubscriberResolved, status: 'True'}
    - {type: SubscriptionReady, status: 'Unknown', reason: SubscriptionNotConfigured}
output: {state: Progressing}
---
name: "Trigger: ready"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: BrokerReady, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: DependencyReady, status: 'True'}
    - {type: OIDCIdentityCreated, status: 'True', reason: authentication-oidc feature disabled}
    - {type: Ready, status: 'True'}
    - {type: SubscriberResolved, status: 'True'}
    - {type: SubscriptionReady, status: 'True'}
output: {state: Healthy}
---
# A judgement: a reference to nothing, as with the backend of a route.
name: "Trigger: its broker is absent"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    observedGeneration: 1
    conditions:
    - {type: BrokerReady, status: 'False', reason: BrokerDoesNotExist}
    - {type: DeadLetterSinkResolved, status: 'Unknown'}
    - {type: DependencyReady, status: 'Unknown'}
    - {type: OIDCIdentityCreated, status: 'Unknown'}
    - {type: Ready, status: 'False', reason: BrokerDoesNotExist}
    - {type: SubscriberResolved, status: 'Unknown'}
    - {type: SubscriptionReady, status: 'Unknown'}
output: {state: Degraded}
---
name: "Trigger: its subscriber is absent"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    observedGeneration: 2
    conditions:
    - {type: BrokerReady, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: DependencyReady, status: 'True'}
    - {type: OIDCIdentityCreated, status: 'True', reason: authentication-oidc feature disabled}
    - {type: Ready, status: 'False', reason: Unable to find the subscriber}
    - {type: SubscriberResolved, status: 'False', reason: Unable to find the subscriber}
    - {type: SubscriptionReady, status: 'True'}
output: {state: Degraded}
---
name: "Trigger: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: eventing.knative.dev/v1
  kind: Trigger
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    observedGeneration: 3
    conditions:
    - {type: BrokerReady, status: 'True'}
    - {type: DeadLetterSinkResolved, status: 'True', reason: DeadLetterSinkNotConfigured}
    - {type: DependencyReady, status: 'True'}
    - {type: OIDCIdentityCreated, status: 'True', reason: authentication-oidc feature disabled}
    - {type: Ready, status: 'True'}
    - {type: SubscriberResolved, status: 'True'}
    - {type: SubscriptionReady, status: 'True'}
output: {state: Healthy}
