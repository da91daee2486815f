//! What a read or a write asks of the server, and the HTTP request that says so.

use http::{Method, Request, header};
use serde_json::Value;

/// The media type of whole objects.
pub(crate) const JSON: &str = "application/json";
/// Asks for an object's metadata alone. A server that cannot give that sends the whole object.
pub(crate) const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
/// Asks for the metadata alone of each object in a list, with the same fallback.
pub(crate) const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// A read or a watch.
#[derive(Clone, Copy)]
pub(crate) struct Get<'a> {
    /// The path, with its query.
    pub(crate) path: &'a str,
    /// The media type to ask for.
    pub(crate) accept: &'static str,
    /// Whether the server may compress its reply. The caller must then decompress it.
    pub(crate) allows_gzip: bool,
}

impl<'a> Get<'a> {
    pub(crate) fn uncompressed(path: &'a str, accept: &'static str) -> Self {
        Self { path, accept, allows_gzip: false }
    }

    pub(crate) fn request(self) -> http::Result<Request<kube::client::Body>> {
        let encoding = if self.allows_gzip { "gzip" } else { "identity" };
        Request::get(self.path)
            .header(header::ACCEPT, self.accept)
            .header(header::ACCEPT_ENCODING, encoding)
            .body(Vec::new().into())
    }
}

/// What a write sends.
pub enum Body {
    /// A new object, for the path of its collection.
    Create(Value),
    /// An object to take the place of the stored one.
    Replace(Value),
    /// A JSON merge patch (RFC 7386).
    MergePatch(Value),
    /// The text of a JSON Patch (RFC 6902).
    JsonPatch(String),
}

/// How much of the written object the server is to send back.
#[derive(Clone, Copy)]
pub enum Returning {
    /// All of the object, which shows what the server pruned or defaulted.
    Whole,
    /// Only its metadata, which has the new version.
    Metadata,
}

impl Body {
    pub(crate) fn request(self, path: &str, returning: Returning) -> http::Result<Request<kube::client::Body>> {
        let accept = match returning {
            Returning::Whole => JSON,
            Returning::Metadata => METADATA,
        };
        Request::builder()
            .method(self.method())
            .uri(path)
            .header(header::CONTENT_TYPE, self.content_type())
            .header(header::ACCEPT, accept)
            .body(self.into_text().into_bytes().into())
    }

    fn method(&self) -> Method {
        match self {
            Self::Create(_) => Method::POST,
            Self::Replace(_) => Method::PUT,
            Self::MergePatch(_) | Self::JsonPatch(_) => Method::PATCH,
        }
    }

    fn content_type(&self) -> &'static str {
        match self {
            Self::Create(_) | Self::Replace(_) => JSON,
            Self::MergePatch(_) => "application/merge-patch+json",
            Self::JsonPatch(_) => "application/json-patch+json",
        }
    }

    fn into_text(self) -> String {
        match self {
            Self::Create(json) | Self::Replace(json) | Self::MergePatch(json) => json.to_string(),
            Self::JsonPatch(text) => text,
        }
    }
}
