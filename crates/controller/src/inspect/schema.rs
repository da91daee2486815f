//! Finding a kind's status schema: in its CRD, or else in the `OpenAPI` document that any user may read.

use serde_json::{Value, json};
use vitals_core::{
    Kind, Name,
    schema::{Schema, is_typed},
};

use super::Session;
use crate::client::Resource;

/// Deeper than any status of Kubernetes' own. Below it, every field is taken to be kept.
const DEEPEST_REFERENCE: usize = 8;

pub(super) async fn read(session: &Session<'_>, resource: &Resource) -> Option<Schema> {
    let kind = &resource.kind;
    if kind.group().contains('.') {
        let definitions = Resource::known(Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition"));
        let name = Name::new("", &format!("{}.{}", resource.plural, kind.group()));
        if let Ok(Some(definition)) = session.client.find::<Value>(&definitions.object(&name)).await {
            return Schema::of(&definition, kind.version());
        }
    }
    let document = session.client.find::<Value>(&resource.openapi()).await.ok().flatten();
    let schema = document.and_then(|document| published(&document["components"]["schemas"], kind));
    if schema.is_none() {
        session.warn(&format!(
            "the schema of {kind} cannot be read, so a field that the API server prunes or defaults shows as a \
             difference; ask for the permission to get customresourcedefinitions"
        ));
    }
    schema
}

fn published(schemas: &Value, kind: &Kind) -> Option<Schema> {
    let identity = json!({"group": kind.group(), "version": kind.version(), "kind": kind.name()});
    let mut root = schemas
        .as_object()?
        .values()
        .find(|schema| {
            schema["x-kubernetes-group-version-kind"].as_array().is_some_and(|kinds| kinds.contains(&identity))
        })?
        .clone();
    if let Some(status) = root.pointer_mut("/properties/status") {
        inline(status, schemas, is_typed(kind), 0);
    }
    // A kind that is published with no fields at all has no structural schema, and nothing of it is pruned.
    let root = root.get("properties").and(Some(&root));
    let definition = json!({"spec": {"versions": [{"name": kind.version(), "schema": {"openAPIV3Schema": root}}]}});
    Schema::of(&definition, kind.version())
}

/// Replaces references with what they name. The defaults of a `typed` kind are Go's zero values, and are dropped.
fn inline(schema: &mut Value, schemas: &Value, typed: bool, depth: usize) {
    if let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
        let named = reference.rsplit('/').next().and_then(|name| schemas.get(name));
        let named = named.filter(|named| depth < DEEPEST_REFERENCE && named.get("properties").is_some());
        *schema = named.cloned().unwrap_or_else(|| json!({"x-kubernetes-preserve-unknown-fields": true}));
        return inline(schema, schemas, typed, depth + 1);
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| inline(field, schemas, typed, depth));
            }
            ("items" | "additionalProperties", inner) => inline(inner, schemas, typed, depth),
            _ => {}
        }
        !(typed && keyword == "default")
    });
}
