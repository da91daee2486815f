//! An interpreter webhook, served over TLS on loopback.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::ServerConfig;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_rustls::{Accept, TlsAcceptor};

use crate::{
    kinds::{Kind, WEBHOOK_CONFIGURATION},
    net::{BoxError, Listener},
    tls,
};

/// What a [`Webhook`] does with a request.
pub enum Reply {
    /// Answers with these fields of `response`. `uid` and `successful` are filled in unless given.
    Response(Value),
    /// Answers with this HTTP status and body.
    Raw(u16, String),
    /// Closes the connection.
    HangUp,
    /// Keeps the caller waiting.
    Never,
}

type Answer = Arc<dyn Fn(&Value) -> Reply + Send + Sync>;

/// A request that a [`Webhook`] got.
#[derive(Clone)]
pub struct WebhookCall {
    /// The path of its URL.
    pub path: String,
    /// The `ResourceInterpreterContext` that was sent.
    pub review: Value,
}

/// A server that runs until it is dropped.
pub struct Webhook {
    listener: Listener,
    handler: Arc<Handler>,
}

/// What all the connections of a [`Webhook`] share.
struct Handler {
    answer: Mutex<Answer>,
    calls: Mutex<Vec<WebhookCall>>,
}

impl Webhook {
    /// One with a certificate from the fleet's authority. `answer` is given each review's `request`.
    pub fn serve(answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve_with(tls::server_config(tls::LOOPBACK), answer)
    }

    /// One with another certificate.
    pub fn serve_with(tls: ServerConfig, answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        let handler = Arc::new(Handler { answer: Mutex::new(Arc::new(answer)), calls: Mutex::default() });
        let acceptor = TlsAcceptor::from(Arc::new(tls));
        let served = handler.clone();
        let listener = Listener::serve(move |socket| serve(acceptor.accept(socket), served.clone()));
        Self { listener, handler }
    }

    /// Answers in another way from now on.
    pub fn answer(&self, answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) {
        *self.handler.answer.lock() = Arc::new(answer);
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.listener.address.port()
    }

    /// The calls so far, oldest first.
    pub fn calls(&self) -> Vec<WebhookCall> {
        self.handler.calls.lock().clone()
    }

    /// A configuration with one entry, `hook.example.com`, that sends these operations on a kind to this server's URL.
    pub fn configuration(&self, name: &str, kind: Kind, operations: &[&str]) -> Value {
        let rule = json!({
            "operations": operations,
            "apiGroups": [kind.group()],
            "apiVersions": [kind.version()],
            "kinds": [kind.name],
        });
        json!({
            "apiVersion": WEBHOOK_CONFIGURATION.api_version,
            "kind": WEBHOOK_CONFIGURATION.name,
            "metadata": {"name": name},
            "webhooks": [{
                "name": "hook.example.com",
                "clientConfig": {"url": format!("https://{}/interpret", self.listener.address), "caBundle": tls::ca_bundle()},
                "rules": [rule],
                "interpreterContextVersions": ["v1alpha1"],
            }],
        })
    }
}

async fn serve(handshake: Accept<TcpStream>, handler: Arc<Handler>) -> Result<(), BoxError> {
    let service = service_fn(|request| respond(&handler, request));
    http1::Builder::new().serve_connection(TokioIo::new(handshake.await?), service).await?;
    Ok(())
}

async fn respond(handler: &Handler, request: http::Request<Incoming>) -> Result<http::Response<Full<Bytes>>, BoxError> {
    let path = request.uri().to_string();
    let review: Value = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
    let answer = handler.answer.lock().clone();
    handler.calls.lock().push(WebhookCall { path, review: review.clone() });
    match answer(&review["request"]) {
        Reply::Response(response) => Ok(http::Response::new(answered(&review, response).to_string().into())),
        Reply::Raw(code, body) => Ok(http::Response::builder().status(code).body(body.into())?),
        Reply::HangUp => Err("hung up".into()),
        Reply::Never => std::future::pending().await,
    }
}

/// The body that answers `review` with `response`.
fn answered(review: &Value, mut response: Value) -> Value {
    let fields = response.as_object_mut().expect("a response is an object");
    fields.entry("uid").or_insert_with(|| review["request"]["uid"].clone());
    fields.entry("successful").or_insert(true.into());
    json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response})
}
