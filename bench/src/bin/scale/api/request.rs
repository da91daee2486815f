//! What a request asks for, and how it can be refused.

use http::{HeaderName, Method, StatusCode, header, request::Parts};
use serde_json::{Value, json};

use crate::generator::{Expired, Form};

#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    NotFound,
    Conflict,
    Expired,
    /// A patch that does not apply.
    Invalid,
    WebhookTimedOut,
    /// A real server might accept it.
    Unsupported,
}

impl Refusal {
    pub(super) fn code(self) -> StatusCode {
        match self {
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::Conflict => StatusCode::CONFLICT,
            Self::Expired => StatusCode::GONE,
            Self::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Self::WebhookTimedOut => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unsupported => StatusCode::BAD_REQUEST,
        }
    }

    /// The `Status` object that says it.
    pub(super) fn status(self) -> Value {
        let reason = match self {
            Self::NotFound => "NotFound",
            Self::Conflict => "Conflict",
            Self::Expired => "Expired",
            Self::Invalid => "Invalid",
            Self::WebhookTimedOut => "InternalError",
            Self::Unsupported => "BadRequest",
        };
        json!({
            "apiVersion": "v1",
            "kind": "Status",
            "metadata": {},
            "status": "Failure",
            "code": self.code().as_u16(),
            "reason": reason,
            "message": format!("the generator says {self:?}"),
        })
    }
}

impl From<Expired> for Refusal {
    fn from(_: Expired) -> Self {
        Self::Expired
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(_: serde_json::Error) -> Self {
        Self::Unsupported
    }
}

/// Parts that the path does not have are empty.
pub(super) struct Request<'a> {
    head: &'a Parts,
    pub(super) api_version: &'a str,
    pub(super) namespace: &'a str,
    pub(super) plural: &'a str,
    pub(super) name: &'a str,
    pub(super) subresource: &'a str,
}

impl<'a> Request<'a> {
    pub(super) fn parse(head: &'a Parts) -> Result<Self, Refusal> {
        let path = head.uri.path();
        let (path, slashes) = match path.strip_prefix("/apis/") {
            Some(path) => (path, 1),
            None => (path.strip_prefix("/api/").ok_or(Refusal::Unsupported)?, 0),
        };
        // The API version has one slash in it, or in the core group none.
        let end = path.match_indices('/').nth(slashes).map_or(path.len(), |(at, _)| at);
        let (api_version, rest) = path.split_at(end);
        let mut segments = rest.split('/').skip(1).peekable();
        let namespace = segments.next_if_eq(&"namespaces").and_then(|_| segments.next()).unwrap_or_default();
        let plural = segments.next().unwrap_or_default();
        let name = segments.next().unwrap_or_default();
        let subresource = segments.next().unwrap_or_default();
        Ok(Self { head, api_version, namespace, plural, name, subresource })
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.head.method != Method::GET {
            "write"
        } else if self.plural.is_empty() {
            "discover"
        } else if !self.name.is_empty() {
            "get"
        } else if self.parameter("watch").is_empty() {
            "list"
        } else {
            "watch"
        }
    }

    /// A parameter of the query, or nothing.
    pub(super) fn parameter(&self, name: &str) -> String {
        let mut pairs = form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
    }

    pub(super) fn header(&self, name: &HeaderName) -> &str {
        self.head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// `usual`, unless the client asks for metadata alone.
    pub(super) fn form(&self, usual: Form) -> Form {
        if self.header(&header::ACCEPT).contains("as=PartialObjectMetadata") { Form::Metadata } else { usual }
    }
}
