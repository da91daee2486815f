# Crossplane 2.4 in development (2d040d2da): apis/core/v2/condition.go, apis/pkg/v1/conditions.go, apis/apiextensions/v1/conditions.go,
# internal/controller/{apiextensions/composite,pkg/manager}/reconciler.go. crossplane-runtime (4e7ed235): pkg/reconciler/managed/reconciler.go.
# upjet 2.4 (dbfccb4): pkg/resource/conditions.go, pkg/controller/{api,external,external_async_tfpluginsdk}.go.
name: "Instance: being created"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: Creating, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
output: {state: Progressing}
---
name: "Instance: made, and not yet seen again"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: Creating, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
output: {state: Progressing}
---
name: "Instance: ready"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
output: {state: Healthy}
---
name: "Instance: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 3}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
output: {state: Progressing}
---
name: "Instance: an edit under way through Terraform"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
    - {type: AsyncOperation, status: 'False', reason: Ongoing}
output: {state: Progressing}
---
name: "Instance: paused"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2, annotations: {crossplane.io/paused: 'true'}}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'False', reason: ReconcilePaused, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
output: {state: Suspended}
---
name: "Instance: paused by empty management policies"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2}
  spec: {managementPolicies: []}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'False', reason: ReconcilePaused, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
output: {state: Suspended}
---
name: "Instance: paused after a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2, annotations: {crossplane.io/paused: 'true'}}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'False', reason: ReconcilePaused, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'False', reason: AsyncUpdateFailure, message: no such size}
output: {state: Degraded}
---
name: "Instance: no credentials"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Synced, status: 'False', reason: ReconcileError, message: no such ProviderConfig, observedGeneration: 1}
output: {state: Degraded}
---
# Creating is written beside every failed creation, so it is no sign of work.
name: "Instance: a refused creation"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Ready, status: 'False', reason: Creating, observedGeneration: 1}
    - {type: Synced, status: 'False', reason: ReconcileError, message: no such size, observedGeneration: 1}
    - {type: LastAsyncOperation, status: 'False', reason: AsyncCreateFailure, message: no such size}
output: {state: Degraded}
---
name: "Instance: a refused edit"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'False', reason: ReconcileError, message: no such size, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'False', reason: AsyncUpdateFailure, message: no such size}
output: {state: Degraded}
---
name: "Instance: a refused edit, while it is tried again"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 2}
    - {type: LastAsyncOperation, status: 'False', reason: AsyncUpdateFailure, message: no such size}
output: {state: Degraded}
---
name: "Instance: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: rds.aws.upbound.io/v1beta1
  kind: Instance
  metadata: {name: shop, generation: 3}
  status:
    conditions:
    - {type: Ready, status: 'True', reason: Available}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 3}
    - {type: LastAsyncOperation, status: 'True', reason: Success}
    - {type: AsyncOperation, status: 'True', reason: Finished}
output: {state: Healthy}
---
name: "XDatabase: its parts are being created"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: Ready, status: 'False', reason: Creating, message: 'Unready resources: db', observedGeneration: 1}
output: {state: Progressing}
---
name: "XDatabase: ready"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 1}
output: {state: Healthy}
---
name: "XDatabase: an edit not yet seen"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 1}
output: {state: Progressing}
---
name: "XDatabase: its watches are throttled"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Responsive, status: 'False', reason: WatchCircuitOpen, message: a part changes too often, observedGeneration: 1}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 1}
output: {state: Healthy}
---
name: "XDatabase: paused"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 1, annotations: {crossplane.io/paused: 'true'}}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 1}
    - {type: Synced, status: 'False', reason: ReconcilePaused, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 1}
output: {state: Suspended}
---
name: "XDatabase: a function fails after an edit"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 2}
    - {type: Synced, status: 'False', reason: ReconcileError, message: a step gave a fatal result, observedGeneration: 2}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 1}
output: {state: Degraded}
---
name: "XDatabase: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: platform.example.com/v1
  kind: XDatabase
  metadata: {name: shop, generation: 3}
  status:
    conditions:
    - {type: Responsive, status: 'True', reason: WatchCircuitClosed, observedGeneration: 3}
    - {type: Synced, status: 'True', reason: ReconcileSuccess, observedGeneration: 3}
    - {type: Ready, status: 'True', reason: Available, observedGeneration: 3}
output: {state: Healthy}
---
name: "Provider: being installed"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Healthy, status: 'False', reason: UnhealthyPackageRevision, message: Package revision health is "Unknown", observedGeneration: 1}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 1}
output: {state: Progressing}
---
name: "Provider: ready"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Healthy, status: 'True', reason: HealthyPackageRevision, observedGeneration: 1}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 1}
output: {state: Healthy}
---
# A pod that never starts reads the same.
name: "Provider: the pod of a new version is starting"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Healthy, status: 'False', reason: UnhealthyPackageRevision, message: its deployment is unavailable, observedGeneration: 2}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 2}
output: {state: Progressing}
---
name: "Provider: scaled to zero until it is needed"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 1}
  status:
    conditions:
    - {type: Healthy, status: 'True', reason: AwaitingActivation, observedGeneration: 1}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 1}
output: {state: Healthy}
---
name: "Provider: paused"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 1, annotations: {crossplane.io/paused: 'true'}}
  status:
    conditions:
    - {type: Healthy, status: 'True', reason: HealthyPackageRevision, observedGeneration: 1}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 1}
    - {type: Synced, status: 'False', reason: ReconcilePaused, observedGeneration: 1}
output: {state: Suspended}
---
name: "Provider: no such package"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 2}
  status:
    conditions:
    - {type: Installed, status: 'False', reason: UnpackingPackage, message: 'cannot unpack package: no such tag', observedGeneration: 2}
    - {type: Healthy, status: 'False', reason: UnhealthyPackageRevision, message: 'cannot unpack package: no such tag', observedGeneration: 2}
output: {state: Degraded}
---
name: "Provider: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 3}
  status:
    conditions:
    - {type: Healthy, status: 'True', reason: HealthyPackageRevision, observedGeneration: 3}
    - {type: Installed, status: 'True', reason: ActivePackageRevision, observedGeneration: 3}
output: {state: Healthy}
---
# The kind has no status.
name: "Composition: applied"
operation: InterpretHealth
observedObj:
  apiVersion: apiextensions.crossplane.io/v1
  kind: Composition
  metadata: {name: shop, generation: 1}
  spec: {mode: Pipeline}
output: {state: Healthy}
---
name: "Provider: its dependencies cannot be met"
operation: InterpretHealth
observedObj:
  apiVersion: pkg.crossplane.io/v1
  kind: Provider
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'False', reason: UnhealthyPackageRevision, message: 'incompatible dependencies: a'}]}
output: {state: Degraded}
