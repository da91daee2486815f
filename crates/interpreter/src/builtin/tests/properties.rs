//! What holds for every kind. The inputs are made of the words that the rules look for, so that they get past the
//! first test of each rule.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{RngSeed, TestCaseResult},
};
use serde_json::{Value, json};

use super::{EARLY, LATE, NOW, all, items};

const COUNTS: &str = "replicas updatedReplicas availableReplicas active succeeded failed desired generation \
    observedGeneration resourceTemplateGeneration failures version desiredReplicas currentHealthy matchedPods";
const TIMES: &str = "startTime completionTime lastScheduleTime lastUpdateTime lastTransitionTime terminationTime";
const TEXTS: &str = "phase state status type reason message jobStatus jobDeploymentStatus serviceStatus url \
    lastAppliedRevision daemonSetHash updateRevision runningDuration hostname ip";
const NESTS: &str = "conditions loadBalancer ingress ports containerState containerStatuses running waiting terminated \
    state replicaStatuses Worker taskStatusCount phase rulecount autogen artifact applicationState executorState \
    activeServiceStatus pendingServiceStatus applicationStatuses disruptedPods head desiredCPU";
const WORDS: &str = "True False Ready Created Running Complete Completed Succeeded Failed FailureTarget \
    SuccessCriteriaMet Aborted Lost Bound FAILED RUNNING 90s 100m 9e99";

fn word(words: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(words.split(' ').collect::<Vec<_>>())
}

fn object(entry: impl Strategy<Value = (&'static str, Value)>, most: usize) -> impl Strategy<Value = Value> {
    vec(entry, 0..=most).prop_map(Value::from_iter)
}

/// Any JSON, with any type under any key.
fn anything() -> BoxedStrategy<Value> {
    let extremes =
        json!([null, true, "", 0, 1, -1, 0.5, i64::MAX, i64::MIN, u64::MAX, 1e308, EARLY, "9999-12-31T23:59:59Z"]);
    let leaf = prop_oneof![select(extremes.as_array().unwrap().clone()), word(WORDS).prop_map(Value::from)];
    let key = prop_oneof![word(COUNTS), word(TIMES), word(TEXTS), word(NESTS)];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        prop_oneof![1 => vec(inner.clone(), 0..3).prop_map(Value::from), 3 => object((key.clone(), inner), 6)]
    })
    .boxed()
}

/// A status whose counts, times and conditions are well-formed.
fn plausible() -> BoxedStrategy<Value> {
    let condition = (word(WORDS), word("True True False"), select(vec![None, Some(EARLY), Some(LATE)]))
        .prop_map(|(kind, status, time)| json!({"type": kind, "status": status, "lastTransitionTime": time}));
    let ended = word("Complete Succeeded Failed").prop_map(|kind| json!([{"type": kind, "status": "True"}]));
    let entry = prop_oneof![
        (word(COUNTS), (0..4).prop_map(Value::from)),
        (word(TIMES), select(vec![json!(EARLY), json!(LATE)])),
        (word(TEXTS), word(WORDS).prop_map(Value::from)),
        (word(NESTS), anything()),
        (Just("conditions"), prop_oneof![vec(condition, 0..3).prop_map(Value::from), ended]),
        (Just("state"), word("Completed Failed Running").prop_map(|phase| json!({"phase": phase}))),
    ];
    prop_oneof![1 => Just(Value::Null), 9 => object(entry, 8)].boxed()
}

fn object_with(status: &Value) -> Value {
    json!({"metadata": {"generation": 2}, "spec": {"type": "LoadBalancer", "replicas": 1}, "status": status})
}

fn every_rule_answers_and_settles(stored: &Value, statuses: Vec<Value>) -> TestCaseResult {
    let (object, items) = (object_with(stored), items(&statuses.into()));
    for rules in all() {
        if let Some(Ok(Some(reflected))) = rules.reflect.map(|reflect| reflect(&object)) {
            prop_assert!(reflected.is_object(), "{} reflected {reflected}", rules.kind);
        }
        if let Some(Err(error)) = rules.health.map(|health| health(&object)) {
            prop_assert!(!error.contains(char::is_control));
        }
        if let Some(Ok(first)) = rules.aggregate.map(|_| rules.aggregated_at(NOW, &object, &items)) {
            let second = rules.aggregated_at("2030-01-01T00:00:00Z", &object_with(&first), &items);
            prop_assert_eq!(Ok(first), second, "{}/{}", rules.api_version, rules.kind);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn aggregating_again_later_changes_nothing(stored in plausible(), statuses in vec(plausible(), 0..4)) {
        every_rule_answers_and_settles(&stored, statuses)?;
    }

    #[test]
    fn no_json_makes_a_rule_panic_or_overflow(stored in anything(), statuses in vec(anything(), 0..4)) {
        every_rule_answers_and_settles(&stored, statuses)?;
    }
}
