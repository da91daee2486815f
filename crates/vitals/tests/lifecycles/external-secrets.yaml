# External Secrets v2.9.0. From apis/externalsecrets/{v1,v1alpha1}, pkg/controllers/util/util.go and
# pkg/controllers/{externalsecret,secretstore,clusterexternalsecret,pushsecret}.
name: "ExternalSecret: the first read failed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    refreshTime: null
    conditions:
    - {type: Ready, status: 'False', reason: SecretSyncedError, message: could not read from the provider}
output: {state: Degraded}
---
name: "ExternalSecret: ready"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretSynced}
output: {state: Healthy}
---
name: "ExternalSecret: an edit not yet synced"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretSynced}
output: {state: Progressing}
---
name: "ExternalSecret: an edit that it is told to ignore"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {refreshPolicy: CreatedOnce}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretSynced}
output: {state: Healthy}
---
name: "ExternalSecret: an edit failed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'False', reason: SecretSyncedError, message: could not read from the provider}
output: {state: Degraded}
---
name: "ExternalSecret: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    syncedResourceVersion: 3-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretSynced}
output: {state: Healthy}
---
# A judgement: the controller says Ready, and does as the policy asks.
name: "ExternalSecret: no Secret to merge into"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 1}
  spec: {target: {creationPolicy: Merge}}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretMissing}
output: {state: Healthy}
---
# A judgement: the controller says Ready, and does as the policy asks.
name: "ExternalSecret: its Secret was deleted with the source"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 1}
  spec: {target: {deletionPolicy: Delete}}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: SecretDeleted}
output: {state: Healthy}
---
name: "SecretStore: ready"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    capabilities: ReadWrite
    conditions:
    - {type: Ready, status: 'True', reason: Valid}
output: {state: Healthy}
---
name: "SecretStore: its provider cannot be checked"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: ValidationUnknown, message: could not tell whether it is valid}
output: {state: Healthy}
---
name: "SecretStore: wrong credentials"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    capabilities: ReadWrite
    conditions:
    - {type: Ready, status: 'False', reason: InvalidProviderConfig, message: unable to log in}
output: {state: Degraded}
---
name: "SecretStore: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    capabilities: ReadWrite
    conditions:
    - {type: Ready, status: 'True', reason: Valid}
output: {state: Healthy}
---
name: "ClusterExternalSecret: ready"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    provisionedNamespaces: [a, b]
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "ClusterExternalSecret: a namespace failed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    provisionedNamespaces: [a]
    failedNamespaces: [{namespace: b, reason: the name is taken}]
    conditions:
    - {type: Ready, status: 'False', message: some namespaces failed}
output: {state: Degraded}
---
name: "ClusterExternalSecret: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    provisionedNamespaces: [a, b]
    conditions:
    - {type: Ready, status: 'True'}
output: {state: Healthy}
---
name: "PushSecret: ready"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: Synced}
output: {state: Healthy}
---
name: "PushSecret: an edit not yet pushed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: Synced}
output: {state: Progressing}
---
name: "PushSecret: a push failed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 2}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'False', reason: Errored, message: could not write to the provider}
output: {state: Degraded}
---
# A judgement: it cleaned up as asked, and waits for the Secret.
name: "PushSecret: its source was deleted"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 1}
  spec: {}
  status:
    syncedResourceVersion: 1-9f2c
    conditions:
    - {type: Ready, status: 'False', reason: SourceDeleted}
output: {state: Progressing}
---
name: "PushSecret: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 3}
  spec: {}
  status:
    syncedResourceVersion: 3-9f2c
    conditions:
    - {type: Ready, status: 'True', reason: Synced}
output: {state: Healthy}
---
name: "ExternalSecret: edited, and never to be refreshed"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: shop, generation: 2}
  spec: {refreshInterval: 0s}
  status: {syncedResourceVersion: 1-9f2c, conditions: [{type: Ready, status: 'True', reason: SecretSynced}]}
output: {state: Healthy}
---
name: "PushSecret: edited, with no refresh by time"
operation: InterpretHealth
observedObj:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: shop, generation: 2}
  spec: {refreshInterval: 0s}
  status: {syncedResourceVersion: 1-9f2c, conditions: [{type: Ready, status: 'True', reason: Synced}]}
output: {state: Progressing}
