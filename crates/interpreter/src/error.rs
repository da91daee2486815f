//! Why a rule gave no result.

use std::fmt;

use vitals_core::{
    Operation,
    text::{printable, shortened},
};
use vitals_lua::ScriptError;

use crate::Origin;

/// A script chooses its own error text, so only this much of it is kept.
const MESSAGE_LIMIT: usize = 800;

/// A failed call. It prints as one line that is safe for a terminal: `customization NAME: FUNCTION, line N: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    source: String,
    field: Option<&'static str>,
    line: Option<usize>,
    message: String,
}

impl Error {
    pub(crate) fn in_customization(customization: &Origin, operation: Operation, error: &ScriptError) -> Self {
        let place = format!("customization {}: {}", customization.name, operation.function());
        Self::new(&place, error.line, &error.message)
    }

    pub(crate) fn in_rule(rule: &impl fmt::Display, operation: Operation, message: &str) -> Self {
        Self::new(&format!("{rule}: {operation}"), None, message)
    }

    /// An error in the field `path` of a policy's `spec.health`.
    pub(crate) fn in_policy(policy: &Origin, path: &'static str, line: Option<usize>, message: &str) -> Self {
        Self { field: Some(path), ..Self::new(&format!("policy {}: health.{path}", policy.name), line, message) }
    }

    fn new(source: &str, line: Option<usize>, message: &str) -> Self {
        let message = shortened(&printable(&shortened(message, MESSAGE_LIMIT)), MESSAGE_LIMIT).into_owned();
        Self { source: printable(source).into_owned(), field: None, line, message }
    }

    /// For a policy's rule, the field under `spec.health`, such as `cel.failed`.
    pub fn field(&self) -> Option<&'static str> {
        self.field
    }

    /// The line within the script, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.source, self.message),
            None => write!(f, "{}: {}", self.source, self.message),
        }
    }
}

impl std::error::Error for Error {}
