//! What the API server would make of a status, worked out from the kind's schema. The controller learns this from a
//! dry run, but that takes the permission to write.

use serde_json::Value;
use tokio::sync::OnceCell;
use vitals_core::{
    Kind,
    json::same,
    schema::{Schema, Violation, is_typed, spell_empty_as},
};

use crate::read::connection::Connection;

/// The schema of one kind of template. It is read only once a result differs from a stored status.
pub(super) struct LazySchema {
    kind: Kind,
    /// Holds `None` if the schema cannot be read.
    schema: OnceCell<Option<Schema>>,
}

impl LazySchema {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, schema: OnceCell::new() }
    }

    /// What the server would keep if `status` were written over `stored`.
    pub(super) async fn kept_status(&self, connection: &Connection<'_>, status: &Value, stored: &Value) -> Value {
        let mut kept = match self.schema.get_or_init(|| self.read(connection)).await {
            Some(schema) => schema.stored_status(status),
            None => status.clone(),
        };
        if is_typed(&self.kind) {
            spell_empty_as(&mut kept, stored);
        }
        kept
    }

    async fn read(&self, connection: &Connection<'_>) -> Option<Schema> {
        let declared = connection.evaluator.schemas.of(&self.kind, 0).await;
        let schema = declared.ok().and_then(|declared| declared.schema.clone());
        if schema.is_none() {
            connection.warn(&format!(
                "the schema of {} cannot be read, so a field that the API server prunes or defaults shows as a \
                 difference; ask for the permission to get customresourcedefinitions",
                self.kind
            ));
        }
        schema
    }

    /// Why the server would surely refuse to write `status` over `stored`.
    pub(super) fn sure_violations(&self, status: &Value, stored: &Value) -> Vec<Violation> {
        // The server does not check Kubernetes' own kinds against their published schemas.
        if is_typed(&self.kind) {
            return Vec::new();
        }
        let Some(Some(schema)) = self.schema.get() else { return Vec::new() };
        let mut violations = schema.violations(status);
        violations.retain(|violation| !may_be_let_through(violation, status, stored));
        violations
    }
}

/// The server lets through a value that is stored already, and checks a format only on text.
fn may_be_let_through(violation: &Violation, status: &Value, stored: &Value) -> bool {
    let Some(value) = status.pointer(&violation.pointer) else { return false };
    let is_stored = stored.pointer(&violation.pointer).is_some_and(|old| same(old, value));
    is_stored || (violation.is_about_format && !value.is_string())
}
