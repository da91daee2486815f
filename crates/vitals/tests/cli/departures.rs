//! `vitals test --departures`.

use crate::desk::{Desk, Ran};

/// Runs a case that passes, one that differs and one that is malformed, as far as they are named in `cases`.
fn run(cases: &[&str], listed: &str) -> Ran {
    let case = |name: &&str| {
        let (operation, healthy) = (if *name == "malformed" { "Judge" } else { "InterpretHealth" }, *name == "passes");
        let object = "{apiVersion: example.com/v1, kind: Widget}";
        format!(
            "{{name: {name}, operation: {operation}, observedObj: {object}, output: {{healthy: {healthy}}}}}\n---\n"
        )
    };
    let desk = Desk::new().with("listed.yaml", listed);
    desk.pipe(&cases.iter().map(case).collect::<String>(), "test --departures listed.yaml -")
}

#[test]
fn a_listed_case_that_differs_is_counted_apart() {
    let ran = run(&["passes", "differs"], "\u{feff}reason: it is wrong\r\ncases: [differs]\r\n");
    assert_eq!(ran.success(), "1 passed, 0 failed, 1 departed as listed\n");
}

#[test]
fn a_listed_case_fails_if_it_passes_is_malformed_or_does_not_exist() {
    let ran = run(&["passes", "malformed"], "{reason: it is wrong, cases: [passes, malformed, absent]}");
    assert_eq!(ran.code, Some(1));
    for part in ["it passes, but is listed", "no case has this name", "0 passed, 3 failed, 0 departed"] {
        assert!(ran.stdout.contains(part), "{ran:#?}");
    }
}

#[test]
fn a_departure_needs_a_reason() {
    run(&["differs"], "cases: [differs]").refused("listed.yaml:1: a departure has a reason");
}
