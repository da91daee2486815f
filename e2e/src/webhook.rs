//! An interpreter webhook, served over TLS on loopback.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::ServerConfig;
use serde_json::{Value, json};
use tokio_rustls::TlsAcceptor;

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

/// A server that runs until it is dropped.
pub struct Webhook {
    listener: Listener,
    state: Arc<State>,
}

struct State {
    answer: Mutex<Answer>,
    calls: Mutex<Vec<(String, Value)>>,
}

impl Webhook {
    /// One with a certificate from the fleet's authority. `answer` is given each review's `request`.
    pub fn serve(answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve_with(tls::server_config(tls::LOOPBACK), answer)
    }

    /// One with another certificate.
    pub fn serve_with(tls: ServerConfig, answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        let state = Arc::new(State { answer: Mutex::new(Arc::new(answer)), calls: Mutex::default() });
        let (acceptor, shared) = (TlsAcceptor::from(Arc::new(tls)), state.clone());
        let listener = Listener::serve(move |socket| {
            let (handshake, state) = (acceptor.accept(socket), shared.clone());
            async move {
                let service = service_fn(|request| respond(&state, request));
                Ok(http1::Builder::new().serve_connection(TokioIo::new(handshake.await?), service).await?)
            }
        });
        Self { listener, state }
    }

    /// Answers in another way from now on.
    pub fn answer(&self, answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) {
        *self.state.answer.lock() = Arc::new(answer);
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.listener.address.port()
    }

    /// The path and the body of each call so far.
    pub fn calls(&self) -> Vec<(String, Value)> {
        self.state.calls.lock().clone()
    }

    /// A configuration with one entry, `hook.example.com`, that sends these operations on a kind to this server's URL.
    pub fn configuration(&self, name: &str, kind: Kind, operations: &[&str]) -> Value {
        let (group, version) = kind.group_and_version();
        let rule =
            json!({"operations": operations, "apiGroups": [group], "apiVersions": [version], "kinds": [kind.name]});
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

async fn respond(state: &State, request: http::Request<Incoming>) -> Result<http::Response<Full<Bytes>>, BoxError> {
    let path = request.uri().to_string();
    let review: Value = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
    let answer = state.answer.lock().clone();
    state.calls.lock().push((path, review.clone()));
    let (code, body) = match answer(&review["request"]) {
        Reply::Response(mut response) => {
            let fields = response.as_object_mut().expect("a response is an object");
            fields.entry("uid").or_insert_with(|| review["request"]["uid"].clone());
            fields.entry("successful").or_insert(true.into());
            (200, json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}).to_string())
        }
        Reply::Raw(code, body) => (code, body),
        Reply::HangUp => return Err("hung up".into()),
        Reply::Never => std::future::pending().await,
    };
    Ok(http::Response::builder().status(code).body(body.into())?)
}
