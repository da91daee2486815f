//! The fleet itself: the other tests are only as good as its faults and checks.

use std::time::{Duration, Instant};

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

const SECOND: Duration = Duration::from_secs(1);

fn kubectl(fleet: &Fleet, url: &str, arguments: &str) -> Process {
    let kubeconfig = fleet.control_plane().kubeconfig(url, &fleet.vitals_account().token());
    fleet.spawn(fleet.command(tool("kubectl")).env("KUBECONFIG", kubeconfig).args(arguments.split(' ')))
}

/// A watch through the proxy that has delivered an event.
fn watch_widgets(fleet: &Fleet) -> Process {
    let server = fleet.control_plane();
    server.apply(&WIDGET.named("early"));
    // Any write may put etcd ahead of the widgets' cache, and a server then refuses a watch that names no version.
    server.apply(&GADGET.named("unrelated"));
    let watch =
        kubectl(fleet, &server.proxy().url(), "get --raw /apis/example.com/v1/widgets?watch=true&resourceVersion=0");
    eventually("the first event", || {
        assert!(watch.exit_status().is_none(), "the watch ended: {}", watch.log());
        watch.log().contains("early")
    });
    watch
}

#[test]
fn a_workload_is_named_and_linked_as_karmada_does_it() {
    let fleet = Fleet::lease();
    let mut deployment = Kind::new("apps/v1", "Deployment").named("nginx");
    let labels = json!({"app": "nginx"});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "nginx", "image": "nginx"}]}});
    deployment["spec"] = json!({"selector": {"matchLabels": labels}, "template": pod});
    let nginx = fleet.propagate(&deployment, [json!({"replicas": 1}), json!({"replicas": 2})]);
    assert_eq!(nginx.binding.name(), "nginx-deployment");
    assert_eq!(nginx.work(MEMBER1).name(), "nginx-687f7fb96f");
    assert_eq!(nginx.member(MEMBER2).at("/metadata/annotations/work.karmada.io~1namespace"), "karmada-es-member2");

    nginx.template.update(|template| template["spec"]["replicas"] = json!(7));
    nginx.reapply(Reapply::RetainingStatus);
    assert_eq!(nginx.member(MEMBER2).at("/spec/replicas"), 7);

    assert!(failure_of(|| fleet.assert_consistent()).is_some(), "the binding has no items yet");
    nginx.reflect_as_karmada("Healthy");
    fleet.assert_consistent();
}

#[test]
fn a_fleet_is_as_new_whatever_its_last_user_did() {
    for _ in 0..2 {
        let fleet = Fleet::lease();
        assert!(fleet.control_plane().list(WORK).is_empty());
        assert!(fleet.member(MEMBER2).list(BEACON).is_empty());

        let beacon = fleet.propagate(&BEACON.named("north"), [json!({}), json!({})]);
        beacon.work(MEMBER1).update(|work| work["metadata"]["finalizers"] = json!(["example.com/for-ever"]));
        fleet.member(MEMBER2).object(&BEACON.crd().0).delete();
        fleet.compact_etcd();
    }
}

#[test]
fn the_proxy_refuses_holds_and_expires_what_it_is_told_to() {
    let fleet = Fleet::lease();
    let (server, proxy) = (fleet.control_plane(), fleet.control_plane().proxy());
    let widgets = "/apis/example.com/v1/widgets";

    let refusal = proxy.inject(Requests::verb(Verb::List).to("widgets").first(1), Fault::Status(403));
    for expected in [false, true] {
        assert_eq!(kubectl(&fleet, &proxy.url(), &format!("get --raw {widgets}")).wait().success(), expected);
    }
    assert_eq!(refusal.hits(), 1);

    let watch = watch_widgets(&fleet);
    let lag = proxy.inject(Requests::verb(Verb::Watch).to("widgets"), Fault::Hold);
    server.apply(&WIDGET.named("late"));
    lag.wait_for_hit();
    stays("the event is held back", SECOND, || !watch.log().contains("late"));
    drop(lag);
    eventually("the held event", || watch.log().contains("late"));

    proxy.expire_watches();
    watch.wait();
    assert!(watch.log().contains(r#""code":410"#));
}

#[test]
fn a_silent_proxy_keeps_connections_open_and_a_cut_one_closes_them() {
    let fleet = Fleet::lease();
    let proxy = fleet.control_plane().proxy();
    let deaf = watch_widgets(&fleet);
    let silence = proxy.silence();
    fleet.control_plane().apply(&WIDGET.named("late"));
    stays("nothing arrives", SECOND, || deaf.exit_status().is_none() && !deaf.log().contains("late"));
    drop(silence);

    let doomed = watch_widgets(&fleet);
    let _cut = proxy.cut();
    assert!(!doomed.wait().success());
}

#[test]
fn the_at_rest_check_refuses_a_write_with_no_version_guard() {
    let fleet = Fleet::lease();
    fleet.control_plane().apply(&VIRTUAL_SERVICE.named("shop"));
    let patch = r#"patch virtualservice shop --type=json -p [{"op":"add","path":"/status","value":{}}]"#;
    assert!(kubectl(&fleet, &fleet.control_plane().proxy().url(), patch).wait().success());

    assert_eq!(fleet.writes_to("virtualservices"), 1);
    assert_mentions(&failure_of(|| fleet.assert_at_rest()).unwrap(), &["not a status under a version guard"]);
}

#[test]
fn vitals_is_not_idle_while_it_waits_for_karmada_to_go_first() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    web.reflect_as_karmada(HEALTHY);
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY));
    let vitals = fleet.vitals().start();
    customization.wait_for_event("Reevaluated");
    fleet.assert_at_rest();

    web.member(MEMBER1).set_status(ready(0));
    eventually("the change to arrive", || vitals.probe("/idlez") == 503 || web.health() == [UNHEALTHY]);
    eventually_eq(|| vitals.probe("/idlez"), 200);
    assert_eq!(web.health(), [UNHEALTHY]);
}

#[test]
fn the_at_rest_check_does_not_believe_a_vitals_that_has_yet_to_hear_of_a_deletion() {
    let fleet = Fleet::lease();
    let (web, vitals) = served(&fleet);
    fleet.assert_at_rest();

    let _lag = fleet.control_plane().proxy().inject(Requests::verb(Verb::Watch).to("works"), Fault::Hold);
    web.work(MEMBER2).delete();
    let start = Instant::now();
    fleet.assert_at_rest();
    assert!(start.elapsed() >= 4 * SECOND, "it did not wait out its time");
    assert_eq!(vitals.probe("/idlez"), 200);
}
