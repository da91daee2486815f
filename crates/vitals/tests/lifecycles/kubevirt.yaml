# KubeVirt after 1.9 (d923fdb815): staging/src/kubevirt.io/api/core/v1/types.go, pkg/virt-controller/watch/{vm/vm,vmi/lifecycle}.go,
# pkg/virt-handler/vm.go. CDI after 1.66 (c07cdb6fb): pkg/controller/datavolume/{conditions,controller-base,import-controller}.go.
name: "VirtualMachine: its disk is being filled"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Provisioning
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
output: {state: Progressing}
---
name: "VirtualMachine: starting"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Starting
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: GuestNotRunning}
output: {state: Progressing}
---
name: "VirtualMachine: running, and not able to migrate"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Running
    created: true
    ready: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
    - {type: AgentConnected, status: 'True'}
output: {state: Healthy}
---
name: "VirtualMachine: running, and failing its probe"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Running
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: ContainersNotReady}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
output: {state: Progressing}
---
name: "VirtualMachine: an edit that needs a restart"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 2}
  spec: {runStrategy: Always}
  status:
    printableStatus: Running
    created: true
    ready: true
    observedGeneration: 1
    desiredGeneration: 2
    conditions:
    - {type: Ready, status: 'True'}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
    - {type: RestartRequired, status: 'True'}
output: {state: Progressing}
---
name: "VirtualMachine: migrating"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Migrating
    created: true
    ready: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'True'}
    - {type: LiveMigratable, status: 'True'}
    - {type: StorageLiveMigratable, status: 'True'}
output: {state: Progressing}
---
name: "VirtualMachine: paused"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Paused
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: ReadinessGatesNotReady}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
    - {type: Paused, status: 'True', reason: PausedByUser}
output: {state: Suspended}
---
name: "VirtualMachine: halted"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 2}
  spec: {runStrategy: Halted}
  status:
    printableStatus: Stopped
    observedGeneration: 2
    desiredGeneration: 2
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
output: {state: Suspended}
---
# Neither generation moves while there is no instance.
name: "VirtualMachine: halted, and then edited"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 3}
  spec: {running: false}
  status:
    printableStatus: Stopped
    observedGeneration: 2
    desiredGeneration: 2
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
output: {state: Suspended}
---
name: "VirtualMachine: Stopped between two runs"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Stopped
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: PodTerminating}
output: {state: Progressing}
---
# Nobody asked for this pause.
name: "VirtualMachine: frozen by a disk error"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: Paused
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: ReadinessGatesNotReady}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
    - {type: Paused, status: 'True', reason: PausedIOError}
output: {state: Degraded}
---
name: "VirtualMachine: no such image"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: ImagePullBackOff
    created: true
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: GuestNotRunning}
    - {type: Synchronized, status: 'False', reason: ImagePullBackOff, message: no such tag}
output: {state: Degraded}
---
name: "VirtualMachine: its disk cannot be filled"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: DataVolumeError
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
output: {state: Degraded}
---
name: "VirtualMachine: it crashes again and again"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 1}
  spec: {runStrategy: Always}
  status:
    printableStatus: CrashLoopBackOff
    observedGeneration: 1
    desiredGeneration: 1
    startFailure: {consecutiveFailCount: 3}
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
output: {state: Degraded}
---
name: "VirtualMachine: an edit keeps its instance from being made"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 2}
  spec: {runStrategy: Always}
  status:
    printableStatus: Stopped
    observedGeneration: 1
    desiredGeneration: 1
    conditions:
    - {type: Ready, status: 'False', reason: VMINotExists}
    - {type: Failure, status: 'True', reason: FailedCreate, message: the request was denied}
output: {state: Degraded}
---
name: "VirtualMachine: repaired"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 3}
  spec: {runStrategy: Always}
  status:
    printableStatus: Running
    created: true
    ready: true
    observedGeneration: 3
    desiredGeneration: 3
    conditions:
    - {type: Ready, status: 'True'}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
output: {state: Healthy}
---
name: "VirtualMachineInstance: pending"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Pending
    conditions:
    - {type: Ready, status: 'False', reason: PodNotExists}
output: {state: Progressing}
---
name: "VirtualMachineInstance: scheduled"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Scheduled
    conditions:
    - {type: Ready, status: 'False', reason: GuestNotRunning}
output: {state: Progressing}
---
name: "VirtualMachineInstance: running"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    conditions:
    - {type: Ready, status: 'True'}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
output: {state: Healthy}
---
name: "VirtualMachineInstance: running after a failed migration"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    migrationState: {completed: true, failed: true, failureReason: the target went away}
    conditions:
    - {type: Ready, status: 'True'}
    - {type: LiveMigratable, status: 'True'}
    - {type: StorageLiveMigratable, status: 'True'}
output: {state: Healthy}
---
name: "VirtualMachineInstance: paused"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Running
    conditions:
    - {type: Ready, status: 'False', reason: ReadinessGatesNotReady}
    - {type: DataVolumesReady, status: 'True', reason: AllDVsReady}
    - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable, message: cannot migrate a disk that is not shared}
    - {type: StorageLiveMigratable, status: 'True'}
    - {type: Paused, status: 'True', reason: PausedByUser}
output: {state: Suspended}
---
name: "VirtualMachineInstance: no such image"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Scheduling
    conditions:
    - {type: Ready, status: 'False', reason: GuestNotRunning}
    - {type: Synchronized, status: 'False', reason: ImagePullBackOff, message: no such tag}
output: {state: Degraded}
---
name: "VirtualMachineInstance: crashed"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Failed
    conditions:
    - {type: Ready, status: 'False', reason: PodTerminating}
output: {state: Degraded}
---
# It has ended well, as a Pod that has Succeeded has.
name: "VirtualMachineInstance: the guest has shut down"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata: {name: shop, generation: 1}
  status:
    phase: Succeeded
    conditions:
    - {type: Ready, status: 'False', reason: PodTerminating}
output: {state: Healthy}
---
name: "DataVolume: no claim yet"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    progress: N/A
    conditions:
    - {type: Bound, status: 'False', reason: NotFound, message: No PVC found}
    - {type: Ready, status: 'False'}
    - {type: Running, status: 'False'}
output: {state: Progressing}
---
name: "DataVolume: waiting for a consumer"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: WaitForFirstConsumer
    conditions:
    - {type: Bound, status: 'False', reason: Pending}
    - {type: Ready, status: 'False'}
    - {type: Running, status: 'False'}
output: {state: Progressing}
---
name: "DataVolume: importing"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: ImportInProgress
    progress: 40.00%
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'False', reason: TransferRunning}
    - {type: Running, status: 'True', reason: Pod is running}
output: {state: Progressing}
---
name: "DataVolume: waiting for an upload"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: UploadReady
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'False', reason: TransferRunning}
    - {type: Running, status: 'True', reason: Pod is running}
output: {state: Progressing}
---
name: "DataVolume: between two checkpoints"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: Paused
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'False'}
    - {type: Running, status: 'False', reason: Completed}
output: {state: Suspended}
---
# The phase stays as it is through every retry.
name: "DataVolume: its importer keeps failing"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: ImportInProgress
    restartCount: 4
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'False'}
    - {type: Running, status: 'False', reason: Error, message: the source answered 404}
output: {state: Degraded}
---
name: "DataVolume: a failure for good"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: Failed
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'False'}
    - {type: Running, status: 'False', reason: Error, message: the image is too large}
output: {state: Degraded}
---
name: "DataVolume: filled, after retries"
operation: InterpretHealth
observedObj:
  apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata: {name: shop, generation: 1}
  status:
    phase: Succeeded
    progress: 100.0%
    restartCount: 4
    conditions:
    - {type: Bound, status: 'True', reason: Bound}
    - {type: Ready, status: 'True'}
    - {type: Running, status: 'False', reason: Completed}
output: {state: Healthy}
---
name: "VirtualMachine: stopped between failed starts"
operation: InterpretHealth
observedObj:
  apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata: {name: shop, generation: 2}
  spec: {runStrategy: RerunOnFailure}
  status: {printableStatus: Stopped, startFailure: {consecutiveFailCount: 1}}
output: {state: Progressing}
