//! The error that ends a controller or a command.

/// Why Vitals cannot go on, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn cannot_start(cause: impl std::fmt::Display) -> Self {
        Self(format!("cannot start: {cause}"))
    }

    /// A fault of Vitals itself, after which its state cannot be trusted.
    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self(format!("internal error: {cause}"))
    }
}

impl From<vitals_client::KubeconfigError> for Error {
    fn from(error: vitals_client::KubeconfigError) -> Self {
        Self(error.to_string())
    }
}
