//! Comparing JSON as the API server means it: `1` equals `1.0`, and a null field equals an absent one.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Map, Number, Value};

/// A place inside a JSON value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Step {
    Key(String),
    Index(usize),
}

impl Path {
    /// Whether `other` is this place or lies inside it.
    pub fn covers(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    /// The value at this place, unless it is absent or null.
    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let found = self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        });
        found.filter(|value| !value.is_null())
    }

    /// The value at this place, to change it.
    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        })
    }
}

/// Prints as a suffix, such as `.conditions[0].message`; the root prints as nothing.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Whether two values mean the same.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => numeric(a) == numeric(b),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            present(a).count() == present(b).count()
                && present(a).all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// The deepest places at which two values differ. Lists of unequal length differ as a whole; an object that only one
/// side has differs in each of its fields.
pub fn differences(a: &Value, b: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    walk(a, b, &mut Vec::new(), &mut found);
    found
}

fn walk(a: &Value, b: &Value, at: &mut Vec<Step>, found: &mut Vec<Path>) {
    if same(a, b) {
        return;
    }
    let before = found.len();
    let mut descend = |step: Step, a: &Value, b: &Value| {
        at.push(step);
        walk(a, b, at, found);
        at.pop();
    };
    match (a, b) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let left = a.as_object().into_iter().flat_map(Map::keys);
            let right = b.as_object().into_iter().flat_map(Map::keys).filter(|key| a.get(key).is_none());
            left.chain(right).for_each(|key| descend(Step::Key(key.clone()), &a[key], &b[key]));
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).enumerate().for_each(|(index, (a, b))| descend(Step::Index(index), a, b));
        }
        _ => {}
    }
    if found.len() == before {
        found.push(Path(at.clone()));
    }
}

/// A short digest that is equal for values that are the [`same`]. It is for memory only: it may change with a release.
pub fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    hasher.finish()
}

/// The same kind of digest, of anything hashable.
pub fn digest_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn feed(value: &Value, hasher: &mut DefaultHasher) {
    std::mem::discriminant(value).hash(hasher);
    match value {
        Value::Null => {}
        Value::Bool(value) => value.hash(hasher),
        Value::Number(value) => numeric(value).hash(hasher),
        Value::String(value) => value.hash(hasher),
        Value::Array(values) => {
            values.len().hash(hasher);
            for value in values {
                feed(value, hasher);
            }
        }
        Value::Object(fields) => {
            present(fields).count().hash(hasher);
            for (key, value) in present(fields) {
                key.hash(hasher);
                feed(value, hasher);
            }
        }
    }
}

fn present(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    fields.iter().filter(|(_, value)| !value.is_null())
}

#[derive(PartialEq, Eq, Hash)]
enum Numeric {
    Whole(i64),
    Bits(u64),
}

/// The API server holds a number as an int64 where it fits, and otherwise as a double.
#[expect(clippy::cast_possible_truncation, reason = "the double is checked to be whole and in range")]
fn numeric(number: &Number) -> Numeric {
    if let Some(whole) = number.as_i64() {
        return Numeric::Whole(whole);
    }
    let double = number.as_f64().unwrap_or(f64::NAN);
    if double.fract() == 0.0 && double.abs() < 2f64.powi(63) {
        Numeric::Whole(double as i64)
    } else {
        Numeric::Bits(double.to_bits())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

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
}
