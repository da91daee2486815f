//! Where a verdict goes: the Work, the binding, the template, Events and metrics.

use super::*;

const KIND: (&str, &str) = ("kind", "Certificate.certs.example.com");

#[test]
fn a_broken_copy_is_named_on_its_work_binding_and_template_with_one_write_each() {
    let fleet = fleet_with_policies();
    let (site, uncovered) = (certificate(&fleet, "site"), web(&fleet, WIDGET));
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]));
    let _vitals = fleet.vitals().replacing_both().start();
    assert_eq!(wait_for_state(&site.binding, HEALTHY).split(" | ").next(), Some("generation 1"));
    site.template.wait_for_condition("Ready", "True");
    fleet.assert_settled();

    let objects = [site.work(MEMBER1), site.work(MEMBER2), &site.binding, &site.template];
    let before = objects.map(|object| writes_about(&fleet, object));
    site.member(MEMBER2).set_status(expired());
    assert_eq!(wait_for_state(site.work(MEMBER2), DEGRADED), EXPIRY);
    assert_eq!(wait_for_state(&site.binding, DEGRADED), "generation 1 | member2: Degraded: certificate expired");
    assert_mentions(&site.template.wait_for_condition("Ready", "False")["message"].to_string(), &[MEMBER2, EXPIRY]);
    fleet.assert_settled();

    let written = objects.iter().zip(before).map(|(object, before)| writes_about(&fleet, object) - before);
    assert_eq!(written.collect::<Vec<_>>(), [0, 1, 1, 1]);
    wait_for_state(site.work(MEMBER1), HEALTHY);
    assert_eq!(site.health(), [HEALTHY, HEALTHY], "without failover, Karmada's health is as before");
    assert_eq!(site.template.at("/status/revision"), 1);
    for object in [uncovered.work(MEMBER1), &uncovered.binding] {
        assert!(object.condition(HEALTHY).is_null(), "{} is under no policy", object.path());
    }
    assert!(uncovered.template.status().is_null());
}

#[test]
fn events_and_metrics_say_which_placement_is_degraded_or_missing_until_it_recovers() {
    let fleet = fleet_with_policies();
    let [site, mail] = ["site", "mail"].map(|name| certificate(&fleet, name));
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]));
    let vitals = fleet.vitals().replacing_both().start();
    let count =
        |cluster, state| vitals.metric("vitals_placement_states", &[KIND, ("cluster", cluster), ("state", state)]);
    let not_healthy = |labels: &[_]| vitals.metric("vitals_placement_not_healthy", labels);
    eventually_eq(|| [count(MEMBER1, HEALTHY), count(MEMBER2, HEALTHY)], [2.0, 2.0]);

    site.member(MEMBER2).set_status(expired());
    mail.member(MEMBER1).delete();
    assert_mentions(&site.template.wait_for_event("PlacementDegraded"), &[MEMBER2, EXPIRY]);
    assert_mentions(&mail.template.wait_for_event("PlacementMissing"), &[MEMBER1]);
    wait_for_state(mail.work(MEMBER1), "Missing");
    assert_mentions(&wait_for_state(&mail.binding, "Missing"), &["member1: Missing"]);
    mail.template.wait_for_condition("Ready", "False");
    for (name, cluster, state) in [("site", MEMBER2, DEGRADED), ("mail", MEMBER1, "Missing")] {
        let labels = [KIND, ("namespace", "default"), ("name", name), ("cluster", cluster), ("state", state)];
        eventually_eq(|| [not_healthy(&labels), count(cluster, state), count(cluster, HEALTHY)], [1.0; 3]);
    }
    eventually_eq(|| not_healthy(&[]), 2.0);
    assert!(!vitals.metrics().contains(EXPIRY), "a label holds a message");

    site.member(MEMBER2).set_status(issued());
    assert_mentions(&site.template.wait_for_event("PlacementRecovered"), &[MEMBER2]);
    eventually_eq(|| [not_healthy(&[("name", "site")]), count(MEMBER2, DEGRADED)], [0.0; 2]);
    fleet.assert_settled();
    let told = ["PlacementDegraded", "PlacementMissing", "PlacementRecovered"];
    assert_eq!(told.map(|reason| site.template.events(reason).len()), [1, 0, 1]);
}

#[test]
fn an_agent_writes_the_condition_of_its_members_work_and_its_sound_ones_go_stale_without_it() {
    let fleet = fleet_with_policies();
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    let site = fleet.propagate(&CERTIFICATE.named("site"), [issued(), expired()]);
    site.reflect_as_karmada(HEALTHY);
    let mail = certificate(&fleet, "mail");
    mail.reflect_as_karmada(HEALTHY);
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]).with("staleAfter", "2s"));
    let agent = fleet.agent(MEMBER2).start();
    assert_eq!(wait_for_state(site.work(MEMBER2), DEGRADED), EXPIRY);
    assert!(site.work(MEMBER1).condition(HEALTHY).is_null());

    let _vitals = fleet.vitals().start();
    assert_mentions(&wait_for_state(&site.binding, DEGRADED), &["member2: Degraded: certificate expired"]);
    site.template.wait_for_condition("Ready", "False");
    fleet.assert_settled();
    let refused = fleet.control_plane().proxy().requests(Requests::all().matching(|request| request.code == Some(403)));
    assert!(refused.is_empty(), "the shipped RBAC lacks {}", refused[0]);

    let history = mail.work(MEMBER2).history();
    agent.stop();
    assert_mentions(&wait_for_state(&mail.binding, UNKNOWN), &["member2: Unknown: nobody has seen"]);
    wait_for_state(&site.binding, DEGRADED);
    let _agent = fleet.agent(MEMBER2).start();
    wait_for_state(&mail.binding, HEALTHY);
    fleet.assert_settled();
    // One write each way.
    eventually_eq(|| history.versions().len(), 3);
}

#[test]
fn a_verdict_outlasts_a_blip_but_not_a_member_or_a_webhook_that_stays_silent() {
    let fleet = fleet_with_policies();
    let (site, patient) = (certificate(&fleet, "site"), web(&fleet, WIDGET));
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]).with("staleAfter", "2s"));
    fleet.enact(Policy::new("widgets", &[WIDGET]).healthy_if("status.ready > 0"));
    let _vitals = fleet.vitals().replacing_both().start();
    wait_for_state(&site.binding, HEALTHY);
    wait_for_state(&patient.binding, HEALTHY);
    let history = patient.binding.history();

    let outage = fleet.member(MEMBER1).proxy().cut();
    wait_for_state(site.work(MEMBER1), UNKNOWN);
    let message = wait_for_state(&site.binding, UNKNOWN);
    assert!(message.contains("member1: Unknown") && !message.contains(MEMBER2), "{message}");

    drop(outage);
    wait_for_state(&site.binding, HEALTHY);
    fleet.assert_settled();
    assert_eq!(history.versions().len(), 1, "a blip writes nothing");

    let silent = Webhook::serve(|_| Reply::HangUp);
    fleet.control_plane().apply(&silent.configuration("certificates", CERTIFICATE, &["InterpretHealth"]));
    assert_mentions(&wait_for_state(&site.binding, UNKNOWN), &["its health rule gives no answer"]);
}
