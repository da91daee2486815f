//! The `CustomResourceDefinition` of policies, from their Rust types.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::{
    spec::{self, Spec},
    status::PolicyStatus,
};

pub(super) fn definition() -> Value {
    let kind = spec::kind();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("statuspolicies.{}", kind.group())},
        "spec": {
            "group": kind.group(),
            "scope": "Cluster",
            "names": {
                "kind": kind.name(),
                "listKind": format!("{}List", kind.name()),
                "plural": "statuspolicies",
                "singular": "statuspolicy",
            },
            "versions": [{
                "name": kind.version(),
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": printer_columns(),
                "schema": {"openAPIV3Schema": {
                    "description": "A StatusPolicy has Vitals write verdicts and a merged status for some kinds.",
                    "type": "object",
                    "required": ["spec"],
                    "properties": {
                        "apiVersion": {"type": "string"},
                        "kind": {"type": "string"},
                        "metadata": {"type": "object"},
                        "spec": schema::<Spec>(),
                        "status": schema::<PolicyStatus>(),
                    },
                }},
            }],
        },
    })
}

/// What `kubectl get` shows. It shows the message only with `-o wide`.
fn printer_columns() -> Value {
    let condition = |r#type: &str, field: &str| format!(".status.conditions[?(@.type==\"{type}\")].{field}");
    json!([
        {"name": "Ready", "type": "string", "jsonPath": condition("Ready", "status")},
        {"name": "Kinds", "type": "integer", "jsonPath": ".status.kindCount"},
        {"name": "Failover", "type": "string", "jsonPath": condition("FailoverReady", "reason")},
        {"name": "Held", "type": "string", "jsonPath": condition("Held", "status")},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        {"name": "Message", "type": "string", "jsonPath": condition("Ready", "message"), "priority": 1},
    ])
}

fn schema<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.with_transform(RecursiveTransform(for_kubernetes)).into_generator().into_root_schema_for::<T>()
}

/// Makes one node of a schema what a CRD needs. Without `nullable` and `default`, the API server drops a null and adds
/// nothing, so a field that is unset stays absent.
fn for_kubernetes(schema: &mut Schema) {
    for key in ["title", "nullable", "default"] {
        schema.remove(key);
    }
    if schema.get("type").is_some_and(|name| name == "integer") {
        schema.insert("format".to_owned(), "int64".into());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
