//! The `CustomResourceDefinition` of policies, from their Rust types.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::{Policy, spec::Spec, status::Status};

pub(super) fn definition() -> Value {
    let kind = Policy::kind();
    let column = |name: &str, r#type: &str, path: &str| json!({"name": name, "type": r#type, "jsonPath": path});
    let condition = |name: &str, field: &str| format!(".status.conditions[?(@.type==\"{name}\")].{field}");
    let mut message = column("Message", "string", &condition("Ready", "message"));
    message["priority"] = 1.into();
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
                "additionalPrinterColumns": [
                    column("Ready", "string", &condition("Ready", "status")),
                    column("Kinds", "integer", ".status.kindCount"),
                    column("Failover", "string", &condition("FailoverReady", "reason")),
                    column("Held", "string", &condition("Held", "status")),
                    column("Age", "date", ".metadata.creationTimestamp"),
                    message,
                ],
                "schema": {"openAPIV3Schema": {
                    "description": "A StatusPolicy has Vitals write verdicts and a merged status for some kinds.",
                    "type": "object",
                    "required": ["spec"],
                    "properties": {
                        "apiVersion": {"type": "string"},
                        "kind": {"type": "string"},
                        "metadata": {"type": "object"},
                        "spec": schema::<Spec>(),
                        "status": schema::<Status>(),
                    },
                }},
            }],
        },
    })
}

fn schema<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.with_transform(RecursiveTransform(for_kubernetes)).into_generator().into_root_schema_for::<T>()
}

/// Without `nullable` and `default`, the API server drops a null and adds nothing, so an unset field is absent.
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
