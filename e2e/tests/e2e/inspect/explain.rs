//! Each cause that `explain` can name.

use super::*;

fn explain(fleet: &Fleet, object: &str) -> Value {
    parsed(&run(fleet, &format!("explain {object} -o json")))
}

/// Checks that there is this one cause, and that its message and cure have these words.
#[track_caller]
fn assert_finds(explanation: &Value, cause: &str, words: &[&str]) {
    assert_eq!(causes(explanation), [cause], "{explanation:#}");
    let finding = &explanation["findings"][0];
    assert_mentions(&format!("{} {}", finding["message"], finding["cure"]), words);
}

#[test]
fn both_of_karmadas_faults_are_named_until_vitals_cures_them() {
    let fleet = Fleet::lease();
    let shop = half_ready(&fleet, &VIRTUAL_SERVICE.named("shop"));
    fleet.customize(Customization::new("routes", VIRTUAL_SERVICE).health(IS_READY).sum("ready").retain_status());
    assert_snapshot("explain-stale.txt", &run(&fleet, "explain virtualservice/shop"));
    assert_snapshot("explain-stale.json", &run(&fleet, "explain virtualservice/shop -o json"));

    let _vitals = fleet.vitals().start();
    shop.template.wait_for("/status/ready", 2);
    shop.reapply(Reapply::RetainingStatus);
    fleet.assert_at_rest();
    assert_snapshot("explain-current.txt", &run(&fleet, "explain virtualservice/shop"));
}

#[test]
fn an_edited_reflection_shows_each_members_difference() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    fleet.customize(Customization::new("widgets", WIDGET).reflect("return {up = object.status.ready}"));
    assert_snapshot("explain-reflection.txt", &run(&fleet, "explain widget/web"));
}

#[test]
fn a_script_error_is_given_with_its_line() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let (scripts, broken) = (|| Customization::new("widgets", WIDGET), "local none\nreturn none.field");
    for (customization, function) in [
        (scripts().health(broken), "InterpretHealth"),
        (scripts().reflect(broken), "ReflectStatus"),
        (scripts().aggregate("local none\nnone.field = 1"), "AggregateStatus"),
    ] {
        fleet.customize(customization);
        assert_finds(&explain(&fleet, "widget/web"), "ScriptError", &["customization widgets", function, "line 3"]);
    }
}

#[test]
fn a_webhook_that_does_not_answer_is_named() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let nobody = net::Address::reserve();
    let mut configuration = WEBHOOK_CONFIGURATION.named("hooks");
    configuration["webhooks"] = json!([{
        "name": "widgets.example.com",
        "clientConfig": {"url": format!("https://{nobody}/"), "caBundle": tls::ca_bundle()},
        "rules": [{"operations": ["InterpretHealth"], "apiGroups": ["*"], "apiVersions": ["*"], "kinds": ["Widget"]}],
        "interpreterContextVersions": ["v1alpha1"],
        "timeoutSeconds": 1,
    }]);
    fleet.control_plane().apply(&configuration);
    let explanation = explain(&fleet, "widget/web");
    assert_finds(&explanation, "WebhookError", &["webhook hooks/widgets.example.com"]);
    assert_eq!(explanation["rules"]["InterpretHealth"], "webhook hooks/widgets.example.com");
}

#[test]
fn with_no_subresource_and_no_retain_both_cures_are_given() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &VIRTUAL_SERVICE.named("shop"));
    fleet.customize(Customization::new("routes", VIRTUAL_SERVICE).sum("ready"));
    let words = ["virtualservices.example.com", "add the subresource", "desiredObj.status = observedObj.status"];
    assert_finds(&explain(&fleet, "virtualservice/shop"), "NoStatusSubresource", &words);
}

#[test]
fn a_pruned_field_is_named_and_is_not_stale_even_to_one_who_may_not_read_crds() {
    let fleet = Fleet::lease();
    let meter = half_ready(&fleet, &GAUGE.named("meter"));
    meter.template.set_status(json!({"ready": 1}));
    fleet.customize(Customization::new("gauges", GAUGE).aggregate("template.status = {ready = 1, meow = true}"));
    let groups = ["", "example.com", "work.karmada.io", "config.karmada.io", "cluster.karmada.io"];
    let limited = parsed(&run_as_reader_of(&fleet, &groups, "explain gauge/meter -o json").succeeded());
    for explanation in [explain(&fleet, "gauge/meter"), limited] {
        assert_finds(&explanation, "FieldsPruned", &["gauges.example.com", "status.meow", "add the field"]);
        assert_eq!(explanation["status"]["computed"], json!({"ready": 1, "phase": "Pending"}));
    }
}

#[test]
fn a_native_kind_is_pruned_too_and_its_empty_values_are_no_difference() {
    let fleet = Fleet::lease();
    let kind = Kind::new("v1", "Service");
    let mut service = kind.named("web");
    service["spec"] = json!({"ports": [{"port": 80}]});
    fleet.propagate(&service, [Value::Null]).reflect_as_karmada("Healthy");
    fleet.customize(Customization::new("services", kind).aggregate("template.status = {meow = 1}"));
    let explanation = explain(&fleet, "svc/web");
    assert_eq!(explanation["status"]["computed"], json!({"loadBalancer": {}}));
    assert!(!entries(&explanation["stale"]).contains(&json!("template")), "{explanation:#}");
    assert!(explanation["findings"].to_string().contains("services has no field status.meow"), "{explanation:#}");
}

#[test]
fn a_script_that_adds_to_its_own_output_does_not_settle_and_is_not_stale() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web")).template.set_status(json!({"ready": 7}));
    fleet.customize(Customization::new("widgets", WIDGET).aggregate(ADDING));
    let explanation = explain(&fleet, "widget/web");
    assert_finds(&explanation, "DoesNotSettle", &["customization widgets", "status.ready"]);
    assert_eq!(explanation["stale"], json!([]));
}

#[test]
fn a_customization_for_another_api_version_is_named() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    for version in ["example.com/v1beta1", "exmaple.com/v1"] {
        fleet.customize(Customization::new("widgets", Kind::new(version, "Widget")).health(IS_READY));
        assert_finds(&explain(&fleet, "widget/web"), "OtherApiVersion", &[version, "apiVersion example.com/v1 "]);
    }
}

#[test]
fn a_silent_member_is_reported_and_the_other_is_still_judged() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let _outage = fleet.member(MEMBER2).proxy().silence();
    let explanation = explain(&fleet, "widget/web");
    assert_finds(&explanation, "MemberUnreachable", &["no answer within 5s", "apiEndpoint"]);
    assert_eq!(explanation["findings"][0]["clusters"], json!([MEMBER2]));
    assert_eq!(explanation["clusters"][0]["computed"]["health"], "Healthy");
    assert_eq!(explanation["clusters"][1]["computed"], Value::Null);
}

#[test]
fn a_pull_member_is_named_with_whether_it_has_an_agent() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"] = json!({"syncMode": "Pull"}));
    assert_finds(&explain(&fleet, "widget/web"), "PullMember", &["vitals agent --cluster-name=member2"]);

    let agent = fleet.agent(MEMBER2).start();
    agent.wait_until_leading();
    assert_finds(&explain(&fleet, "widget/web"), "PullMember", &["its vitals agent keeps"]);
}

#[test]
fn one_who_may_not_read_secrets_still_gets_what_is_stored_and_the_aggregation() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    fleet.customize(Customization::new("widgets", WIDGET).sum("ready"));
    let groups = ["example.com", "work.karmada.io", "config.karmada.io", "cluster.karmada.io"];
    let output = run_as_reader_of(&fleet, &groups, "explain widget/web -o json");
    assert!(output.stderr.contains("holds and sweeps are not shown"), "{output:?}");
    let explanation = parsed(&output.succeeded());
    assert_eq!(causes(&explanation), ["StaleSinceEdit", "Unreadable", "Unreadable"]);
    assert_eq!(explanation["clusters"][0]["stored"]["health"], "Healthy");
    assert_eq!(explanation["status"]["computed"], json!({"ready": 2}));
}

#[test]
fn a_template_that_has_no_binding_or_no_cluster_is_told_apart() {
    let fleet = Fleet::lease();
    fleet.control_plane().apply(&WIDGET.named("alone"));
    assert_finds(&explain(&fleet, "widget/alone"), "NotPropagated", &["PropagationPolicy", "kind Widget"]);
    fleet.propagate(&WIDGET.named("waiting"), []);
    assert_finds(&explain(&fleet, "widget/waiting"), "NotScheduled", &["resourcebinding waiting-widget -n default"]);
}

#[test]
fn a_member_that_changed_vanished_or_was_not_applied_is_not_blamed_on_an_edit() {
    let fleet = Fleet::lease();
    let web = half_ready(&fleet, &WIDGET.named("web"));
    web.member(MEMBER2).set_status(json!({"ready": 5}));
    assert_finds(&explain(&fleet, "widget/web"), "Behind", &["the stored status is not the one"]);
    web.placements()[1].reflect_as_karmada("Healthy");
    assert_finds(&explain(&fleet, "widget/web"), "Behind", &["the binding does not show what the Work says"]);
    web.collect_as_karmada();
    web.member(MEMBER2).delete();
    assert_finds(&explain(&fleet, "widget/web"), "Missing", &["the member has no object"]);
    web.work(MEMBER2).set_condition("Applied", false, "the quota is used up");
    let explanation = explain(&fleet, "widget/web");
    assert_finds(&explanation, "NotApplied", &["the quota is used up", "kubectl describe work"]);
    assert_eq!(explanation["clusters"][1]["applied"], false);
}

#[test]
fn a_sweep_that_has_not_reached_the_object_is_named() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let _refusal = fleet.control_plane().proxy().inject(Requests::writes().to("works"), Fault::Status(503));
    let _vitals = fleet.vitals().start();
    fleet.customize(Customization::new("widgets", WIDGET).health(IS_READY));
    eventually_eq(|| causes(&explain(&fleet, "widget/web")), ["SweepPending"]);
}

#[test]
fn a_status_that_the_api_server_refuses_is_named() {
    let fleet = Fleet::lease();
    let meter = half_ready(&fleet, &GAUGE.named("meter"));
    let _vitals = fleet.vitals().start();
    fleet.customize(Customization::new("gauges", GAUGE).aggregate("template.status = {ready = -1}"));
    meter.template.wait_for_event("AggregateStatusFailed");
    eventually_eq(|| causes(&explain(&fleet, "gauge/meter")), ["NotWritten"]);
    assert_finds(&explain(&fleet, "gauge/meter"), "NotWritten", &["status.ready", "greater than or equal to 0"]);
}

#[test]
fn a_held_change_is_named_with_the_command_that_confirms_it() {
    let fleet = Fleet::lease();
    with_failover(&half_ready(&fleet, &WIDGET.named("web")));
    let _vitals = fleet.vitals().flag("--hold-min-placements=2").start();
    fleet.customize(Customization::new("widgets", WIDGET).health("return false")).wait_for_event("ReevaluationHeld");
    eventually_eq(|| causes(&explain(&fleet, "widget/web")), ["Held"]);
    assert_finds(&explain(&fleet, "widget/web"), "Held", &["2 of 2", "widgets vitals/confirm="]);
}
