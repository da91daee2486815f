# The recorded cases whose result Vitals does not give, on purpose. `make conformance` counts them apart, and fails if
# one of them passes or does not exist. docs/reference/departures.md describes each departure.
reason: The schema of daemonSetHash is text, so the API server refuses 0.
cases:
- "DaemonSet: aggregate status with no members"
---
reason: The schema requires currentRevision, so the API server refuses a status without it.
cases:
- UnitedDeployment with two status items
- UnitedDeployment with mixed observed generations
- UnitedDeployment with no status items
---
reason: The schema requires driverInfo, and refuses an empty text as a time.
cases:
- SparkApplication with three status items
- SparkApplication with single status item
- SparkApplication with missing attempts fields
- SparkApplication picks latest lastSubmissionAttemptTime
- SparkApplication picks latest terminationTime
- SparkApplication worst state selected by priority
---
reason: The schema keys conditions by type, so the API server refuses a type that is repeated.
cases:
- RayCluster with two status items
- RayCluster with unhealthy cluster
- RayCluster with CPU millicores and various memory units
- RayService multi-cluster with mixed app statuses
---
reason: lastReleaseRevision is a number, so the API server refuses an empty text.
cases:
- HelmRelease with nil statusItems should initialize empty status
---
reason: Ready is repeated. Readers take the first, so one member's hides the other's.
cases:
- Kustomization with multiple status items and condition merging
- GitRepository condition merging with different reasons
- Bucket condition merging with different reasons
- HelmRepository condition merging with different reasons
- OCIRepository condition merging with different reasons
- ClusterPolicy with different Ready reasons
- Policy with different Ready reasons
---
reason: The template is Ready while one member has reported nothing.
cases:
- Policy with mixed empty and valid statusItems
---
reason: The template has succeeded or finished while one member runs, or has failed.
cases:
- MPIJob with partial success
- MPIJob with failed cluster
- FlinkDeployment with multiple status items should use the last one
---
reason: A release that is Ready for the reason InstallSucceeded is sound. Flux gives that reason since 2.2.
cases:
- HelmRelease with Ready=True, reason=OtherReason should be Unhealthy
