//! Kinds that roll out, run, back up or supply an application.

use serde_json::Value;

use super::{
    row::{Facts, GenerationMoves, degraded_if, healthy_if, progressing_if, suspended_if},
    sign::{
        Explanation,
        Sign::{EarlierGenerationIn, Found, Has, Is, Lacks, Reason},
    },
};
use crate::generation;

pub(super) const KINDS: &[Facts] = &[
    // After a promotion, old pods linger and `Healthy` may still be False.
    Facts {
        groups: &["argoproj.io"],
        kinds: &["Rollout"],
        states: &[
            progressing_if(&[Found(unobserved_workload)]),
            degraded_if(&[Is("status.phase", &["Degraded"])]),
            suspended_if(&[Is("status.phase", &["Paused"])]),
            progressing_if(&[Is("status.phase", &["Progressing"])]),
            healthy_if(&[Is("status.phase", &["Healthy"])]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["argoproj.io"],
        kinds: &["AnalysisRun", "Experiment"],
        states: &[progressing_if(&[Is("status.phase", &["Running"])])],
        ..Facts::NONE
    },
    Facts {
        groups: &["argoproj.io"],
        kinds: &["CronWorkflow"],
        unless_failed_or_paused: &[degraded_if(&[Found(only_failed_runs)])],
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // While a certificate is being issued, the reason of `Ready` only says why. `Issuing` is removed on success.
    Facts {
        groups: &["cert-manager.io"],
        kinds: &["Certificate"],
        states: &[
            degraded_if(&[Has("Issuing", "False")]),
            degraded_if(&[Reason("Ready", &["Expired"])]),
            progressing_if(&[Has("Ready", "False"), Has("Issuing", "True")]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["cert-manager.io"],
        kinds: &["CertificateRequest"],
        unless_failed_or_paused: &[progressing_if(&[Lacks("Ready")])],
        ..Facts::NONE
    },
    // `ready` means ready to be finalized.
    Facts {
        groups: &["acme.cert-manager.io"],
        kinds: &["Order"],
        states: &[progressing_if(&[Is("status.state", &["ready"])])],
        ..Facts::NONE
    },
    Facts {
        groups: &["external-secrets.io"],
        kinds: &["ExternalSecret"],
        states: &[
            healthy_if(&[Has("Ready", "True"), Is("spec.refreshPolicy", &["CreatedOnce"])]),
            healthy_if(&[
                Has("Ready", "True"),
                Is("spec.refreshInterval", &["0", "0s"]),
                Is("spec.refreshPolicy", &["Periodic", "null"]),
            ]),
            progressing_if(&[EarlierGenerationIn("status.syncedResourceVersion"), Has("Ready", "True")]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["external-secrets.io"],
        kinds: &["PushSecret"],
        states: &[progressing_if(&[EarlierGenerationIn("status.syncedResourceVersion"), Has("Ready", "True")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["keda.sh"],
        kinds: &["ScaledObject", "ScaledJob"],
        states: &[
            degraded_if(&[Reason("Ready", &["PartialTriggerError"])]),
            degraded_if(&[Reason("HPAActive", &["FailedGetExternalMetric"]), Has("Paused", "False")]),
        ],
        ..Facts::NONE
    },
    // Work under way is Unknown, never False.
    Facts {
        groups: &["serving.knative.dev"],
        kinds: &["Service", "Configuration", "Revision", "Route"],
        states: &[degraded_if(&[Has("Ready", "False")])],
        ..Facts::NONE
    },
    Facts {
        groups: &["eventing.knative.dev"],
        kinds: &["Trigger"],
        states: &[degraded_if(&[Reason("Ready", &["BrokerDoesNotExist", "DependencyDoesNotExist"])])],
        ..Facts::NONE
    },
    // The observed generation is that of the Deployment or the Knative Service below it. The earlier model serves meanwhile.
    Facts {
        groups: &["serving.kserve.io"],
        kinds: &["InferenceService"],
        states: &[
            degraded_if(&[Is("status.modelStatus.transitionStatus", &["BlockedByFailedLoad", "InvalidSpec"])]),
            progressing_if(&[Is("status.modelStatus.states.targetModelState", &["Loading"]), Has("Ready", "True")]),
            progressing_if(&[Reason("PredictorReady", &["MinimumReplicasAvailable"])]),
        ],
        generation: GenerationMoves::Independently,
        ..Facts::NONE
    },
    Facts {
        groups: &["velero.io"],
        kinds: &["Backup", "Restore"],
        states: &[progressing_if(&[Is(
            "status.phase",
            &["WaitingForPluginOperationsPartiallyFailed", "FinalizingPartiallyFailed"],
        )])],
        ..Facts::NONE
    },
    // A location is Unavailable only after a check has failed.
    Facts {
        groups: &["velero.io"],
        kinds: &["BackupStorageLocation"],
        states: &[degraded_if(&[Is("status.phase", &["Unavailable"])])],
        ..Facts::NONE
    },
];

/// A Rollout with a `workloadRef` notes that workload's generation in an annotation before it acts on it.
fn unobserved_workload(rollout: &Value) -> Option<Explanation> {
    let wanted = generation::number(&rollout["metadata"]["annotations"]["rollout.argoproj.io/workload-generation"])?;
    let observed = generation::number(&rollout["status"]["workloadObservedGeneration"])?;
    let is_behind = observed != wanted && !rollout["spec"]["workloadRef"].is_null();
    is_behind.then(Explanation::not_observed)
}

fn only_failed_runs(schedule: &Value) -> Option<Explanation> {
    let count = |field: &str| schedule["status"][field].as_i64().unwrap_or(0);
    (count("failed") > 0 && count("succeeded") == 0)
        .then(|| Explanation::new("LastRunFailed", "no run of it has succeeded"))
}
