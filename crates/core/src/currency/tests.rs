use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::*;
use crate::{
    Kind,
    annotations::{APPLIED_OVERRIDES, TEMPLATE_GENERATION},
};

const RENDERED: i64 = 1000;
const IMAGE: &str = "/spec/template/spec/containers/0/image";

fn at(second: i64) -> String {
    Timestamp::from_second(second).unwrap().to_string()
}

fn deployment(image: &str, replicas: i64) -> Value {
    let pod = json!({"spec": {"containers": [{"name": "web", "image": image, "args": ["serve"]}]}});
    json!({"metadata": {"annotations": {TEMPLATE_GENERATION: "2"}}, "spec": {"replicas": replicas, "template": pod}})
}

fn with(mut object: Value, path: &str, value: Value) -> Value {
    let operation = json_patch::AddOperation { path: path.parse().unwrap(), value };
    json_patch::patch(&mut object, &[json_patch::PatchOperation::Add(operation)]).unwrap();
    object
}

fn work(manifest: &Value, overriders: &Value) -> Value {
    let applied = json!([{"policyName": "p", "overriders": overriders}]).to_string();
    let annotations = json!({APPLIED_OVERRIDES[1]: (!overriders.is_null()).then_some(applied)});
    let writes = json!([{"time": at(RENDERED), "fieldsV1": {"f:spec": {}}}]);
    json!({"metadata": {"annotations": annotations, "managedFields": writes}, "spec": {"workload": {"manifests": [manifest]}}})
}

/// The object as a member has it, after Karmada has written the fields in `owned` at this second.
fn written(mut object: Value, second: i64, mut owned: Value) -> Value {
    owned["f:metadata"] = json!({"f:labels": {"f:karmada.io/managed": {}}});
    object["metadata"]["managedFields"] = json!([{"time": at(second), "fieldsV1": owned}]);
    object
}

/// The field that is behind, this many seconds after the render.
fn lag(work: &Value, member: &Value, after: i64) -> Option<String> {
    lag_given(Past::default(), work, member, after)
}

fn lag_given(past: Past<'_>, work: &Value, member: &Value, after: i64) -> Option<String> {
    let now = Timestamp::from_second(RENDERED).unwrap() + SignedDuration::from_secs(after);
    let kind = &Kind::new("apps/v1", "Deployment");
    let comparison = MemberAndWork { kind, work, desired: first_manifest(work), member, may_retain: false }.compare();
    comparison.lag(past, now).map(|lag| lag.field)
}

fn tag(value: &str) -> Value {
    json!({"imageOverrider": [{"component": "Tag", "operator": "replace", "value": value}]})
}

#[test]
fn new_replicas_or_a_new_override_are_awaited_for_as_long_as_the_member_is_not_written_to() {
    let old = written(deployment("web:1", 2), RENDERED - 60, json!({}));
    assert_eq!(lag(&work(&deployment("web:1", 10), &Value::Null), &old, 86_400).unwrap(), "spec.replicas");
    let overridden = work(&deployment("web:2", 2), &tag("2"));
    assert_eq!(lag(&overridden, &old, 86_400).unwrap(), "spec.template.spec.containers.0.image");
    assert_eq!(lag(&overridden, &written(deployment("web:2", 2), RENDERED, json!({})), 0), None);
}

#[test]
fn a_write_in_the_second_of_the_render_is_not_believed_at_once_nor_while_dispatching_is_suspended() {
    let member = written(deployment("web:1", 2), RENDERED, json!({}));
    let work = work(&deployment("web:2", 2), &tag("2"));
    assert_eq!([29, 30].map(|after| lag(&work, &member, after).is_some()), [true, false]);
    assert!(lag(&with(work, "/spec/suspendDispatching", json!(true)), &member, 86_400).is_some());
}

#[test]
fn a_write_in_the_second_of_the_render_counts_only_if_the_past_shows_that_it_came_after() {
    let member = written(deployment("web:1", 2), RENDERED, json!({}));
    let work = work(&deployment("web:1", 5), &Value::Null);
    let is_behind = |past| lag_given(past, &work, &member, 86_400).is_some();
    let judged = Past { was_ever_taken_up: true, ..Past::default() };
    assert!(is_behind(judged));

    let mutated = |path| crate::text::fingerprint(path);
    let (same, other) = (mutated("/spec/replicas=5"), mutated("/spec/replicas=4"));
    assert!(!is_behind(Past { mutations: &same, ..judged }));
    assert!(is_behind(Past { mutations: &other, ..judged }));

    let written_by = |second| Past { previous_written_by: Timestamp::from_second(second).ok(), ..judged };
    assert!(!is_behind(written_by(RENDERED - 5)));
    assert!(is_behind(written_by(RENDERED)));

    let later = written(deployment("web:1", 2), RENDERED + 1, json!({}));
    assert_eq!(lag_given(judged, &work, &later, 30), None);
}

#[test]
fn the_end_of_a_long_suspension_is_not_taken_for_the_write_that_follows_it() {
    let dispatching = json!({"type": "Dispatching", "status": "True", "lastTransitionTime": at(RENDERED + 3600)});
    let work = with(work(&deployment("web:2", 2), &tag("2")), "/status", json!({"conditions": [dispatching]}));
    let old = written(deployment("web:1", 2), RENDERED - 60, json!({}));
    assert_eq!(lag(&work, &old, 3601).unwrap(), "spec.template.spec.containers.0.image");
}

#[test]
fn what_admission_and_retention_change_does_not_keep_a_copy_behind() {
    let mirrored = deployment("mirror.example.com/library/web:2@sha256:abc", 2);
    let injected = with(mirrored, "/spec/template/spec/containers/0", json!({"name": "proxy", "image": "proxy"}));
    let member = written(injected, RENDERED, json!({}));
    for overriders in [Value::Null, tag("2")] {
        assert_eq!(lag(&work(&deployment("web:2", 2), &overriders), &member, 0), None, "{overriders}");
    }

    let label = json!({"resourcetemplate.karmada.io/retain-replicas": "true"});
    let scaled = written(with(deployment("web:2", 7), "/metadata/labels", label.clone()), RENDERED - 60, json!({}));
    assert_eq!(lag(&work(&with(deployment("web:2", 2), "/metadata/labels", label), &Value::Null), &scaled, 0), None);
}

#[test]
fn an_override_that_is_gone_is_awaited_though_the_work_no_longer_lists_it() {
    let labelled = json!({"labelsOverrider": [{"operator": "add", "value": {"team": "a"}}]});
    let work = work(&deployment("web:1", 2), &labelled);
    assert!(lag(&work, &written(deployment("web:2", 2), RENDERED - 60, json!({})), 86_400).is_some());

    let paused = with(deployment("web:1", 2), "/spec/minReadySeconds", json!(5));
    let paused = written(paused, RENDERED - 60, json!({"f:spec": {"f:minReadySeconds": {}}}));
    assert_eq!(lag(&work, &paused, 60).unwrap(), "spec.minReadySeconds");
}

#[test]
fn with_no_template_generation_a_field_that_karmada_set_must_go_and_one_that_the_member_added_may_stay() {
    let service = |selector| json!({"metadata": {}, "spec": {"selector": selector}});
    let (wide, narrow) = (service(json!({"app": "a"})), service(json!({"app": "a", "track": "b"})));
    let member = |service: &Value| written(service.clone(), RENDERED - 60, json!({"f:spec": {"f:selector": {}}}));
    assert_eq!(lag(&work(&wide, &Value::Null), &member(&narrow), 86_400).unwrap(), "spec.selector.track");
    assert_eq!(lag(&work(&narrow, &Value::Null), &member(&wide), 86_400).unwrap(), "spec.selector.track");

    let pod = |volumes| json!({"metadata": {}, "spec": {"volumes": volumes}});
    let found = pod(json!([{"name": "data"}, {"name": "token"}]));
    let found = written(found, RENDERED - 60, json!({"f:spec": {"f:volumes": {r#"k:{"name":"data"}"#: {}}}}));
    assert_eq!(lag(&work(&pod(json!([{"name": "data"}])), &Value::Null), &found, 0), None);
    assert_eq!(lag(&work(&pod(json!([])), &Value::Null), &found, 0).unwrap(), "spec.volumes");
}

#[test]
fn a_work_is_of_the_template_only_if_its_overrides_explain_every_difference() {
    let args = "/spec/template/spec/containers/0/args";
    let verbose = with(deployment("web:1", 2), args, json!(["serve", "-v"]));
    let added = json!({"argsOverrider": [{"containerName": "web", "operator": "add", "value": ["-v"]}]});
    let plain = json!({"plaintext": [{"path": IMAGE, "operator": "replace", "value": "other"}]});
    let registry = json!({"imageOverrider": [{"component": "Registry", "operator": "add", "value": "a.io"}]});
    for (image, manifest, overriders, expected) in [
        ("web:1", deployment("web:1", 2), Value::Null, true),
        ("web:2", deployment("web:1", 2), Value::Null, false),
        ("web:1", deployment("web:1", 2), plain.clone(), true),
        ("web:2", deployment("other", 2), plain, true),
        ("web:1", deployment("a.io/web:1", 2), registry.clone(), true),
        ("web:2", deployment("a.io/web:1", 2), registry, false),
        ("web:1", verbose.clone(), added, true),
        ("web:1", verbose, Value::Null, false),
    ] {
        let claimed = json!({"propagationpolicy.karmada.io/name": "lazy"});
        let template = with(deployment(image, 4), "/metadata/annotations", claimed);
        let work = work(&manifest, &overriders);
        let is_rendered =
            is_rendered_from(&Kind::new("apps/v1", "Deployment"), &template, &work, AllowedDifferences::default());
        assert_eq!(is_rendered, expected, "{image} and {manifest} under {overriders}");
    }
}

#[test]
fn an_edit_that_adds_a_false_or_changes_an_image_that_no_override_is_for_or_an_annotation_is_not_yet_rendered() {
    let kind = Kind::new("apps/v1", "Deployment");
    let elsewhere = json!({"path": "/spec/template/spec/containers/1/image"});
    let overriders = json!({"imageOverrider": [{"component": "Tag", "value": "9", "predicate": elsewhere}]});
    let work = work(&deployment("web:1", 2), &overriders);
    assert!(is_rendered_from(&kind, &deployment("web:1", 2), &work, AllowedDifferences::default()));
    for (path, value) in [
        ("/spec/template/spec/automountServiceAccountToken", json!(false)),
        (IMAGE, json!("web:2")),
        ("/metadata/annotations/team", json!("a")),
        ("/metadata/labels", json!({"team": "a"})),
    ] {
        let template = with(deployment("web:1", 2), path, value);
        assert!(
            !is_rendered_from(
                &kind,
                &template,
                &work,
                AllowedDifferences { scripted_replicas: true, failover_labels: true }
            ),
            "{path}"
        );
    }
}

#[test]
fn an_override_that_is_left_over_on_the_work_hides_no_edit() {
    let is_rendered = |image, edited, work: &Value| {
        let template = written(deployment(image, 2), edited, json!({"f:spec": {}}));
        is_rendered_from(&Kind::new("apps/v1", "Deployment"), &template, work, AllowedDifferences::default())
    };
    assert!(!is_rendered("web:2", RENDERED + 1, &work(&deployment("web:1", 2), &tag("gone"))));
    assert!(is_rendered("web:2", RENDERED, &work(&deployment("web:9", 2), &tag("9"))));
}

#[test]
fn policies_that_are_listed_in_another_order_than_they_were_applied_in_do_not_keep_a_work_behind() {
    let set = |image| json!({"overriders": {"plaintext": [{"path": IMAGE, "operator": "replace", "value": image}]}});
    let mut work = work(&deployment("specific", 2), &Value::Null);
    work["metadata"]["annotations"][APPLIED_OVERRIDES[1]] = json!([set("specific"), set("general")]).to_string().into();
    let template = written(deployment("web:1", 2), RENDERED - 1, json!({"f:spec": {}}));
    assert!(is_rendered_from(&Kind::new("apps/v1", "Deployment"), &template, &work, AllowedDifferences::default()));
}

#[test]
fn a_new_value_of_an_annotation_is_awaited_though_the_template_generation_stays() {
    let managed = "/metadata/annotations/resourcetemplate.karmada.io~1managed-annotations";
    let ingress =
        |limit| with(with(deployment("web", 2), managed, json!("limit")), "/metadata/annotations/limit", json!(limit));
    let kind = Kind::new("networking.k8s.io/v1", "Ingress");
    let outline = Outline::new(&kind, &ingress("2")["metadata"], Some(2), &Overrides::default());
    assert!(outline.is_met_by(&kind, &with(ingress("2"), "/metadata/annotations/own", json!("x"))));
    assert!(!outline.is_met_by(&kind, &ingress("1")));
    let member = written(ingress("1"), RENDERED - 60, json!({}));
    assert_eq!(lag(&work(&ingress("2"), &Value::Null), &member, 86_400).unwrap(), "metadata.annotations.limit");
}

#[test]
fn a_label_that_the_template_has_lost_is_awaited_unless_a_failover_may_have_added_it() {
    let work = work(&with(deployment("web", 2), "/metadata/labels", json!({"team": "a"})), &Value::Null);
    let has_metadata = |failover_labels| {
        has_metadata_of(
            &deployment("web", 2),
            &work,
            AllowedDifferences { failover_labels, ..AllowedDifferences::default() },
        )
    };
    assert_eq!([false, true].map(has_metadata), [false, true]);
}
