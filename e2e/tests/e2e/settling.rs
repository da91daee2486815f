//! Rule 2: everything settles, also when a field moves by itself.

use std::time::Duration;

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

#[test]
fn a_script_that_adds_to_its_own_output_runs_once_for_each_real_change() {
    let fleet = Fleet::lease();
    let report = |ready: i64| json!({"ready": ready, "failures": 1});
    let web = fleet.propagate(&WIDGET.named("web"), [report(2), report(3)]);
    let inflating = "local status = {ready = 0, failures = template.status and template.status.failures or 0}
        for _, item in ipairs(items) do
          status.ready, status.failures = status.ready + item.status.ready, status.failures + item.status.failures
        end
        template.status = status";
    fleet.customize(scripts(WIDGET).aggregate(inflating));
    let history = web.template.history();
    let vitals = fleet.vitals().replacing_both().start();
    assert_mentions(&web.template.wait_for_event("StatusDoesNotSettle"), &["failures"]);
    fleet.assert_settled_for_a_while();

    vitals.stop();
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.status(), json!({"ready": 5, "failures": 2}));

    web.member(MEMBER1).set_status(report(4));
    web.template.wait_for("/status/ready", 7);
    fleet.assert_settled_for_a_while();
    assert_eq!(history.values("/status/failures"), [json!(null), json!(2), json!(4)]);
    assert_eq!(web.template.events("StatusDoesNotSettle").len(), 1);
}

#[test]
fn the_clock_causes_no_write_and_is_written_with_a_real_change() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(2)]);
    let reflect = "return {ready = object.status.ready, seenAt = os.time()}";
    let aggregate = "template.status = {ready = items[1].status.ready, summedAt = os.time()}";
    fleet.customize(scripts(WIDGET).reflect(reflect).aggregate(aggregate));
    let vitals = fleet.vitals().replacing_both().start();
    assert_mentions(&web.template.wait_for_event("StatusDoesNotSettle"), &["summedAt"]);
    fleet.assert_settled_for_a_while();
    let (written, summed_at) = (fleet.writes().len(), web.template.at("/status/summedAt").as_i64().unwrap());

    vitals.stop();
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    web.member(MEMBER1).update(|object| object["metadata"]["labels"]["touched"] = json!("yes"));
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes().len(), written);

    web.member(MEMBER1).set_status(ready(3));
    web.template.wait_for("/status/ready", 3);
    assert!(web.template.at("/status/summedAt").as_i64().unwrap() > summed_at);
    fleet.assert_settled_for_a_while();
}

#[test]
fn a_loop_that_no_rerun_reveals_is_slowed() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&VIRTUAL_SERVICE.named("web"), [ready(1)]);
    fleet.customize(scripts(VIRTUAL_SERVICE).retain_status().sum("ready"));
    // The member's own controller reports something new each time that Karmada applies the object.
    let looping = web.clone();
    let feedback = keep_doing(move || {
        looping.reapply(Reapply::RetainingStatus);
        let applied = looping.member(MEMBER1).at("/metadata/annotations/resourcetemplate.karmada.io~1generation");
        looping.member(MEMBER1).set_status(ready(applied.as_str().unwrap().parse().unwrap()));
    });
    let _vitals = fleet.vitals().replacing_both().start();

    let stored = || Requests::writes().to("virtualservices").matching(|write| write.code == Some(200));
    let writes = eventually_some("13 writes", || {
        Some(fleet.control_plane().proxy().requests(stored())).filter(|writes| writes.len() >= 13)
    });
    drop(feedback);
    assert!(writes[12].at - writes[9].at >= Duration::from_secs(6), "the pauses after the tenth write grow");

    web.template.wait_for("/status", web.member(MEMBER1).status());
    fleet.assert_settled_for_a_while();
}
