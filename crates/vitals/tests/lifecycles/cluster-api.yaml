# Cluster API 1.14 in development (ae7ff047db), for v1beta2: api/core/v1beta2/{cluster,machine,machinedeployment}_types.go,
# api/controlplane/kubeadm/v1beta2/kubeadm_control_plane_types.go, core/reconcilers/*/*_status.go, util/paused/paused.go.
# Cluster API 1.8.0, for v1beta1: internal/controllers/{cluster,machine,machinedeployment}, controlplane/kubeadm/internal/controllers.
name: "Cluster v1beta2: provisioned, with no control plane yet"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: RemoteConnectionProbe, status: 'False', reason: ProbeFailed, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneInitialized, status: 'False', reason: NotInitialized, observedGeneration: 1}
    - {type: ControlPlaneAvailable, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: WorkersAvailable, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: ControlPlaneMachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: WorkerMachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'True', reason: ScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Progressing}
---
name: "Cluster v1beta2: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: RemoteConnectionProbe, status: 'True', reason: ProbeSucceeded, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: ControlPlaneAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: ControlPlaneMachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: WorkerMachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Healthy}
---
name: "Cluster v1beta2: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 2}
  status:
    phase: Provisioned
    observedGeneration: 2
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 2}
    - {type: RemoteConnectionProbe, status: 'True', reason: ProbeSucceeded, observedGeneration: 2}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 2}
    - {type: ControlPlaneAvailable, status: 'True', reason: Available, observedGeneration: 2}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 2}
    - {type: ControlPlaneMachinesReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: WorkerMachinesReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: ControlPlaneMachinesUpToDate, status: 'False', reason: NotUpToDate, observedGeneration: 2}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 2}
    - {type: RollingOut, status: 'True', reason: RollingOut, observedGeneration: 2}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 2}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 2}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
    - {type: TopologyReconciled, status: 'False', reason: ClusterUpgrading, observedGeneration: 2}
output: {state: Progressing}
---
name: "Cluster v1beta2: paused"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {paused: true}
  status:
    phase: Provisioned
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: RemoteConnectionProbe, status: 'True', reason: ProbeSucceeded, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: ControlPlaneAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: ControlPlaneMachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: WorkerMachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'True', reason: Paused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Suspended}
---
name: "Cluster v1beta2: a refused topology"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 2}
  status:
    phase: Provisioned
    observedGeneration: 2
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 2}
    - {type: RemoteConnectionProbe, status: 'True', reason: ProbeSucceeded, observedGeneration: 2}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 2}
    - {type: ControlPlaneAvailable, status: 'True', reason: Available, observedGeneration: 2}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 2}
    - {type: ControlPlaneMachinesReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: WorkerMachinesReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 2}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 2}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 2}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 2}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 2}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
    - {type: TopologyReconciled, status: 'False', reason: ReconcileFailed, message: a patch is invalid, observedGeneration: 2}
output: {state: Degraded}
---
name: "Cluster v1beta2: its API server is lost"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: RemoteConnectionProbe, status: 'False', reason: ProbeFailed, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: ControlPlaneAvailable, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: ControlPlaneMachinesReady, status: Unknown, reason: ReadyUnknown, observedGeneration: 1}
    - {type: WorkerMachinesReady, status: Unknown, reason: ReadyUnknown, observedGeneration: 1}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Degraded}
---
name: "Cluster v1beta2: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: shop, generation: 3}
  status:
    phase: Provisioned
    observedGeneration: 3
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 3}
    - {type: RemoteConnectionProbe, status: 'True', reason: ProbeSucceeded, observedGeneration: 3}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 3}
    - {type: ControlPlaneInitialized, status: 'True', reason: Initialized, observedGeneration: 3}
    - {type: ControlPlaneAvailable, status: 'True', reason: Available, observedGeneration: 3}
    - {type: WorkersAvailable, status: 'True', reason: Available, observedGeneration: 3}
    - {type: ControlPlaneMachinesReady, status: 'True', reason: Ready, observedGeneration: 3}
    - {type: WorkerMachinesReady, status: 'True', reason: Ready, observedGeneration: 3}
    - {type: ControlPlaneMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 3}
    - {type: WorkerMachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 3}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 3}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 3}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 3}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 3}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 3}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 3}
    - {type: TopologyReconciled, status: 'True', reason: ReconcileSucceeded, observedGeneration: 3}
output: {state: Healthy}
---
name: "MachineDeployment v1beta2: Running before any machine is ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 1
    replicas: 3
    readyReplicas: 0
    availableReplicas: 0
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: MachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Progressing}
---
name: "MachineDeployment v1beta2: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: MachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Healthy}
---
name: "MachineDeployment v1beta2: a rollout, between two machines"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 2
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 2}
    - {type: MachinesReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: MachinesUpToDate, status: 'False', reason: NotUpToDate, observedGeneration: 2}
    - {type: RollingOut, status: 'True', reason: RollingOut, observedGeneration: 2}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 2}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 2}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
output: {state: Progressing}
---
name: "MachineDeployment v1beta2: paused with its cluster"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: MachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'True', reason: Paused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Suspended}
---
name: "MachineDeployment v1beta2: a machine is being replaced"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 1
    replicas: 3
    readyReplicas: 2
    availableReplicas: 2
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: MachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'True', reason: Remediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Progressing}
---
name: "MachineDeployment v1beta2: scaled to zero"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: shop, generation: 2}
  spec: {replicas: 0}
  status:
    phase: Running
    observedGeneration: 2
    replicas: 0
    readyReplicas: 0
    availableReplicas: 0
    upToDateReplicas: 0
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 2}
    - {type: MachinesReady, status: 'True', reason: NoReplicas, observedGeneration: 2}
    - {type: MachinesUpToDate, status: 'True', reason: NoReplicas, observedGeneration: 2}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 2}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 2}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 2}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
output: {state: Healthy}
---
name: "KubeadmControlPlane v1beta2: its first machine is starting"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 1
    readyReplicas: 0
    availableReplicas: 0
    upToDateReplicas: 1
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: MachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'True', reason: ScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: Initialized, status: 'False', reason: NotInitialized, observedGeneration: 1}
    - {type: CertificatesAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: EtcdClusterHealthy, status: Unknown, reason: InspectionFailed, observedGeneration: 1}
    - {type: ControlPlaneComponentsHealthy, status: Unknown, reason: InspectionFailed, observedGeneration: 1}
output: {state: Progressing}
---
name: "KubeadmControlPlane v1beta2: ready"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: MachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: Initialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: CertificatesAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: EtcdClusterHealthy, status: 'True', reason: Healthy, observedGeneration: 1}
    - {type: ControlPlaneComponentsHealthy, status: 'True', reason: Healthy, observedGeneration: 1}
output: {state: Healthy}
---
name: "KubeadmControlPlane v1beta2: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    observedGeneration: 2
    replicas: 4
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 2}
    - {type: MachinesReady, status: 'False', reason: NotReady, observedGeneration: 2}
    - {type: MachinesUpToDate, status: 'False', reason: NotUpToDate, observedGeneration: 2}
    - {type: RollingOut, status: 'True', reason: RollingOut, observedGeneration: 2}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 2}
    - {type: ScalingDown, status: 'True', reason: ScalingDown, observedGeneration: 2}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
    - {type: Initialized, status: 'True', reason: Initialized, observedGeneration: 2}
    - {type: CertificatesAvailable, status: 'True', reason: Available, observedGeneration: 2}
    - {type: EtcdClusterHealthy, status: 'True', reason: Healthy, observedGeneration: 2}
    - {type: ControlPlaneComponentsHealthy, status: 'False', reason: NotHealthy, observedGeneration: 2}
output: {state: Progressing}
---
name: "KubeadmControlPlane v1beta2: paused"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1, annotations: {cluster.x-k8s.io/paused: ''}}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: MachinesReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'True', reason: Paused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: Initialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: CertificatesAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: EtcdClusterHealthy, status: 'True', reason: Healthy, observedGeneration: 1}
    - {type: ControlPlaneComponentsHealthy, status: 'True', reason: Healthy, observedGeneration: 1}
output: {state: Suspended}
---
name: "KubeadmControlPlane v1beta2: etcd has lost its quorum"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 1
    availableReplicas: 1
    upToDateReplicas: 3
    conditions:
    - {type: Available, status: 'False', reason: NotAvailable, observedGeneration: 1}
    - {type: MachinesReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: MachinesUpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: RollingOut, status: 'False', reason: NotRollingOut, observedGeneration: 1}
    - {type: ScalingUp, status: 'False', reason: NotScalingUp, observedGeneration: 1}
    - {type: ScalingDown, status: 'False', reason: NotScalingDown, observedGeneration: 1}
    - {type: Remediating, status: 'False', reason: NotRemediating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: Initialized, status: 'True', reason: Initialized, observedGeneration: 1}
    - {type: CertificatesAvailable, status: 'True', reason: Available, observedGeneration: 1}
    - {type: EtcdClusterHealthy, status: 'False', reason: NotHealthy, observedGeneration: 1}
    - {type: ControlPlaneComponentsHealthy, status: 'True', reason: Healthy, observedGeneration: 1}
output: {state: Degraded}
---
name: "Machine v1beta2: provisioning"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioning
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: Ready, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: UpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: NodeHealthy, status: Unknown, reason: InspectionFailed, observedGeneration: 1}
    - {type: NodeReady, status: Unknown, reason: InspectionFailed, observedGeneration: 1}
    - {type: Updating, status: 'False', reason: NotUpdating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Progressing}
---
name: "Machine v1beta2: its node has no network yet"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: Ready, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: UpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: NodeHealthy, status: 'False', reason: NodeNotHealthy, observedGeneration: 1}
    - {type: NodeReady, status: 'False', reason: NodeNotReady, observedGeneration: 1}
    - {type: Updating, status: 'False', reason: NotUpdating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Progressing}
---
name: "Machine v1beta2: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: UpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: NodeHealthy, status: 'True', reason: NodeHealthy, observedGeneration: 1}
    - {type: NodeReady, status: 'True', reason: NodeReady, observedGeneration: 1}
    - {type: Updating, status: 'False', reason: NotUpdating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: HealthCheckSucceeded, status: 'True', reason: HealthCheckSucceeded, observedGeneration: 1}
output: {state: Healthy}
---
name: "Machine v1beta2: an update in place"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 2}
  status:
    phase: Updating
    observedGeneration: 2
    conditions:
    - {type: Available, status: 'False', reason: NotReady, observedGeneration: 2}
    - {type: Ready, status: 'False', reason: NotReady, observedGeneration: 2}
    - {type: UpToDate, status: 'False', reason: Updating, observedGeneration: 2}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 2}
    - {type: NodeHealthy, status: 'True', reason: NodeHealthy, observedGeneration: 2}
    - {type: NodeReady, status: 'True', reason: NodeReady, observedGeneration: 2}
    - {type: Updating, status: 'True', reason: InPlaceUpdating, observedGeneration: 2}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 2}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 2}
output: {state: Progressing}
---
name: "Machine v1beta2: paused"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 1, annotations: {cluster.x-k8s.io/paused: ''}}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'True', reason: Available, observedGeneration: 1}
    - {type: Ready, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: UpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: NodeHealthy, status: 'True', reason: NodeHealthy, observedGeneration: 1}
    - {type: NodeReady, status: 'True', reason: NodeReady, observedGeneration: 1}
    - {type: Updating, status: 'False', reason: NotUpdating, observedGeneration: 1}
    - {type: Paused, status: 'True', reason: Paused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
output: {state: Suspended}
---
name: "Machine v1beta2: it fails its health check"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Available, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: Ready, status: 'False', reason: NotReady, observedGeneration: 1}
    - {type: UpToDate, status: 'True', reason: UpToDate, observedGeneration: 1}
    - {type: BootstrapConfigReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: InfrastructureReady, status: 'True', reason: Ready, observedGeneration: 1}
    - {type: NodeHealthy, status: 'False', reason: NodeNotHealthy, observedGeneration: 1}
    - {type: NodeReady, status: 'False', reason: NodeNotReady, observedGeneration: 1}
    - {type: Updating, status: 'False', reason: NotUpdating, observedGeneration: 1}
    - {type: Paused, status: 'False', reason: NotPaused, observedGeneration: 1}
    - {type: Deleting, status: 'False', reason: NotDeleting, observedGeneration: 1}
    - {type: HealthCheckSucceeded, status: 'False', reason: UnhealthyNode, observedGeneration: 1}
    - {type: OwnerRemediated, status: 'False', reason: WaitingForRemediation, observedGeneration: 1}
output: {state: Degraded}
---
name: "Cluster v1beta1: provisioned, with no control plane yet"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: false
    conditions:
    - {type: Ready, status: 'False', reason: ScalingUp, severity: Warning}
    - {type: ControlPlaneInitialized, status: 'False', reason: WaitingForControlPlaneProviderInitialized, severity: Info}
    - {type: ControlPlaneReady, status: 'False', reason: ScalingUp, severity: Warning}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Progressing}
---
name: "Cluster v1beta1: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: true
    conditions:
    - {type: Ready, status: 'True'}
    - {type: ControlPlaneInitialized, status: 'True'}
    - {type: ControlPlaneReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Healthy}
---
name: "Cluster v1beta1: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: true
    conditions:
    - {type: Ready, status: 'False', reason: RollingUpdateInProgress, severity: Warning}
    - {type: ControlPlaneInitialized, status: 'True'}
    - {type: ControlPlaneReady, status: 'False', reason: RollingUpdateInProgress, severity: Warning}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Progressing}
---
name: "Cluster v1beta1: paused"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 2}
  spec: {paused: true}
  status:
    phase: Provisioned
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: true
    conditions:
    - {type: Ready, status: 'True'}
    - {type: ControlPlaneInitialized, status: 'True'}
    - {type: ControlPlaneReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Suspended}
---
name: "Cluster v1beta1: paused by an empty annotation"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 1, annotations: {cluster.x-k8s.io/paused: ''}}
  status:
    phase: Provisioned
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: true
    conditions:
    - {type: Ready, status: 'True'}
    - {type: ControlPlaneInitialized, status: 'True'}
    - {type: ControlPlaneReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Suspended}
---
name: "Cluster v1beta1: a failure for good, behind Ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: shop, generation: 1}
  status:
    phase: Failed
    observedGeneration: 1
    infrastructureReady: true
    controlPlaneReady: true
    failureReason: UpdateError
    failureMessage: the network is gone
    conditions:
    - {type: Ready, status: 'True'}
    - {type: ControlPlaneInitialized, status: 'True'}
    - {type: ControlPlaneReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
output: {state: Degraded}
---
name: "Machine v1beta1: Ready before it has a node"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Provisioned
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: BootstrapReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
    - {type: NodeHealthy, status: 'False', reason: NodeProvisioning, severity: Warning}
output: {state: Progressing}
---
name: "Machine v1beta1: its node has no network yet"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: BootstrapReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
    - {type: NodeHealthy, status: 'False', reason: NodeConditionsFailed, severity: Warning}
output: {state: Progressing}
---
name: "Machine v1beta1: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: BootstrapReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
    - {type: NodeHealthy, status: 'True'}
output: {state: Healthy}
---
name: "Machine v1beta1: its node is gone, behind Ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    observedGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: BootstrapReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
    - {type: NodeHealthy, status: 'False', reason: NodeNotFound, severity: Error}
output: {state: Degraded}
---
name: "Machine v1beta1: a failure for good"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 1}
  status:
    phase: Failed
    observedGeneration: 1
    failureReason: UpdateError
    failureMessage: the instance is gone
    conditions:
    - {type: Ready, status: 'True'}
    - {type: BootstrapReady, status: 'True'}
    - {type: InfrastructureReady, status: 'True'}
    - {type: NodeHealthy, status: 'True'}
output: {state: Degraded}
---
name: "MachineDeployment v1beta1: being created"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: ScalingUp
    observedGeneration: 1
    replicas: 3
    readyReplicas: 0
    availableReplicas: 0
    updatedReplicas: 3
    unavailableReplicas: 3
    conditions:
    - {type: Ready, status: 'False', reason: WaitingForAvailableMachines, severity: Warning}
    - {type: Available, status: 'False', reason: WaitingForAvailableMachines, severity: Warning}
    - {type: MachineSetReady, status: 'False', reason: ScalingUp, severity: Warning}
output: {state: Progressing}
---
name: "MachineDeployment v1beta1: ready"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    updatedReplicas: 3
    unavailableReplicas: 0
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Available, status: 'True'}
    - {type: MachineSetReady, status: 'True'}
output: {state: Healthy}
---
name: "MachineDeployment v1beta1: a rollout"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    phase: Running
    observedGeneration: 2
    replicas: 4
    readyReplicas: 3
    availableReplicas: 3
    updatedReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Available, status: 'True'}
    - {type: MachineSetReady, status: 'False', reason: ScalingUp, severity: Warning}
output: {state: Progressing}
---
name: "MachineDeployment v1beta1: paused"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3, paused: true}
  status:
    phase: Running
    observedGeneration: 2
    replicas: 3
    readyReplicas: 3
    availableReplicas: 3
    updatedReplicas: 3
    unavailableReplicas: 0
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Available, status: 'True'}
    - {type: MachineSetReady, status: 'True'}
output: {state: Suspended}
---
name: "KubeadmControlPlane v1beta1: its first machine is starting"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 1
    readyReplicas: 0
    ready: false
    initialized: false
    updatedReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Ready, status: 'False', reason: ScalingUp, severity: Warning}
    - {type: Available, status: 'False', reason: WaitingForKubeadmInit, severity: Info}
    - {type: CertificatesAvailable, status: 'True'}
    - {type: MachinesCreated, status: 'True'}
    - {type: MachinesReady, status: 'True'}
    - {type: Resized, status: 'False', reason: ScalingUp, severity: Warning}
output: {state: Progressing}
---
name: "KubeadmControlPlane v1beta1: ready"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    ready: true
    initialized: true
    updatedReplicas: 3
    unavailableReplicas: 0
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Available, status: 'True'}
    - {type: CertificatesAvailable, status: 'True'}
    - {type: ControlPlaneComponentsHealthy, status: 'True'}
    - {type: EtcdClusterHealthy, status: 'True'}
    - {type: MachinesCreated, status: 'True'}
    - {type: MachinesReady, status: 'True'}
    - {type: Resized, status: 'True'}
output: {state: Healthy}
---
name: "KubeadmControlPlane v1beta1: an upgrade"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    observedGeneration: 2
    replicas: 4
    readyReplicas: 3
    ready: true
    initialized: true
    updatedReplicas: 1
    unavailableReplicas: 1
    conditions:
    - {type: Ready, status: 'False', reason: RollingUpdateInProgress, severity: Warning}
    - {type: Available, status: 'True'}
    - {type: CertificatesAvailable, status: 'True'}
    - {type: ControlPlaneComponentsHealthy, status: 'True'}
    - {type: EtcdClusterHealthy, status: 'True'}
    - {type: MachinesCreated, status: 'True'}
    - {type: MachinesReady, status: 'True'}
    - {type: Resized, status: 'False', reason: ScalingDown, severity: Warning}
    - {type: MachinesSpecUpToDate, status: 'False', reason: RollingUpdateInProgress, severity: Warning}
output: {state: Progressing}
---
# observedGeneration waits for a pass with no error.
name: "KubeadmControlPlane v1beta1: an edit names no template that can be copied"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 2}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    ready: true
    initialized: true
    updatedReplicas: 0
    unavailableReplicas: 0
    conditions:
    - {type: Ready, status: 'False', reason: InfrastructureTemplateCloningFailed, severity: Error}
    - {type: Available, status: 'True'}
    - {type: CertificatesAvailable, status: 'True'}
    - {type: ControlPlaneComponentsHealthy, status: 'True'}
    - {type: EtcdClusterHealthy, status: 'True'}
    - {type: MachinesCreated, status: 'False', reason: InfrastructureTemplateCloningFailed, severity: Error}
    - {type: MachinesReady, status: 'True'}
    - {type: Resized, status: 'True'}
    - {type: MachinesSpecUpToDate, status: 'False', reason: RollingUpdateInProgress, severity: Warning}
output: {state: Degraded}
---
name: "KubeadmControlPlane v1beta1: etcd is unhealthy, behind Ready"
operation: InterpretHealth
observedObj:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: shop, generation: 1}
  spec: {replicas: 3}
  status:
    observedGeneration: 1
    replicas: 3
    readyReplicas: 3
    ready: true
    initialized: true
    updatedReplicas: 3
    unavailableReplicas: 0
    conditions:
    - {type: Ready, status: 'True'}
    - {type: Available, status: 'True'}
    - {type: CertificatesAvailable, status: 'True'}
    - {type: ControlPlaneComponentsHealthy, status: 'True'}
    - {type: EtcdClusterHealthy, status: 'False', reason: EtcdClusterUnhealthy, severity: Error}
    - {type: MachinesCreated, status: 'True'}
    - {type: MachinesReady, status: 'True'}
    - {type: Resized, status: 'True'}
output: {state: Degraded}
---
name: "Machine v1beta1: its instance is gone, and its node with it"
operation: InterpretHealth
observedObj:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: shop, generation: 2}
  spec: {}
  status: {phase: Running, observedGeneration: 2, conditions: [{type: Ready, status: 'False', reason: InstanceTerminated, severity: Error}, {type: NodeHealthy, status: 'False', reason: NodeConditionsFailed, severity: Warning}]}
output: {state: Degraded}
