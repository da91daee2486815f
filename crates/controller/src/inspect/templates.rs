//! The templates of one kind, and what the API server would make of a status for them.

use std::collections::BTreeSet;

use serde_json::Value;
use tokio::sync::OnceCell;
use vitals_core::{Kind, Name, json::Path, schema::Schema};

use super::{
    Session,
    objects::{self, Objects},
    schema,
};
use crate::{
    client::{self, Resource},
    evaluate::{is_empty, is_typed, pruned},
};

pub(super) struct Templates {
    pub(super) resource: Resource,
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
        let objects = objects::read(&session.client, &resource, names, "").await?;
        Ok(Self { resource, objects, schema: OnceCell::new() })
    }

    /// What the server would keep if `sent` were written over `stored`, and the fields that it would drop. The
    /// controller learns this from a dry run, which takes the permission to write.
    pub(super) async fn keep(&self, session: &Session<'_>, sent: &Value, stored: &Value) -> (Value, Vec<Path>) {
        let schema = self.schema.get_or_init(|| schema::read(session, &self.resource)).await;
        let mut kept = schema.as_ref().map_or_else(|| sent.clone(), |schema| schema.stored_status(sent));
        let lost = pruned(&self.resource.kind, sent, &kept);
        if is_typed(&self.resource.kind) {
            spell_empty_as(&mut kept, stored);
        }
        (kept, lost)
    }
}

/// Kubernetes' own kinds leave out some empty values and fill in others. `stored` shows which.
fn spell_empty_as(status: &mut Value, stored: &Value) {
    match status {
        Value::Object(fields) => {
            for key in stored.as_object().into_iter().flat_map(serde_json::Map::keys) {
                fields.entry(key).or_insert(Value::Null);
            }
            fields.retain(|key, value| {
                spell_empty_as(value, &stored[key]);
                !value.is_null()
            });
        }
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| spell_empty_as(item, &stored[index]));
        }
        _ => {}
    }
    if [&*status, stored].iter().all(|value| value.is_null() || is_empty(value)) {
        status.clone_from(stored);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_empty_value_and_an_absent_one_are_no_difference_in_a_typed_status() {
        let stored = json!({"replicas": 0, "loadBalancer": {}, "ready": 2});
        let mut status = json!({"updated": 0, "loadBalancer": {"ingress": []}, "ready": 2});
        spell_empty_as(&mut status, &stored);
        assert_eq!(status, stored);
    }

    #[test]
    fn a_value_that_becomes_empty_still_differs() {
        let mut status = json!({"ready": 0});
        spell_empty_as(&mut status, &json!({"ready": 2, "gone": 1}));
        assert_eq!(status, json!({"ready": 0}));
    }
}
