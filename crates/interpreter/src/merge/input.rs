//! What a template's status is merged from.

use serde_json::Value;
use vitals_core::{CopyVerdict, StatusItem, schema::Schema};

/// What a template's status is merged from.
#[derive(Clone, Copy, Debug)]
pub struct Merging<'a> {
    /// The template, with its stored status.
    pub template: &'a Value,
    /// One for every scheduled cluster, with the status that its Work reflects.
    pub items: &'a [StatusItem],
    /// One for each item, in the same order.
    pub copy_verdicts: &'a [CopyVerdict],
    /// The kind's schema, if it is a custom resource.
    pub schema: Option<&'a Schema>,
    /// Whether the replicas are divided among the clusters. If not, each runs them all.
    pub divided: bool,
    /// Whether Karmada's `bindingStatus` still runs.
    pub beside_karmada: bool,
}

impl<'a> Merging<'a> {
    /// The status that the template has now.
    pub(super) fn stored(&self) -> &'a Value {
        &self.template["status"]
    }

    /// The schema of one field of the status, if the kind declares that field.
    pub(super) fn declared(&self, field: &str) -> Option<&'a Value> {
        self.schema?.status_schema()?["properties"].get(field)
    }

    /// Whether the template's generation counts changes of its spec alone. With no status subresource, each write of
    /// the status raises it too, so a status that depended on it would never settle.
    pub(super) fn has_generations(&self) -> bool {
        self.schema.is_none_or(Schema::has_status_subresource)
    }
}
