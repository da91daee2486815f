//! Members that `vitals run` leaves to agents: Pull members, and those outside `--cluster-selector`.

use serde_json::json;
use vitals_e2e::*;

const READY: &str = "return object.status.ready > 0";

/// Leaves the control plane with no way to reach the member.
fn make_pull(fleet: &Fleet, member: &str) -> Object {
    let cluster = fleet.cluster(member);
    cluster.update(|cluster| cluster["spec"] = json!({"syncMode": "Pull"}));
    fleet.cluster_secret(member).delete();
    cluster
}

fn kept_by_agent(fleet: &Fleet, kind: Kind, name: &str) -> Object {
    let mut object = kind.named(name);
    object["metadata"]["namespace"] = json!(execution_namespace(MEMBER2));
    fleet.control_plane().object(&object)
}

#[track_caller]
fn wait_for_agent(vitals: &Vitals, member: &str, present: bool) {
    let series = format!("vitals_member_agent_present{{cluster={member:?}}} {}\n", u8::from(present));
    eventually(&series, || vitals.metrics().contains(&series));
}

#[test]
fn an_agent_stands_in_for_work_status_in_a_pull_member_and_is_missed_when_it_stops() {
    let fleet = Fleet::lease();
    let cluster = make_pull(&fleet, MEMBER2);
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 3})]);
    let unbound = fleet.dispatch(MEMBER2, &GADGET.named("quota"), json!({"used": 7}));
    let scripts = |health| fleet.customize(Customization::new("widgets", WIDGET).sum("ready").health(health));
    scripts(READY);
    let vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health(["Healthy", "Unknown"]);
    let advice = cluster.wait_for_event("AgentMissing");
    assert!(advice.contains("is a Pull cluster") && advice.contains("vitals agent --cluster-name=member2"), "{advice}");
    wait_for_agent(&vitals, MEMBER2, false);
    assert!(fleet.member(MEMBER2).proxy().requests(Requests::all()).is_empty());

    let proxy = Proxy::new(&fleet.control_plane().proxy().url());
    let agent = fleet.agent(MEMBER2).flag("--replace=workStatus").through(&proxy).start();
    web.template.wait_for("/status/ready", 5);
    unbound.work.wait_for("/status/manifestStatuses/0/status/used", 7);
    wait_for_agent(&vitals, MEMBER2, true);
    let lease = kept_by_agent(&fleet, Kind::new("coordination.k8s.io/v1", "Lease"), "vitals-agent");
    assert_ne!(lease.at("/spec/holderIdentity").as_str().unwrap(), "");

    web.member(MEMBER2).set_status(json!({"ready": 0}));
    web.wait_for_health(["Healthy", "Unhealthy"]);
    scripts("return object.status.missing.ready");
    assert!(web.work(MEMBER2).wait_for_event("InterpretHealthFailed").contains("line 2"));
    scripts("return true");
    web.wait_for_health(["Healthy", "Healthy"]);

    agent.stop();
    eventually_eq(|| cluster.events("AgentMissing").len(), 2);
    wait_for_agent(&vitals, MEMBER2, false);
    fleet.assert_settled();
    assert_eq!(web.health(), ["Healthy", "Healthy"]);
    assert!(fleet.cluster(MEMBER1).events("AgentMissing").is_empty());
    for request in proxy.requests(Requests::all()) {
        assert_ne!(request.code, Some(403), "{request}");
        assert!(!request.is_write() || request.namespace == execution_namespace(MEMBER2), "{request}");
    }
}

#[test]
fn beside_karmada_agent_it_writes_only_what_rules_change_even_while_it_was_down() {
    let fleet = Fleet::lease();
    make_pull(&fleet, MEMBER2);
    let [widget, gadget] =
        [WIDGET, GADGET].map(|kind| fleet.dispatch(MEMBER2, &kind.named("web"), json!({"ready": 0})));
    let elsewhere = fleet.dispatch(MEMBER1, &WIDGET.named("web"), json!({"ready": 0}));
    for placement in [&widget, &gadget, &elsewhere] {
        placement.reflect_as_karmada("Healthy");
    }
    gadget.member.set_status(json!({"ready": 1}));
    let health = "/status/manifestStatuses/0/health";
    let agent = fleet.agent(MEMBER2).start();

    let customization = fleet.customize(Customization::new("widgets", WIDGET).health(READY));
    widget.work.wait_for(health, "Unhealthy");
    agent.wait_for_log("re-evaluated 1 of 1 objects");
    agent.stop();
    let record = kept_by_agent(&fleet, Kind::new("v1", "ConfigMap"), "vitals-agent-kinds");
    assert_eq!(record.at("/data/formatVersion"), "1");
    assert!(record.at("/data/kinds").as_str().unwrap().contains("Widget"));
    assert!(customization.events("Reevaluated").is_empty(), "that Event is for `vitals run` to give");

    customization.delete();
    let _agent = fleet.agent(MEMBER2).start();
    widget.work.wait_for(health, "Healthy");
    record.wait_for("/data/kinds", "[]");
    fleet.assert_at_rest();
    assert_eq!(fleet.writes_to("works"), 2, "the unscripted kind and the other member are left alone");

    let webhook = Webhook::serve(|_| Reply::Response(json!({"healthy": false})));
    fleet.control_plane().apply(&webhook.configuration("gadgets", GADGET, &["InterpretHealth"]));
    gadget.work.wait_for(health, "Unhealthy");
    fleet.assert_at_rest();
}

#[test]
fn a_label_moves_a_member_between_the_controller_and_an_agent() {
    let fleet = Fleet::lease();
    let label = |member, watcher: &str| {
        fleet.cluster(member).update(|cluster| cluster["metadata"]["labels"] = json!({"watcher": watcher}));
    };
    label(MEMBER1, "central");
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 3})]);
    fleet.customize(Customization::new("widgets", WIDGET).sum("ready").health(READY));

    let mistyped = fleet.vitals().flag("--cluster-selector=watcher in (central").spawn();
    assert_eq!(mistyped.wait_for_exit(), 1);
    mistyped.wait_for_log("--cluster-selector");

    let vitals = fleet.vitals().replacing_both().flag("--cluster-selector=watcher in (central)").start();
    web.wait_for_health(["Healthy", "Unknown"]);
    assert!(fleet.cluster(MEMBER2).wait_for_event("AgentMissing").contains("not matched by --cluster-selector"));
    assert!(fleet.member(MEMBER2).proxy().requests(Requests::all()).is_empty());

    label(MEMBER2, "central");
    web.template.wait_for("/status/ready", 5);
    eventually("no member to need an agent", || !vitals.metrics().contains("vitals_member_agent_present{"));

    let history = web.binding.history();
    label(MEMBER1, "agent");
    wait_for_agent(&vitals, MEMBER1, false);
    web.member(MEMBER1).set_status(json!({"ready": 0}));
    web.member(MEMBER2).set_status(json!({"ready": 4}));
    web.template.wait_for("/status/ready", 6);

    let _agent = fleet.agent(MEMBER1).flag("--replace=workStatus").start();
    web.template.wait_for("/status/ready", 4);
    wait_for_agent(&vitals, MEMBER1, true);
    fleet.assert_settled();
    eventually_eq(|| history.values("/status/aggregatedStatus/0/health"), ["Healthy", "Unhealthy"]);
}
