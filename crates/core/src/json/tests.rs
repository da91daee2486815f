use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;

fn paths(a: &Value, b: &Value) -> Vec<String> {
    differences(a, b).iter().map(ToString::to_string).collect()
}

#[test]
fn spelling_is_no_difference() {
    assert!(same(&json!({"n": 1, "gone": null}), &json!({"n": 1.0})));
    assert!(!same(&json!(9_007_199_254_740_993_i64), &json!(9_007_199_254_740_992_i64)));
    assert!(!same(&json!({"list": []}), &json!({})));
}

#[test]
fn differences_name_the_deepest_place() {
    let a = json!({"c": [{"m": 1}], "l": [1], "gone": {"x": 1}, "empty": {}});
    let b = json!({"c": [{"m": 2}], "l": [1, 2], "new": 1});
    assert_eq!(paths(&a, &b), [".c[0].m", ".empty", ".gone.x", ".l", ".new"]);
}

fn small_value() -> impl Strategy<Value = Value> {
    let leaf = prop::sample::select(vec![json!(null), json!(1), json!(1.0), json!(1.5), json!("1")]);
    leaf.prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..2).prop_map(Value::Array),
            prop::collection::btree_map("[ab]", inner, 0..2).prop_map(|fields| json!(fields)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn equality_digests_and_differences_agree(a in small_value(), b in small_value()) {
        prop_assert_eq!(same(&a, &b), digest(&a) == digest(&b));
        prop_assert_eq!(same(&a, &b), differences(&a, &b).is_empty());
    }
}
