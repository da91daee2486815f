//! Why a request failed.

use std::time::Duration;

use http::StatusCode;
use kube::{client::AuthError, core::Status};
use vitals_core::{
    Kind,
    text::{printable, shortened},
};

/// The cause is left out, since it can quote a credential plugin's output.
pub(crate) const NO_CREDENTIALS: &str = "its credentials cannot be loaded; try them with kubectl";
/// A server's message is cut to this length.
const LONGEST_MESSAGE: usize = 700;
/// The pause after a 429 that has no `Retry-After`.
const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(1);

/// A failed request. No variant holds a request's headers or a stored object, so none can hold a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request could not be sent, no reply came, or the reply broke off. The text says which.
    #[error("{0}")]
    Unreachable(String),
    /// The server answered with an error.
    #[error("{message} (HTTP {})", code.as_u16())]
    Refused {
        /// The HTTP status.
        code: StatusCode,
        /// What the server said, shortened and safe to print.
        message: String,
        /// The reply's `Retry-After`.
        retry_after: Option<Duration>,
    },
    /// The server's discovery does not list this kind.
    #[error("the server does not serve {0}")]
    NoSuchKind(Kind),
    /// The reply is not the JSON that was expected.
    #[error("the reply does not parse at line {line}, column {column}")]
    Garbled {
        /// The line at which parsing stopped.
        line: usize,
        /// The column in that line.
        column: usize,
    },
}

impl Error {
    /// The error for a reply or a watch event that carries a `Status`.
    pub(crate) fn refused(code: u16, status: &Status, retry_after: Option<Duration>) -> Self {
        let code = StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let message = match status.message.as_str() {
            "" => code.canonical_reason().unwrap_or("refused"),
            message => message,
        };
        Self::Refused { code, message: shortened(&printable(message), LONGEST_MESSAGE).into(), retry_after }
    }

    /// The 410 which says that a watch cannot go on from its last version, and that only a new list will do.
    pub(crate) fn gone() -> Self {
        Self::refused(StatusCode::GONE.as_u16(), &Status::default(), None)
    }

    /// The error for a request that was given up `after` so long with no answer.
    pub fn timed_out(after: Duration) -> Self {
        Self::Unreachable(format!("no answer within {after:.0?}"))
    }

    /// The HTTP status, if the server answered with one.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused { code, .. } => Some(code.as_u16()),
            Self::Unreachable(_) | Self::NoSuchKind(_) | Self::Garbled { .. } => None,
        }
    }

    /// Whether the server answered with this HTTP status.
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

    /// How long the server asked to be left alone. A 429 always asks for some time.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after: Some(pause), .. } => Some(*pause),
            _ if self.is(StatusCode::TOO_MANY_REQUESTS) => Some(DEFAULT_RETRY_AFTER),
            _ => None,
        }
    }
}

/// serde quotes the value that it stumbled on, which in a Secret is a credential, so only the position is kept.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Garbled { line: error.line(), column: error.column() }
    }
}

/// kube's errors are those of a request that `kube::Client::send` could not make, or of a body that broke off.
impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        Self::Unreachable(match error {
            kube::Error::Service(error) if error.is::<AuthError>() => NO_CREDENTIALS.into(),
            kube::Error::Service(error) => with_causes(error.source().unwrap_or(&*error)),
            other => with_causes(&other),
        })
    }
}

/// An error and its causes on one line that is safe to print. A cause that the line already quotes is not repeated.
pub fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    printable(&line).into()
}
