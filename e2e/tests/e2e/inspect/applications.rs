//! Templates as parts of applications, the opt-out, and answers from what a live controller has stored.

use super::*;
use crate::policies::{expired, wait_for_state};

const IGNORE: &str = "vitals/ignore";

fn column(listed: &str, pointer: &str) -> Value {
    entries(&parsed(listed)["items"]).iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn templates_are_rolled_up_by_their_markers_alike_with_and_without_a_controller() {
    let fleet = fleet_with_policies();
    let propagate = |template: &Value, second: Value| fleet.propagate(template, [issued(), second]);
    let front = propagate(&of_app(CERTIFICATE.named("front"), "shop"), issued());
    let blog = propagate(&CERTIFICATE.named("blog"), issued());
    blog.annotate("argocd.argoproj.io/tracking-id", "blog:certs.example.com/Certificate:default/blog");
    let dependency = propagate(&CERTIFICATE.named("issuer"), expired());
    dependency.require_by(&front);
    let alone = propagate(&CERTIFICATE.named("alone"), issued());
    let beacon = propagate(&of_app(BEACON.named("north"), "shop"), issued());
    let assert_rolled_up = || {
        let by_app = run(&fleet, "status -A --by-app -o json");
        assert_eq!(column(&by_app, "/name"), json!(["shop", "blog", "certificate.certs.example.com/alone"]));
        assert_eq!(column(&by_app, "/total"), json!([3, 1, 1]));
        assert_eq!(column(&by_app, "/worst/name"), json!(["issuer", null, null]));
        assert_eq!(column(&run(&fleet, "status --app shop -o json"), "/name"), json!(["north", "front", "issuer"]));
        assert_eq!(column(&run(&fleet, "explain --app shop -o json"), "/name"), json!(["issuer", "north", "front"]));
        assert_mentions(&run(&fleet, "explain certificate/issuer"), &["Application: shop"]);
        let waited = fleet.cli(["wait", "--app=shop"]);
        assert!(waited.code == 1 && waited.stderr.contains("/issuer -n default is Degraded"), "{waited:?}");
        run(&fleet, "wait --app blog");
    };
    assert_rolled_up();
    assert_snapshot("status-by-app.txt", &run(&fleet, "status -A --by-app"));
    assert_snapshot("explain-app.txt", &run(&fleet, "explain --app shop"));
    for (line, code) in [("explain --app shoop", 1), ("wait --app shoop", 2), ("status --app=", 2)] {
        assert_eq!(fleet.cli(line.split(' ')).code, code, "{line}");
    }

    fleet.enact(Policy::new("all", &[CERTIFICATE, BEACON]));
    let vitals = fleet.vitals().start();
    wait_for_state(&dependency.binding, "Degraded");
    for sound in [&front, &blog, &alone, &beacon] {
        wait_for_state(&sound.binding, "Healthy");
    }
    assert_rolled_up();
    eventually_eq(|| vitals.metric("vitals_placement_not_healthy", &[("name", "issuer"), ("app", "shop")]), 1.0);

    let unbound = fleet.control_plane().apply(&of_app(WIDGET.named("new"), "blog"));
    assert_mentions(&fleet.cli(["wait", "--app=blog", "--timeout=0"]).stderr, &["/new", "it has no binding"]);
    assert_mentions(&run(&fleet, "status --app blog --unhealthy"), &["/new", "not scheduled to any cluster"]);
    assert_mentions(&run(&fleet, "explain --app blog"), &["Application blog: Progressing", "It has no binding"]);
    unbound.delete();
    let viewed =
        Output::of(fleet.command(binary()).args(["status", "--app=shop"]).env("KUBECONFIG", fleet.viewer("default")));
    assert_mentions(&viewed.stderr, &["templates at cluster scope are left out"]);
    fleet.assert_at_rest();
}

#[test]
fn a_name_with_control_characters_reaches_no_terminal_and_can_still_be_asked_for() {
    let fleet = Fleet::lease();
    let name = "\u{1b}[2J\u{9b}1m\u{7}shop";
    fleet.propagate(&CERTIFICATE.named("web"), [expired()]).annotate("meta.helm.sh/release-name", name);
    let by_name = ["status -o wide", "explain", "explain -o yaml"].map(|line| format!("{line} --app={name}"));
    for line in by_name.iter().map(String::as_str).chain(["status --by-app", "explain certificate/web"]) {
        let output = run(&fleet, line);
        assert!(output.contains("[2J") && !output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    }
}

#[test]
fn an_ignored_template_keeps_its_verdict_and_counts_in_no_roll_up_alert_gate_or_failover() {
    let fleet = fleet_with_policies();
    let [sound, broken] = [("front", issued()), ("legacy", expired())]
        .map(|(name, status)| fleet.propagate(&of_app(CERTIFICATE.named(name), "shop"), [issued(), status]));
    broken.enable_failover();
    broken.annotate(IGNORE, "true");
    fleet.enact(Policy::new("all", &[CERTIFICATE]).with("failover", true));
    let history = broken.binding.history();
    let vitals = fleet.vitals().replacing_both().start();
    wait_for_state(&sound.binding, "Healthy");
    wait_for_state(&broken.binding, "Degraded");

    assert_mentions(&run(&fleet, "explain certificate/legacy"), &["member2: Degraded", "It is not moved", IGNORE]);
    assert_mentions(&run(&fleet, "status"), &["Degraded(ignored)"]);
    for line in ["status --unhealthy", "status --by-app --unhealthy"] {
        let output = fleet.cli(line.split(' '));
        assert_eq!((&*output.stdout, &*output.stderr), ("", "All Healthy: 1 template checked. 1 more ignored.\n"));
    }
    assert_eq!(column(&run(&fleet, "status --by-cluster -o json"), "/total"), json!([1, 1]));
    for line in ["wait --app shop", "wait certificates -l app.kubernetes.io/instance=shop"] {
        run(&fleet, line);
    }
    let file = fleet.file("shop.yaml", format!("{}\n---\n{}", CERTIFICATE.named("front"), CERTIFICATE.named("legacy")));
    assert_mentions(&run(&fleet, &format!("wait -f {}", file.display())), &["/front -n default is Healthy"]);
    assert_eq!(fleet.cli(["wait", "certificate/legacy"]).code, 1);
    assert!(!vitals.metrics().contains(r#"state="Degraded""#), "{}", vitals.metrics());
    assert!(!history.values("/status/aggregatedStatus/1/health").contains(&json!("Unhealthy")));

    broken.annotate(IGNORE, "false");
    broken.wait_for_health(["Healthy", "Unhealthy"]);
    eventually_eq(|| vitals.metric("vitals_placement_not_healthy", &[("name", "legacy")]), 1.0);
}

#[test]
fn beside_a_live_controller_status_reads_members_only_for_what_it_shows_and_a_watch_lists_once() {
    let fleet = fleet_with_policies();
    let sound = fleet.propagate(&CERTIFICATE.named("original"), [issued(), issued()]);
    fleet.copy(&sound, 5);
    let broken = fleet.propagate(&CERTIFICATE.named("shop"), [expired()]);
    let policy = fleet.enact(Policy::new("all", &[CERTIFICATE]));
    let vitals = fleet.vitals().start();
    policy.wait_for_event("Reevaluated");
    fleet.assert_at_rest();
    let requests_of = |line: &str| {
        fleet.servers().iter().for_each(|server| server.proxy().forget_requests());
        assert_mentions(&run(&fleet, line), &["shop", "certificate expired"]);
        let reads = |member: &Server| member.proxy().requests(Requests::verb(Verb::List).to("certificates")).len();
        fleet.members().iter().map(reads).collect::<Vec<_>>()
    };
    assert_eq!(requests_of("status -A"), [0, 0]);
    assert_eq!(requests_of("status -A --by-app"), [0, 0]);
    assert_eq!(requests_of("status -A --unhealthy -o json"), [1, 0]);
    let shown = &parsed(&run(&fleet, "status -A --unhealthy -o json"))["items"][0];
    let stored = broken.binding.condition("member1.vitals.dev/Degraded");
    assert_eq!(shown["since"], stored["lastTransitionTime"]);

    let watch = start(&fleet, "status --unhealthy --watch", "certificate expired");
    broken.member(MEMBER1).set_status(issued());
    says(&watch, "All Healthy: 7 templates checked.");
    let proxy = fleet.control_plane().proxy();
    let by_watch =
        || Requests::verb(Verb::Watch).to("resourcebindings").matching(|watch| watch.uri.contains("/default/"));
    eventually("the watch to open", || !proxy.requests(by_watch()).is_empty());
    proxy.forget_requests();
    sound.member(MEMBER2).set_status(expired());
    says(&watch, "/original ");
    assert_eq!(proxy.requests(Requests::verb(Verb::List).to("resourcebindings")).len(), 0);
    for outages in 1..=2 {
        let outage = proxy.cut();
        eventually("a warning", || watch.log().matches("Still trying").count() >= outages);
        let tables = watch.log().matches("TEMPLATE").count();
        drop(outage);
        eventually("the table again", || watch.log().matches("TEMPLATE").count() > tables);
    }
    drop(watch);

    vitals.stop();
    broken.member(MEMBER1).set_status(expired());
    assert!(!requests_of("status -A --unhealthy").contains(&0), "nobody keeps the stored verdicts up");
}

#[test]
fn a_new_script_that_would_move_an_ignored_template_is_held_though_its_copy_was_down_before() {
    let fleet = fleet_with_policies();
    let broken = fleet.propagate(&CERTIFICATE.named("legacy"), [expired()]);
    broken.enable_failover();
    broken.annotate(IGNORE, "true");
    fleet.enact(Policy::new("all", &[CERTIFICATE]).with("failover", true));
    let _vitals = fleet.vitals().replacing_both().flag("--hold-min-placements=1").start();
    wait_for_state(&broken.binding, "Degraded");
    fleet.assert_at_rest();

    fleet
        .customize(Customization::new("certificates", CERTIFICATE).health("return false"))
        .wait_for_event("ReevaluationHeld");
    assert_eq!(broken.health(), ["Unknown"]);
}

#[test]
fn a_template_goes_by_its_own_markers_where_its_binding_has_stored_older_ones() {
    let fleet = fleet_with_policies();
    let broken = fleet.propagate(&of_app(CERTIFICATE.named("web"), "old"), [expired()]);
    fleet.enact(Policy::new("all", &[CERTIFICATE]));
    let vitals = fleet.vitals().start();
    wait_for_state(&broken.binding, "Degraded");
    vitals.stop();
    broken.template.update(|template| template["metadata"]["labels"]["app.kubernetes.io/instance"] = json!("shop"));
    for line in ["status --app shop --unhealthy", "status --app shop --cluster member1", "explain --app shop"] {
        let output = run(&fleet, line);
        assert!(output.contains("/web") && !output.contains("no binding"), "{line}: {output}");
    }
}

#[test]
fn what_cannot_be_listed_or_is_not_where_it_is_asked_for_is_named_and_gives_no_false_all_clear() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&of_app(CERTIFICATE.named("web"), "shop"), [issued()]);
    let elsewhere = fleet.cli(["status", "certificate/web", "--cluster=member2"]);
    assert_mentions(&elsewhere.stderr, &["web is not scheduled to member2"]);

    let mut unbound = WIDGET.named("legacy");
    unbound["metadata"]["annotations"] = json!({IGNORE: "true"});
    fleet.control_plane().apply(&unbound);
    assert_mentions(&run(&fleet, "status widget/legacy"), &["Progressing(ignored)"]);

    let _fault = fleet.control_plane().proxy().inject(Requests::verb(Verb::List).to("widgets"), Fault::Status(500));
    for (line, code) in [("status --app shop", 0), ("explain --app shop", 0), ("wait --app shop", 2)] {
        let output = fleet.cli(line.split(' '));
        assert!(output.code == code && output.stderr.contains("is left out"), "{line}: {output:?}");
    }
    fleet.propagate(&of_app(WIDGET.named("bound"), "shop"), [json!({"phase": "Failed"})]);
    for line in ["status --app shop --unhealthy", "explain --app shop"] {
        assert_eq!(fleet.cli(line.split(' ')).code, 1, "{line}");
    }
    fleet.propagate(&CERTIFICATE.named("issuer"), [issued()]).require_by(&web);
    assert_mentions(&run(&fleet, "explain certificate/issuer"), &["Certificate default/issuer"]);
}

#[test]
fn a_gate_fails_if_a_group_with_bindings_cannot_be_discovered() {
    let fleet = Fleet::lease();
    fleet.propagate(&of_app(CERTIFICATE.named("web"), "shop"), [issued()]);
    fleet.propagate(&of_app(WIDGET.named("broken"), "shop"), [json!({"phase": "Failed"})]);
    let discovery = Requests::all().matching(|request| request.uri.starts_with("/apis/example.com/v1"));
    let _fault = fleet.control_plane().proxy().inject(discovery, Fault::Status(503));
    for selection in ["--app=shop", "--selector=app.kubernetes.io/instance=shop"] {
        let waited = fleet.cli(["wait", selection]);
        assert!(waited.code == 2 && waited.stderr.contains("example.com/v1 are not searched"), "{waited:?}");
    }
}

#[test]
fn a_gate_for_one_kind_fails_if_another_group_with_a_bound_kind_of_that_name_cannot_be_discovered() {
    let fleet = Fleet::lease();
    let in_namespace = Kind::new("other.example.com/v1", "Certificate");
    let at_cluster_scope = Kind::new("other.example.com/v1", "Beacon");
    fleet.install(&in_namespace.crd());
    fleet.install(&at_cluster_scope.crd().cluster_scoped());
    for (kind, namesake) in [(CERTIFICATE, in_namespace), (BEACON, at_cluster_scope)] {
        fleet.propagate(&of_app(kind.named("web"), "shop"), [issued()]);
        fleet.propagate(&of_app(namesake.named("broken"), "shop"), [json!({"phase": "Failed"})]);
    }
    let discovery = Requests::all().matching(|request| request.uri.starts_with("/apis/other.example.com/v1"));
    let _fault = fleet.control_plane().proxy().inject(discovery, Fault::Status(503));
    for (kind, words) in [
        ("certificate", "its kind cannot be searched"),
        ("beacon", "its kind cannot be searched"),
        ("widget", "the kinds of other.example.com/v1 are not searched"),
        ("beacon.other.example.com", "unless it is in other.example.com/v1, whose discovery fails"),
    ] {
        let waited = fleet.cli(["wait", kind, "--selector=app.kubernetes.io/instance=shop"]);
        assert!(waited.code == 2 && waited.stderr.contains(words), "{kind}: {waited:?}");
    }
}

#[test]
fn an_ignored_template_that_is_deleted_during_a_wait_does_not_end_it() {
    let fleet = Fleet::lease();
    let awaited = fleet.propagate(&of_app(CERTIFICATE.named("web"), "shop"), [Value::Null]);
    let ignored = fleet.propagate(&of_app(CERTIFICATE.named("legacy"), "shop"), [expired()]);
    ignored.annotate(IGNORE, "true");
    let waiting = start(&fleet, "wait --app shop", "/web -n default in member1");
    ignored.template.delete();
    awaited.member(MEMBER1).set_status(issued());
    ends(&waiting, 0, &["/web -n default is Healthy"]);
}

#[test]
fn a_viewers_gate_fails_if_a_template_that_it_cannot_read_loses_its_binding() {
    let fleet = fleet_with_policies();
    let sound = fleet.propagate(&of_app(CERTIFICATE.named("front"), "shop"), [issued()]);
    let lost = fleet.propagate(&of_app(CERTIFICATE.named("back"), "shop"), [issued()]);
    fleet.enact(Policy::new("all", &[CERTIFICATE]));
    let _vitals = fleet.vitals().start();
    wait_for_state(&sound.binding, "Healthy");
    wait_for_state(&lost.binding, "Healthy");
    let arguments = ["wait", "--app=shop", "--stable-for=1h"];
    let waiting = fleet.spawn(fleet.command(binary()).args(arguments).env("KUBECONFIG", fleet.viewer("default")));
    says(&waiting, "yet to stay");
    lost.binding.delete();
    ends(&waiting, 2, &["back has lost its binding"]);
}
