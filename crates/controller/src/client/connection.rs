//! Requests to one API server.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::ServiceExt;

use super::{Error, Server, Transport, chain, transport::Pool};

/// Karmada's own limit for a request to a member.
const ANSWER_WITHIN: Duration = Duration::from_secs(32);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(1);
const READ_ATTEMPTS: u32 = 5;
/// An API server allows 100 streams on a connection, and hyper queues the next one rather than open another.
const STREAMS_PER_CONNECTION: usize = 64;

/// A client for one API server. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Client(Arc<Inner>);

struct Inner {
    address: String,
    namespace: String,
    transport: Transport,
    /// Reads and watches share HTTP/2 connections; each holds a reference to its pool while it lasts.
    reads: Mutex<Vec<Arc<Pool>>>,
    /// Writes have connections of their own, so that they never wait behind a list.
    writes: Mutex<Option<Pool>>,
    interval: Option<Duration>,
    next_turn: Mutex<Instant>,
    overloaded_until: Mutex<Instant>,
    refused: AtomicBool,
}

/// Discards the connections for writes when one write fails or is given up with no answer. The idle ones are likely
/// to be dead too, and HTTP/1.1 has no ping, so each would otherwise cost a write or a Lease renewal its time-out.
struct Unanswered<'a>(Option<&'a Mutex<Option<Pool>>>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(writes) = self.0 {
            writes.lock().take();
        }
    }
}

/// What a write sends.
pub(crate) enum Body {
    Create(Value),
    Replace(Value),
    MergePatch(Value),
    JsonPatch(String),
}

/// How much of the written object to ask for in return.
#[derive(Clone, Copy)]
pub(crate) enum Reply {
    Whole,
    Metadata,
}

/// The body of a successful read, still arriving.
pub(super) struct Stream {
    body: Incoming,
    _connection: Arc<Pool>,
}

impl Stream {
    /// The next bytes, or `None` at the end.
    pub(super) async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        let frame = self.body.frame().await.transpose().map_err(|error| Error::Unreachable(chain(&error)))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

impl Client {
    pub(crate) fn new(server: &Server, qps: Option<f64>) -> Result<Self, String> {
        let transport = Transport::new(server)?;
        let url = &server.config.cluster_url;
        let (Some(scheme), Some(host)) = (url.scheme_str(), url.host()) else {
            return Err("the server's address must be a URL such as https://host:port".into());
        };
        Ok(Self(Arc::new(Inner {
            address: format!("{scheme}://{host}{}", url.port().map(|port| format!(":{port}")).unwrap_or_default()),
            writes: Mutex::default(),
            namespace: server.config.default_namespace.clone(),
            reads: Mutex::default(),
            transport,
            refused: AtomicBool::new(false),
            interval: qps.and_then(|qps| Duration::try_from_secs_f64(qps.recip().min(3600.0)).ok()),
            next_turn: Mutex::new(Instant::now()),
            overloaded_until: Mutex::new(Instant::now()),
        })))
    }

    /// The server's URL, without any credentials in it.
    pub(crate) fn address(&self) -> &str {
        &self.0.address
    }

    /// The namespace of the kubeconfig's context.
    pub(crate) fn namespace(&self) -> &str {
        &self.0.namespace
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether the server's last answer was 401.
    pub(crate) fn is_refused(&self) -> bool {
        self.0.refused.load(Ordering::Relaxed)
    }

    /// Waits until `--kube-api-qps` and the last 429 allow another request.
    pub(crate) async fn turn(&self) {
        if let Some(interval) = self.0.interval {
            let turn = {
                let mut next = self.0.next_turn.lock();
                let turn = (*next).max(Instant::now());
                *next = turn + interval;
                turn
            };
            sleep_until(turn).await;
        }
        loop {
            let until = *self.0.overloaded_until.lock();
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    /// Reads what is at `path`.
    pub(crate) async fn read(&self, path: &str) -> Result<Bytes, Error> {
        collect(self.open(path).await?.body).await
    }

    /// Reads and parses an object, unless there is none.
    pub(crate) async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        match self.read(path).await {
            Ok(body) => Ok(Some(serde_json::from_slice(&body)?)),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Starts a read, waiting and asking again when the server is busy.
    pub(super) async fn open(&self, path: &str) -> Result<Stream, Error> {
        let mut attempts = 0;
        loop {
            let connection = self.connection();
            let request = Request::get(path).header(header::ACCEPT, "application/json");
            attempts += 1;
            let answer = send(&connection, request, Bytes::new()).await;
            let refused = answer.as_ref().is_err_and(|error| error.is(StatusCode::UNAUTHORIZED));
            self.0.refused.store(refused, Ordering::Relaxed);
            match answer {
                Ok(body) => return Ok(Stream { body, _connection: connection }),
                Err(error) if error.is(StatusCode::TOO_MANY_REQUESTS) && attempts < READ_ATTEMPTS => {
                    sleep(error.retry_after().unwrap_or_default()).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Writes, once. A write is never repeated here, since what to write may have changed meanwhile.
    pub(crate) async fn write(&self, path: &str, body: Body, reply: Reply) -> Result<Bytes, Error> {
        let (method, content_type, text) = match body {
            Body::Create(object) => (Method::POST, "application/json", object.to_string()),
            Body::Replace(object) => (Method::PUT, "application/json", object.to_string()),
            Body::MergePatch(edit) => (Method::PATCH, "application/merge-patch+json", edit.to_string()),
            Body::JsonPatch(edit) => (Method::PATCH, "application/json-patch+json", edit),
        };
        let accept = match reply {
            Reply::Whole => "application/json",
            Reply::Metadata => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json",
        };
        let request = Request::builder().method(method).uri(path);
        let request = request.header(header::CONTENT_TYPE, content_type).header(header::ACCEPT, accept);
        let pool = self.0.writes.lock().get_or_insert_with(|| self.0.transport.pool(false)).clone();
        let mut unanswered = Unanswered(Some(&self.0.writes));
        let answer = send(&pool, request, text.into()).await;
        unanswered.0.take_if(|_| !matches!(answer, Err(Error::Unreachable(_))));
        let answer = answer.inspect_err(|error| {
            if let Some(pause) = error.retry_after().filter(|_| error.is(StatusCode::TOO_MANY_REQUESTS)) {
                let mut until = self.0.overloaded_until.lock();
                *until = (*until).max(Instant::now() + pause);
            }
        });
        collect(answer?).await
    }

    fn connection(&self) -> Arc<Pool> {
        let mut pools = self.0.reads.lock();
        pools.iter().find(|pool| Arc::strong_count(pool) <= STREAMS_PER_CONNECTION).cloned().unwrap_or_else(|| {
            let pool = Arc::new(self.0.transport.pool(true));
            pools.push(pool.clone());
            pool
        })
    }
}

async fn send(pool: &Pool, request: http::request::Builder, body: Bytes) -> Result<Incoming, Error> {
    let request = request.header(header::USER_AGENT, concat!("vitals/", env!("CARGO_PKG_VERSION")));
    let request = request.body(Full::new(body)).map_err(|error| Error::Unreachable(chain(&error)))?;
    let response = timeout(ANSWER_WITHIN, pool.clone().oneshot(request))
        .await
        .map_err(|_| Error::timed_out(ANSWER_WITHIN))?
        .map_err(|error| Error::Unreachable(chain(error.source().unwrap_or(&*error))))?;
    let (head, body) = response.into_parts();
    if head.status.is_success() {
        return Ok(body);
    }
    let seconds = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let retry_after = seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER));
    Err(Error::refused(Some(head.status), &collect(body).await.unwrap_or_default(), retry_after))
}

async fn collect(body: Incoming) -> Result<Bytes, Error> {
    let collected = timeout(ANSWER_WITHIN, body.collect()).await.map_err(|_| Error::timed_out(ANSWER_WITHIN))?;
    Ok(collected.map_err(|error| Error::Unreachable(chain(&error)))?.to_bytes())
}
