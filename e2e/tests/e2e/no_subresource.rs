//! Rule 3: a kind with no status subresource. Each write raises its generation, so Karmada applies it again.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

const COPY_GENERATION: &str = "template.status = {
    ready = items[1].status.ready + items[2].status.ready, observedGeneration = template.metadata.generation}";

#[test]
fn with_retain_the_status_alone_is_written_through_the_main_resource() {
    let fleet = Fleet::lease();
    let mut template = VIRTUAL_SERVICE.named("web");
    template["spec"] = json!({"domains": ["example.com"], "weight": 9_007_199_254_740_993_i64, "options": {}});
    let web = fleet.propagate(&template, [ready(2), ready(3)]);
    let _karmada = web.keep_reapplying(Reapply::RetainingStatus);
    fleet.customize(scripts(VIRTUAL_SERVICE).retain_status().sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();

    web.template.wait_for("/status", ready(5));
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.at("/spec"), template["spec"]);
    assert_eq!(web.template.at("/metadata/generation"), 2);
}

#[test]
fn without_retain_nothing_is_written_and_an_event_gives_the_cures() {
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    let karmada = web.keep_reapplying(Reapply::ErasingStatus);
    fleet.customize(scripts(VIRTUAL_SERVICE).sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();
    assert_mentions(&web.template.wait_for_event("AggregateStatusFailed"), &["Retain", "subresource"]);

    let keeps_something_else = "function Retain(desired, observed) desired.spec = observed.spec return desired end";
    fleet.customize(scripts(VIRTUAL_SERVICE).sum("ready").script("retention", keeps_something_else));
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes_to("virtualservices"), 0);
    assert_eq!(web.member(MEMBER1).status(), ready(2));

    drop(karmada);
    fleet.customize(Customization::new("retention", VIRTUAL_SERVICE).retain_status());
    web.template.wait_for("/status", ready(5));
    fleet.assert_settled_for_a_while();
}

#[test]
fn adding_the_subresource_to_the_crd_is_the_other_cure() {
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    fleet.customize(scripts(VIRTUAL_SERVICE).sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for_event("AggregateStatusFailed");

    let rule = json!({"apiGroups": ["example.com"], "resources": ["virtualservices/status"], "verbs": ["patch"]});
    fleet.vitals_account().grant("virtualservice-status", &json!([rule]));
    fleet.install(&VIRTUAL_SERVICE.crd());
    web.template.wait_for("/status", ready(5));
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.at("/metadata/generation"), 1);
}

#[test]
fn a_script_that_copies_the_generation_settles_beside_karmada() {
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    web.reflect_as_karmada(HEALTHY);
    let played = web.clone();
    let _karmada = keep_doing(move || {
        played.reapply(Reapply::RetainingStatus);
        played.reflect_as_karmada(HEALTHY);
    });
    fleet.customize(scripts(VIRTUAL_SERVICE).retain_status().aggregate(COPY_GENERATION));
    let _vitals = fleet.vitals().start();
    web.template.wait_for("/status", json!({"ready": 5, "observedGeneration": 1}));
    assert_mentions(&web.template.wait_for_event("StatusDoesNotSettle"), &["observedGeneration"]);
    fleet.assert_settled_for_a_while();

    web.member(MEMBER1).set_status(ready(4));
    web.template.wait_for("/status", json!({"ready": 7, "observedGeneration": 2}));
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.at("/metadata/generation"), 3);
}

#[test]
fn a_generation_that_comes_back_through_the_members_settles_across_a_restart() {
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    let _karmada = web.keep_reapplying(Reapply::RetainingStatus);
    let reflect = "return {ready = object.status.ready,
        applied = tonumber(object.metadata.annotations['resourcetemplate.karmada.io/generation'])}";
    let aggregate = "local one, two = items[1].status, items[2].status
        template.status = {ready = one.ready + two.ready, applied = math.min(one.applied, two.applied)}";
    fleet.customize(scripts(VIRTUAL_SERVICE).retain_status().reflect(reflect).aggregate(aggregate));
    let vitals = fleet.vitals().replacing_both().start();
    web.binding.wait_for("/status/aggregatedStatus/1/status/applied", 2);
    fleet.assert_settled_for_a_while();

    vitals.stop();
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.status(), json!({"ready": 5, "applied": 1}));
    assert_eq!(web.template.at("/metadata/generation"), 2);
}
