//! `vitals interpret`.

use serde_json::json;

use crate::desk::{Desk, WIDGET, customization, rule};

fn desk(key: &str, lua: &str) -> Desk {
    Desk::new().with("c.yaml", customization("widget", &rule(key, lua))).with("w.yaml", WIDGET)
}

#[test]
fn results_are_printed_as_karmadactl_prints_them() {
    let desk = desk("replicaResource", "function GetReplicas(o) return 2, {resourceRequest = {cpu = '0.5'}} end");
    let command = "interpret -f c.yaml --operation interpretreplica --desired-file w.yaml";
    let expected = "---\n# [1/2] replica:\n2\n---\n# [2/2] requires:\nresourceRequest:\n  cpu: 500m\n";
    assert_eq!(desk.run(command).success(), expected);
    let requires = json!({"resourceRequest": {"cpu": "500m"}});
    assert_eq!(desk.run(&format!("{command} -o json")).json(), json!({"replica": 2, "requires": requires}));
}

#[test]
fn yaml_has_sorted_keys_literal_blocks_and_quotes_where_kubectl_needs_them() {
    let status = r#"B: 1.0e-7
_x: []
a10: "2001-01-01T00:00:00Z"
a2: "yes"
list:
- - "a: b"
- text: |-
    one
    two
message: "east=upgrade failed: the release was rolled back after five attempts, west=upgrade failed too"
"#;
    let object = format!("{WIDGET}status:\n{}", crate::desk::indented(status, 2));
    let ran = Desk::new().pipe(&object, "interpret --operation InterpretStatus --observed-file -");
    assert_eq!(ran.success(), format!("---\n# [1/1] status:\n{status}"));
}

#[test]
fn status_items_come_as_documents_as_a_list_or_in_a_binding() {
    let desk = desk("statusAggregation", "function AggregateStatus(o, items) o.status = {items = items} return o end");
    let list = "[{clusterName: a, applied: false, extra: 1}, {clusterName: b, status: {count: 1}}]";
    let documents = "clusterName: a\napplied: null\n---\nclusterName: b\nstatus: {count: 1}";
    let binding = format!("kind: ResourceBinding\nstatus:\n  aggregatedStatus: {list}");
    for items in [documents, list, &binding] {
        let ran = desk.pipe(
            items,
            "interpret -f c.yaml --operation AggregateStatus --desired-file w.yaml --status-file - -o json",
        );
        let expected = json!([{"clusterName": "a"}, {"clusterName": "b", "status": {"count": 1}}]);
        assert_eq!(ran.json()["aggregatedStatus"]["status"]["items"], expected);
    }
}

#[test]
fn the_desired_replica_count_reaches_the_script() {
    let desk = desk("replicaRevision", "function ReviseReplica(o, n) o.spec = {size = n} return o end");
    let ran =
        desk.run("interpret -f c.yaml --operation ReviseReplica --desired-file w.yaml --desired-replica 7 -o json");
    assert_eq!(ran.json()["revised"]["spec"], json!({"size": 7}));
}

#[test]
fn a_failing_script_exits_1_and_what_it_printed_goes_to_stderr() {
    let desk = desk("healthInterpretation", "function InterpretHealth(o)\n  print('\\27[2J', 1)\n  error('no')\nend");
    let ran = desk.run("interpret -f c.yaml --operation InterpretHealth --observed-file w.yaml");
    let stderr = "\\u{1b}[2J\t1\nExecute InterpretHealth error: customization widget: InterpretHealth, line 3: no\n";
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (Some(1), "", stderr));
}

#[test]
fn the_limit_flags_bound_the_script() {
    let desk = desk("statusReflection", "function ReflectStatus(o) return {a = {b = {c = 1}}} end");
    let command = "interpret -f c.yaml --operation InterpretStatus --observed-file w.yaml";
    desk.run(command).success();
    desk.run(&format!("{command} --script-result-depth 2")).refused("Execute InterpretStatus error");
    assert_eq!(desk.run(&format!("{command} --script-timeout 5")).code, Some(2));
}

#[test]
fn a_script_for_another_version_is_named_when_it_is_not_used() {
    let desk = desk("healthInterpretation", "function InterpretHealth(o) return false end");
    let ran =
        desk.pipe(&WIDGET.replace("v1", "v2"), "interpret -f c.yaml --operation InterpretHealth --observed-file -");
    assert_eq!(ran.success(), "---\n# [1/1] healthy:\ntrue\n");
    assert!(
        ran.stderr.contains("(customization widget is for example.com/v1 Widget), so the default rule"),
        "{ran:#?}"
    );
}

#[test]
fn a_kind_with_no_script_gets_its_built_in_rule() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nstatus: {phase: Pending}";
    let ran = Desk::new().pipe(claim, "interpret --operation InterpretHealth --observed-file - -o json");
    assert_eq!(ran.json(), json!({"healthy": false}));
}

#[test]
fn a_request_that_cannot_be_run_says_what_it_lacks() {
    let desk = desk("retention", "function Retain(o) return o end");
    for (flags, message) in [
        ("--observed-file w.yaml", "name an --operation"),
        ("--operation Health", "operation \"Health\" is not supported; use one of: Retain, "),
        ("--operation Retain --desired-file w.yaml", "Retain needs both --desired-file and --observed-file"),
        ("--operation InterpretHealth", "InterpretHealth needs --desired-file or --observed-file"),
        ("--operation InterpretHealth --desired-file w.yaml --observed-file w.yaml", "not both"),
        (
            "--operation InterpretReplica --desired-file w.yaml",
            "no script performs InterpretReplica for example.com/v1",
        ),
    ] {
        desk.run(&format!("interpret -f c.yaml {flags}")).refused(message);
    }
}

#[test]
fn check_compiles_each_script_and_runs_none() {
    let good = desk("retention", "error('not run')");
    let listing = good.run("interpret -f c.yaml --check");
    let lines: Vec<_> = listing.success().lines().map(str::trim_end).skip(1).take(5).collect();
    let rules = ["    Retain:                     PASS", "    InterpretReplica:           UNSET"];
    assert_eq!(lines, ["SOURCE: widget", "TARGET: example.com/v1 Widget", "RULERS:", rules[0], rules[1]]);

    let ran = desk("retention", "function Retain(").run("interpret -f c.yaml --check");
    assert_eq!(ran.code, Some(1));
    assert!(ran.stdout.contains("ERROR: customization widget: Retain, line "), "{ran:#?}");
}
