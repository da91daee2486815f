//! The templates of one kind, and what the API server would make of a status for them.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;
use tokio::sync::OnceCell;
use vitals_client::{self as client, Resource};
use vitals_core::{
    Kind, Name,
    evaluation::Served,
    json::same,
    schema::{Schema, Violation, is_typed, spell_empty_as},
};

use super::{
    Finding, Session,
    objects::{self, Objects},
};

pub(super) struct Templates {
    resource: Resource,
    pub(super) served: Arc<Served>,
    pub(super) objects: Objects,
    /// Read only once a result differs from a stored status.
    schema: OnceCell<Option<Schema>>,
}

impl Templates {
    pub(super) async fn read(
        session: &Session<'_>,
        kind: &Kind,
        names: &BTreeSet<Name>,
    ) -> Result<Self, client::Error> {
        let resource = session.client.discover(kind).await?;
        Ok(Self::new(objects::read(&session.client, &resource, names, "").await?, resource, OnceCell::new()))
    }

    pub(super) fn new(objects: Objects, resource: Resource, schema: OnceCell<Option<Schema>>) -> Self {
        Self {
            served: Arc::new(Served {
                resource: resource.to_string(),
                has_status: resource.has_status,
                discoveries: 0,
            }),
            resource,
            objects,
            schema,
        }
    }

    pub(super) async fn read_schema(&self, session: &Session<'_>) {
        let kind = &self.resource.kind;
        let read = async || session.evaluator.schemas.of(kind, 0).await.ok()?.schema.clone();
        if self.schema.get_or_init(read).await.is_none() {
            session.warn(&format!(
                "the schema of {kind} cannot be read, so a field that the API server prunes or defaults shows as a \
                 difference; ask for the permission to get customresourcedefinitions"
            ));
        }
    }

    /// Why the server would surely refuse `sent`. It lets through a value that is stored already, and checks the format
    /// only of text. Kubernetes' own kinds are not checked against their published schemas.
    pub(super) fn refusal(&self, sent: &Value, stored: &Value) -> Option<Finding> {
        let schema = self.schema.get()?.as_ref().filter(|_| !is_typed(&self.resource.kind))?;
        let is_sure = |Violation { pointer, problem, .. }: &Violation| {
            sent.pointer(pointer).is_none_or(|value| {
                let lenient = problem.starts_with("is not a valid") && !value.is_string();
                !lenient && !stored.pointer(pointer).is_some_and(|old| same(old, value))
            })
        };
        let violations: Vec<_> = schema.violations(sent).into_iter().filter(is_sure).collect();
        (!violations.is_empty()).then(|| Finding::refused(&self.served.resource, &violations))
    }

    /// What the server would keep if `sent` were written over `stored`. The controller learns this from a dry run,
    /// which takes the permission to write.
    pub(super) fn keep(&self, sent: &Value, stored: &Value) -> Value {
        let schema = self.schema.get().and_then(Option::as_ref);
        let mut kept = schema.map_or_else(|| sent.clone(), |schema| schema.stored_status(sent));
        if is_typed(&self.resource.kind) {
            spell_empty_as(&mut kept, stored);
        }
        kept
    }
}
