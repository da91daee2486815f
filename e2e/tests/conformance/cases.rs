//! Argo CD's health scripts, and the objects that it tests them with.

use std::{fs, io::Write, sync::LazyLock};

use serde_json::Value;
use vitals_core::State;

use crate::shared;

/// An object, and the state that Argo CD's script for its kind gives it.
pub(crate) struct Case {
    pub(crate) script: String,
    pub(crate) input: String,
    pub(crate) state: State,
    pub(crate) object: Value,
}

/// Every case but those of objects that are being deleted, on which Argo CD itself runs no script.
pub(crate) fn all() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let lines = fs::read_to_string(shared("argo-cd/cases.jsonl")).unwrap();
        let cases = lines.lines().map(|line| {
            let mut case: Value = serde_json::from_str(line).unwrap();
            let [script, input, state] =
                ["script", "input", "state"].map(|field| case[field].as_str().unwrap().to_owned());
            Case { script, input, state: State::parse(&state).unwrap(), object: case["object"].take() }
        });
        cases.filter(|case| case.object["metadata"]["deletionTimestamp"].is_null()).collect()
    });
    &CASES
}

/// Prints how many of some things pass a test, and returns that in percent.
#[expect(clippy::explicit_write, reason = "the harness hides what a passing test prints with a macro")]
pub(crate) fn score<T>(what: &str, things: &[T], test: impl Fn(&T) -> bool) -> f64 {
    let [part, whole] =
        [things.iter().filter(|thing| test(thing)).count(), things.len()].map(|n| u32::try_from(n).unwrap());
    let percent = 100.0 * f64::from(part) / f64::from(whole);
    writeln!(std::io::stderr(), "{what}: {part} of {whole}, {percent:.1}%").unwrap();
    percent
}
