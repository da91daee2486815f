use serde_json::{Value, json};

use super::{EARLY, LATE, NOW, holding, of_conditions, rules, template};

fn aggregated(stored: &Value, members: &Value) -> Value {
    rules("batch/v1", "Job").aggregated(&template(1, stored), members)
}

fn active() -> Value {
    json!({"active": 2, "startTime": LATE})
}

fn complete() -> Value {
    json!({"succeeded": 1, "startTime": EARLY, "completionTime": LATE, "conditions": holding(&["Complete"])})
}

fn failed() -> Value {
    json!({"failed": 3, "startTime": LATE, "conditions": holding(&["Failed"])})
}

#[test]
fn one_failed_member_fails_the_job_whatever_the_others_do() {
    for other in [active(), complete(), Value::Null] {
        let status = aggregated(&json!({}), &json!([other, failed()]));
        assert_eq!(of_conditions(&status, "type"), ["FailureTarget", "Failed"]);
        assert_eq!(of_conditions(&status, "message")[1], "Job executed failed in member clusters b");
        assert!(status["startTime"].is_string() && status["active"].is_null() && status["completionTime"].is_null());
    }
}

#[test]
fn a_complete_job_has_met_its_success_criteria_even_if_no_member_says_so() {
    let status = aggregated(&json!({}), &json!([complete(), complete()]));
    assert_eq!(of_conditions(&status, "type"), ["Complete", "SuccessCriteriaMet"]);
    assert_eq!(of_conditions(&status, "lastTransitionTime"), [NOW, NOW]);
    assert_eq!([&status["startTime"], &status["completionTime"]], [EARLY, LATE]);
}

#[test]
fn only_a_complete_job_has_a_second_choice_which_lacks_the_success_criteria_and_stays() {
    let second_choice = |members: &Value| rules("batch/v1", "Job").second_choice(&aggregated(&json!({}), members));
    let members = json!([complete()]);
    let status = second_choice(&members).unwrap();
    assert_eq!(of_conditions(&status, "type"), ["Complete"]);
    assert_eq!(aggregated(&status, &members), status);
    assert_eq!(second_choice(&json!([failed()])), None);
}

#[test]
fn a_job_is_neither_started_nor_complete_until_every_member_is() {
    assert_eq!(aggregated(&json!({}), &json!([complete(), null])), json!({"succeeded": 1}));
    assert_eq!(
        aggregated(&json!({}), &json!([complete(), active()])),
        json!({"succeeded": 1, "active": 2, "startTime": EARLY})
    );
    assert_eq!(aggregated(&json!({}), &json!([])), json!({}));
}

#[test]
fn counts_do_not_fall_and_the_start_stays_when_a_member_leaves() {
    let stored = json!({"active": 5, "succeeded": 4, "failed": 1, "startTime": EARLY});
    assert_eq!(
        aggregated(&stored, &json!([active()])),
        json!({"active": 2, "succeeded": 4, "failed": 1, "startTime": EARLY})
    );
}

#[test]
fn a_job_does_not_complete_before_its_stored_start() {
    assert_eq!(aggregated(&json!({"startTime": NOW}), &json!([complete()]))["completionTime"], NOW);
}

#[test]
fn a_finished_job_stays_as_it_is() {
    assert_eq!(aggregated(&complete(), &json!([failed()])), complete());
    assert_eq!(aggregated(&failed(), &json!([active()])), failed());
}

#[test]
fn a_job_that_is_bound_to_end_one_way_ends_that_way() {
    let types = |stored: &str, members: Value| {
        of_conditions(&aggregated(&json!({"conditions": holding(&[stored])}), &members), "type").join(" ")
    };
    assert_eq!(types("FailureTarget", json!([active()])), "FailureTarget");
    assert_eq!(types("FailureTarget", json!([complete()])), "FailureTarget Failed");
    assert_eq!(types("SuccessCriteriaMet", json!([failed(), active()])), "SuccessCriteriaMet");
    assert_eq!(types("SuccessCriteriaMet", json!([failed(), complete()])), "Complete SuccessCriteriaMet");
}
