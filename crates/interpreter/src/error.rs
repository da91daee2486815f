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

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call. It prints as one line that is safe for a terminal: `customization NAME: FUNCTION, line N: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The rule, and the function or field within it.
    place: String,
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

    /// An error in one field of a policy's `spec.health`.
    pub(crate) fn in_policy(policy: &Origin, field: &'static str, line: Option<usize>, message: &str) -> Self {
        Self { field: Some(field), ..Self::new(&format!("policy {}: health.{field}", policy.name), line, message) }
    }

    fn new(place: &str, line: Option<usize>, message: &str) -> Self {
        // Escaping lengthens a text, so it is cut both before, to bound the work, and after.
        let cut = shortened(message, MESSAGE_LIMIT);
        let message = shortened(&printable(&cut), MESSAGE_LIMIT).into_owned();
        Self { place: printable(place).into_owned(), field: None, line, message }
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
            Some(line) => write!(f, "{}, line {line}: {}", self.place, self.message),
            None => write!(f, "{}: {}", self.place, self.message),
        }
    }
}

impl std::error::Error for Error {}
