//! Why a request failed.

use std::time::Duration;

use http::StatusCode;
use serde::Deserialize;
use vitals_core::{
    Kind,
    text::{printable, shortened},
};

/// A failed request. No variant holds a request's headers or a stored object, so none can hold a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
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
    pub(super) fn refused(code: Option<StatusCode>, body: &[u8], retry_after: Option<Duration>) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Status {
            code: u16,
            message: Option<String>,
        }
        let status: Status = serde_json::from_slice(body).unwrap_or_default();
        let code = code.or(StatusCode::from_u16(status.code).ok()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let message = status.message.as_deref().or(code.canonical_reason()).unwrap_or("refused");
        Self::Refused { code, message: shortened(&printable(message), 700).into(), retry_after }
    }

    pub(crate) fn timed_out(after: Duration) -> Self {
        Self::Unreachable(format!("no answer within {after:.0?}"))
    }

    /// The HTTP status, if the server answered with one.
    pub(crate) fn code(&self) -> Option<u16> {
        if let Self::Refused { code, .. } = self { Some(code.as_u16()) } else { None }
    }

    pub(crate) fn is(&self, wanted: StatusCode) -> bool {
        self.code() == Some(wanted.as_u16())
    }

    /// Whether the same request may succeed later with nothing else changed.
    pub(crate) fn is_passing(&self) -> bool {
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

/// An error and its causes on one line.
pub(crate) fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    printable(&text).into()
}
