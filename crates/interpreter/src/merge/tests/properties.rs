//! What holds of every merge. `Fleet::merged` checks that it settles and ignores the order.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use vitals_core::{PlacementState, State};

use super::{EARLY, Fleet, NOW, provenance::Sources};
use crate::convention;

const KINDS: &[(&str, &str)] = &[
    ("apps/v1", "Deployment"),
    ("apps/v1", "ReplicaSet"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("v1", "Pod"),
    ("v1", "Service"),
    ("v1", "PersistentVolumeClaim"),
    ("batch/v1", "Job"),
    ("batch/v1", "CronJob"),
    ("policy/v1", "PodDisruptionBudget"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
];
const WIDGET: &[(&str, &str)] = &[("example.com/v1", "Widget")];
const COUNTS: &str = "replicas readyReplicas availableReplicas updatedReplicas currentReplicas proxyReplicas observedGeneration \
    desiredNumberScheduled numberAvailable updatedNumberScheduled succeeded";
const TYPES: &str = "Ready Ready Available Synced Progressing Reconciling Stalled Complete Succeeded Failed Paused Odd";
const PHASES: &str = "Running Succeeded Failed Pending Healthy Bound green";

fn word(words: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(words.split(' ').collect::<Vec<_>>())
}

/// A field that is well-formed.
fn field() -> impl Strategy<Value = (&'static str, Value)> {
    let condition = (word(TYPES), word("True True False Unknown"), word(PHASES), 1..3).prop_map(|(name, status, reason, seen)| {
        json!({"type": name, "status": status, "reason": reason, "message": reason, "observedGeneration": seen, "lastTransitionTime": EARLY})
    });
    let conditions = vec(condition, 0..4).prop_map(Value::from);
    prop_oneof![
        4 => (word(COUNTS), (0..4).prop_map(Value::from)),
        2 => (word("phase state health"), word(PHASES).prop_map(Value::from)),
        3 => (Just("conditions"), conditions.clone()),
        1 => (Just("parents"), conditions.prop_map(|conditions| json!([{"conditions": conditions}]))),
        1 => (Just("source"), (0..4).prop_map(|seen| json!({"observedGeneration": seen}))),
    ]
}

fn well_formed() -> BoxedStrategy<Value> {
    prop_oneof![1 => Just(Value::Null), 8 => vec(field(), 0..7).prop_map(Value::from_iter)].boxed()
}

fn any_status() -> BoxedStrategy<Value> {
    let odd = select(vec![json!(true), json!({}), json!([7]), json!(i64::MIN), json!(i64::MAX)]);
    let field = prop_oneof![11 => field(), 1 => (word("ready conditions phase replicas"), odd)];
    prop_oneof![1 => Just(Value::Null), 8 => vec(field, 0..7).prop_map(Value::from_iter)].boxed()
}

/// One that keeps everything, one with conditions, and one without.
fn schemas() -> impl Strategy<Value = Value> {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let number = json!({"type": "integer"});
    let counted = json!({"type": "object", "required": ["replicas"], "properties": {
        "replicas": number, "proxyReplicas": number, "observedGeneration": number, "phase": {"type": "string"},
        "source": open,
    }});
    let mut with_conditions = counted.clone();
    with_conditions["properties"]["conditions"] = json!({"type": "array", "items": open});
    select(vec![open, with_conditions, counted])
}

fn fleet(kinds: &'static [(&str, &str)], status: fn() -> BoxedStrategy<Value>) -> impl Strategy<Value = Fleet> {
    let state = prop_oneof![Just(State::Healthy), select(State::ALL)];
    let copies = vec((state, prop::bool::weighted(0.8), status()), 0..4);
    let placement_state =
        (prop::bool::weighted(0.1), prop::bool::weighted(0.1)).prop_map(|(may_move, leaves)| PlacementState {
            may_move,
            leaving: leaves.then(|| "east".to_owned()).into_iter().collect(),
            ..PlacementState::default()
        });
    (select(kinds), copies, status(), any::<bool>(), placement_state).prop_map(
        |((version, kind), copies, stored, divided, placement_state)| {
            // An API server stores only a well-formed status of its own kinds.
            let stored = if kind == "Widget" { stored } else { Value::Null };
            let fleet = Fleet {
                divided,
                placement_state,
                ..Fleet::of(version, kind, &json!({"replicas": 2})).storing(&stored)
            };
            copies.iter().fold(fleet, |fleet, (state, current, status)| fleet.with_copy(*state, *current, status))
        },
    )
}

/// The worst state that stays, or Progressing if a copy is behind or there is none.
fn worst(fleet: &Fleet) -> State {
    let staying =
        fleet.copies.iter().map(|(_, copy)| copy).filter(|copy| !fleet.placement_state.leaving.contains(&copy.cluster));
    let states = staying.map(|copy| if copy.current { copy.verdict.state } else { State::Progressing });
    states.min().unwrap_or(State::Progressing)
}

fn has(status: &Value, name: &str, holds: &str) -> bool {
    status["conditions"].as_array().into_iter().flatten().any(|c| c["type"] == name && c["status"] == holds)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_kind_never_reads_ready_while_a_cluster_is_not(fleet in fleet(WIDGET, any_status)) {
        let status = fleet.merged();
        if worst(&fleet) < State::Suspended {
            prop_assert!(!["Ready", "Available", "Complete", "Succeeded"].iter().any(|name| has(&status, name, "True")), "{status}");
            let read = convention::verdict(&fleet.clone().storing(&status).template, Some(true));
            prop_assert_ne!(read.state, State::Healthy, "{}", status);
        }
        if worst(&fleet) < State::Unknown {
            prop_assert!(has(&status, "Ready", "False") || has(&status, "Ready", "Unknown"), "{status}");
        }
    }

    #[test]
    fn every_value_comes_from_the_members(fleet in fleet(WIDGET, well_formed), schema in schemas()) {
        let mut fleet = fleet.under(&schema);
        // A member stores only what the schema allows.
        for status in fleet.copies.iter_mut().filter_map(|(item, _)| item.status.as_mut()) {
            status.as_object_mut().unwrap().entry("replicas").or_insert(2.into());
        }
        let Fleet { template, copies, schema, divided, placement_state, .. } = &fleet;
        let sources = Sources { template, copies, schema: schema.as_ref(), divided: *divided, placement_state, now: NOW };
        let status = fleet.run(NOW.parse().unwrap()).0.unwrap();
        prop_assert_eq!(sources.invented(&status), [""; 0], "{}", status);
    }

    #[test]
    fn no_count_of_a_workload_is_raised(fleet in fleet(&KINDS[..4], well_formed)) {
        let status = fleet.run(NOW.parse().unwrap()).0.unwrap();
        let sums = fleet.divided || fleet.template["kind"] == "DaemonSet";
        for field in COUNTS.split_whitespace().filter(|field| *field != "observedGeneration") {
            let counts = fleet.copies.iter().filter_map(|(item, _)| item.status.as_ref()?[field].as_i64());
            let most = if sums { counts.sum() } else { counts.max().unwrap_or(0) };
            prop_assert!(status[field].as_i64().unwrap_or(0) <= most, "{field}: {status}");
        }
    }

    #[test]
    fn kubernetes_kinds_are_valid_and_no_workload_reads_ready_while_a_cluster_is_not(fleet in fleet(KINDS, any_status)) {
        let status = fleet.merged();
        if fleet.template["apiVersion"] != "apps/v1" {
            return Ok(());
        }
        let count = |field: &str| status[field].as_i64().unwrap_or(0);
        prop_assert!(0 <= count("availableReplicas") && count("availableReplicas") <= count("readyReplicas"));
        prop_assert!(["readyReplicas", "updatedReplicas", "currentReplicas"].iter().all(|field| count(field) <= count("replicas")));
        if worst(&fleet) < State::Suspended {
            let waits = has(&status, "Reconciling", "True") || has(&status, "ReplicaFailure", "True");
            let is_rolled_out = status["conditions"][1]["reason"] == "NewReplicaSetAvailable";
            prop_assert!(waits || (fleet.template["kind"] == "Deployment" && !is_rolled_out), "{status}");
        } else if worst(&fleet) == State::Healthy && !fleet.placement_state.may_move {
            prop_assert!(count("replicas") <= 2, "{status}");
        }
    }
}
