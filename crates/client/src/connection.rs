//! Requests to one API server.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderValue, Method, Request, StatusCode, header};
use http_body_util::BodyExt;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{Error, Server, Transport, traffic::Traffic, with_causes};

/// The encoding of a reply that is not compressed.
pub(super) const PLAIN: &str = "identity";
pub(super) const JSON: &str = "application/json";
pub(super) const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
/// Karmada's own limit for a request to a member. Here it bounds each silence, and not the whole reply.
pub(super) const ANSWER_WITHIN: Duration = Duration::from_secs(32);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(1);
const READ_ATTEMPTS: u32 = 5;
/// An API server allows 100 streams on a connection, and hyper queues the next one rather than open another.
const STREAMS_PER_CONNECTION: usize = 64;

/// The body of a reply, still arriving.
pub(super) type Chunks = BoxStream<'static, Result<Bytes, Error>>;

/// A client for one API server. Cheap to clone.
#[derive(Clone)]
pub struct Client {
    inner: Arc<Inner>,
    /// The silence after which a read fails, if that is sooner than usual.
    patience: Option<Duration>,
}

struct Inner {
    address: String,
    namespace: String,
    link: Arc<Mutex<Arc<Link>>>,
    /// The `Date` header of the server's last answer, and when that came.
    date: Mutex<Option<(HeaderValue, Instant)>>,
    refused: AtomicBool,
    traffic: Arc<Traffic>,
    interval: Option<Duration>,
    next_turn: Mutex<Instant>,
    overloaded_until: Mutex<Instant>,
}

/// The connections that are made with one set of credentials.
pub(super) struct Link {
    pub(super) address: String,
    /// The URL and the authorities. Another origin may be another cluster, whose versions mean something else.
    pub(super) origin: Arc<(http::Uri, Option<Vec<Vec<u8>>>)>,
    /// Notified when a request gets a 401 or no answer, which newer credentials might cure.
    pub(super) doubted: Notify,
    /// Cancelled once another link takes over.
    pub(super) replaced: CancellationToken,
    transport: Transport,
    /// Reads and watches share HTTP/2 connections; each holds a reference to its pool while it lasts.
    reads: Mutex<Vec<Arc<kube::Client>>>,
    /// Writes have connections of their own, so that they never wait behind a list.
    writes: Mutex<Option<kube::Client>>,
}

impl Link {
    pub(super) fn new(server: &Server) -> Result<Arc<Self>, String> {
        let url = &server.config.cluster_url;
        let (Some(scheme), Some(host)) = (url.scheme_str(), url.host()) else {
            return Err("the server's address must be a URL such as https://host:port".into());
        };
        Ok(Arc::new(Self {
            address: format!("{scheme}://{host}{}", url.port().map(|port| format!(":{port}")).unwrap_or_default()),
            origin: Arc::new((url.clone(), server.config.root_cert.clone())),
            doubted: Notify::new(),
            replaced: CancellationToken::new(),
            transport: Transport::new(server)?,
            reads: Mutex::default(),
            writes: Mutex::default(),
        }))
    }

    fn reader(&self) -> Arc<kube::Client> {
        let mut pools = self.reads.lock();
        pools.iter().find(|pool| Arc::strong_count(pool) <= STREAMS_PER_CONNECTION).cloned().unwrap_or_else(|| {
            let pool = Arc::new(self.transport.pool(true));
            pools.push(pool.clone());
            pool
        })
    }
}

/// Discards the connections for writes when one write fails or is given up with no answer. The idle ones are likely
/// to be dead too, and HTTP/1.1 has no ping, so each would otherwise cost a write or a Lease renewal its time-out.
struct Unanswered<'a>(Option<&'a Link>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(link) = self.0 {
            link.writes.lock().take();
        }
    }
}

/// What a write sends.
pub enum Body {
    Create(Value),
    Replace(Value),
    MergePatch(Value),
    JsonPatch(String),
}

/// How much of the written object to ask for in return.
#[derive(Clone, Copy)]
pub enum Returning {
    Whole,
    Metadata,
}

impl Client {
    pub(super) fn new(server: &Server, qps: Option<f64>) -> Result<Self, String> {
        let link = Link::new(server)?;
        let inner = Arc::new(Inner {
            address: link.address.clone(),
            namespace: server.config.default_namespace.clone(),
            link: Arc::new(Mutex::new(link)),
            date: Mutex::default(),
            refused: AtomicBool::new(false),
            traffic: Arc::default(),
            interval: qps.and_then(|qps| Duration::try_from_secs_f64(qps.recip().min(3600.0)).ok()),
            next_turn: Mutex::new(Instant::now()),
            overloaded_until: Mutex::new(Instant::now()),
        });
        Ok(Self { inner, patience: None })
    }

    /// The same client, whose reads fail once the server has been silent for this long.
    pub fn with_patience(&self, patience: Duration) -> Self {
        Self { inner: self.inner.clone(), patience: Some(patience) }
    }

    /// The server's URL when the client was made, without any credentials in it.
    pub fn address(&self) -> &str {
        &self.inner.address
    }

    /// The namespace of the kubeconfig's context.
    pub fn namespace(&self) -> &str {
        &self.inner.namespace
    }

    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }

    /// Whether the server's last answer was 401.
    pub fn is_unauthorized(&self) -> bool {
        self.inner.refused.load(Ordering::Relaxed)
    }

    /// The time on the server's clock, to the second, if it has answered.
    pub fn clock(&self) -> Option<Timestamp> {
        let (date, answered) = self.inner.date.lock().clone()?;
        DateTimeParser::new().parse_timestamp(date.as_bytes()).ok()?.checked_add(answered.elapsed()).ok()
    }

    pub(super) fn link(&self) -> Arc<Link> {
        self.inner.link.lock().clone()
    }

    /// Where to put another link, for as long as the client is in use.
    pub(super) fn slot(&self) -> Weak<Mutex<Arc<Link>>> {
        Arc::downgrade(&self.inner.link)
    }

    /// Waits until `--kube-api-qps` and the last 429 allow another request.
    pub async fn wait_for_turn(&self) {
        if let Some(interval) = self.inner.interval {
            let turn = {
                let mut next = self.inner.next_turn.lock();
                let turn = (*next).max(Instant::now());
                *next = turn + interval;
                turn
            };
            sleep_until(turn).await;
        }
        loop {
            let until = *self.inner.overloaded_until.lock();
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    /// Reads what is at `path`.
    pub async fn read(&self, path: &str) -> Result<Bytes, Error> {
        collect(self.start_read(path, JSON, PLAIN).await?).await
    }

    /// Reads and parses an object, unless there is none.
    pub async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        match self.read(path).await {
            Ok(body) => Ok(Some(serde_json::from_slice(&body)?)),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Starts a read whose reply has an end.
    pub(super) async fn start_read(&self, path: &str, accept: &str, encoding: &str) -> Result<Chunks, Error> {
        let traffic = &self.inner.traffic;
        let opening = Box::pin(self.open(path, accept, encoding, ANSWER_WITHIN));
        let body = traffic.unless_silent(self.patience, opening).await?;
        Ok(traffic.clone().follow(body, self.patience.unwrap_or(ANSWER_WITHIN)))
    }

    /// Starts a read or a watch, waiting and asking again when the server is busy. Its body fails after a silence of
    /// `longest_gap`.
    pub(super) async fn open(
        &self,
        path: &str,
        accept: &str,
        encoding: &str,
        longest_gap: Duration,
    ) -> Result<Chunks, Error> {
        let mut attempts = 0;
        loop {
            let link = self.link();
            let pool = link.reader();
            attempts += 1;
            let request = Request::get(path).header(header::ACCEPT, accept).header(header::ACCEPT_ENCODING, encoding);
            match self.send(&link, &pool, request, Bytes::new()).await {
                Ok(body) => return Ok(chunks(body, longest_gap, pool)),
                Err(error) if error.is(StatusCode::TOO_MANY_REQUESTS) && attempts < READ_ATTEMPTS => {
                    sleep(error.retry_after().unwrap_or_default()).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Writes, once. A write is never repeated here, since what to write may have changed meanwhile.
    pub async fn write(&self, path: &str, body: Body, returning: Returning) -> Result<Bytes, Error> {
        let (method, content_type, text) = match body {
            Body::Create(object) => (Method::POST, JSON, object.to_string()),
            Body::Replace(object) => (Method::PUT, JSON, object.to_string()),
            Body::MergePatch(edit) => (Method::PATCH, "application/merge-patch+json", edit.to_string()),
            Body::JsonPatch(edit) => (Method::PATCH, "application/json-patch+json", edit),
        };
        let accept = if matches!(returning, Returning::Whole) { JSON } else { METADATA };
        let request = Request::builder().method(method).uri(path);
        let request = request.header(header::CONTENT_TYPE, content_type).header(header::ACCEPT, accept);
        let link = self.link();
        let pool = link.writes.lock().get_or_insert_with(|| link.transport.pool(false)).clone();
        let mut unanswered = Unanswered(Some(&link));
        let answer = self.send(&link, &pool, request, text.into()).await;
        unanswered.0.take_if(|_| !matches!(answer, Err(Error::Unreachable(_))));
        let answer = answer.inspect_err(|error| {
            if let Some(pause) = error.retry_after().filter(|_| error.is(StatusCode::TOO_MANY_REQUESTS)) {
                let mut until = self.inner.overloaded_until.lock();
                *until = (*until).max(Instant::now() + pause);
            }
        });
        collect(chunks(answer?, ANSWER_WITHIN, ())).await
    }

    async fn send(
        &self,
        link: &Link,
        pool: &kube::Client,
        request: http::request::Builder,
        body: Bytes,
    ) -> Result<kube::client::Body, Error> {
        let request = request.body(body.into()).map_err(|error| Error::Unreachable(with_causes(&error)))?;
        let answer = timeout(ANSWER_WITHIN, pool.send(request)).await.map_err(|_| Error::timed_out(ANSWER_WITHIN));
        let (head, body) = answer.and_then(|sent| Ok(sent?)).inspect_err(|_| link.doubted.notify_one())?.into_parts();
        self.inner.refused.store(head.status == StatusCode::UNAUTHORIZED, Ordering::Relaxed);
        *self.inner.date.lock() = head.headers.get(header::DATE).map(|date| (date.clone(), Instant::now()));
        match head.status {
            status if status.is_success() => return Ok(body),
            StatusCode::UNAUTHORIZED => link.doubted.notify_one(),
            _ => {}
        }
        let seconds = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let retry_after = seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER));
        let status = collect(chunks(body, ANSWER_WITHIN, ())).await.unwrap_or_default();
        Err(Error::refused(head.status.as_u16(), &serde_json::from_slice(&status).unwrap_or_default(), retry_after))
    }
}

/// A body that fails after a silence of `longest_gap`, however long it takes in all. It keeps `held` while it lasts.
pub(super) fn chunks(body: kube::client::Body, longest_gap: Duration, held: impl Send + 'static) -> Chunks {
    let chunks = futures::stream::try_unfold((body, held), move |(mut body, held)| async move {
        let frame = timeout(longest_gap, body.frame()).await.map_err(|_| Error::timed_out(longest_gap))?.transpose()?;
        Ok(frame.map(|frame| (frame.into_data().unwrap_or_default(), (body, held))))
    });
    chunks.boxed()
}

pub(super) async fn collect(chunks: Chunks) -> Result<Bytes, Error> {
    let mut chunks: Vec<_> = chunks.try_collect().await?;
    Ok(if chunks.len() > 1 { chunks.concat().into() } else { chunks.pop().unwrap_or_default() })
}
