//! Kinds that roll out, run, back up or supply an application.

use serde_json::Value;
use vitals_core::State::{Degraded, Healthy, Progressing, Suspended};

use super::{
    Facts, Generation,
    sign::{
        Finding,
        Sign::{EarlierGenerationIn, Found, Has, Is, Lacks, Reason},
    },
};
use crate::convention::generation;

pub(super) const KINDS: &[Facts] = &[
    // After a promotion, old pods linger and `Healthy` may still be False.
    Facts {
        groups: &["argoproj.io"],
        kinds: &["Rollout"],
        states: &[
            (Progressing, &[Found(unobserved_workload)]),
            (Degraded, &[Is("status.phase", &["Degraded"])]),
            (Suspended, &[Is("status.phase", &["Paused"])]),
            (Progressing, &[Is("status.phase", &["Progressing"])]),
            (Healthy, &[Is("status.phase", &["Healthy"])]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["argoproj.io"],
        kinds: &["AnalysisRun", "Experiment"],
        states: &[(Progressing, &[Is("status.phase", &["Running"])])],
        ..Facts::NONE
    },
    Facts {
        groups: &["argoproj.io"],
        kinds: &["CronWorkflow"],
        unless_failed_or_paused: &[(Degraded, &[Found(only_failed_runs)])],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // While it is being issued, the reason of `Ready` only says why. `Issuing` is removed on success.
    Facts {
        groups: &["cert-manager.io"],
        kinds: &["Certificate"],
        states: &[
            (Degraded, &[Has("Issuing", "False")]),
            (Degraded, &[Reason("Ready", &["Expired"])]),
            (Progressing, &[Has("Ready", "False"), Has("Issuing", "True")]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["cert-manager.io"],
        kinds: &["CertificateRequest"],
        unless_failed_or_paused: &[(Progressing, &[Lacks("Ready")])],
        ..Facts::NONE
    },
    // `ready` means ready to be finalized.
    Facts {
        groups: &["acme.cert-manager.io"],
        kinds: &["Order"],
        states: &[(Progressing, &[Is("status.state", &["ready"])])],
        ..Facts::NONE
    },
    Facts {
        groups: &["external-secrets.io"],
        kinds: &["ExternalSecret"],
        states: &[
            (Healthy, &[Has("Ready", "True"), Is("spec.refreshPolicy", &["CreatedOnce"])]),
            (
                Healthy,
                &[
                    Has("Ready", "True"),
                    Is("spec.refreshInterval", &["0", "0s"]),
                    Is("spec.refreshPolicy", &["Periodic", "null"]),
                ],
            ),
            (Progressing, &[EarlierGenerationIn("status.syncedResourceVersion"), Has("Ready", "True")]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["external-secrets.io"],
        kinds: &["PushSecret"],
        states: &[(Progressing, &[EarlierGenerationIn("status.syncedResourceVersion"), Has("Ready", "True")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["keda.sh"],
        kinds: &["ScaledObject", "ScaledJob"],
        states: &[
            (Degraded, &[Reason("Ready", &["PartialTriggerError"])]),
            (Degraded, &[Reason("HPAActive", &["FailedGetExternalMetric"]), Has("Paused", "False")]),
        ],
        ..Facts::NONE
    },
    // Work under way is Unknown, never False.
    Facts {
        groups: &["serving.knative.dev"],
        kinds: &["Service", "Configuration", "Revision", "Route"],
        states: &[(Degraded, &[Has("Ready", "False")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["eventing.knative.dev"],
        kinds: &["Trigger"],
        states: &[(Degraded, &[Reason("Ready", &["BrokerDoesNotExist", "DependencyDoesNotExist"])])],
        ..Facts::NONE
    },
    // Its generation is that of the Deployment or the Knative Service below it. The earlier model serves meanwhile.
    Facts {
        groups: &["serving.kserve.io"],
        kinds: &["InferenceService"],
        states: &[
            (Degraded, &[Is("status.modelStatus.transitionStatus", &["BlockedByFailedLoad", "InvalidSpec"])]),
            (Progressing, &[Is("status.modelStatus.states.targetModelState", &["Loading"]), Has("Ready", "True")]),
            (Progressing, &[Reason("PredictorReady", &["MinimumReplicasAvailable"])]),
        ],
        generation: Generation::Unrelated,
        ..Facts::NONE
    },
    Facts {
        groups: &["velero.io"],
        kinds: &["Backup", "Restore"],
        states: &[(
            Progressing,
            &[Is("status.phase", &["WaitingForPluginOperationsPartiallyFailed", "FinalizingPartiallyFailed"])],
        )],
        ..Facts::NONE
    },
    // It is Unavailable only after a check has failed.
    Facts {
        groups: &["velero.io"],
        kinds: &["BackupStorageLocation"],
        states: &[(Degraded, &[Is("status.phase", &["Unavailable"])])],
        ..Facts::NONE
    },
];

/// A Rollout with a `workloadRef` notes that workload's generation in an annotation before it acts on it.
fn unobserved_workload(rollout: &Value) -> Option<Finding> {
    let wanted = generation::number(&rollout["metadata"]["annotations"]["rollout.argoproj.io/workload-generation"])?;
    let observed = generation::number(&rollout["status"]["workloadObservedGeneration"])?;
    let is_behind = observed != wanted && !rollout["spec"]["workloadRef"].is_null();
    is_behind.then(|| Finding::new(generation::NOT_OBSERVED, generation::UNREPORTED))
}

fn only_failed_runs(schedule: &Value) -> Option<Finding> {
    let count = |field: &str| schedule["status"][field].as_i64().unwrap_or(0);
    (count("failed") > 0 && count("succeeded") == 0)
        .then(|| Finding::new("LastRunFailed", "no run of it has succeeded"))
}
