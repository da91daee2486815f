//! `vitals test`.

use crate::desk::{Desk, Ran};

const OBJECT: &str = "observedObj: {apiVersion: example.com/v1, kind: Widget}";

/// Runs one case, whose script's function has this body.
fn run(operation: &str, function: &str, body: &str, rest: &str) -> Ran {
    let script = format!("script: |\n  function {function}(o) {body} end");
    Desk::new().pipe(&format!("name: case\noperation: {operation}\n{script}\n{OBJECT}\n{rest}\n"), "test -")
}

fn reflect(body: &str, rest: &str) -> Ran {
    run("InterpretStatus", "ReflectStatus", body, rest)
}

#[track_caller]
fn assert_fails(ran: &Ran, message: &str) {
    assert_eq!(ran.code, Some(1), "{ran:#?}");
    assert!(ran.stdout.contains(message) && ran.stdout.ends_with("0 passed, 1 failed\n"), "{ran:#?}");
}

#[test]
fn the_examples_pass_their_cases() {
    assert_eq!(Desk::new().run("test -f EXAMPLES EXAMPLES").success(), "10 passed, 0 failed\n");
}

#[test]
fn a_failure_shows_its_place_and_only_the_differences_that_count() {
    let ran = reflect(
        "return {ready = 2, at = 5, name = 'a'}",
        "output: {status: {ready: 3, at: '{{EXCLUDE}}', name: a, gone: null}}",
    );
    let expected = "FAIL <stdin>:1: case
    rule: customization (script) (- expected, + actual)
      status:
        name: a
    -   ready: 3
    +   ready: 2

0 passed, 1 failed
";
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), expected));
}

#[test]
fn objects_must_match_in_every_field_and_type() {
    reflect("return {a = 1}", "output: {status: {a: 1.0, b: null, c: '{{EXCLUDE}}'}}").success();
    assert_fails(&reflect("return {a = 1, b = 2}", "output: {status: {a: 1}}"), "+   b: 2");
    assert_fails(&reflect("return {a = 1}", "output: {status: {a: '1'}}"), "-   a: \"1\"");
    assert_fails(&reflect("return {a = 1}", "output: {status: {a: 1, b: []}}"), "-   b: []");
}

#[test]
fn quantities_compare_by_value_and_components_in_any_order() {
    let body = "return {{name = 'b', replicas = 0}, {name = 'a', replicas = 1, replicaRequirements = {resourceRequest = {memory = '1Gi'}}}}";
    let expect = |memory| {
        let first = format!("{{name: a, replicas: 1, replicaRequirements: {{resourceRequest: {{memory: {memory}}}}}}}");
        run("InterpretComponent", "GetComponents", body, &format!("output: {{components: [{first}, {{name: b}}]}}"))
    };
    expect("1024Mi").success();
    expect("1073741824").success();
    assert_fails(&expect("1G"), "memory: 1Gi");
}

#[test]
fn an_expected_error_must_come_from_the_rule() {
    reflect("error('no')", "error: true").success();
    assert_fails(&reflect("error('no')", "output: {status: {}}"), "ReflectStatus, line 1: no");
    assert_fails(&reflect("return {}", "error: true"), "- error: true");
    let unscripted = format!("operation: InterpretReplica\n{OBJECT}\nerror: true");
    assert_fails(&Desk::new().pipe(&unscripted, "test -"), "no script performs InterpretReplica");
}

#[test]
fn a_case_that_would_check_nothing_by_mistake_fails() {
    assert_fails(&reflect("return {}", "outptu: {status: {a: 1}}"), "did you mean output?");
    assert_fails(&reflect("return {}", "expected: {status: {a: 1}}"), "expected results go under output");
    assert_fails(&reflect("return {}", "output: {healthy: true}"), "but InterpretStatus gives status");
}

#[test]
fn an_unreadable_file_fails_and_the_others_still_run() {
    let case = format!("name: fine\noperation: InterpretHealth\n{OBJECT}\noutput: {{healthy: true}}");
    let ran = Desk::new().with("cases/a.yaml", "{").with("cases/deep/b.yaml", case).run("test -v cases");
    assert_eq!(ran.code, Some(1));
    assert!(ran.stdout.starts_with("FAIL cases/a.yaml\n"), "{ran:#?}");
    assert!(ran.stdout.ends_with("PASS cases/deep/b.yaml:1: fine\n1 passed, 1 failed\n"), "{ran:#?}");
}

#[test]
fn finding_no_case_is_a_failure() {
    let ran = Desk::new().run("test .");
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), "0 passed, 0 failed\n"));
}

#[test]
fn absent_status_items_are_nil_and_an_empty_list_is_a_table() {
    for (items, kind) in [("", "nil"), ("statusItems: []", "table")] {
        let script = "script: function AggregateStatus(o, items) return {kind = type(items)} end";
        let output = format!("output: {{aggregatedStatus: {{kind: {kind}}}}}");
        Desk::new()
            .pipe(&["operation: AggregateStatus", script, OBJECT, items, &output].join("\n"), "test -")
            .success();
    }
}
