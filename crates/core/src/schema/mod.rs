//! What the API server does to a custom resource's status on its way to storage.

mod format;
mod typed;
mod validate;

use serde_json::{Map, Value};

pub(crate) use self::typed::lost;
use self::validate::Patterns;
pub use self::{
    typed::{is_typed, spell_empty_as},
    validate::Violation,
};
use crate::json::{self, Path};

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";

/// What one version of a `CustomResourceDefinition` says about `status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    subresource: bool,
    status: Status,
    patterns: Patterns,
}

#[derive(Clone, Debug, PartialEq)]
enum Status {
    /// The structural schema of `status`.
    Declared(Value),
    /// Not declared, in an object that keeps unknown fields.
    Kept,
    /// Not declared, so dropped as a whole.
    Dropped,
}

impl Schema {
    /// The schema of `version`, if the definition has that version.
    pub fn of(crd: &Value, version: &str) -> Option<Self> {
        let served = crd["spec"]["versions"].as_array()?.iter().find(|entry| entry["name"] == version)?;
        let root = &served["schema"]["openAPIV3Schema"];
        // Definitions first made through apiextensions.k8s.io/v1beta1 may turn pruning off altogether.
        let status = if root.is_null() || crd["spec"]["preserveUnknownFields"] == true {
            Status::Kept
        } else if let Some(status) = field(root, "status") {
            Status::Declared(status.clone())
        } else if root[PRESERVE] == true {
            Status::Kept
        } else {
            Status::Dropped
        };
        Some(Self { subresource: served["subresources"]["status"].is_object(), status, patterns: Patterns::default() })
    }

    /// Whether status is written through `/status`.
    pub fn has_status_subresource(&self) -> bool {
        self.subresource
    }

    /// Whether the kind says that it has a status, by a subresource or by a field.
    pub fn declares_status(&self) -> bool {
        self.subresource || matches!(self.status, Status::Declared(_))
    }

    /// The `OpenAPI` schema of `status`, if the definition declares one.
    pub fn status_schema(&self) -> Option<&Value> {
        match &self.status {
            Status::Declared(schema) => Some(schema),
            Status::Kept | Status::Dropped => None,
        }
    }

    /// Why the API server would refuse this status, once it has pruned it and filled in defaults. Rules written in
    /// CEL (`x-kubernetes-validations`) are not evaluated. Two faults that the server lets through count too, since no
    /// typed client could read the result: a number too wide for its format, and a list in a field that has a format.
    pub fn violations(&self, status: &Value) -> Vec<Violation> {
        match (self.status_schema(), self.stored_status(status)) {
            (None, _) | (_, Value::Null) => Vec::new(),
            (Some(schema), stored) => validate::violations(&stored, schema, &self.patterns),
        }
    }

    /// The status that the API server would store: unknown fields pruned, defaults filled in. Null stands for none.
    pub fn stored_status(&self, status: &Value) -> Value {
        match &self.status {
            Status::Kept => status.clone(),
            Status::Dropped => Value::Null,
            Status::Declared(schema) => {
                let mut stored = status.clone();
                visit_unknown(&mut stored, schema, false, &mut |_| false);
                fill_defaults(&mut stored, schema);
                stored
            }
        }
    }

    /// The outermost fields of `status` that the API server would drop, relative to `status`.
    pub fn pruned(&self, status: &Value) -> Vec<Path> {
        let schema = match &self.status {
            Status::Kept => return Vec::new(),
            Status::Dropped => &Value::Null,
            Status::Declared(schema) => schema,
        };
        // Each unknown field becomes a scalar that it was not, so that it shows as exactly one difference.
        let mut marked = status.clone();
        visit_unknown(&mut marked, schema, false, &mut |value| {
            if !value.is_null() {
                *value = Value::Bool(*value != true);
            }
            true
        });
        json::differences(status, &marked)
    }
}

/// The schema of an object's field. `additionalProperties: true` declares every field, and nothing inside them.
fn field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or_else(|| schema.get("additionalProperties"))
}

/// Offers each field that the schema does not know to `keep`, and removes those that it declines. A value of the wrong
/// type is left alone, since the server rejects it instead.
fn visit_unknown(value: &mut Value, schema: &Value, in_open_list: bool, keep: &mut impl FnMut(&mut Value) -> bool) {
    let open = in_open_list || schema[PRESERVE] == true;
    let allows = |kind: &str| schema["type"].as_str().is_none_or(|declared| declared == kind);
    match value {
        Value::Object(fields) if allows("object") => fields.retain(|name, value| {
            if schema[EMBEDDED] == true && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") {
                return true;
            }
            let Some(schema) = field(schema, name) else { return open || keep(value) };
            visit_unknown(value, schema, false, keep);
            true
        }),
        Value::Array(items) if allows("array") => {
            for item in items {
                visit_unknown(item, &schema["items"], open, keep);
            }
        }
        _ => {}
    }
}

fn fill_defaults(value: &mut Value, schema: &Value) {
    if value.is_null() && schema["nullable"] != true {
        value.clone_from(&schema["default"]);
    }
    match value {
        Value::Object(fields) => {
            for (name, property) in schema["properties"].as_object().into_iter().flat_map(Map::iter) {
                if !property["default"].is_null() {
                    fields.entry(name).or_insert_with(|| property["default"].clone());
                }
            }
            fields.retain(|name, value| {
                let Some(schema) = field(schema, name).filter(|schema| schema.is_object()) else { return true };
                fill_defaults(value, schema);
                !value.is_null() || schema["nullable"] == true
            });
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill_defaults(item, &schema["items"])),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_root(root: &Value) -> Schema {
        let crd = json!({"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": root}}]}});
        Schema::of(&crd, "v1").unwrap()
    }

    fn with_status(properties: &Value) -> Schema {
        with_root(&json!({"type": "object", "properties": {"status": {"type": "object", "properties": properties}}}))
    }

    fn pruned(schema: &Schema, status: &Value) -> Vec<String> {
        schema.pruned(status).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_version_has_its_own_subresource() {
        let crd = json!({"spec": {"versions": [{"name": "v1", "subresources": {"status": {}}}, {"name": "v2"}]}});
        let subresource = |version| Schema::of(&crd, version).map(|schema| schema.has_status_subresource());
        assert_eq!([subresource("v1"), subresource("v2"), subresource("v3")], [Some(true), Some(false), None]);
    }

    #[test]
    fn unknown_fields_are_dropped_and_named_at_their_outermost_place() {
        let entry = json!({"type": "object", "properties": {"ok": {"type": "boolean"}}});
        let schema = with_status(&json!({
            "list": {"type": "array", "items": entry},
            "map": {"type": "object", "additionalProperties": entry},
        }));
        let status = json!({"list": [{"ok": true, "x": true}], "map": {"a": {"y": false}}, "z": {"a": 1}, "nil": null});
        assert_eq!(pruned(&schema, &status), [".list[0].x", ".map.a.y", ".z"]);
        assert_eq!(schema.stored_status(&status), json!({"list": [{"ok": true}], "map": {"a": {}}}));
    }

    #[test]
    fn pruning_resumes_in_the_declared_fields_of_an_open_object() {
        let schema = with_status(&json!({
            "open": {"type": "object", PRESERVE: true, "properties": {"closed": {"type": "object"}}},
            "object": {"type": "object", EMBEDDED: true},
        }));
        let status = json!({"open": {"any": {"a": 1}, "closed": {"a": 1}}, "object": {"kind": "K", "spec": 1}});
        assert_eq!(pruned(&schema, &status), [".object.spec", ".open.closed.a"]);
    }

    #[test]
    fn defaults_replace_absent_fields_and_nulls_that_are_not_allowed() {
        let schema = with_status(&json!({
            "absent": {"type": "object", "default": {}, "properties": {"n": {"type": "integer", "default": -1}}},
            "null": {"type": "string", "default": "d"},
            "nullable": {"type": "string", "default": "d", "nullable": true},
            "plain": {"type": "string"},
        }));
        let stored = schema.stored_status(&json!({"null": null, "nullable": null, "plain": null}));
        assert_eq!(stored, json!({"absent": {"n": -1}, "null": "d", "nullable": null}));
        assert_eq!(schema.stored_status(&Value::Null), Value::Null);
    }

    #[test]
    fn each_kind_of_violation_is_named_with_its_place() {
        let entry = json!({"type": "object", "properties": {"type": {"type": "string"}}});
        let list = |kind| json!({"type": "array", "items": entry, "x-kubernetes-list-type": kind, "x-kubernetes-list-map-keys": ["type"]});
        let twice = json!([{"type": "A"}, {"type": "B"}, {"type": "A"}]);
        for (field, sound, unsound, expected) in [
            (json!({"type": "integer"}), json!(2.0), json!(2.5), " must be a whole number"),
            (json!({"x-kubernetes-int-or-string": true}), json!("1%"), json!(true), " must be a whole number or text"),
            (
                json!({"type": "object", "required": ["a"], PRESERVE: true}),
                json!({"a": 1}),
                json!({}),
                ".a is required",
            ),
            (json!({"type": "string", "enum": ["A", "B"]}), json!("B"), json!(""), r#" must be one of "A", "B""#),
            (
                json!({"format": "date-time"}),
                json!("2026-01-01T00:00:00.5+01:00"),
                json!(""),
                " is not a valid date-time",
            ),
            (json!({"format": "int32"}), json!(i32::MAX), json!(1_i64 << 31), " is not a valid int32"),
            (json!({"pattern": "^a+$"}), json!("aa"), json!("ab"), " must match ^a+$"),
            (json!({"maxLength": 2}), json!("世界"), json!("abc"), " has 3 characters, and may have at most 2"),
            (json!({"minItems": 1}), json!([1]), json!([]), " has 0 items, and must have at least 1"),
            (json!({"minimum": 0}), json!(0), json!(-1), " must be at least 0"),
            (json!({"maximum": 1, "exclusiveMaximum": true}), json!(0), json!(1), " must be below 1"),
            (json!({"items": {"type": "string"}}), json!(["a"]), json!([null]), "[0] must be text"),
            (json!({"not": {"enum": [1]}}), json!(2), json!(1), " has a form that the schema rules out"),
            (list("map"), json!([{"type": "A"}]), twice.clone(), "[2] has the same type as an earlier item"),
            (list("set"), json!([{"type": "A"}]), twice.clone(), "[2] repeats an earlier item"),
        ] {
            let schema = with_status(&json!({"x": field}));
            assert_eq!(schema.violations(&json!({"x": sound, "pruned": 1})), []);
            let found: Vec<_> = schema.violations(&json!({"x": unsound})).iter().map(ToString::to_string).collect();
            assert_eq!(found, [format!("status.x{expected}")]);
        }
    }

    #[test]
    fn a_default_supplies_a_required_field_and_a_null_does_not() {
        let properties = json!({"a": {"type": "string", "default": ""}, "b/c": {"type": "string"}});
        let schema = with_status(&json!({"x": {"type": "object", "required": ["a", "b/c"], "properties": properties}}));
        let found = schema.violations(&json!({"x": {"b/c": null}}));
        assert_eq!(found.iter().map(|found| &*found.pointer).collect::<Vec<_>>(), ["/x/b~1c"]);
    }

    #[test]
    fn an_undeclared_status_survives_only_in_an_open_object() {
        let status = json!({"a": 1});
        let closed = with_root(&json!({"type": "object"}));
        assert_eq!((closed.stored_status(&status), pruned(&closed, &status)), (Value::Null, vec![".a".to_owned()]));
        assert_eq!(with_root(&json!({"type": "object", PRESERVE: true})).stored_status(&status), status);
    }
}
