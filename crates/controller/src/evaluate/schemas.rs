//! Finding a kind's status schema: in its CRD, or else in the `OpenAPI` document that any user may read.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use vitals_client::{Client, Error, Resource};
use vitals_core::{
    Kind, Name,
    schema::{Schema, is_typed},
};

use super::openapi;

/// What the control plane says of a kind's status.
#[derive(Clone, Default)]
pub struct Declared {
    /// `None` if it cannot be read.
    pub schema: Option<Schema>,
    /// Whether the kind is one of Kubernetes' own. Their published schemas are not what the server checks.
    pub native: bool,
}

/// The schemas that have been needed so far.
pub struct Schemas {
    control_plane: Client,
    by_kind: Mutex<HashMap<Kind, SchemaRead>>,
}

/// One read of a schema, which all who need it at the same time wait for together.
#[derive(Clone, Default)]
struct SchemaRead {
    /// How many discoveries of the kind there had been when the read was asked for.
    discoveries: u64,
    result: Arc<OnceCell<Arc<Declared>>>,
}

impl Schemas {
    /// Schemas are read from this `control_plane`, each when it is first needed.
    pub fn new(control_plane: Client) -> Arc<Self> {
        Arc::new(Self { control_plane, by_kind: Mutex::default() })
    }

    /// Reads the schema of a kind once, and again when the kind has been through more `discoveries`, since its CRD may
    /// then have changed.
    pub async fn of(&self, kind: &Kind, discoveries: u64) -> Result<Arc<Declared>, Error> {
        let read = self.latest_read(kind, discoveries);
        let declared = read.result.get_or_try_init(async || self.read(kind).await.map(Arc::new)).await?;
        Ok(declared.clone())
    }

    fn latest_read(&self, kind: &Kind, discoveries: u64) -> SchemaRead {
        let mut by_kind = self.by_kind.lock();
        let read = by_kind.entry(kind.clone()).or_default();
        if read.discoveries < discoveries {
            *read = SchemaRead { discoveries, result: Arc::default() };
        }
        read.clone()
    }

    /// Whether a kind with no status subresource has no status at all, as a Secret has none.
    pub(crate) async fn lacks_status(&self, kind: &Kind) -> Result<bool, Error> {
        // A CRD may yet gain a status.
        if !is_typed(kind) {
            return Ok(false);
        }
        // A group with no dot cannot be a CRD's, and each of its kinds that has a status has the subresource.
        if !kind.group().contains('.') {
            return Ok(true);
        }
        let declared = self.of(kind, 0).await?;
        let drops_any_status = |schema: &Schema| schema.stored_status(&json!({})).is_null();
        Ok(declared.native && declared.schema.as_ref().is_some_and(drops_any_status))
    }

    /// Fails only on what may pass. After any other error, the schema counts as one that cannot be read.
    async fn read(&self, kind: &Kind) -> Result<Declared, Error> {
        let resource = match self.control_plane.discover(kind).await {
            Ok(resource) => resource,
            Err(error) if error.is_transient() => return Err(error),
            Err(_) => return Ok(Declared::default()),
        };
        let native = is_typed(kind);
        if !native && let Some(definition) = self.find(&definition_path(&resource)).await? {
            return Ok(Declared { schema: Schema::of(&definition, kind.version()), native });
        }
        let document = self.find(&resource.openapi_path()).await?;
        Ok(Declared { schema: document.and_then(|document| openapi::schema_of(&resource, &document)), native })
    }

    /// `None` also if Vitals may not read it.
    async fn find(&self, path: &str) -> Result<Option<Value>, Error> {
        match self.control_plane.find(path).await {
            Err(error) if !error.is_transient() => Ok(None),
            found => found,
        }
    }
}

fn definition_path(resource: &Resource) -> String {
    let definitions = Resource::known(Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition"));
    definitions.object_path(&Name::new("", &resource.to_string()))
}
