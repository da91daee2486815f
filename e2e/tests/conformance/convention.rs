//! The convention alone, scored against Argo CD's scripts.

use jiff::Timestamp;
use vitals_core::State;
use vitals_interpreter::{Call, Interpreter, Judging, Limits};

use crate::cases::{self, Case, score};

/// The verdict on a case's object without its kind, which no built-in rule can then claim.
fn by_convention(interpreter: &Interpreter, case: &Case) -> State {
    let mut object = case.object.clone();
    object["kind"] = "Unnamed".into();
    let judging = Judging { object: &object, declares_status: None, check: None, hook_answer: None };
    let verdict = interpreter.verdict(&judging, &mut Call::at(Timestamp::UNIX_EPOCH));
    assert_eq!(verdict.rule, "convention");
    verdict.state
}

#[test]
fn the_convention_seldom_calls_the_unsound_healthy_and_mostly_knows_the_sound() {
    let interpreter = Interpreter::new(Limits::default());
    let called = |healthy: bool| -> Vec<_> {
        let cases = cases::all().iter().filter(|case| (case.state == State::Healthy) == healthy);
        cases.map(|case| by_convention(&interpreter, case)).collect()
    };
    let (healthy, others) = (called(true), called(false));
    let false_healthy = score("not Healthy, but called so", &others, |state| *state == State::Healthy);
    let recognised = score("Healthy, and called so", &healthy, |state| *state == State::Healthy);
    let false_degraded = score("Healthy, but called Degraded", &healthy, |state| *state == State::Degraded);
    assert!(false_healthy <= 2.5 && recognised >= 85.0 && false_degraded <= 0.7);
}
