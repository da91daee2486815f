//! The replies that a proxy makes up, in the API server's format.

use bytes::Bytes;
use http::{Response, StatusCode};
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use serde_json::{Value, json};

use crate::net::BoxError;

pub(super) type Body = UnsyncBoxBody<Bytes, BoxError>;

pub(super) fn whole(body: impl Into<Bytes>) -> Body {
    Full::new(body.into()).map_err(BoxError::from).boxed_unsync()
}

/// The event that ends a watch with 410 Gone.
pub(super) fn expired() -> Bytes {
    format!("{}\n", json!({"type": "ERROR", "object": failure(410)})).into()
}

pub(super) fn refusal(code: u16) -> Result<Response<Body>, BoxError> {
    let mut response = Response::builder().status(code).header("content-type", "application/json");
    if code == StatusCode::TOO_MANY_REQUESTS {
        response = response.header("retry-after", "1");
    }
    Ok(response.body(whole(failure(code).to_string()))?)
}

fn failure(code: u16) -> Value {
    let reason = match code {
        410 => "Expired",
        422 => "Invalid",
        500 => "InternalError",
        _ => StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason()).unwrap_or_default(),
    };
    json!({
        "apiVersion": "v1",
        "kind": "Status",
        "metadata": {},
        "status": "Failure",
        "code": code,
        "reason": reason.replace(' ', ""),
        "message": "a fault injected by the test",
    })
}
