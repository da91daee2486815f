//! Kinds that make or watch machines and clusters, and those of Kubernetes' own that have no built-in rule.

use super::{
    row::{Facts, GenerationMoves, degraded_if, healthy_if, progressing_if, suspended_if},
    sign::Sign::{Fewer, Has, Is, Mentions, Present, Reason},
};

const PROMETHEUS: &[&str] = &["monitoring.coreos.com"];
const CLUSTER_API: &[&str] = &["cluster.x-k8s.io"];

pub(super) const KINDS: &[Facts] = &[
    Facts {
        groups: &[""],
        kinds: &["ReplicationController"],
        unless_failed_or_paused: &[progressing_if(&[Fewer("status.readyReplicas", "spec.replicas")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["flowcontrol.apiserver.k8s.io"],
        kinds: &["FlowSchema", "PriorityLevelConfiguration"],
        states: &[degraded_if(&[Has("Dangling", "True")])],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // The statuses of the next four kinds only keep accounts.
    Facts { groups: &[""], kinds: &["ResourceQuota"], is_well_if_silent: true, ..Facts::NONE },
    Facts { groups: &["networking.k8s.io"], kinds: &["NetworkPolicy"], is_well_if_silent: true, ..Facts::NONE },
    Facts { groups: &["resource.k8s.io"], kinds: &["ResourceClaim"], is_well_if_silent: true, ..Facts::NONE },
    Facts {
        groups: &["admissionregistration.k8s.io"],
        kinds: &["ValidatingAdmissionPolicy"],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Every new instance lacks its StatefulSet for a moment.
    Facts {
        groups: PROMETHEUS,
        kinds: &["Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"],
        states: &[progressing_if(&[Reason("Available", &["StatefulSetNotFound"]), Has("Reconciled", "True")])],
        ..Facts::NONE
    },
    // These kinds get a status only behind a feature gate.
    Facts {
        groups: PROMETHEUS,
        kinds: &["AlertmanagerConfig", "PodMonitor", "Probe", "PrometheusRule", "ScrapeConfig", "ServiceMonitor"],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Every install and upgrade passes through `UnhealthyPackageRevision`.
    Facts {
        groups: &["pkg.crossplane.io"],
        kinds: &["Configuration", "Function", "Provider"],
        states: &[
            degraded_if(&[Mentions("Healthy", "incompatible dependencies")]),
            progressing_if(&[Reason("Healthy", &["UnhealthyPackageRevision"]), Has("Installed", "True")]),
        ],
        ..Facts::NONE
    },
    Facts { groups: &["apiextensions.crossplane.io"], kinds: &["Composition"], is_well_if_silent: true, ..Facts::NONE },
    // The probe also fails until there is a control plane.
    Facts {
        groups: CLUSTER_API,
        kinds: &["Cluster"],
        states: &[degraded_if(&[
            Reason("RemoteConnectionProbe", &["ProbeFailed"]),
            Has("ControlPlaneInitialized", "True"),
        ])],
        misleading: &["RemoteConnectionProbe"],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    // A node is not healthy while it boots, and at v1beta1 `Ready` leaves the node out.
    Facts {
        groups: CLUSTER_API,
        kinds: &["Machine"],
        states: &[
            degraded_if(&[Has("HealthCheckSucceeded", "False")]),
            degraded_if(&[Is("status.phase", &["Failed"])]),
            degraded_if(&[Is("status.conditions.*.severity", &["Error"])]),
            progressing_if(&[Reason("NodeHealthy", &["NodeProvisioning", "NodeConditionsFailed", "NodeNotHealthy"])]),
        ],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    Facts { groups: CLUSTER_API, kinds: &["MachineDeployment"], generation: GenerationMoves::OnSuccess, ..Facts::NONE },
    Facts {
        groups: &["controlplane.cluster.x-k8s.io"],
        kinds: &["KubeadmControlPlane"],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    // The observed generation is that of the running instance, and stands still while there is none.
    Facts {
        groups: &["kubevirt.io"],
        kinds: &["VirtualMachine"],
        states: &[
            degraded_if(&[Has("Failure", "True")]),
            degraded_if(&[Reason("Paused", &["PausedIOError"])]),
            progressing_if(&[Is("status.printableStatus", &["Stopped"]), Is("spec.runStrategy", &["Always"])]),
            progressing_if(&[Is("status.printableStatus", &["Stopped"]), Is("spec.running", &["true"])]),
            progressing_if(&[Is("status.printableStatus", &["Stopped"]), Present("status.startFailure")]),
            suspended_if(&[Is("status.printableStatus", &["Stopped"])]),
            progressing_if(&[Is("status.printableStatus", &["Migrating"])]),
        ],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["kubevirt.io"],
        kinds: &["VirtualMachineInstance"],
        states: &[healthy_if(&[Is("status.phase", &["Succeeded"])])],
        ..Facts::NONE
    },
    // At first there is no claim to be found.
    Facts {
        groups: &["cdi.kubevirt.io"],
        kinds: &["DataVolume"],
        states: &[progressing_if(&[Reason("Bound", &["NotFound"])])],
        ..Facts::NONE
    },
];
