//! Where an object differs from the manifest that it should come from. Places are JSON Pointers into the manifest.

use serde_json::Value;

use crate::json::same;

/// One place at which they differ.
#[derive(Debug)]
pub(super) struct Difference<'a> {
    pub(super) path: String,
    /// Null for something that only the object has.
    pub(super) wanted: &'a Value,
    pub(super) found: &'a Value,
}

/// What `found` lacks of `wanted`, and what it has kept of an earlier manifest. An API server and its admission may add
/// fields and items, so only those count as kept that are in `owned`: the `fieldsV1` of the manifest's writer.
pub(super) fn differences<'a>(wanted: &'a Value, found: &'a Value, owned: &Value) -> Vec<Difference<'a>> {
    let mut all = Vec::new();
    walk(wanted, found, owned, "", &mut all);
    all
}

/// Whether `path` is `outer`, or lies below it.
pub(super) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `found` has all that `wanted` has.
pub(super) fn contains(found: &Value, wanted: &Value) -> bool {
    differences(wanted, found, &Value::Null).is_empty()
}

fn walk<'a>(wanted: &'a Value, found: &'a Value, owned: &Value, path: &str, all: &mut Vec<Difference<'a>>) {
    match (wanted, found) {
        (Value::Object(_), Value::Object(_) | Value::Null) => walk_map(wanted, found, owned, path, all),
        (Value::Array(wanted), Value::Array(found)) => walk_list(wanted, found, owned, path, all),
        _ if wanted.is_null() || same(wanted, found) || (found.is_null() && is_empty(wanted)) => {}
        _ => all.push(Difference { path: path.into(), wanted, found }),
    }
}

fn walk_map<'a>(wanted: &'a Value, found: &'a Value, owned: &Value, path: &str, all: &mut Vec<Difference<'a>>) {
    let below = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
    let owned_at = |key: &str| if is_owned_whole(owned) { owned } else { &owned[format!("f:{key}")] };
    for (key, value) in wanted.as_object().into_iter().flatten() {
        walk(value, &found[key], owned_at(key), &below(key), all);
    }
    for (key, value) in found.as_object().into_iter().flatten() {
        if wanted[key].is_null() && !is_empty(value) && !owned_at(key).is_null() {
            all.push(Difference { path: below(key), wanted: &Value::Null, found: value });
        }
    }
}

/// Items with names are matched by those, and others in their order. Admission may put its own anywhere among them.
fn walk_list<'a>(wanted: &'a [Value], found: &'a [Value], owned: &Value, path: &str, all: &mut Vec<Difference<'a>>) {
    let owned_of = |item: &Value| if is_owned_whole(owned) { owned } else { owned_item(owned, item) };
    let mut unmatched: Vec<&Value> = found.iter().collect();
    let mut next = 0;
    for (index, item) in wanted.iter().enumerate() {
        let path = format!("{path}/{index}");
        let position = if item["name"].is_string() {
            let is_named = |candidate: &&Value| candidate["name"] == item["name"];
            let alike = unmatched.iter().position(|candidate| is_named(candidate) && contains(candidate, item));
            alike.or_else(|| unmatched.iter().position(is_named))
        } else {
            unmatched.iter().skip(next).position(|candidate| contains(candidate, item)).map(|place| place + next)
        };
        if let Some(position) = position {
            let counterpart = unmatched.remove(position);
            next = position;
            walk(item, counterpart, owned_of(counterpart), &path, all);
        } else {
            all.push(Difference { path, wanted: item, found: &Value::Null });
        }
    }
    for item in unmatched.into_iter().filter(|item| !owned_of(item).is_null()) {
        all.push(Difference { path: path.into(), wanted: &Value::Null, found: item });
    }
}

/// The API server does not track the parts of an atomic map or list, such as a selector.
fn is_owned_whole(owned: &Value) -> bool {
    owned.as_object().is_some_and(serde_json::Map::is_empty)
}

/// What is owned of one item. An entry's key has the fields that identify the item, or its whole value.
fn owned_item<'a>(owned: &'a Value, item: &Value) -> &'a Value {
    let identifies = |key: &str| {
        let identity = key.strip_prefix("k:").or_else(|| key.strip_prefix("v:"));
        identity.and_then(|text| serde_json::from_str(text).ok()).is_some_and(|identity| contains(item, &identity))
    };
    owned.as_object().into_iter().flatten().find(|(key, _)| identifies(key)).map_or(&Value::Null, |(_, owned)| owned)
}

/// Whether an API server may leave the value out.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        _ => *value == "" || *value == false || *value == 0,
    }
}
