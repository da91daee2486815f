//! JSON to tables and back.

use proptest::{collection, prelude::*};
use serde_json::{Value, json};
use vitals_core::json::same;

use crate::{call, failure, reflect, reflect_in, run, sandbox, seeded, surroundings};

/// Defines `copy`, which makes a script read and rebuild every part of a value.
const COPY: &str = "local function copy(value)
    if type(value) ~= 'table' then return value end
    local result = {}
    for key, field in pairs(value) do result[key] = copy(field) end
    return result
end";

#[test]
fn nulls_vanish_and_empty_tables_are_dropped_in_one_pass() {
    let object = json!({"null": null, "list": [1, null, [], 2], "map": {}, "outer": {"inner": {"null": null}}});
    let expected = json!({"list": [1, 2], "outer": {}});
    assert_eq!(reflect("return o", &object), expected);
    assert_eq!(reflect(&format!("{COPY} return copy(o)"), &object), expected);
    assert_eq!(reflect("return {#o.list, o.null == nil}", &object), json!([3, true]));
    assert_eq!(run("return {}"), json!({}));
}

#[test]
fn whole_numbers_are_integers() {
    assert_eq!(run("return {6 / 2, 3.5, -0.0, 2 ^ 62, 1e300}").to_string(), "[3,3.5,0,4611686018427388000,1e+300]");
}

#[test]
fn bytes_that_are_not_utf8_become_replacement_characters() {
    assert_eq!(run("return {('世'):sub(1, 2) .. 'é'}"), json!(["\u{fffd}\u{fffd}é"]));
}

#[test]
fn what_json_cannot_hold_is_an_error_with_its_path() {
    for (body, message) in [
        ("return {a = {[1] = 1, [3] = 3}}", "result.a is a list with a hole: [3] is where [2] should be"),
        ("return {{1, a = 2}}", "result[1] has keys that are neither all strings nor all list positions"),
        ("return {[true] = 1}", "result has keys that are neither all strings nor all list positions"),
        ("return {z = 1 / 0, a = {b = 0 / 0}}", "result.a.b is NaN, which JSON cannot hold"),
        ("o.me = {o} return o", "result.me[1] is a table that contains itself"),
    ] {
        assert_eq!(failure(body).message, message);
    }
}

fn with_warnings(body: &str, object: &Value) -> (Value, Vec<String>) {
    let mut surroundings = surroundings();
    (reflect_in(&sandbox(), body, object, &mut surroundings).unwrap(), surroundings.warnings)
}

#[test]
fn a_table_that_appears_twice_is_copied_with_a_warning() {
    let (status, warnings) = with_warnings("return {o.list, o.list, o.list}", &json!({"list": [1]}));
    assert_eq!(status, json!([[1], [1], [1]]));
    assert_eq!(warnings, ["the result holds the same table twice, which Karmada refuses; copy the table"]);
}

#[test]
fn a_large_integer_passes_through_unchanged() {
    let object = json!({"a": 9_007_199_254_740_993_i64, "b": [i64::MIN, u64::MAX]});
    for body in ["return o", &format!("{COPY} return copy(o)")] {
        assert_eq!(with_warnings(body, &object), (object.clone(), vec![]));
    }
}

#[test]
fn large_integers_that_a_script_cannot_tell_apart_are_named_in_a_warning() {
    let object = json!({"a": 9_007_199_254_740_992_i64, "b": 9_007_199_254_740_993_i64});
    let (status, warnings) = with_warnings("return {o.b}", &object);
    assert_eq!(status, json!([9_007_199_254_740_992_i64]));
    assert!(warnings.concat().starts_with("9007199254740992 and 9007199254740993 are the same number"), "{warnings:?}");
}

#[test]
fn an_object_keeps_the_originals_empty_maps_and_lists_under_any_key() {
    let object = json!({"kind": "Widget", "spec": {
        "a.b": {}, "f:x": {}, "*": [], "#": {"?": [], "\\": {}, "": {}, "0": []}, "a": {"b": []}, "list": [{"e": {}}, {}],
    }});
    for result in ["desired", "copy(desired)"] {
        let source = format!("{COPY} function ReflectStatus(desired) return {result} end");
        let returned = call(&sandbox(), &source, &object, &mut surroundings(), |result| result.object(&[&object]));
        assert_eq!(returned, Ok(object.clone()));
    }
}

fn value(leaf: impl Strategy<Value = Value> + 'static, least: usize) -> impl Strategy<Value = Value> {
    let nested = leaf.prop_recursive(4, 32, 5, move |inner| {
        prop_oneof![
            collection::vec(inner.clone(), least..5).prop_map(Value::from),
            collection::btree_map("[a-c1.:*é]{0,2}", inner, least..5).prop_map(|fields| json!(fields)),
        ]
    });
    nested.prop_map(|value| json!({"value": value}))
}

fn scalar() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-9..9).prop_map(Value::from),
        (-1e15..1e15).prop_map(Value::from),
        (-1.0..1.0).prop_map(Value::from),
        "(?s).{0,8}".prop_map(Value::from),
    ]
}

fn anything() -> impl Strategy<Value = Value> {
    prop_oneof![scalar(), Just(json!(null)), Just(json!({})), Just(json!([]))]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_value_without_nulls_or_empties_survives_the_round_trip(object in value(scalar(), 1)) {
        let copied = reflect(&format!("{COPY} return copy(o)"), &object);
        prop_assert!(same(&copied, &object), "{copied}");
    }

    #[test]
    fn reading_a_value_does_not_change_what_comes_back(object in value(anything(), 0)) {
        prop_assert_eq!(reflect(&format!("{COPY} return copy(o)"), &object), reflect("return o", &object));
    }

    #[test]
    fn a_number_survives_being_written_as_text(number in prop::num::f64::NORMAL) {
        let text = reflect("return {o.n .. ''}", &json!({"n": number}));
        prop_assert_eq!(text[0].as_str().unwrap().parse(), Ok(number));
    }
}
