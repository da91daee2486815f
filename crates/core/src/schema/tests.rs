use serde_json::{Value, json};

use super::{
    Schema,
    structural::{EMBEDDED, PRESERVE},
};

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
        (json!({"type": "object", "required": ["a"], PRESERVE: true}), json!({"a": 1}), json!({}), ".a is required"),
        (json!({"type": "string", "enum": ["A", "B"]}), json!("B"), json!(""), r#" must be one of "A", "B""#),
        (json!({"format": "date-time"}), json!("2026-01-01T00:00:00.5+01:00"), json!(""), " is not a valid date-time"),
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
