//! The shipped RBAC: the step that hands it out, where it stops, and what happens beyond it.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::outcome::Outcome;

fn kubeconfig_step(fleet: &Fleet, server: &Server, arguments: &[&str]) -> Output {
    let mut script = fleet.command(repository().join("hack/kubeconfig.sh"));
    Output::of(script.arg("--kubeconfig").arg(server.admin_kubeconfig()).args(arguments))
}

fn may(fleet: &Fleet, kubeconfig: &Path, action: &str) -> bool {
    let mut kubectl = fleet.command(tool("kubectl"));
    // Past the proxy, which would count the question as a write.
    kubectl.env("KUBECONFIG", kubeconfig).args(["--server", &fleet.control_plane().url()]);
    let answer = Output::of(kubectl.args(["auth", "can-i"]).args(action.split(' ')));
    assert!(["yes", "no"].contains(&answer.stdout.trim()), "{action}: {answer:?}");
    answer.code == 0
}

/// The YAML that the manual gives for granting a kind, which there is `Widget`.
fn documented_grant() -> String {
    let manual = fs::read_to_string(repository().join("docs/install.md")).unwrap();
    let mut blocks = manual.split("```").filter_map(|block| block.strip_prefix("yaml"));
    blocks.find(|block| block.contains("vitals-own-kinds")).unwrap().to_owned()
}

fn shipped_rbac() -> Vec<Value> {
    documents(&fs::read_to_string(repository().join("deploy/rbac/run.yaml")).unwrap())
}

fn plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if name.ends_with('s') => format!("{name}es"),
        None => format!("{name}s"),
    }
}

#[test]
fn the_shipped_rbac_grants_exactly_the_kinds_that_have_a_built_in_aggregation() {
    let rules = Output::of(Command::new(binary()).env_clear().args(["rules", "--output=json"])).succeeded();
    let mut needed = BTreeSet::new();
    for rule in serde_json::from_str::<Vec<Value>>(&rules).unwrap() {
        if rule["operations"]["AggregateStatus"].as_str().unwrap().starts_with("built-in") {
            let kind = Kind::of(&rule);
            let (group, plural) = (kind.api_version.split_once('/').unwrap_or_default().0, plural(kind.name));
            needed.extend(["get", "list", "watch"].map(|verb| format!("{verb} {group}/{plural}")));
            needed.insert(format!("patch {group}/{plural}/status"));
        }
    }

    let role = shipped_rbac().into_iter().find(|object| object["metadata"]["name"] == "vitals-templates").unwrap();
    let mut granted = BTreeSet::new();
    for rule in role["rules"].as_array().unwrap() {
        let list = |field| rule[field].as_array().unwrap().iter().filter_map(Value::as_str);
        for group in list("apiGroups") {
            for resource in list("resources") {
                granted.extend(list("verbs").map(|verb| format!("{verb} {group}/{resource}")));
            }
        }
    }
    assert_eq!(granted, needed);
}

#[test]
fn one_step_makes_kubeconfigs_that_do_the_job_and_no_more() {
    let fleet = Fleet::lease();
    let karmada = fleet.control_plane();
    // kubectl can ask only about kinds that are served.
    let mut policies = Kind::new("vitals.dev/v1alpha1", "StatusPolicy").crd().cluster_scoped();
    policies.0["metadata"]["name"] = json!("statuspolicies.vitals.dev");
    policies.0["spec"]["names"]["plural"] = json!("statuspolicies");
    karmada.install(&policies);
    for object in shipped_rbac() {
        karmada.object(&object).delete();
    }
    let server = format!("--server={}", karmada.proxy().url());
    let run = fleet.file("run.kubeconfig", kubeconfig_step(&fleet, karmada, &[&server]).succeeded());
    let agent = kubeconfig_step(&fleet, karmada, &[&server, "--agent", MEMBER1]).succeeded();
    let agent = fleet.file("agent.kubeconfig", agent);

    // Launching an agent binds its account too, so the step's own work is checked first.
    for (action, expected) in [
        ("list resourceinterpretercustomizations", [true, true]),
        ("watch statuspolicies.vitals.dev -A", [true, true]),
        ("patch statuspolicies.vitals.dev --subresource=status -A", [true, false]),
        ("patch statuspolicies.vitals.dev -A", [false, false]),
        ("get customresourcedefinitions -A", [true, false]),
        ("patch works --subresource=status -n karmada-es-member1", [true, true]),
        ("patch works --subresource=status -n karmada-es-member2", [true, false]),
        ("patch deployments --subresource=status", [true, false]),
        ("list secrets -n karmada-cluster", [true, false]),
        ("list secrets -n karmada-system", [false, false]),
        ("patch works -n karmada-es-member1", [false, false]),
        ("patch deployments", [false, false]),
        ("update leases/karmada-scheduler -n karmada-system", [false, false]),
        ("update configmaps/other -n karmada-es-member1", [false, false]),
    ] {
        assert_eq!([&run, &agent].map(|kubeconfig| may(&fleet, kubeconfig, action)), expected, "{action}");
    }

    fleet.cluster(MEMBER1).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    let widget = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 3})]);
    fleet.customize(Customization::new("widget", WIDGET).sum("ready"));
    let _run = fleet.vitals().replacing_both().flag(&format!("--kubeconfig={}", run.display())).start();
    let agent = fleet.agent(MEMBER1).flag(&format!("--karmada-kubeconfig={}", agent.display()));
    let _agent = agent.flag("--replace=workStatus").start();
    widget.template.wait_for("/status/ready", 5);
    fleet.assert_settled();

    let refused = karmada.proxy().requests(Requests::all().matching(|request| request.code == Some(403)));
    assert!(refused.is_empty(), "the shipped RBAC lacks {}", refused[0]);
}

#[test]
fn a_viewer_reads_the_bindings_templates_and_events_of_one_namespace_and_no_more() {
    let fleet = Fleet::lease();
    let viewer = fleet.viewer("default");
    for (action, expected) in [
        ("watch resourcebindings -n default", true),
        ("watch deployments -n default", true),
        ("list events -n default", true),
        ("list clusters -A", true),
        ("get leases/vitals -n karmada-system", true),
        ("get leases/karmada-scheduler -n karmada-system", false),
        ("list resourcebindings -n karmada-system", false),
        ("list works -n karmada-es-member1", false),
        ("get secrets -n default", false),
        ("patch deployments -n default", false),
    ] {
        assert_eq!(may(&fleet, &viewer, action), expected, "{action}");
    }
}

#[test]
fn the_kubeconfig_step_names_a_wrong_cluster_or_member_and_prints_nothing() {
    let fleet = Fleet::lease();
    for (server, arguments, reason) in [
        (fleet.member(MEMBER1), &[][..], "does not lead to a Karmada API server"),
        (fleet.control_plane(), &["--agent", "member9"], "register the member member9 first"),
        (fleet.control_plane(), &["--agent"], "--agent needs a value"),
    ] {
        let refusal = kubeconfig_step(&fleet, server, arguments);
        assert!(refusal.code != 0 && refusal.stdout.is_empty() && refusal.stderr.contains(reason), "{refusal:?}");
    }
}

#[test]
fn a_forbidden_kind_gets_an_event_with_the_rule_to_add_and_stops_nothing_else() {
    let fleet = Fleet::lease();
    fleet.allow(WIDGET).delete();
    let [widget, gadget] = [WIDGET, GADGET].map(|kind| {
        fleet.customize(Customization::new(&kind.name.to_lowercase(), kind).sum("ready"));
        fleet.propagate(&kind.named("web"), [json!({"ready": 2}), json!({"ready": 3})])
    });
    let vitals = fleet.vitals().replacing_both().start();

    let event = widget.template.wait_for_event("AggregateStatusFailed");
    for part in ["example.com", "widgets", "list", "watch", "widgets/status", "patch"] {
        assert!(event.contains(part), "no {part:?} in {event:?}");
    }
    gadget.template.wait_for("/status/ready", 5);
    widget.wait_for_health(["Healthy", "Healthy"]);
    assert_eq!(vitals.probe("/readyz"), 200);
    fleet.assert_settled();

    fleet.control_plane().apply_yaml(&documented_grant());
    widget.template.wait_for("/status/ready", 5);
    fleet.assert_settled();
}

#[test]
fn a_kind_that_may_be_read_but_not_written_gets_the_rule_and_recovers_once_it_is_granted() {
    let fleet = Fleet::lease();
    fleet.allow(VIRTUAL_SERVICE).delete();
    let rule = |verbs| json!([{"apiGroups": ["example.com"], "resources": ["virtualservices"], "verbs": verbs}]);
    fleet.vitals_account().grant("read-routes", &rule(json!(["get", "list", "watch"])));
    fleet.customize(Customization::new("route", VIRTUAL_SERVICE).sum("ready").retain_status());
    let route = fleet.propagate(&VIRTUAL_SERVICE.named("shop"), [json!({"ready": 2}), json!({"ready": 3})]);
    let _vitals = fleet.vitals().replacing_both().start();

    let event = route.template.wait_for_event("AggregateStatusFailed");
    assert!(event.contains("patch") && event.contains("virtualservices"), "{event}");
    assert!(!event.contains("virtualservices/status"), "the kind has no such subresource: {event}");

    fleet.vitals_account().grant("write-routes", &rule(json!(["patch"])));
    route.template.wait_for("/status/ready", 5);
    fleet.assert_settled();
}
