use serde_json::{Value, json};
use vitals_core::{
    PlacementState,
    State::{Degraded, Healthy, Missing, Progressing, Suspended, Unknown},
    schema::Schema,
};

use super::{EARLY, Fleet, NOW, summary};

fn ready(status: &str, reason: &str, message: &str, generation: i64) -> Value {
    let condition = json!({
        "type": "Ready", "status": status, "reason": reason, "message": message,
        "observedGeneration": generation, "lastTransitionTime": EARLY,
    });
    json!({"observedGeneration": generation, "conditions": [condition]})
}

fn sound() -> Value {
    ready("True", "Issued", "up to date", 2)
}

#[test]
fn sound_copies_give_their_status_in_the_templates_numbering() {
    let fleet = Fleet::widgets().with(Healthy, &sound()).with(Healthy, &ready("True", "Issued", "up to date", 30));
    assert_eq!(fleet.merged(), ready("True", "Issued", "up to date", 7));
}

#[test]
fn the_worst_copy_speaks_whole_and_its_cluster_is_named() {
    let mut expired = ready("False", "Expired", "it\nexpired", 1);
    expired["empty"] = json!({});
    let mut expected = ready("False", "Expired", "north: it expired", 7);
    expected["empty"] = json!({});
    assert_eq!(Fleet::widgets().with(Healthy, &sound()).with(Degraded, &expired).merged(), expected);
}

#[test]
fn a_condition_is_true_only_if_it_is_in_every_copy() {
    let with = |synced, active| json!({"conditions": [{"type": "Synced", "status": synced}, {"type": "Active", "status": active}]});
    let fleet = Fleet::widgets().with(Healthy, &with("True", "False")).with(Degraded, &with("False", "True"));
    assert_eq!(summary(&fleet.merged()), "Synced=False/ Active=False/ Ready=False/Degraded");
}

#[test]
fn stalled_comes_before_reconciling() {
    let both =
        json!({"conditions": [{"type": "Reconciling", "status": "True"}, {"type": "Stalled", "status": "True"}]});
    assert!(summary(&Fleet::widgets().with(Degraded, &both).merged()).starts_with("Stalled=True/ Reconciling=True/"));
}

#[test]
fn the_generation_stays_until_every_copy_has_observed_the_template() {
    let fleet = Fleet::widgets().storing(&ready("True", "Issued", "", 6)).with(Healthy, &sound());
    let status = fleet.with_copy(Healthy, false, &sound()).merged();
    let mut expected = ready("Unknown", "Progressing", "north: not yet at the current spec", 6);
    expected["conditions"][0]["lastTransitionTime"] = NOW.into();
    assert_eq!(status, expected);
}

#[test]
fn a_generation_keeps_its_type_and_a_hash_stays() {
    let merged = |observed| Fleet::widgets().with(Healthy, &json!({"observedGeneration": observed})).merged();
    assert_eq!(
        [merged("2"), merged("7bcd")],
        [json!({"observedGeneration": "7"}), json!({"observedGeneration": "7bcd"})]
    );
}

#[test]
fn with_no_status_subresource_nothing_depends_on_the_generation_that_a_write_raises() {
    let schema = Schema::of(&json!({"spec": {"versions": [{"name": "v1"}]}}), "v1");
    let merged =
        |current| Fleet { schema: schema.clone(), ..Fleet::widgets().with_copy(Healthy, current, &sound()) }.merged();
    assert_eq!(merged(false), merged(true));
    assert_eq!(summary(&merged(true)), "Ready=True/Issued");
    assert!(!merged(true).to_string().contains("Generation"));
}

#[test]
fn what_a_reflection_adds_is_dropped_and_what_it_lacks_is_added() {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true,
        "properties": {"observedGeneration": {"type": "integer", "default": -1}}});
    let fleet =
        Fleet::widgets().under(&schema).with(Healthy, &json!({"generation": 2, "resourceTemplateGeneration": 7}));
    assert_eq!(fleet.merged(), json!({"observedGeneration": 7}));
}

#[test]
fn a_time_moves_only_with_its_status_and_never_backwards() {
    let mut stored = ready("True", "Renewed", "", 7);
    stored["conditions"][0]["lastTransitionTime"] = "2026-02-01T00:00:00Z".into();
    let since = |state, status: &Value| {
        Fleet::widgets().storing(&stored).with(state, status).merged()["conditions"][0]["lastTransitionTime"].clone()
    };
    assert_eq!(since(Healthy, &sound()), "2026-02-01T00:00:00Z");
    assert_eq!(since(Degraded, &ready("False", "Expired", "", 2)), NOW);
}

#[test]
fn a_cluster_with_nothing_to_show_makes_the_status_say_not_ready() {
    let one_sound = || Fleet::widgets().with(Healthy, &sound());
    assert_eq!(summary(&one_sound().with_newcomer().merged()), "Ready=Unknown/Progressing");
    assert_eq!(summary(&one_sound().with(Unknown, &Value::Null).merged()), "Ready=Unknown/Progressing");
    assert_eq!(summary(&one_sound().with(Missing, &sound()).merged()), "Ready=False/Missing");
    assert_eq!(
        Fleet::widgets().storing(&sound()).merged()["conditions"][0]["message"],
        "it is scheduled to no cluster"
    );
}

#[test]
fn copies_that_give_no_signal_read_as_they_would_in_one_cluster() {
    assert_eq!(Fleet::widgets().with(Unknown, &json!({"url": "x"})).merged(), json!({"url": "x"}));
    assert_eq!(Fleet::widgets().with(Unknown, &Value::Null).merged(), Value::Null);
    let declared =
        json!({"type": "object", "properties": {"conditions": {"x-kubernetes-preserve-unknown-fields": true}}});
    let awaited = Fleet::widgets().under(&declared).with(Unknown, &Value::Null);
    assert_eq!(summary(&awaited.merged()), "Ready=Unknown/Progressing");
}

#[test]
fn a_sound_looking_status_is_overruled_by_its_verdict() {
    let looks = json!({"phase": "RUNNING", "ready": true, "parents": [{"conditions": [{"type": "Accepted", "status": "True"}]}]});
    let status = Fleet::widgets().with(Degraded, &looks).merged();
    assert_eq!((&status["phase"], &status["ready"]), (&json!("FAILED"), &json!(false)));
    assert_eq!([summary(&status), summary(&status["parents"][0])], ["Ready=False/Degraded", "Accepted=False/Degraded"]);
}

#[test]
fn with_no_conditions_in_the_schema_the_generation_says_not_ready() {
    let merged = |states: Value| {
        let schema = json!({"type": "object", "properties": {
            "observedGeneration": {"type": "integer"}, "state": {"type": "string", "enum": states},
        }});
        Fleet::widgets().under(&schema).with(Progressing, &json!({"observedGeneration": 1, "state": "Ready"})).merged()
    };
    assert_eq!(merged(json!(["Ready", "Deleting", "Waiting"])), json!({"observedGeneration": 6, "state": "Waiting"}));
    assert_eq!(merged(json!(["Ready", "Deleting"])), json!({"observedGeneration": 6}));
}

#[test]
fn sums_do_not_make_a_copy_that_gives_no_signal_read_as_ready() {
    let fleet = Fleet::widgets().with(Healthy, &json!({"readyReplicas": 2})).with(Unknown, &json!({"replicas": 2}));
    assert_eq!(summary(&Fleet { divided: true, ..fleet }.merged()), "Ready=Unknown/Unknown");
}

#[test]
fn what_the_schema_refuses_is_mended_or_dropped() {
    let condition = json!({"type": "object", "required": ["type", "status", "lastUpdateTime"], "properties": {
        "type": {"type": "string", "enum": ["Ready"]}, "status": {"type": "string", "enum": ["True", "False"]},
        "message": {"type": "string", "maxLength": 4}, "lastUpdateTime": {"type": "string", "format": "date-time"},
    }});
    let schema = json!({"type": "object", "required": ["size"], "properties": {
        "size": {"type": "integer"}, "port": {"type": "integer"}, "conditions": {"type": "array", "items": condition},
    }});
    let odd = json!({"port": "http", "extra": 1, "conditions": [{"type": "Odd", "status": "True"}]});
    let ready = json!({"type": "Ready", "status": "False", "message": "east", "lastUpdateTime": NOW});
    assert_eq!(
        Fleet::widgets().under(&schema).with(Progressing, &odd).merged(),
        json!({"size": 0, "conditions": [ready]})
    );
}

#[test]
fn counts_are_summed_only_where_replicas_are_divided() {
    let counts = |count| json!({"replicas": count, "readyReplicas": count, "maxReplicas": 9});
    let fleet = |each| {
        Fleet::of("example.com/v1", "Widget", &json!({"replicas": 4}))
            .with(Healthy, &counts(each))
            .with(Healthy, &counts(each))
    };
    assert_eq!(fleet(4).merged(), counts(4));
    assert_eq!(Fleet { divided: true, ..fleet(2) }.merged(), counts(4));
    assert_eq!(Fleet { divided: true, ..fleet(1) }.merged(), counts(2));
}

#[test]
fn no_count_is_made_to_agree_with_the_spec() {
    let counts = |count| json!({"replicas": count, "readyReplicas": count, "proxyReplicas": 6});
    let fleet = || Fleet::of("example.com/v1", "Widget", &json!({"replicas": 3}));
    for count in [1, 3, 5] {
        assert_eq!(fleet().with(Healthy, &counts(count)).merged(), counts(count));
    }
    assert_eq!(fleet().with(Healthy, &counts(1)).with(Healthy, &counts(3)).merged(), counts(3));
}

#[test]
fn another_objects_generation_is_left_as_it_is() {
    let mut status = sound();
    status["source"] = json!({"observedGeneration": 93});
    status["mirror"] = json!({"conditions": [{"type": "Seen", "observedGeneration": 93}]});
    status["child"] = json!({"kind": "Gadget", "conditions": [{"type": "Seen", "observedGeneration": 2}]});
    for current in [true, false] {
        let merged = Fleet::widgets().with_copy(Healthy, current, &status).merged();
        assert_eq!(merged["observedGeneration"], if current { 7 } else { 0 });
        for part in ["source", "mirror", "child"] {
            assert_eq!(merged[part], status[part]);
        }
    }
}

/// The status of a route whose parents have accepted it or not, each at a generation.
fn route(parents: &[(&str, i64)]) -> Value {
    let parent = |(accepted, generation): &(&str, i64)| {
        let condition = json!({
            "type": "Accepted", "status": accepted, "observedGeneration": generation, "lastTransitionTime": EARLY,
        });
        json!({"parentRef": {"kind": "Gateway"}, "conditions": [condition]})
    };
    json!({"parents": parents.iter().map(parent).collect::<Vec<_>>()})
}

#[test]
fn a_condition_that_is_left_over_from_an_earlier_spec_stays_behind() {
    let kept = Fleet::widgets().with(Healthy, &route(&[("False", 1), ("True", 2)]));
    assert_eq!(kept.merged(), route(&[("False", 6), ("True", 7)]));

    let synced = |holds, generation| {
        let condition = json!({"type": "Synced", "status": holds, "observedGeneration": generation});
        json!({"observedGeneration": 2, "conditions": [condition]})
    };
    let fleet = Fleet::widgets().with(Suspended, &synced("True", 2)).with(Healthy, &synced("False", 1));
    assert_eq!(summary(&fleet.merged()), "Synced=True/");
}

#[test]
fn a_nested_condition_that_is_taken_back_gets_a_real_time() {
    let behind = Fleet::widgets().with_copy(Healthy, false, &route(&[("True", 1)]));
    let mut status = behind.merged();
    let condition = &mut status["parents"][0]["conditions"][0];
    assert_eq!([&condition["status"], &condition["lastTransitionTime"]], ["Unknown", NOW]);

    condition["lastTransitionTime"] = "1970-01-01T00:00:00Z".into();
    assert_eq!(behind.storing(&status).merged()["parents"][0]["conditions"][0]["lastTransitionTime"], NOW);
}

fn ended(how: &str) -> Value {
    json!({"phase": how, "completionTime": EARLY, "conditions": [{"type": how, "status": "True"}]})
}

#[test]
fn a_run_does_not_end_while_a_copy_goes_on() {
    let running = json!({"phase": "Running"});
    assert_eq!(Fleet::widgets().with(Healthy, &ended("Succeeded")).with(Healthy, &running).merged(), running);
    let status = Fleet::widgets().with(Healthy, &ended("Succeeded")).with_newcomer().merged();
    assert_eq!((&status["phase"], &status["completionTime"]), (&json!("Pending"), &Value::Null));
}

#[test]
fn a_failure_is_not_final_while_the_template_may_move_and_is_none_once_it_leaves() {
    let failed = Fleet::widgets().with(Degraded, &ended("Failed"));
    assert_eq!(failed.merged()["phase"], "Failed");
    let status =
        Fleet { placement_state: PlacementState { may_move: true, ..PlacementState::default() }, ..failed.clone() }
            .merged();
    assert_eq!((&status["phase"], &status["completionTime"]), (&json!("Pending"), &Value::Null));
    assert_eq!(summary(&status), "Ready=Unknown/Progressing");
    let moved = Fleet {
        placement_state: PlacementState { leaving: vec!["east".into()], ..PlacementState::default() },
        ..failed.with(Healthy, &ended("Succeeded"))
    };
    assert_eq!(moved.merged(), ended("Succeeded"));
}

#[test]
fn an_entry_that_is_no_condition_replaces_none() {
    let mapped = json!({"conditions": {"Ready": "True"}});
    let status = Fleet::widgets().with(Degraded, &sound()).with(Healthy, &mapped).merged();
    assert_eq!(summary(&status), "Ready=False/Degraded");
}
