//! Kinds that make or watch machines and clusters, and those of Kubernetes' own that have no built-in rule.

use vitals_core::State::{Degraded, Healthy, Progressing, Suspended};

use super::{
    Facts, Generation,
    sign::Sign::{Fewer, Has, Is, Mentions, Present, Reason},
};

const PROMETHEUS: &[&str] = &["monitoring.coreos.com"];
const CLUSTER_API: &[&str] = &["cluster.x-k8s.io"];

pub(super) const KINDS: &[Facts] = &[
    Facts {
        groups: &[""],
        kinds: &["ReplicationController"],
        unless_failed_or_paused: &[(Progressing, &[Fewer("status.readyReplicas", "spec.replicas")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["flowcontrol.apiserver.k8s.io"],
        kinds: &["FlowSchema", "PriorityLevelConfiguration"],
        states: &[(Degraded, &[Has("Dangling", "True")])],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Their statuses only keep accounts.
    Facts { groups: &[""], kinds: &["ResourceQuota"], is_well_if_silent: true, ..Facts::NONE },
    Facts { groups: &["networking.k8s.io"], kinds: &["NetworkPolicy"], is_well_if_silent: true, ..Facts::NONE },
    Facts { groups: &["resource.k8s.io"], kinds: &["ResourceClaim"], is_well_if_silent: true, ..Facts::NONE },
    Facts {
        groups: &["admissionregistration.k8s.io"],
        kinds: &["ValidatingAdmissionPolicy"],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Every new one lacks its StatefulSet for a moment.
    Facts {
        groups: PROMETHEUS,
        kinds: &["Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"],
        states: &[(Progressing, &[Reason("Available", &["StatefulSetNotFound"]), Has("Reconciled", "True")])],
        ..Facts::NONE
    },
    // They get a status only behind a feature gate.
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
            (Degraded, &[Mentions("Healthy", "incompatible dependencies")]),
            (Progressing, &[Reason("Healthy", &["UnhealthyPackageRevision"]), Has("Installed", "True")]),
        ],
        ..Facts::NONE
    },
    Facts { groups: &["apiextensions.crossplane.io"], kinds: &["Composition"], is_well_if_silent: true, ..Facts::NONE },
    // The probe also fails until there is a control plane.
    Facts {
        groups: CLUSTER_API,
        kinds: &["Cluster"],
        states: &[(
            Degraded,
            &[Reason("RemoteConnectionProbe", &["ProbeFailed"]), Has("ControlPlaneInitialized", "True")],
        )],
        misleading: &["RemoteConnectionProbe"],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    // A node is not healthy while it boots, and at v1beta1 `Ready` leaves the node out.
    Facts {
        groups: CLUSTER_API,
        kinds: &["Machine"],
        states: &[
            (Degraded, &[Has("HealthCheckSucceeded", "False")]),
            (Degraded, &[Is("status.phase", &["Failed"])]),
            (Degraded, &[Is("status.conditions.*.severity", &["Error"])]),
            (Progressing, &[Reason("NodeHealthy", &["NodeProvisioning", "NodeConditionsFailed", "NodeNotHealthy"])]),
        ],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    Facts { groups: CLUSTER_API, kinds: &["MachineDeployment"], generation: Generation::OnSuccess, ..Facts::NONE },
    Facts {
        groups: &["controlplane.cluster.x-k8s.io"],
        kinds: &["KubeadmControlPlane"],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    // Its generation is that of the running instance, and stands still while there is none.
    Facts {
        groups: &["kubevirt.io"],
        kinds: &["VirtualMachine"],
        states: &[
            (Degraded, &[Has("Failure", "True")]),
            (Degraded, &[Reason("Paused", &["PausedIOError"])]),
            (Progressing, &[Is("status.printableStatus", &["Stopped"]), Is("spec.runStrategy", &["Always"])]),
            (Progressing, &[Is("status.printableStatus", &["Stopped"]), Is("spec.running", &["true"])]),
            (Progressing, &[Is("status.printableStatus", &["Stopped"]), Present("status.startFailure")]),
            (Suspended, &[Is("status.printableStatus", &["Stopped"])]),
            (Progressing, &[Is("status.printableStatus", &["Migrating"])]),
        ],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["kubevirt.io"],
        kinds: &["VirtualMachineInstance"],
        states: &[(Healthy, &[Is("status.phase", &["Succeeded"])])],
        ..Facts::NONE
    },
    // At first there is no claim to be found.
    Facts {
        groups: &["cdi.kubevirt.io"],
        kinds: &["DataVolume"],
        states: &[(Progressing, &[Reason("Bound", &["NotFound"])])],
        ..Facts::NONE
    },
];
