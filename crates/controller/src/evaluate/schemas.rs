//! Finding a kind's status schema: in its CRD, or else in the `OpenAPI` document that any user may read.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use vitals_core::{
    Kind, Name,
    schema::{Schema, is_typed},
};

use vitals_client::{Client, Error, Resource};

/// Deeper than any status of Kubernetes' own. Below it, every field is taken to be kept.
const DEEPEST_REFERENCE: usize = 8;

/// What the control plane says of a kind's status.
#[derive(Clone, Default)]
pub struct Declared {
    /// `None` if it cannot be read.
    pub schema: Option<Schema>,
    /// Whether the kind is one of Kubernetes' own. Their published schemas are not what the server checks.
    pub native: bool,
}

type Cell = Arc<OnceCell<Arc<Declared>>>;

/// The schemas that have been needed, each with the count of discoveries at which it was read.
pub struct Schemas {
    control_plane: Client,
    known: Mutex<HashMap<Kind, (u64, Cell)>>,
}

impl Schemas {
    pub fn new(control_plane: Client) -> Arc<Self> {
        Arc::new(Self { control_plane, known: Mutex::default() })
    }

    /// Reads it once, and again when the kind has been through more `discoveries`.
    pub async fn of(&self, kind: &Kind, discoveries: u64) -> Result<Arc<Declared>, Error> {
        let cell = {
            let mut known = self.known.lock();
            let (read_at, cell) = known.entry(kind.clone()).or_default();
            if *read_at < discoveries {
                (*read_at, *cell) = (discoveries, Cell::default());
            }
            cell.clone()
        };
        cell.get_or_try_init(async || self.read(kind).await.map(Arc::new)).await.cloned()
    }

    /// Whether a kind with no status subresource has no status at all, as a Secret has none. A CRD may yet gain one.
    pub(crate) async fn lacks_status(&self, kind: &Kind) -> Result<bool, Error> {
        if !kind.group().contains('.') || !is_typed(kind) {
            return Ok(is_typed(kind));
        }
        let Declared { schema, native } = &*self.of(kind, 0).await?;
        Ok(*native && schema.as_ref().is_some_and(|schema| schema.stored_status(&json!({})).is_null()))
    }

    async fn read(&self, kind: &Kind) -> Result<Declared, Error> {
        let client = &self.control_plane;
        let find = async |path: String| match client.find::<Value>(&path).await {
            Err(error) if !error.is_transient() => Ok(None),
            found => found,
        };
        let resource = match client.discover(kind).await {
            Err(error) if !error.is_transient() => return Ok(Declared::default()),
            found => found?,
        };
        if !is_typed(kind) {
            let definitions = Resource::known(Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition"));
            if let Some(definition) = find(definitions.object_path(&Name::new("", &resource.to_string()))).await? {
                return Ok(Declared { schema: Schema::of(&definition, kind.version()), native: false });
            }
        }
        let document = find(resource.openapi_path()).await?;
        Ok(Declared {
            schema: document.and_then(|all| published(&all["components"]["schemas"], &resource)),
            native: is_typed(kind),
        })
    }
}

fn published(schemas: &Value, Resource { kind, has_status, .. }: &Resource) -> Option<Schema> {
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
    let subresources = json!({"status": has_status.then(|| json!({}))});
    let version = json!({"name": kind.version(), "schema": {"openAPIV3Schema": root}, "subresources": subresources});
    let definition = json!({"spec": {"versions": [version]}});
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
