//! No expression hangs, exhausts memory or overflows the stack.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use vitals_core::State;

use crate::{check, state, widget};

fn refusal(expression: &str) -> String {
    let object = widget(&json!({"list": vec![1; 2000], "text": "x".repeat(100_000)}));
    check(&json!({"cel": {"current": expression}}), &object).expect_err(expression).message().to_owned()
}

#[test]
fn a_long_expression_is_refused_by_name() {
    assert_eq!(refusal(&format!("'{}'", "a".repeat(9000))), "the expression is longer than its length limit of 8 KiB");
}

#[test]
fn a_deep_expression_is_refused_by_name_however_it_nests() {
    let shapes = [
        format!("{}1{}", "[".repeat(4000), "]".repeat(4000)),
        format!("{}1{}", "f(".repeat(2500), ")".repeat(2500)),
        format!("{}1{}", "(1+".repeat(2000), ")".repeat(2000)),
        format!("1{}", "+1".repeat(4000)),
        format!("a{}", ".a".repeat(4000)),
        format!("a{}", "[0]".repeat(2500)),
        format!("a{}", ".map(a,a)".repeat(900)),
        format!("{}1", "a?1:".repeat(2000)),
        format!("{}1", "a||a?1:".repeat(1000)),
        format!("{}1", format!("{}[", "a?1:".repeat(60)).repeat(30)),
        format!("{}1{}", "(".repeat(30), format!("{})", "+1".repeat(120)).repeat(30)) + ".f()",
        format!("1{}", "+1".repeat(40)),
    ];
    for shape in shapes {
        assert_eq!(refusal(&shape), "the expression is deeper than its nesting limit of 40 levels", "{shape:.20}");
    }
}

#[test]
fn the_deepest_expressions_allowed_fit_an_ordinary_stack() {
    let deepest = [
        format!("'a'{} == 'a'", ".replace('b', 'c')".repeat(12)),
        format!("{}'a'.matches('(a|b)+'){}", "dyn(".repeat(36), ")".repeat(36)),
        format!("{}true", "true && ".repeat(1000)),
    ];
    for expression in deepest {
        assert_eq!(state(&json!({"cel": {"current": expression}}), &widget(&json!({}))), State::Healthy);
    }
}

#[test]
fn a_runaway_expression_is_stopped_by_its_cost_even_if_the_error_is_absorbed() {
    let runaways = [
        "status.list.all(a, status.list.all(b, status.list.all(c, true)))".to_owned(),
        "status.list.exists(a, status.list.exists(b, absent)) || true".to_owned(),
        "status.list.map(a, status.text).size() > 0".to_owned(),
        "status.text.replace('', status.text) == ''".to_owned(),
        "status.text.split('').join(status.text) == ''".to_owned(),
        "status.text.matches('(x{100}){100}y')".to_owned(),
        "sets.intersects(status.list, status.list.map(a, 2))".to_owned(),
        format!("[status.text]{}.size() > 0", ".map(a, a + a + a + a)".repeat(10)),
        format!("[[0]]{}.size() > 0", ".map(a, [a, a, a, a, a, a, a, a])".repeat(10)),
    ];
    for runaway in runaways {
        assert_eq!(refusal(&runaway), "the expression ran past its cost limit of 1000000 units", "{runaway}");
    }
}

const PIECES: &[&str] = &[
    "status",
    ".list",
    ".text",
    ".?map",
    "[?",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    ":",
    ",",
    "?",
    "!",
    "-",
    "+",
    "*",
    "/",
    "%",
    "&&",
    "||",
    "==",
    "<",
    " in ",
    "e",
    "0",
    "1u",
    "2.5",
    "1e999",
    "0x",
    "-9223372036854775808",
    "'é'",
    "'",
    "\"\"\"",
    "b'\\xff'",
    "r'",
    "'\\u12'",
    "\\",
    "`",
    "\n",
    "//",
    "世",
    "null",
    "true",
    "has(",
    ".all(e,",
    ".map(e,",
    ".filter(e,",
    ".optMap(e,",
    ".replace(",
    ".substring(",
    ".charAt(",
    ".format(",
    "'%.9f'",
    "sets.contains(",
    "timestamp(",
    "duration(",
    "'9999999h'",
    "int(",
    "size(",
    "T{",
    ".",
    "@",
];

/// Expressions that parse, and that give functions and operators what they do not expect.
fn ill_typed() -> impl Strategy<Value = String> {
    let atoms = "status status.list status.text status.?map 0 -1 9223372036854775807 -9223372036854775808 1u 1e308 '' 'é世' \
        b'\\xff' null true [] {} duration('2562047h') duration('-2562047h') timestamp('9999-12-31T23:59:59Z') '%s%.9e' e";
    let forms = "A+B A-B A*B A/B A%B -A A<B A==B A[B] A[?B] [A,?B] {A:B} A?B:A A.all(e,B) A.map(e,B) A.optMap(e,B) \
        A.optFlatMap(e,B) A.orValue(B) A.substring(B) A.charAt(B) A.indexOf('',B) A.lastIndexOf('é',B) A.split('',B) \
        A.format([B]) A.join(B) A.matches(B) A.getHours(B) int(A) uint(A) string(A) duration(A) timestamp(A) \
        base64.decode(A) sets.equivalent(A,B) A.first() A.last().x A.or(B) A.unwrapOpt() has(A.x) A.replace() join() T{a:A}";
    let words = |text: &'static str| select(text.split_whitespace().collect::<Vec<_>>());
    words(atoms).prop_map(str::to_owned).prop_recursive(3, 12, 2, move |inner| {
        (words(forms), inner.clone(), inner).prop_map(|(form, a, b)| {
            let part = |c| match c {
                'A' => format!("({a})"),
                'B' => format!("({b})"),
                _ => c.to_string(),
            };
            form.replace("At(", "\0").chars().map(part).collect::<String>().replace('\0', "At(")
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn malformed_text_gives_the_same_verdict_or_one_line_of_error_every_time(
        text in prop_oneof![prop::collection::vec(select(PIECES), 0..12).prop_map(|pieces| pieces.concat()), ill_typed()]
    ) {
        let object = widget(&json!({"list": [1, "a", null], "text": "é", "map": {"a": 1}}));
        let health = json!({"cel": {"current": text}});
        let outcome = check(&health, &object);
        prop_assert!(outcome.as_ref().err().is_none_or(|error| !error.to_string().contains('\n')));
        prop_assert_eq!(outcome, check(&health, &object));
    }
}
