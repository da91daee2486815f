//! Why a case did not pass.

use serde_json::Value;

pub(super) enum Failure {
    /// The case is malformed, or its rule raised an error that the case does not expect.
    Error(anyhow::Error),
    /// The rule gave something else than the case expects. Both values are maps of the results that differ.
    Differs { rule: String, expected: Value, actual: Value },
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}
