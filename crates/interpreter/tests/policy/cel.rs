//! Flux's variables, order of evaluation and functions.

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::State;
use vitals_interpreter::PolicyReport;

use crate::{check, policy, state, widget};

fn current(expression: &str) -> Value {
    json!({"cel": {"current": expression}})
}

#[test]
fn the_first_true_expression_decides_and_none_is_progressing() {
    let health = json!({"cel": {"inProgress": "status.a", "failed": "status.b", "current": "status.c"}});
    let of = |a, b, c| state(&health, &widget(&json!({"a": a, "b": b, "c": c})));
    assert_eq!(
        [of(true, true, true), of(false, true, true), of(false, false, true), of(false, false, false)],
        [State::Progressing, State::Degraded, State::Healthy, State::Progressing]
    );
}

#[test]
fn generations_are_compared_first_if_both_are_integers() {
    let of = |observed: Value| state(&current("true"), &widget(&json!({"observedGeneration": observed})));
    assert_eq!(
        [json!(1), json!(3), json!(2), json!("1")].map(of),
        [State::Progressing, State::Progressing, State::Healthy, State::Healthy]
    );
}

#[test]
fn an_object_with_no_status_yet_is_progressing_unless_the_rule_needs_none() {
    for object in [json!({"kind": "Widget"}), widget(&json!({})), widget(&Value::Null)] {
        assert_eq!(state(&current("status.conditions.exists(c, c.ok)"), &object), State::Progressing, "{object}");
        assert_eq!(state(&current("kind == 'Widget'"), &object), State::Healthy);
    }
}

#[test]
fn an_error_or_another_type_names_the_expression() {
    let failure = |expression| check(&current(expression), &widget(&json!({"a": 1}))).unwrap_err().to_string();
    assert_eq!(failure("status.b"), "policy p: health.cel.current: no such key: b");
    assert_eq!(failure("self.status.a"), "policy p: health.cel.current: the object has no field self");
    assert_eq!(
        failure("status.a"),
        "policy p: health.cel.current: must give true or false, but gave a value of type int"
    );
    assert_eq!(failure("ready(status)"), "policy p: health.cel.current: there is no function ready");
    assert!(failure("true &&\n)").starts_with("policy p: health.cel.current, line 2: "));
}

#[test]
fn a_message_that_fails_leaves_the_state() {
    let health = json!({"cel": {"failed": "true", "current": "false", "message": "'disk:\\n' + status.disk"}});
    let of =
        |status| check(&health, &widget(&status)).unwrap().map(|verdict| (verdict.state, verdict.message)).unwrap();
    assert_eq!(of(json!({"disk": "full"})), (State::Degraded, "disk: full".to_owned()));
    assert_eq!(of(json!({"other": 1})), (State::Degraded, "the policy's failed expression is true".to_owned()));
}

#[test]
fn what_flux_enables_works() {
    let object =
        widget(&json!({"n": 2, "x": 2.5, "s": "A-b", "l": [1, 2, 2], "m": {"c": 1, "a": 2, "b": 3}, "z": null}));
    let truths = [
        "has(status.n) && !has(status.q) && status.z == null && type(status.n) == int",
        "status.n < status.x && status.n == 2.0 && status.n > 1u && 2 in status.l && 'a' in status.m",
        "status.l.all(e, e > 0) && status.l.exists(e, e == 2) && status.l.exists_one(e, e == 1)",
        "status.l.filter(e, e > 1).map(e, e * 2) == [4, 4] && status.l.map(e, e > 1, e + 1) == [3, 3]",
        "status.m.map(k, k).join(',') == 'a,b,c'",
        "status.?q.r.orValue(7) == 7 && status.m[?'a'].value() == 2 && !status.l[?9].hasValue() && [?status.?q] == []",
        "status.?n.optMap(n, n + 1) == optional.of(3) && !status.?q.optMap(n, n + 1).hasValue()",
        "status.?m.optFlatMap(m, m.?a).value() == 2 && optional.none().or(optional.of(1)).value() == 1",
        "status.s.lowerAscii().replace('-', '+').split('+') == ['a', 'b'] && status.s.indexOf('b') == 2",
        "'%s: %d'.format([status.s, status.n]) == 'A-b: 2' && strings.quote('a') == '\"a\"' && ' a '.trim() == 'a'",
        "status.s.matches('^[A-Z]-') && status.s.startsWith('A') && size(status.s) == 3",
        "sets.contains(status.l, [2.0]) && sets.equivalent(status.l, [2, 1]) && sets.intersects(status.l, [9, 1])",
        "!sets.contains([], [1]) && !sets.equivalent([1], [1, 2]) && !sets.intersects([1], []) && sets.contains([], [])",
        "base64.encode(b'hi') == 'aGk=' && string(base64.decode('aGk=')) == 'hi'",
        "timestamp('2026-01-01T23:00:00-02:00').getHours() == 1 && duration('90s') > duration('1m')",
        "status.l.first().value() == 1 && status.l.last() == optional.of(2) && ![].first().hasValue() && [].last().orValue(4) == 4",
        "optional.unwrap([status.?n, status.?q]) == [2] && [status.?q, status.?s].unwrapOpt() == ['A-b']",
        "[status.m].last().a.value() == 2 && [status.z].first().a.orValue(5) == 5",
        "status.?n.orValue(status.q) == 2 && status.?n.or(status.q.?r).value() == 2 && status.n.orValue(1) == 2",
        "status.?q.or(status.?r).orValue(status.?r.orValue(3)) == 3 && status.?z.orValue(1) == null",
        "has(status.z) && !has(status.z.y) && !has(status.n.y) && !has(status.s.y) && has(status.m.a)",
        "!has(status.?z.y) && !has(status.?q.y) && has(status.?m.a) && !status.?z.y.x.hasValue()",
        "startsWith(status.s, 'A') && status.n.string() == '2' && int(duration('2s')) == 2000000000",
        "(status.q || true) && !(status.q && false)",
    ];
    for truth in truths {
        assert_eq!(state(&current(truth), &object), State::Healthy, "{truth}");
    }
}

#[test]
fn what_fails_in_flux_fails_here() {
    let object = widget(&json!({"l": [1], "z": null}));
    let failing = [
        "has(status.q.y)",
        "has(status.l.y)",
        "has(status.z.y.x)",
        "status.?q.orValue(status.r)",
        "[1].unwrapOpt() == []",
    ];
    for expression in failing {
        assert!(check(&current(expression), &object).is_err(), "{expression}");
    }
}

#[test]
fn a_function_that_does_not_exist_does_not_compile_even_where_it_would_not_run() {
    let cases = [
        ("true || ready(status)", "there is no function ready"),
        ("status.l.all(e, e.isReady())", "there is no function isReady"),
        ("status.?a.orValue(sets.has_all([], []))", "there is no function sets.has_all"),
        ("math.abs(status.a) > 1", "there is no function math.abs"),
        ("status.m.all(k, v, v)", "the macro all does not take these arguments"),
    ];
    for (expression, message) in cases {
        let policy = policy("p", json!({"health": current(expression)}));
        assert_eq!(policy.error().unwrap().message(), message);
        let status = policy.status(&PolicyReport::default(), Timestamp::UNIX_EPOCH);
        assert_eq!(status["conditions"][0]["reason"], "CompileFailed");
    }
}

#[test]
fn all_over_a_filter_in_failed_is_a_trap_unless_an_element_is_asked_for() {
    let trapped = |failed: String| {
        let policy = policy("p", json!({"health": {"cel": {"failed": failed, "current": "true"}}}));
        policy.check().unwrap().fails_on_absence()
    };
    let (ready, idiom) = ("status.c.filter(e, e.t == 'R')", "status.c.filter(e, e.t == 'R').all(e, e.bad)");
    assert_eq!(
        [idiom.to_owned(), format!("status.x || {idiom}"), format!("has(status.c) && {idiom}")].map(trapped),
        [true; 3]
    );
    let sound = [
        format!("{ready}.exists(e, e.bad)"),
        format!("{ready}.size() > 0 && {idiom}"),
        format!("status.c.exists(e, e.t == 'R') && {idiom}"),
        format!("!{idiom}"),
    ];
    assert_eq!(sound.map(trapped), [false; 4]);
}
