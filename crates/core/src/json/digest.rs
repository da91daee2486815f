//! Short digests, by which a change is noticed without keeping the value. They are for memory only, since they may
//! change with a release.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::compare::{Numeric, present_fields};

/// A digest that is equal for values that are the [`same`](super::same).
pub(crate) fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    hasher.finish()
}

/// A digest of anything hashable.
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
        Value::Number(value) => Numeric::of(value).hash(hasher),
        Value::String(value) => value.hash(hasher),
        Value::Array(values) => {
            values.len().hash(hasher);
            for value in values {
                feed(value, hasher);
            }
        }
        Value::Object(fields) => {
            present_fields(fields).count().hash(hasher);
            for (key, value) in present_fields(fields) {
                key.hash(hasher);
                feed(value, hasher);
            }
        }
    }
}
