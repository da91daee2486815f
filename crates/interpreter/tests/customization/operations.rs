//! What each operation passes to a script, and takes from it.

use serde_json::{Value, json};
use vitals_core::{Health, Operation, StatusItem};
use vitals_interpreter::{Error, Replicas, Rule};

use crate::{call, interpreter, script};

fn widget() -> Value {
    json!({"kind": "Widget", "spec": {"replicas": 3, "selector": {}}, "status": {"ready": 1}})
}

fn message<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    outcome.unwrap_err().message().to_owned()
}

#[test]
fn with_no_rule_the_whole_status_is_reflected_and_healthy_and_the_template_is_left_alone() {
    let (interpreter, rule) = (interpreter(), Rule::Default);
    assert_eq!(interpreter.reflect(&rule, &widget(), &mut call()), Ok(Some(json!({"ready": 1}))));
    assert_eq!(interpreter.reflect(&rule, &json!({}), &mut call()), Ok(None));
    assert_eq!(
        message(interpreter.reflect(&rule, &json!({"status": "up"}), &mut call())),
        "the object's status is not a map"
    );
    assert_eq!(interpreter.health(&rule, &widget(), &mut call()), Ok(true));
    assert_eq!(interpreter.aggregate(&rule, &widget(), &[], &mut call()), Ok(widget()));
}

#[test]
fn health_must_be_a_real_boolean() {
    let health = |result: &str| {
        let source = format!("function InterpretHealth(o) return {result} end");
        interpreter().health(&Rule::Script(script(Operation::InterpretHealth, &source)), &widget(), &mut call())
    };
    assert_eq!(health("o.status.ready == o.spec.replicas"), Ok(false));
    assert_eq!(message(health("o.status.ready")), "must return true or false, but returned a number");
    assert_eq!(message(health("")), "must return true or false, but returned nil");
}

fn aggregation(body: &str) -> Rule {
    Rule::Script(script(Operation::AggregateStatus, &format!("function AggregateStatus(t, items) {body} end")))
}

#[test]
fn items_reach_a_script_as_karmada_writes_them() {
    let applied = StatusItem { applied: true, status: Some(json!({"n": 2})), ..StatusItem::default() };
    let refused =
        StatusItem { applied_message: "denied".into(), health: Some(Health::Unknown), ..StatusItem::default() };
    let items =
        [StatusItem { cluster_name: "a".into(), ..applied }, StatusItem { cluster_name: "b".into(), ..refused }];
    let status =
        interpreter().aggregate_status(&aggregation("t.status = items return t"), &widget(), &items, &mut call());
    assert_eq!(status, Ok(json!(items)));
}

#[test]
fn no_items_are_nil_unless_an_empty_list_is_asked_for() {
    let rule = aggregation("t.status = type(items) return t");
    assert_eq!(interpreter().aggregate(&rule, &widget(), &[], &mut call()).unwrap()["status"], "nil");
    assert_eq!(interpreter().aggregate_over_empty_list(&rule, &widget(), &mut call()).unwrap()["status"], "table");
}

#[test]
fn the_status_alone_is_what_the_whole_aggregated_object_has() {
    for (body, expected) in [
        ("return t", json!({"ready": 1})),
        ("t.status = {} return t", json!(null)),
        ("t.status.ready = {} return t", json!({})),
        ("return {kind = 'Widget', status = {ready = 2}}", json!({"ready": 2})),
    ] {
        let rule = aggregation(body);
        assert_eq!(interpreter().aggregate(&rule, &widget(), &[], &mut call()).unwrap()["status"], expected);
        assert_eq!(interpreter().aggregate_status(&rule, &widget(), &[], &mut call()), Ok(expected));
    }
    assert_eq!(
        message(interpreter().aggregate_status(&aggregation("return t.status"), &widget(), &[], &mut call())),
        "must return the whole object, but the result has no kind"
    );
}

#[test]
fn retain_keeps_the_empty_values_of_both_objects_and_drops_new_ones() {
    let retain = script(Operation::Retain, "function Retain(d, o) d.status, d.new = o.status, {} return d end");
    let observed = json!({"status": {"list": []}});
    let expected = json!({"kind": "Widget", "spec": widget()["spec"], "status": {"list": []}});
    assert_eq!(interpreter().retain(&retain, &widget(), &observed, &mut call()), Ok(expected));
}

#[test]
fn replicas_are_truncated_and_requirements_are_typed() {
    let replicas = |results: &str| {
        let source = format!("function GetReplicas(o) return {results} end");
        interpreter().replicas(&script(Operation::InterpretReplica, &source), &widget(), &mut call())
    };
    assert_eq!(replicas("o.spec.replicas / 2"), Ok(Replicas { count: 1, requirements: None }));
    assert_eq!(
        replicas("1, {ResourceRequest = {cpu = 0.5, memory = '1024Mi'}, unknown = 1}"),
        Ok(Replicas { count: 1, requirements: Some(json!({"resourceRequest": {"cpu": "500m", "memory": "1Gi"}})) })
    );
    assert_eq!(message(replicas("'1'")), "must return a number, but returned a string");
    assert_eq!(message(replicas("2 ^ 31")), "2147483648 is not a replica count");
    assert_eq!(message(replicas("1, {namespace = 1}")), ".namespace must be a string");
}

#[test]
fn revising_passes_the_count_and_keeps_empty_values() {
    let revise = script(Operation::ReviseReplica, "function ReviseReplica(o, n) o.spec.replicas = n return o end");
    let revised = interpreter().revise_replica(&revise, &widget(), 5, &mut call()).unwrap();
    assert_eq!(revised["spec"], json!({"replicas": 5, "selector": {}}));
}

#[test]
fn components_are_a_list_or_nothing() {
    let components = |result: &str| {
        let source = format!("function GetComponents(o) return {result} end");
        interpreter().components(&script(Operation::InterpretComponent, &source), &widget(), &mut call())
    };
    assert_eq!(components("{{name = 'a'}}"), Ok(vec![json!({"name": "a", "replicas": 0})]));
    assert_eq!([components("nil"), components("{}")], [Ok(vec![]), Ok(vec![])]);
    assert_eq!(message(components("{{replicas = 1.5}}")), "[1].replicas must be a whole number that fits 32 bits");
    assert_eq!(message(components("{name = 'a'}")), "must return a list, but returned a table with named keys");
}

fn dependencies(lists: &[&str]) -> Result<Vec<Value>, Error> {
    let source = |list| format!("function GetDependencies(o) return {{{list}}} end");
    let scripts: Vec<_> = lists.iter().map(|list| script(Operation::InterpretDependency, &source(list))).collect();
    interpreter().dependencies(&scripts, &widget(), &mut call())
}

#[test]
fn dependencies_of_several_scripts_are_united_and_sorted() {
    let secret = "{apiVersion = 'v1', kind = 'Secret', name = 'a'}";
    let maps = "{apiVersion = 'v1', kind = 'ConfigMap', labelSelector = {matchLabels = {['example.com/app'] = 'a'}}}";
    let expected = vec![
        json!({"apiVersion": "v1", "kind": "ConfigMap", "labelSelector": {"matchLabels": {"example.com/app": "a"}}}),
        json!({"apiVersion": "v1", "kind": "Secret", "name": "a"}),
    ];
    assert_eq!(dependencies(&[secret, "", &format!("{maps}, {secret}")]), Ok(expected));
}

#[test]
fn a_dependency_must_name_something() {
    for (fields, fault) in [
        ("kind = nil", "has no kind"),
        ("kind = 'Secret', name = ''", "needs a name or a labelSelector"),
        ("kind = 'Secret', labelSelector = {matchLabels = {['a b'] = 'c'}}", "is not a label key"),
        ("kind = 'Secret', labelSelector = {matchLabels = {a = '-'}}", "is not a label value"),
        ("kind = 'Secret', labelSelector = {matchExpressions = {{key = 'a', operator = 'In'}}}", "with values"),
    ] {
        let message = message(dependencies(&[&format!("{{apiVersion = 'v1', {fields}}}")]));
        assert!(message.starts_with("dependency 1 ") && message.contains(fault), "{message}");
    }
}

#[test]
fn an_aggregation_is_known_to_repeat_only_if_nothing_that_a_write_changes_can_reach_it() {
    let written = json!({"kind": "Widget", "metadata": {"generation": 1}, "spec": {"size": 2}, "status": {"runs": 1}});
    let repeats = |template: &Value, body: &str| {
        let source = format!("function AggregateStatus(t, items) {body} return t end");
        let (rule, mut call) = (Rule::Script(script(Operation::AggregateStatus, &source)), call());
        interpreter().aggregate_status(&rule, template, &[], &mut call).unwrap();
        call.repeats()
    };
    let new_or_old = "t.status = {first = t.status == nil}";
    assert!(repeats(&written, "t.status = {size = t.spec.size}") && repeats(&written, new_or_old));
    assert!(!repeats(&json!({"kind": "Widget", "metadata": {}}), new_or_old));
    for body in [
        "",
        "t.status = {runs = t.status.runs + 1}",
        "t.status = {before = t.status}",
        "t.status = {of = t.metadata}",
        "t.status = {generation = t.metadata.generation}",
        "t.status = {fields = next(t.status)}",
        "t.status = {at = os.time()}",
        "t.status = t.status == nil and {runs = 1} or nil",
    ] {
        assert!(!repeats(&written, body), "{body}");
    }
}
