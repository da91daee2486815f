//! Interpreter webhooks, on real TLS servers.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use vitals_e2e::*;

const HEALTH: &[&str] = &["InterpretHealth"];
const STATUS: &[&str] = &["InterpretStatus", "InterpretHealth", "AggregateStatus"];
const WORK_HEALTH: &str = "/status/manifestStatuses/0/health";

/// Reflects `ready` as `up`, finds an object healthy when any is ready, and sums `up` as `total`.
fn interpret(request: &Value) -> Reply {
    let ready = &request["object"]["status"]["ready"];
    Reply::Response(match request["operation"].as_str().unwrap() {
        "InterpretStatus" => json!({"rawStatus": {"up": ready}}),
        "InterpretHealth" => json!({"healthy": *ready != 0}),
        _ => {
            let items = request["aggregatedStatus"].as_array().into_iter().flatten();
            let total: i64 = items.filter_map(|item| item["status"]["up"].as_i64()).sum();
            let patch = json!([
                {"op": "add", "path": "/status", "value": {"total": total}},
                {"op": "add", "path": "/spec", "value": {"patched": true}},
            ]);
            json!({"patch": BASE64_STANDARD.encode(patch.to_string()), "patchType": "JSONPatch"})
        }
    })
}

fn verdict(healthy: bool) -> impl Fn(&Value) -> Reply {
    move |_| Reply::Response(json!({"healthy": healthy}))
}

#[track_caller]
fn wait_for_failure(object: &Object, reason: &str, cause: &str) {
    eventually(&format!("a {reason} Event on {} that says {cause:?}", object.name()), || {
        object.events(reason).iter().any(|message| message.contains("/hook.example.com") && message.contains(cause))
    });
}

#[test]
fn a_webhook_reflects_judges_and_aggregates_at_a_url_or_behind_a_service() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2, "noise": 1}), json!({"ready": 0})]);
    let at_url = Webhook::serve(interpret);
    let configuration = fleet.control_plane().apply(&at_url.configuration("widgets", WIDGET, STATUS));
    let _vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health(["Healthy", "Unhealthy"]);
    web.template.wait_for("/status", json!({"total": 2}));
    assert_eq!(web.binding.at("/status/aggregatedStatus/0/status"), json!({"up": 2}));
    assert_eq!(web.template.at("/spec"), json!({}), "only the status is taken from a patch");

    let WebhookCall { path, review } = at_url.calls().swap_remove(0);
    assert_eq!(path, "/interpret");
    assert_eq!([&review["apiVersion"], &review["kind"]], ["config.karmada.io/v1alpha1", "ResourceInterpreterContext"]);
    assert_eq!(review["request"]["kind"], json!({"group": "example.com", "version": "v1", "kind": "Widget"}));
    assert_eq!([&review["request"]["namespace"], &review["request"]["name"]], ["default", "web"]);

    // Its certificate has only the Service's name, which is what must be checked wherever the Service leads.
    let behind_service = Webhook::serve_with(tls::server_config(&["interpreter.default.svc"]), interpret);
    let port = behind_service.port();
    let service = |name: &str, spec: Value| {
        fleet
            .control_plane()
            .apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}));
        let address = json!({"namespace": "default", "name": name, "port": port, "path": "/v1/review"});
        let client = json!({"service": address, "caBundle": tls::ca_bundle()});
        configuration.update(|configuration| configuration["webhooks"][0]["clientConfig"] = client.clone());
    };
    service("headless", json!({"clusterIP": "None", "ports": [{"port": port}]}));
    wait_for_failure(web.work(MEMBER1), "InterpretHealthFailed", "the Service default/headless has no cluster IP");
    service("elsewhere", json!({"clusterIP": "None", "ports": [{"port": 1}]}));
    wait_for_failure(web.work(MEMBER1), "InterpretHealthFailed", &format!("has no port {port}"));
    assert_eq!(web.health(), ["Healthy", "Unhealthy"]);

    service("interpreter", json!({"type": "ExternalName", "externalName": "localhost"}));
    web.member(MEMBER2).set_status(json!({"ready": 3}));
    web.wait_for_health(["Healthy", "Healthy"]);
    web.template.wait_for("/status/total", 5);
    assert_eq!(behind_service.calls()[0].path, "/v1/review");
    fleet.assert_settled();
}

/// Fails in the way that the object is named after.
fn misbehave(request: &Value) -> Reply {
    match request["name"].as_str().unwrap() {
        "slow" => Reply::Never,
        "busy" => Reply::Raw(503, String::new()),
        "gone" => Reply::HangUp,
        "crashed" => Reply::Raw(500, String::new()),
        "garbled" => Reply::Raw(200, "<html>".into()),
        "oversized" => Reply::Response(json!({"healthy": true, "rawStatus": {"up": "9".repeat(4 << 20)}})),
        "misdirected" => Reply::Response(json!({"uid": "another", "healthy": true, "rawStatus": {}})),
        "incomplete" => Reply::Response(json!({"patchType": "JSONPatch"})),
        _ => {
            Reply::Response(json!({"successful": false, "status": {"code": 400, "message": "no such\u{1b}[0m widget"}}))
        }
    }
}

#[test]
fn no_answer_keeps_the_last_health_a_wrong_one_is_unknown_and_both_are_retried() {
    let fleet = Fleet::lease();
    let cases = [
        (GADGET, "slow", "timed out after 2s", "Healthy"),
        (GADGET, "busy", "HTTP 503", "Healthy"),
        (GADGET, "gone", "connection", "Healthy"),
        (WIDGET, "crashed", "HTTP 500", "Unknown"),
        (WIDGET, "garbled", "not JSON", "Unknown"),
        (WIDGET, "oversized", "larger than 3 MiB", "Unknown"),
        (WIDGET, "misdirected", "uid", "Unknown"),
        (BEACON, "incomplete", "the reply needs response.", "Unknown"),
        (BEACON, "refused", "widget (code 400)", "Unknown"),
    ];
    let workloads = cases.map(|(kind, name, ..)| fleet.propagate(&kind.named(name), [json!({"ready": 1})]));
    let webhook = Webhook::serve(interpret);
    let mut gadgets = webhook.configuration("gadgets", GADGET, STATUS);
    gadgets["webhooks"][0]["timeoutSeconds"] = json!(2);
    fleet.control_plane().apply(&gadgets);
    fleet.control_plane().apply(&webhook.configuration("others", Kind::new("example.com/*", "*"), &["*"]));
    let vitals = fleet.vitals().replacing_both().start();
    for workload in &workloads {
        workload.template.wait_for("/status/total", 1);
        workload.wait_for_health(["Healthy"]);
    }

    let histories = workloads.each_ref().map(|workload| workload.work(MEMBER1).history());
    webhook.answer(misbehave);
    for workload in &workloads {
        workload.member(MEMBER1).set_status(json!({"ready": 0}));
    }
    for (workload, (_, _, cause, health)) in workloads.iter().zip(cases) {
        wait_for_failure(workload.work(MEMBER1), "InterpretHealthFailed", cause);
        wait_for_failure(workload.work(MEMBER1), "ReflectStatusFailed", cause);
        workload.wait_for_health([health]);
        if health == "Unknown" {
            wait_for_failure(&workload.template, "AggregateStatusFailed", cause);
        }
        assert_eq!(workload.binding.at("/status/aggregatedStatus/0/status"), json!({"up": 1}));
        assert_eq!(workload.template.status(), json!({"total": 1}));
    }
    assert!(!vitals.log().contains("such\u{1b}"), "a reply's control characters reach the log");

    webhook.answer(interpret);
    for ((workload, history), (_, _, _, health)) in workloads.iter().zip(histories).zip(cases) {
        workload.template.wait_for("/status/total", 0);
        let mut expected = vec!["Healthy", health, "Unhealthy"];
        expected.dedup();
        eventually_eq(|| history.values(WORK_HEALTH), expected);
    }
    fleet.assert_settled();
}

#[test]
fn a_webhook_is_called_only_if_its_bundle_vouches_for_it() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 1})]);
    let _vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health(["Healthy"]);
    let history = web.work(MEMBER1).history();
    let configure = |webhook: &Webhook, bundle: &str| {
        let mut configuration = webhook.configuration("widgets", WIDGET, HEALTH);
        configuration["webhooks"][0]["clientConfig"]["caBundle"] = json!(bundle);
        fleet.control_plane().apply(&configuration);
    };

    let misnamed = tls::self_signed(&["other.example.com"], tls::Marked::AsCa);
    let refused = [
        (tls::server_config(tls::LOOPBACK), misnamed.bundle.clone(), "is not signed by"),
        (misnamed.config, misnamed.bundle, "not valid for name"),
        (tls::server_config(tls::LOOPBACK), BASE64_STANDARD.encode("not PEM"), "holds no PEM certificate"),
    ];
    let _servers = refused.map(|(certificate, bundle, cause)| {
        let webhook = Webhook::serve_with(certificate, verdict(false));
        configure(&webhook, &bundle);
        wait_for_failure(web.work(MEMBER1), "InterpretHealthFailed", cause);
        assert!(webhook.calls().is_empty());
        webhook
    });

    let _servers = [(tls::Marked::AsCa, "Unhealthy"), (tls::Marked::AsLeaf, "Healthy")].map(|(marked, health)| {
        let tls::SelfSigned { config, bundle } = tls::self_signed(tls::LOOPBACK, marked);
        let webhook = Webhook::serve_with(config, verdict(health == "Healthy"));
        configure(&webhook, &bundle);
        web.wait_for_health([health]);
        webhook
    });
    fleet.assert_settled();
    eventually_eq(|| history.values(WORK_HEALTH), ["Healthy", "Unhealthy", "Healthy"]);
}

#[test]
fn a_script_beats_the_first_webhook_by_name_which_beats_a_built_in_rule() {
    let fleet = Fleet::lease();
    let kind = Kind::new("v1", "PersistentVolumeClaim");
    let mut claim = kind.named("data");
    claim["spec"] = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = fleet.propagate(&claim, [json!({"phase": "Lost"})]);
    let _vitals = fleet.vitals().replacing_both().start();
    claim.wait_for_health(["Unhealthy"]);

    let (yes, no) = (Webhook::serve(verdict(true)), Webhook::serve(verdict(false)));
    let second = fleet.control_plane().apply(&yes.configuration("b", kind, HEALTH));
    claim.wait_for_health(["Healthy"]);
    assert!(second.wait_for_event("Reevaluated").contains("1 of 1 objects"));
    let first = fleet.control_plane().apply(&no.configuration("a", kind, HEALTH));
    claim.wait_for_health(["Unhealthy"]);
    let script = fleet.customize(Customization::new("claims", kind).health("return true"));
    claim.wait_for_health(["Healthy"]);

    for (rule, next) in [(script, "Unhealthy"), (first, "Healthy"), (second, "Unhealthy")] {
        rule.delete();
        claim.wait_for_health([next]);
    }
    fleet.assert_settled();
    assert_eq!(claim.template.at("/status/phase"), "Lost", "the other operations stay built in");
    assert!(yes.calls().iter().chain(&no.calls()).all(|call| call.review["request"]["operation"] == HEALTH[0]));
}

#[test]
fn beside_karmada_a_changed_configuration_is_swept_once_and_the_rest_is_karmadas() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 0})]);
    let other = fleet.propagate(&GADGET.named("other"), [json!({"ready": 0})]);
    web.reflect_as_karmada("Healthy");
    other.reflect_as_karmada("Unhealthy");
    let vitals = fleet.vitals().start();

    let webhook = Webhook::serve(interpret);
    let configuration = fleet.control_plane().apply(&webhook.configuration("widgets", WIDGET, STATUS));
    assert!(configuration.wait_for_event("Reevaluated").contains("2 Works, 1 bindings and 1 templates"));
    assert_eq!(web.health(), ["Healthy", "Unhealthy"]);
    assert_eq!(web.template.status(), json!({"total": 2}));

    let calls = webhook.calls().len();
    web.member(MEMBER1).set_status(json!({"ready": 0}));
    vitals.stop();
    let vitals = fleet.vitals().start();
    vitals.wait_until_leading();
    fleet.assert_settled();
    assert_eq!(webhook.calls().len(), calls, "neither a member's change nor a restart is Vitals' to act on");

    vitals.stop();
    configuration.delete();
    let _vitals = fleet.vitals().start();
    web.wait_for_health(["Healthy", "Healthy"]);
    assert_eq!(web.binding.at("/status/aggregatedStatus/0/status"), json!({"ready": 0}));
    fleet.assert_settled();
    assert_eq!(other.health(), ["Unhealthy"]);
}

#[test]
fn a_slow_webhook_holds_up_only_its_own_kinds_and_only_until_it_is_replaced() {
    let fleet = Fleet::lease();
    let stuck = ["a", "b", "c"].map(|name| fleet.propagate(&WIDGET.named(name), [json!({"ready": 0})]));
    let quick = fleet.propagate(&GADGET.named("quick"), [json!({"ready": 1})]);
    let (slow, sound) = (Webhook::serve(|_| Reply::Never), Webhook::serve(interpret));
    fleet.control_plane().apply(&slow.configuration("widgets", WIDGET, HEALTH));
    fleet.control_plane().apply(&sound.configuration("gadgets", GADGET, STATUS));
    let vitals = fleet.vitals().replacing_both().flag("--concurrent-syncs=1").start();
    eventually("a call to the slow webhook", || !slow.calls().is_empty());

    quick.member(MEMBER1).set_status(json!({"ready": 4}));
    quick.template.wait_for("/status/total", 4);
    fleet.control_plane().apply(&sound.configuration("widgets", WIDGET, HEALTH));
    for workload in &stuck {
        workload.wait_for_health(["Unhealthy"]);
    }
    assert!(vitals.log_lines("timed out").is_empty(), "something waited for the slow webhook");
    fleet.assert_settled();
}
