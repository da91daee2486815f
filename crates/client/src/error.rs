//! Why a request failed.

use std::time::Duration;

use http::StatusCode;
use kube::{client::AuthError, core::Status};
use vitals_core::{
    Kind,
    text::{printable, shortened},
};

/// The cause is left out, since it can quote a credential plugin's output.
pub(super) const NO_CREDENTIALS: &str = "its credentials cannot be loaded; try them with kubectl";

/// A failed request. No variant holds a request's headers or a stored object, so none can hold a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unreachable(String),
    #[error("{message} (HTTP {})", code.as_u16())]
    Refused { code: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("the server does not serve {0}")]
    NoSuchKind(Kind),
    #[error("the reply does not parse at line {line}, column {column}")]
    Garbled { line: usize, column: usize },
}

impl Error {
    /// The error for a reply or a watch event that carries a `Status`.
    pub(super) fn refused(code: u16, status: &Status, retry_after: Option<Duration>) -> Self {
        let code = StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let message = Some(&*status.message).filter(|message| !message.is_empty()).or(code.canonical_reason());
        Self::Refused { code, message: shortened(&printable(message.unwrap_or("refused")), 700).into(), retry_after }
    }

    /// A watch cannot go on from its last version.
    pub(super) fn gone() -> Self {
        Self::refused(StatusCode::GONE.as_u16(), &Status::default(), None)
    }

    pub fn timed_out(after: Duration) -> Self {
        Self::Unreachable(format!("no answer within {after:.0?}"))
    }

    /// The HTTP status, if the server answered with one.
    pub fn code(&self) -> Option<u16> {
        if let Self::Refused { code, .. } = self { Some(code.as_u16()) } else { None }
    }

    pub fn is(&self, wanted: StatusCode) -> bool {
        self.code() == Some(wanted.as_u16())
    }

    /// Whether the same request may succeed later with nothing else changed.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Refused { code, .. } => code.is_server_error() || *code == StatusCode::TOO_MANY_REQUESTS,
            Self::Unreachable(_) | Self::Garbled { .. } => true,
            Self::NoSuchKind(_) => false,
        }
    }

    /// How long the server asked to be left alone.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let Self::Refused { code, retry_after, .. } = self else { return None };
        retry_after.or((*code == StatusCode::TOO_MANY_REQUESTS).then_some(Duration::from_secs(1)))
    }
}

/// serde quotes the value that it stumbled on, which in a Secret is a credential, so only the position is kept.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Garbled { line: error.line(), column: error.column() }
    }
}

/// A request that `kube::Client::send` could not make, or a body that broke off.
impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        Self::Unreachable(match error {
            kube::Error::Service(error) if error.is::<AuthError>() => NO_CREDENTIALS.into(),
            kube::Error::Service(error) => with_causes(error.source().unwrap_or(&*error)),
            other => with_causes(&other),
        })
    }
}

/// An error and its causes on one line.
pub fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    printable(&text).into()
}
