//! An error in one field of a policy's health rule.

use crate::{Error, Origin};

/// An error that does not name its policy yet.
pub(super) struct FieldError {
    /// The field under `spec.health`, such as `cel.failed`.
    pub(super) field: &'static str,
    pub(super) line: Option<usize>,
    pub(super) message: String,
}

impl FieldError {
    /// An error that no one line is to blame for.
    pub(super) fn unplaced(field: &'static str, message: String) -> Self {
        Self { field, line: None, message }
    }

    pub(super) fn in_policy(&self, policy: &Origin) -> Error {
        Error::in_policy(policy, self.field, self.line, &self.message)
    }
}
