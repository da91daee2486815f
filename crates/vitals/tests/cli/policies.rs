//! Status policies in the commands that need no cluster.

use serde_json::json;

use crate::desk::{Desk, WIDGET, customization, indented, rule};

const CEL: &str = "health:
  cel:
    failed: status.phase == 'Down'
    current: status.phase == 'Up'
    message: \"'it is ' + status.phase\"";

/// A policy for widgets, whose further fields start on line 6.
fn policy(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: vitals.dev/v1alpha1\nkind: StatusPolicy\nmetadata: {{name: {name}}}\n\
         spec:\n  targets: [{{group: example.com, kind: Widget}}]\n{}",
        indented(spec, 2)
    )
}

#[track_caller]
fn assert_lint(file: &str, flags: &str, expected: &[&str]) {
    let desk = Desk::new().with("w.yaml", format!("{WIDGET}status: {{count: 2}}"));
    let ran = desk.pipe(file, format!("lint -f - {flags}").trim_end());
    let found: Vec<_> = ran.stdout.lines().map(|line| line.trim_start_matches("<stdin>:")).collect();
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.starts_with(b)), "{ran:#?}");
    assert_eq!(ran.code, Some(i32::from(!expected.is_empty())), "{ran:#?}");
}

#[test]
fn the_shipped_crd_is_the_generated_one() {
    let shipped = include_str!("../../../../deploy/crds/statuspolicies.yaml");
    assert!(Desk::new().run("crd").success() == shipped, "deploy/crds is out of date; run `make crds`");
}

#[test]
fn a_placeholder_lints_clean_and_is_no_rule() {
    let desk = Desk::new();
    let ran = desk.run("placeholder example.com/v1 Widget");
    assert!(ran.success().contains("vitals/placeholder: \"true\""), "{ran:#?}");
    assert_lint(ran.success(), "", &[]);
    assert_eq!(desk.pipe(ran.success(), "rules -f -").success(), desk.run("rules").success());
}

#[test]
fn a_placeholder_is_refused_for_what_is_no_kind_or_needs_none() {
    Desk::new().run("placeholder apps/v1 Deployment").refused("needs no placeholder");
    Desk::new().run("placeholder example.com Widget").refused("is no API version");
    Desk::new().run("placeholder example.com/v1 widgets").refused("is no kind");
}

#[test]
fn lint_finds_functions_and_variables_that_cannot_exist() {
    let current = |expression: &str| policy("p", &format!("health:\n  cel:\n    current: {expression}"));
    assert_lint(&current("status.isReady()"), "", &["8: syntax: does not compile: there is no function isReady"]);
    assert_lint(&current("staus.ok"), "", &["8: unknown-variable: there is no variable `staus`; did you mean status?"]);
    for expression in ["self.status.ok", "status.l.exists(c, c.ok) && c.ok", "has(data.k)"] {
        assert_lint(&current(expression), "", &["8: unknown-variable"]);
    }
    assert_lint(&current("type(spec.a) == int && spec.?b.optMap(b, sets.contains(b, [])).orValue(true)"), "", &[]);
    assert_lint(&current("has(data.k)").replace("example.com, kind: Widget", "'', kind: Secret"), "", &[]);
    assert_lint(&current("reason == 'a'").replace("example.com, kind: Widget", "'', kind: Event"), "", &[]);
    let capacity = "storage.k8s.io, kind: CSIStorageCapacity";
    assert_lint(&current("capacity != '0'").replace("example.com, kind: Widget", capacity), "", &[]);

    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "names": {"kind": "Widget"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"properties": {"report": {}}}}}],
    }});
    let desk = Desk::new().with("crd.json", crd.to_string()).with("w.yaml", format!("{WIDGET}report: {{ok: true}}"));
    for evidence in ["--crd crd.json", "--observed-file w.yaml"] {
        assert_eq!(desk.pipe(&current("report.ok"), &format!("lint -f - {evidence}")).success(), "");
    }
}

#[test]
fn lint_places_a_policys_mistakes() {
    assert_lint(&policy("p", CEL), "", &[]);
    assert_lint(
        &policy("p", "health:\n  cel:\n    current: |\n      true &&\n      )"),
        "",
        &["10: syntax: does not compile"],
    );
    assert_lint(&policy("p", "health:\n  argoCD:\n    lua: |\n      -- why\n      if then"), "", &["10: syntax: "]);
    assert_lint(
        &policy("p", &CEL.replace("failed", "fail")),
        "",
        &["8: unknown-key: spec.health.cel has no key `fail`; did you mean failed?"],
    );
    assert_lint(
        &policy("p", "").replace("kind: Widget", "kind: W, version: v1"),
        "",
        &["5: unknown-key: an entry of spec.targets"],
    );
    assert_lint(&policy("p", "staleAfter: soon"), "", &["4: malformed: "]);
    assert_lint(&[policy("b", CEL), policy("a", CEL)].join("---\n"), "", &["6: duplicate-script: b and a"]);
    assert_lint(
        &policy("p", CEL),
        "--observed-file w.yaml",
        &["8: script-error: fails on the object at w.yaml:1: no such key: phase"],
    );
}

#[test]
fn lint_warns_of_all_over_a_filter_in_failed() {
    let trap = CEL.replace("status.phase == 'Down'", "status.parts.filter(p, p.main).all(p, p.down)");
    assert_lint(&policy("p", &trap), "", &["8: empty-all: "]);
    assert_lint(&policy("p", &trap), "--allow empty-all", &[]);
}

#[test]
fn rules_shows_what_policies_decide_and_that_a_script_goes_first() {
    let mut scripted = customization("c", &rule("healthInterpretation", "return"));
    scripted = [scripted, policy("p", &format!("{CEL}\nfailover: true\nstaleAfter: 90m"))].join("---\n");
    let rows = Desk::new().pipe(&scripted, "rules -f - -o json").json();
    let row = |version: &str| rows.as_array().unwrap().iter().find(|row| row["apiVersion"] == version).unwrap();
    let operations = json!({"InterpretStatus": "default", "InterpretHealth": "policy p", "AggregateStatus": "merge"});
    assert_eq!(row("example.com/*")["operations"], operations);
    assert_eq!(row("example.com/v1")["operations"]["InterpretHealth"], "customization c");
    assert_eq!(
        row("example.com/v1")["policy"],
        json!({"names": ["p"], "merge": true, "failover": true, "staleAfter": "1h30m"})
    );
    assert!(Desk::new().pipe(&scripted, "rules -f -").success().contains("p (failover, stale after 1h30m)\n"));
    Desk::new()
        .pipe(&policy("p", "health: {cel: {current: (}}"), "rules -f -")
        .refused("<stdin>:1: policy p: health.cel.current");
}

#[test]
fn a_case_can_expect_a_verdict() {
    let run = |status: &str, expected: &str| {
        let object = format!("{{apiVersion: example.com/v1, kind: Widget, status: {status}}}");
        let case = format!("name: c\noperation: InterpretHealth\nobservedObj: {object}\n{expected}\n");
        Desk::new().with("p.yaml", policy("p", CEL)).pipe(&case, "test -f p.yaml -")
    };
    run("{phase: Down}", "output: {state: Degraded, reason: Failed, message: it is Down, healthy: false}").success();
    run("{phase: Up}", "output: {healthy: true}").success();
    run("{other: 1}", "error: true").success();
    run("{other: 1}", "output: {state: Unknown, reason: RuleFailed}").success();
    assert!(run("{other: 1}", "output: {healthy: false}").stdout.contains("no such key: phase"));
    let wrong = run("{phase: Soon}", "output: {state: Healthy}");
    assert!(
        wrong.code == Some(1)
            && wrong.stdout.contains("rule: policy p")
            && wrong.stdout.contains("+ state: Progressing"),
        "{wrong:#?}"
    );
}

#[test]
fn a_folder_in_argo_cds_layout_runs_as_it_is() {
    let script = "if obj.status then return {status = 'Healthy', message = obj.kind:lower() .. '\\n'} end";
    let tests = "tests:
- {inputPath: testdata/up.yaml, healthStatus: {status: Healthy, message: \"widget\\n\"}}
- {inputpath: testdata/new.yaml, healthStatus: {}}
- {inputPath: testdata/up.yaml, healthStatus: {status: Degraded, message: widget}}
- {inputPath: testdata/absent.yaml, healthStatus: {status: Healthy}}";
    let leaving =
        "{apiVersion: a.io/v1, kind: Widget, metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {a: 1}}";
    let desk = Desk::new().with("w/health.lua", script).with("w/health_test.yaml", tests);
    let ran = desk.with("w/testdata/up.yaml", leaving).with("w/testdata/new.yaml", WIDGET).run("test w");
    let expected = [
        "FAIL w/health_test.yaml: testdata/up.yaml",
        "+ status: Healthy",
        "cannot read w/testdata/absent.yaml",
        "2 passed, 2 failed",
    ];
    assert!(ran.code == Some(1) && expected.iter().all(|text| ran.stdout.contains(text)), "{ran:#?}");
}

#[test]
fn a_case_in_a_wildcards_folder_runs_its_kinds_own_script() {
    let tests = "tests: [{inputPath: w.yaml, healthStatus: {status: Suspended}}]";
    let desk =
        Desk::new().with("_.com/_/health.lua", "return {status = 'Healthy'}").with("_.com/_/health_test.yaml", tests);
    let desk =
        desk.with("_.com/_/w.yaml", WIDGET).with("example.com/Widget/health.lua", "return {status = 'Suspended'}");
    assert_eq!(desk.run("test .").success(), "1 passed, 0 failed\n");
}
