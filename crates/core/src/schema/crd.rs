//! What a `CustomResourceDefinition` says about `status`.

use serde_json::Value;

use super::{
    patterns::Patterns,
    structural::{self, PRESERVE},
    validate::{self, Violation},
};
use crate::json::Path;

/// What one version of a `CustomResourceDefinition` says about `status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    has_status_subresource: bool,
    status: StatusField,
    patterns: Patterns,
}

#[derive(Clone, Debug, PartialEq)]
enum StatusField {
    /// The field is declared, with this structural schema.
    Declared(Value),
    /// The field is not declared, in an object that keeps unknown fields.
    Kept,
    /// The field is not declared, so it is dropped as a whole.
    Dropped,
}

impl Schema {
    /// The schema of `version`, if the definition has that version.
    pub fn of(crd: &Value, version: &str) -> Option<Self> {
        let served = crd["spec"]["versions"].as_array()?.iter().find(|entry| entry["name"] == version)?;
        let root = &served["schema"]["openAPIV3Schema"];
        // Definitions first made through apiextensions.k8s.io/v1beta1 may turn pruning off altogether.
        let status = if root.is_null() || crd["spec"]["preserveUnknownFields"] == true {
            StatusField::Kept
        } else if let Some(status) = structural::of_field(root, "status") {
            StatusField::Declared(status.clone())
        } else if root[PRESERVE] == true {
            StatusField::Kept
        } else {
            StatusField::Dropped
        };
        let has_status_subresource = served["subresources"]["status"].is_object();
        Some(Self { has_status_subresource, status, patterns: Patterns::default() })
    }

    /// Whether status is written through `/status`.
    pub fn has_status_subresource(&self) -> bool {
        self.has_status_subresource
    }

    /// Whether the kind says that it has a status, by a subresource or by a field.
    pub fn declares_status(&self) -> bool {
        self.has_status_subresource || self.status_schema().is_some()
    }

    /// The `OpenAPI` schema of `status`, if the definition declares one.
    pub fn status_schema(&self) -> Option<&Value> {
        match &self.status {
            StatusField::Declared(schema) => Some(schema),
            StatusField::Kept | StatusField::Dropped => None,
        }
    }

    /// Why the API server would refuse this status, once it has pruned it and filled in defaults. Rules written in
    /// CEL (`x-kubernetes-validations`) are not evaluated. Two faults that the server lets through count too, since no
    /// typed client could read the result: a number too wide for its format, and a list in a field that has a format.
    pub fn violations(&self, status: &Value) -> Vec<Violation> {
        let Some(schema) = self.status_schema() else { return Vec::new() };
        let stored = self.stored_status(status);
        if stored.is_null() { Vec::new() } else { validate::violations(&stored, schema, &self.patterns) }
    }

    /// The status that the API server would store: unknown fields pruned, defaults filled in. Null stands for none.
    pub fn stored_status(&self, status: &Value) -> Value {
        match &self.status {
            StatusField::Kept => status.clone(),
            StatusField::Dropped => Value::Null,
            StatusField::Declared(schema) => {
                let mut stored = status.clone();
                structural::prune(&mut stored, schema);
                structural::fill_defaults(&mut stored, schema);
                stored
            }
        }
    }

    /// The outermost fields of `status` that the API server would drop, relative to `status`.
    pub fn pruned(&self, status: &Value) -> Vec<Path> {
        let schema = match &self.status {
            StatusField::Kept => return Vec::new(),
            StatusField::Dropped => &Value::Null,
            StatusField::Declared(schema) => schema,
        };
        structural::prune(&mut status.clone(), schema)
    }
}
