//! Taking a kind's schema from the `OpenAPI` document of its group, as if it came from a CRD.

use serde_json::{Value, json};
use vitals_client::Resource;
use vitals_core::{
    Kind,
    schema::{Schema, is_typed},
};

/// This is deeper than any status of Kubernetes' own. Below it, every field is taken to be kept.
const DEEPEST_REFERENCE: usize = 8;

pub(super) fn schema_of(resource: &Resource, document: &Value) -> Option<Schema> {
    let kind = &resource.kind;
    let named_schemas = &document["components"]["schemas"];
    let mut root = find_root(named_schemas, kind)?.clone();
    if let Some(status) = root.pointer_mut("/properties/status") {
        Inliner { named_schemas, drops_defaults: is_typed(kind) }.inline(status, 0);
    }
    // A kind that is published with no fields at all has no structural schema, and nothing of it is pruned.
    if root.get("properties").is_none() {
        root = Value::Null;
    }
    let subresources = json!({"status": resource.has_status.then(|| json!({}))});
    let version = json!({"name": kind.version(), "schema": {"openAPIV3Schema": root}, "subresources": subresources});
    Schema::of(&json!({"spec": {"versions": [version]}}), kind.version())
}

fn find_root<'a>(named_schemas: &'a Value, kind: &Kind) -> Option<&'a Value> {
    let wanted = json!({"group": kind.group(), "version": kind.version(), "kind": kind.name()});
    named_schemas.as_object()?.values().find(|schema| {
        schema["x-kubernetes-group-version-kind"].as_array().is_some_and(|kinds| kinds.contains(&wanted))
    })
}

/// Replaces references with the schemas that they name, since a CRD has none.
struct Inliner<'a> {
    named_schemas: &'a Value,
    /// The defaults of Kubernetes' own kinds are only Go's zero values.
    drops_defaults: bool,
}

impl Inliner<'_> {
    /// `depth` is how many references have been followed on the way to this schema.
    fn inline(&self, schema: &mut Value, depth: usize) {
        if let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
            *schema = self.resolve(reference, depth);
            self.inline(schema, depth + 1);
            return;
        }
        let Some(keywords) = schema.as_object_mut() else { return };
        if self.drops_defaults {
            keywords.retain(|keyword, _| keyword != "default");
        }
        if let Some(Value::Object(fields)) = keywords.get_mut("properties") {
            for field in fields.values_mut() {
                self.inline(field, depth);
            }
        }
        for keyword in ["items", "additionalProperties"] {
            if let Some(inner) = keywords.get_mut(keyword) {
                self.inline(inner, depth);
            }
        }
    }

    /// A schema that is too deep or has no fields, such as that of a time or a quantity, stands for any value.
    fn resolve(&self, reference: &str, depth: usize) -> Value {
        match reference.rsplit('/').next().and_then(|name| self.named_schemas.get(name)) {
            Some(named) if depth < DEEPEST_REFERENCE && named.get("properties").is_some() => named.clone(),
            _ => json!({"x-kubernetes-preserve-unknown-fields": true}),
        }
    }
}
