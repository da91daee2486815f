//! The flags of `vitals run`, and what it says when it cannot start.

use std::{path::Path, time::Duration};

use serde_json::Value;
use vitals_e2e::*;

use crate::scene::*;

const LEASE: Kind = Kind::new("coordination.k8s.io/v1", "Lease");

fn kubeconfig_flag(path: &Path) -> String {
    format!("--kubeconfig={}", path.display())
}

fn lease_namespaces(fleet: &Fleet) -> Vec<Value> {
    let leases = fleet.control_plane().list(LEASE).into_iter().filter(|lease| lease["metadata"]["name"] == "vitals");
    leases.map(|lease| lease["metadata"]["namespace"].clone()).collect()
}

#[test]
fn a_set_up_that_cannot_work_gets_one_message_that_says_what_to_do() {
    let fleet = Fleet::lease();
    let (server, secret) = (fleet.control_plane(), "s3cr3t-t0k3n");
    let with = |path: &Path| fleet.vitals().flag(&kubeconfig_flag(path));

    for (launch, parts) in [
        (with(Path::new("absent.yaml")), ["absent.yaml", "--kubeconfig"]),
        (with(&fleet.file("torn.yaml", format!("users: [{{user: {{token: {secret}"))), ["torn.yaml", "--kubeconfig"]),
        (fleet.vitals().without("--kubeconfig"), ["--kubeconfig", "KUBECONFIG"]),
        (fleet.vitals().flag("--context=elsewhere"), ["elsewhere", "--context"]),
        (with(&server.kubeconfig(&server.url(), secret)), ["credentials", "401"]),
        (with(&fleet.member(MEMBER1).admin_kubeconfig()), ["CRDs", "Karmada API server"]),
    ] {
        let vitals = launch.spawn();
        assert_eq!(vitals.wait_for_exit(), 1);
        let log = vitals.log();
        let complaints: Vec<_> = log.lines().filter(|line| !line.contains("INFO")).collect();
        assert_eq!(complaints.len(), 1, "{log}");
        assert_mentions(complaints[0], &parts);
        assert!(!log.contains(secret), "{log}");
    }
    assert_eq!(fleet.writes().len(), 0);
}

#[test]
fn a_bad_flag_is_refused_by_name_before_any_request() {
    let fleet = Fleet::lease();
    for (flag, hint) in [
        ("--replace=execution", "bindingStatus"),
        ("--replace=workStatus", "bindingStatus"),
        ("--logging-format=xml", "json"),
        ("--kube-api-qps=fast", "--kube-api-qps"),
        ("--metrics-bind-address=nowhere", "--metrics-bind-address"),
        ("--leader-elect=perhaps", "--leader-elect"),
        ("--leader-elect-renew-deadline=20s", "--leader-elect-lease-duration"),
        ("--concurrent-syncs=0", "--concurrent-syncs"),
    ] {
        let vitals = fleet.vitals().flag(flag).spawn();
        assert_eq!(vitals.wait_for_exit(), 2, "{flag}");
        assert_mentions(&vitals.log(), &[hint]);
    }
    assert_eq!(fleet.control_plane().proxy().requests(Requests::all()).len(), 0);
}

#[test]
fn a_port_in_use_is_named() {
    let fleet = Fleet::lease();
    let first = fleet.vitals().start();
    let second = fleet.vitals().flag(&format!("--metrics-bind-address={}", first.metrics_address())).spawn();
    assert_eq!(second.wait_for_exit(), 1);
    assert_mentions(&second.log(), &[&first.metrics_address().to_string(), "--metrics-bind-address"]);
}

#[test]
fn an_unreachable_server_and_a_missing_permission_are_each_told_once_and_waited_out() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    let grant =
        fleet.control_plane().object(&Kind::new("rbac.authorization.k8s.io/v1", "ClusterRoleBinding").named("vitals"));
    let mut shipped = grant.get();
    grant.delete();
    let outage = fleet.control_plane().proxy().inject(Requests::all(), Fault::Status(503));
    let vitals = fleet.vitals().replacing_both().spawn();
    let waits_with = |cause: &str, cure: &[&str]| {
        assert_mentions(&vitals.wait_for_log(cause), cure);
        stays("not ready, and told once", A_WHILE, || {
            vitals.probe("/readyz") == 503 && vitals.log_lines(cause).len() == 1
        });
    };

    waits_with("cannot read", &[&fleet.control_plane().proxy().url(), "check"]);
    drop(outage);
    waits_with("missing permission", &["works", "resourcebindings", "deploy/rbac"]);
    assert_eq!(fleet.writes().len(), 0);

    shipped["metadata"]["resourceVersion"].take();
    fleet.control_plane().apply(&shipped);
    web.wait_for_health([HEALTHY, HEALTHY]);
    assert_eq!(vitals.probe("/readyz"), 200);
    fleet.assert_settled();
}

#[test]
fn kubeconfig_comes_from_the_environment_and_logs_can_be_json() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    fleet.customize(scripts(WIDGET).health("error('two\\nlines')"));
    let kubeconfig =
        fleet.control_plane().kubeconfig(&fleet.control_plane().proxy().url(), &fleet.vitals_account().token());
    let launch = fleet.vitals().without("--kubeconfig").env("KUBECONFIG", kubeconfig);
    let vitals = launch.replacing_both().flag("--logging-format=json").start();
    web.wait_for_health([UNKNOWN, UNKNOWN]);
    fleet.assert_settled();

    vitals.wait_for_log("InterpretHealthFailed");
    for line in vitals.log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok_and(|entry| entry["level"].is_string()), "{line}");
    }
    assert_eq!(lease_namespaces(&fleet), ["karmada-system"]);
}

#[test]
fn leader_election_and_the_listeners_can_be_turned_off() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    let launch = fleet.vitals().replacing_both().flag("--leader-elect=false");
    let vitals = launch.flag("--metrics-bind-address=0").flag("--health-probe-bind-address=0").spawn();
    web.wait_for_health([HEALTHY, HEALTHY]);
    fleet.assert_settled();
    assert_eq!(lease_namespaces(&fleet), ["karmada-system"], "its Lease shows that it is alive");
    vitals.stop();
}

#[test]
fn the_lease_and_the_record_of_kinds_go_in_the_namespace_given() {
    let fleet = Fleet::lease();
    fleet.control_plane().namespace("elsewhere");
    let rule = serde_json::json!({"apiGroups": ["*"], "resources": ["leases", "configmaps"], "verbs": ["get", "create", "update"]});
    fleet.vitals_account().grant("elsewhere", &Value::from_iter([rule]));
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY));
    let _vitals = fleet.vitals().flag("--leader-elect").flag("--leader-elect-resource-namespace=elsewhere").start();
    customization.wait_for_event("Reevaluated");
    fleet.assert_settled();

    assert_eq!(lease_namespaces(&fleet), ["elsewhere"]);
    let record = fleet.control_plane().proxy().requests(Requests::writes().to("configmaps"));
    assert!(!record.is_empty() && record.iter().all(|write| write.namespace == "elsewhere"));
}

#[test]
fn writes_keep_to_the_rate_given_and_wait_out_a_429() {
    let fleet = Fleet::lease();
    crowd(&fleet, 4);
    let _vitals = fleet.vitals().replacing_both().flag("--kube-api-qps=4").flag("--concurrent-syncs=1").start();
    let _busy =
        fleet.control_plane().proxy().inject(Requests::writes().to("resourcebindings").first(1), Fault::Status(429));
    let edited = std::time::Instant::now();
    fleet.customize(scripts(WIDGET).health("return false"));
    eventually_eq(|| placements(&fleet, UNHEALTHY), 8);
    assert!(edited.elapsed() >= Duration::from_secs(3), "13 writes at 4 a second");
    fleet.assert_settled();

    let writes = fleet.writes();
    let refused = writes.iter().position(|write| write.code == Some(429)).unwrap();
    assert!(writes[refused + 1].at - writes[refused].at >= Duration::from_secs(1), "Retry-After is honoured");
}
