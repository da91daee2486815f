use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use vitals_core::State::{self, Degraded, Healthy, Progressing, Suspended, Unknown};

use super::verdict;
use crate::{generation::is_observed, status::words};

/// A custom resource at generation 2.
fn widget(spec: &Value, status: &Value) -> Value {
    json!({"apiVersion": "example.com/v1", "metadata": {"generation": 2}, "spec": spec, "status": status})
}

/// Conditions from `Type=Status/Reason@generation`, where the last two are optional.
fn conditions(text: &str) -> Value {
    let condition = |text: &str| {
        let (text, generation) = text.split_once('@').map_or((text, None), |(text, at)| (text, at.parse::<i64>().ok()));
        let (name, rest) = text.split_once('=').unwrap();
        let (status, reason) = rest.split_once('/').unwrap_or((rest, ""));
        json!({"type": name, "status": status, "reason": reason, "observedGeneration": generation})
    };
    json!({"conditions": text.split(' ').map(condition).collect::<Value>()})
}

fn state(status: &Value) -> State {
    verdict(&widget(&json!({}), status), None).state
}

fn assert_conditions(expected: State, lists: &[&str]) {
    for list in lists {
        assert_eq!(state(&conditions(list)), expected, "{list}");
    }
}

#[test]
fn words_are_found_in_any_spelling() {
    let words: Vec<_> = words::split("APIServerReady HEALTH_OK é-not.yet2B").collect();
    assert_eq!(words, ["API", "Server", "Ready", "HEALTH", "OK", "not", "yet", "B"]);
}

#[test]
fn good_conditions_are_healthy_and_ready_overrules_the_details() {
    assert_conditions(
        Healthy,
        &[
            "Ready=True/NoErrors Stalled=False",
            "Ready=True Active=False/Idle LastBackupSucceeded=False/BackupFailed",
            "Available=True Progressing=True/NewReplicaSetAvailable",
            "FailureDomainsReady=True TLSReady=False/NotRequired",
            "Created=True Running=False Succeeded=True",
            "Ready=True BackupPaused=True LastBackupSucceeded=False/CreateSnapshotFailed",
            "Available=True RetrievedUpdates=False/RemoteFailed",
        ],
    );
}

#[test]
fn only_a_stated_failure_or_a_refusal_is_degraded() {
    assert_conditions(
        Degraded,
        &[
            "Ready=False/Expired",
            "Ready=False/SecretNotFound Reconciling=True/ProgressingWithRetry",
            "Ready=False/InstallFailed Reconciling=True",
            "Ready=True Synced=False/ReconcileError",
            "Ready=False/Creating VolumeBound=False/ProvisioningFailed",
            "Available=True Progressing=False/ProgressDeadlineExceeded",
            "Accepted=False/NoMatchingParent",
            "NotReady=True/TimeoutException",
            "Complete=True/JobFailed",
            "Ready=True Unhealthy=True",
            "Ready=True/InvalidSpec",
            "Available=True NoHealthyBackends=True",
            "Ready=False/SecretNotFound BackupPaused=True",
        ],
    );
    assert_conditions(
        Progressing,
        &[
            "Ready=False",
            "Ready=False/DependencyNotReady",
            "Ready=Unknown/RevisionMissing",
            "Ready=True Reconciling=True",
            "Accepted=False/Pending",
            "Available=False/MinimumReplicasUnavailable",
            "Available=True Progressing=True/ReplicaSetUpdated",
        ],
    );
}

#[test]
fn work_or_a_pause_explains_a_check_that_is_not_met_but_no_failure() {
    assert_conditions(
        Degraded,
        &["Healthy=False", "Ready=False/SecretNotFound", "Healthy=False/ProbeFailed Updating=True"],
    );
    assert_conditions(
        Progressing,
        &[
            "Healthy=False Progressing=True/ReplicaSetUpdated Available=True",
            "Ready=False/SecretNotFound Reconciling=True",
            "PartsHealthy=False/NotHealthy Upgrading=True",
        ],
    );
    assert_conditions(Suspended, &["Healthy=False Paused=True", "Initialized=True Progressing=False/RunStopped"]);
    assert_eq!(state(&json!({"phase": "Updating", "health": "red"})), Progressing);
    assert_eq!(state(&json!({"phase": "Ready", "health": "red"})), Degraded);
}

#[test]
fn a_guess_from_a_word_does_not_overrule_what_is_said_outright() {
    assert_conditions(
        Healthy,
        &[
            "Ready=True/NoIssuesFound",
            "Ready=True/NoCriticalIssues",
            "Ready=True/RolledOutSuccessfully",
            "Ready=True/SecretMissing",
            "Available=True/FailedOver",
            "Available=True Remediating=False/NotRemediating",
            "Ready=True NoDataConflict=True/DataConflictChecked",
            "Ready=True UnsupportedOptionsUpgradeable=True",
        ],
    );
    let phase = |phase| state(&json!({"phase": phase}));
    assert_eq!(["ScaleOutSucceeded", "ReadyToUse", "ReadyForTraffic"].map(phase), [Healthy; 3]);
    assert_eq!(["OutOfSync", "ReadyToRestore", "New", "Failing over"].map(phase), [Progressing; 4]);
}

#[test]
fn ready_does_not_hide_an_edit_that_has_failed_or_is_pending() {
    assert_conditions(
        Degraded,
        &["Ready=True LastOperation=False/UpdateFailure", "Ready=True ConfigApplied=False/ConfigUpdateFailed"],
    );
    assert_conditions(Progressing, &["Ready=True SpecUpdated=False/Pending", "Ready=True Operation=False/Ongoing"]);
    let mut status = conditions("Ready=True StoreHealthy=False/StoreDown");
    assert_eq!(state(&status), Healthy);
    status["conditions"][1]["severity"] = "Error".into();
    assert_eq!(state(&status), Degraded);
}

#[test]
fn a_failure_beside_an_earlier_generation_is_quoted() {
    let status = json!({"observedGeneration": 1, "phase": "Failed", "message": "no such size"});
    let verdict = verdict(&widget(&json!({}), &status), None);
    assert_eq!(verdict.state, Progressing);
    assert!(verdict.message.ends_with("it last said: no such size"), "{}", verdict.message);
}

#[test]
fn a_parts_pause_is_not_the_wholes() {
    let paused = |spec: Value| verdict(&widget(&spec, &conditions("Ready=True")), None).state;
    assert_eq!(paused(json!({"backupPolicy": {"suspend": true}})), Healthy);
    assert_eq!(paused(json!({"runPolicy": {"suspend": true}})), Suspended);
    assert_eq!(paused(json!({"updateStrategy": {"rollingUpdate": {"paused": true}}})), Suspended);

    let marked = |name: &str, value: &str| {
        let mut object = widget(&json!({}), &conditions("Ready=True"));
        object["metadata"]["annotations"] = json!({name: value});
        verdict(&object, None).state
    };
    assert_eq!([marked("a.io/paused", ""), marked("a.io/skip-reconcile", "true")], [Suspended; 2]);
    assert_eq!([marked("a.io/paused", "false"), marked("a.io/pause-backups", "true")], [Healthy; 2]);
}

const TYPES: &[&str] = &[
    "Ready",
    "Available",
    "Healthy",
    "Synced",
    "Accepted",
    "Degraded",
    "Stalled",
    "Progressing",
    "Reconciling",
    "Paused",
    "Succeeded",
    "Complete",
    "Created",
    "Running",
    "BackupSucceeded",
    "SpecApplied",
    "Colour",
    "Upgradeable",
];
const REASONS: &[&str] = &["", "Creating", "UpdateFailed", "NotFound", "Available", "Paused", "NotReady", "Completed"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    /// No type repeats, so these are no log.
    #[test]
    fn the_order_of_conditions_never_changes_a_verdict(
        types in prop::sample::subsequence(TYPES, 1..6).prop_shuffle(),
        fields in prop::collection::vec(
            (prop::sample::select(&["True", "True", "True", "False", "Unknown"][..]), prop::sample::select(REASONS), 0..4, "[ab]?"),
            6,
        ),
    ) {
        let condition = |(name, (status, reason, minute, message)): (&&str, &(&str, &str, i32, String))| {
            let since = format!("2026-01-01T00:0{minute}:00Z");
            json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": since})
        };
        let mut listed: Vec<_> = types.iter().zip(&fields).map(condition).collect();
        let judged = |listed: &[Value]| verdict(&widget(&json!({}), &json!({"conditions": listed})), None);
        let first = judged(&listed);
        listed.reverse();
        for _ in 0..listed.len() {
            prop_assert_eq!(&judged(&listed), &first);
            listed.rotate_left(1);
        }
    }
}

#[test]
fn with_no_signal_it_is_unknown() {
    assert_conditions(Unknown, &["Scheduled=True Initialized=True", "Degraded=False", "Colour=True"]);
    for status in [json!(null), json!({}), json!("Ready"), json!({"observedGeneration": 2}), json!({"phase": "Blue"})] {
        assert_eq!(state(&status), Unknown, "{status}");
    }
}

#[test]
fn a_kind_that_has_no_status_is_healthy_once_applied() {
    let bare =
        |api_version, spec: Value, declares| verdict(&json!({"apiVersion": api_version, "spec": spec}), declares).state;
    assert_eq!(bare("v1", Value::Null, None), Healthy);
    assert_eq!(bare("rbac.authorization.k8s.io/v1", Value::Null, None), Healthy);
    assert_eq!(bare("networking.k8s.io/v1", json!({}), None), Healthy);
    assert_eq!(bare("gateway.networking.k8s.io/v1", json!({}), None), Unknown);
    assert_eq!(bare("autoscaling.k8s.io/v1", json!({}), None), Unknown);
    assert_eq!(bare("example.com/v1", json!({}), Some(false)), Healthy);
    let undeclared = json!({"apiVersion": "example.com/v1", "status": {"colour": "red"}});
    assert_eq!(verdict(&undeclared, Some(false)).state, Unknown);
    assert_eq!(bare("v1", json!({}), Some(true)), Unknown);
}

#[test]
fn what_was_said_of_an_earlier_spec_decides_nothing() {
    assert_conditions(Progressing, &["Ready=True@1", "Ready=False/Failed@1", "Ready=True@1 Synced=True@2"]);
    assert_conditions(Healthy, &["Ready=True@2 Released=True@1", "Ready=True@2 Failed=True@1"]);
}

#[test]
fn a_generation_is_observed_in_the_status_or_in_a_condition() {
    let seen = |status: Value| is_observed(&widget(&json!({}), &status));
    let reported = |generation: Value| seen(json!({"observedGeneration": generation}));
    assert_eq!([json!(2), json!("2"), json!(2.0)].map(reported), [Some(true); 3]);
    assert_eq!([json!(1), json!("1"), json!(-1), json!(9)].map(reported), [Some(false); 4]);
    assert_eq!([json!("7bcdbf7bd9"), json!("8575574967"), json!(null)].map(reported), [None; 3]);
    assert_eq!(seen(json!({"workloadObservedGeneration": 1})), None);
    assert_eq!(seen(json!({"parents": [conditions("Accepted=True@1")]})), Some(false));

    let mut failed = conditions("Ready=False/InstallFailed@2");
    failed["observedGeneration"] = 1.into();
    assert_eq!((state(&failed), seen(failed)), (Degraded, Some(true)));
}

#[test]
fn one_part_in_trouble_is_the_wholes_trouble() {
    let parents = |second| state(&json!({"parents": [conditions("Accepted=True@2"), conditions(second)]}));
    assert_eq!(
        ["Accepted=True@2", "ResolvedRefs=False@2", "Accepted=Unknown@2"].map(parents),
        [Healthy, Degraded, Progressing]
    );
    assert_eq!(state(&json!({"phase": "Ready", "store": {"health": "HEALTH_ERR"}})), Degraded);
    assert_eq!(
        state(&json!({"phase": "Ready", "runs": [{"phase": "Failed"}], "history": {"state": "Failed"}})),
        Healthy
    );
}

#[test]
fn in_a_log_of_conditions_the_newest_counts() {
    let mut log = conditions("ready=True initializing=True ready=True");
    for (place, entry) in log["conditions"].as_array_mut().unwrap().iter_mut().enumerate() {
        entry["lastTransitionTime"] = format!("2026-01-01T00:00:0{place}Z").into();
    }
    assert_eq!(state(&log), Healthy);
    log["conditions"].as_array_mut().unwrap().pop();
    assert_eq!(state(&log), Progressing);
}

#[test]
fn a_good_end_closes_earlier_stages_but_no_failure() {
    let in_turn = |list| {
        let mut status = conditions(list);
        status["conditions"][0]["lastTransitionTime"] = "2026-01-01T00:00:00Z".into();
        status["conditions"][1]["lastTransitionTime"] = "2026-01-01T00:05:00Z".into();
        state(&status)
    };
    assert_eq!(["Restarting=True Succeeded=True", "Degraded=True Ready=True"].map(in_turn), [Healthy, Degraded]);
    assert_eq!(in_turn("Upgrading=True Ready=True"), Progressing);
}

#[test]
fn phases_flags_and_errors_are_read() {
    let phase = |phase| state(&json!({"phase": phase, "desiredState": "Failed"}));
    assert_eq!(["RUNNING", "ProvisioningSucceeded", "Cluster in healthy state"].map(phase), [Healthy; 3]);
    assert_eq!(["Finalising", "Waiting for the job to complete", "not_ready"].map(phase), [Progressing; 3]);
    assert_eq!(["UpdateFailed", "NonCompliant", "CrashLoopBackOff"].map(phase), [Degraded; 3]);
    assert_eq!(state(&json!({"phase": "Running", "startTime": "2026-01-01T00:00:00Z"})), Progressing);
    assert_eq!(state(&json!({"readyToUse": true, "error": ""})), Healthy);
    assert_eq!(state(&json!({"readyToUse": false, "error": {"message": "no such volume"}})), Degraded);
}

#[test]
fn counts_must_reach_what_is_wanted() {
    let of_three = |status: Value| verdict(&widget(&json!({"replicas": 3}), &status), None).state;
    assert_eq!(of_three(json!({"replicas": 3, "readyReplicas": 3})), Healthy);
    assert_eq!(of_three(json!({"desiredReplicas": 1, "replicas": 1, "readyReplicas": 1})), Healthy);
    assert_eq!(of_three(json!({"phase": "Running", "readyReplicas": 2})), Progressing);
    assert_eq!(of_three(json!({"replicas": 4, "updatedReplicas": 3, "readyReplicas": 4})), Progressing);
    assert_eq!(of_three(json!({"ready": "1/3"})), Progressing);
    assert_eq!(of_three(json!({"phase": "Running", "replicas": 3, "updatedReplicas": 3})), Progressing);
    assert_eq!(of_three(json!({"replicas": 3})), Unknown);
}

#[test]
fn a_pause_is_suspended_unless_the_current_spec_has_failed_and_deletion_is_progressing() {
    let paused = |list| verdict(&widget(&json!({"suspend": true}), &conditions(list)), None).state;
    assert_eq!(
        ["Ready=True@1", "Ready=False/Failed@1", "Ready=False/Failed@2"].map(paused),
        [Suspended, Suspended, Degraded]
    );
    assert_conditions(Suspended, &["Ready=True Paused=True", "Synced=False/ReconcilePaused"]);
    let mut deleted = widget(&json!({}), &conditions("Ready=True"));
    deleted["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
    assert_eq!(verdict(&deleted, None).state, Progressing);
}

#[test]
fn a_label_can_cast_doubt_but_not_start_a_failover() {
    let mut labelled = widget(&json!({}), &conditions("Ready=True"));
    labelled["metadata"]["labels"] = json!({"example.com/status": "unhealthy"});
    assert_eq!(verdict(&labelled, None).state, Unknown);
}

#[test]
fn the_reason_and_message_are_the_members_own() {
    let said = |status: Value| {
        let verdict = verdict(&widget(&json!({}), &status), None);
        format!("{}: {}", verdict.reason, verdict.message)
    };
    let expired = json!({"type": "Ready", "status": "False", "reason": "Expired", "message": "it expired\non Monday"});
    assert_eq!(said(json!({"conditions": [expired]})), "Expired: it expired on Monday");
    assert_eq!(said(json!({"phase": "Failed", "message": "out of disk"})), "Failed: out of disk");
}
