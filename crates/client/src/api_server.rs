//! Sending single requests to one API server, and remembering what its replies have shown.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures::StreamExt;
use http::{HeaderValue, Request, Response, StatusCode, header};
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use crate::{
    body::{Chunks, chunks, collect},
    error::{Error, with_causes},
    pools::Pools,
    rate_limit::RateLimit,
    request::{Body, Get, Returning},
    server_config::ServerConfig,
    traffic::Traffic,
};

/// Karmada's own limit for a request to a member. Here it bounds each silence, and not the whole reply.
pub(crate) const ANSWER_WITHIN: Duration = Duration::from_secs(32);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(1);
/// How many times a read is sent to a server that keeps answering 429.
const READ_ATTEMPTS: u32 = 5;

/// What all the clones of one client share.
pub(crate) struct ApiServer {
    /// The server's address when the client was made.
    pub(crate) address: String,
    /// The namespace of the kubeconfig's context.
    pub(crate) namespace: String,
    pub(crate) traffic: Arc<Traffic>,
    pub(crate) rate_limit: RateLimit,
    pools: Mutex<Arc<Pools>>,
    last_date: Mutex<Option<DateHeader>>,
    is_unauthorized: AtomicBool,
}

/// The time that the server gave in a reply.
#[derive(Clone)]
struct DateHeader {
    value: HeaderValue,
    received: Instant,
}

impl ApiServer {
    pub(crate) fn new(config: &ServerConfig, qps: Option<f64>) -> Result<Self, String> {
        let pools = Pools::new(config)?;
        Ok(Self {
            address: pools.address.clone(),
            namespace: config.kube.default_namespace.clone(),
            traffic: Arc::default(),
            rate_limit: RateLimit::new(qps),
            pools: Mutex::new(Arc::new(pools)),
            last_date: Mutex::default(),
            is_unauthorized: AtomicBool::new(false),
        })
    }

    /// The pools for the current credentials.
    pub(crate) fn pools(&self) -> Arc<Pools> {
        self.pools.lock().clone()
    }

    /// Sends all later requests through `pools`, and has the open watches move there.
    pub(crate) fn replace_pools(&self, pools: Pools) {
        let old = std::mem::replace(&mut *self.pools.lock(), Arc::new(pools));
        old.replaced.cancel();
    }

    pub(crate) fn is_unauthorized(&self) -> bool {
        self.is_unauthorized.load(Ordering::Relaxed)
    }

    /// The date of the last reply, plus the time since then.
    pub(crate) fn clock(&self) -> Option<Timestamp> {
        let date = self.last_date.lock().clone()?;
        let then = DateTimeParser::new().parse_timestamp(date.value.as_bytes()).ok()?;
        then.checked_add(date.received.elapsed()).ok()
    }

    /// Starts a read or a watch, waiting and asking again when the server is busy. The body fails after a silence of
    /// `longest_gap`.
    pub(crate) async fn open(&self, get: Get<'_>, longest_gap: Duration) -> Result<Chunks, Error> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let pools = self.pools();
            let pool = pools.for_read();
            match self.send(&pools, &pool, get.request()).await {
                Ok(body) => return Ok(holding_stream_slot(pool, chunks(body, longest_gap))),
                Err(error) if error.is(StatusCode::TOO_MANY_REQUESTS) && attempts < READ_ATTEMPTS => {
                    sleep(error.retry_after().unwrap_or_default()).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Sends a write once, and gives the body of the reply.
    pub(crate) async fn write(&self, path: &str, body: Body, returning: Returning) -> Result<Bytes, Error> {
        let pools = self.pools();
        let pool = pools.for_write();
        let mut in_flight = WriteInFlight { pools: &pools, is_answered: false };
        let reply = self.send(&pools, &pool, body.request(path, returning)).await;
        in_flight.is_answered = !matches!(reply, Err(Error::Unreachable(_)));
        drop(in_flight);

        if let Err(error) = &reply
            && error.is(StatusCode::TOO_MANY_REQUESTS)
        {
            self.rate_limit.pause(error.retry_after().unwrap_or_default());
        }
        collect(chunks(reply?, ANSWER_WITHIN)).await
    }

    /// Sends a request through `pool`, which is one of `pools`. Gives the body of the reply, if that is a success.
    async fn send(
        &self,
        pools: &Pools,
        pool: &kube::Client,
        request: http::Result<Request<kube::client::Body>>,
    ) -> Result<kube::client::Body, Error> {
        let request = request.map_err(|error| Error::Unreachable(with_causes(&error)))?;
        let response = match await_response(pool, request).await {
            Ok(response) => response,
            Err(error) => {
                pools.reload_wanted.notify_one();
                return Err(error);
            }
        };
        self.remember(&response);
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        if response.status() == StatusCode::UNAUTHORIZED {
            pools.reload_wanted.notify_one();
        }
        Err(refusal(response).await)
    }

    fn remember(&self, response: &Response<kube::client::Body>) {
        self.is_unauthorized.store(response.status() == StatusCode::UNAUTHORIZED, Ordering::Relaxed);
        let date = response.headers().get(header::DATE);
        *self.last_date.lock() = date.map(|value| DateHeader { value: value.clone(), received: Instant::now() });
    }
}

/// Discards the connections for writes if its write fails, or is cancelled, with no answer. The idle connections are
/// likely to be dead too, and HTTP/1.1 has no ping, so each would otherwise cost a write or a Lease renewal a time-out.
struct WriteInFlight<'a> {
    pools: &'a Pools,
    is_answered: bool,
}

impl Drop for WriteInFlight<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            self.pools.discard_write_connections();
        }
    }
}

/// The same `body`, which counts as one of its pool's streams until it is dropped. See [`Pools::for_read`].
fn holding_stream_slot(pool: Arc<kube::Client>, body: Chunks) -> Chunks {
    let chunks = body.map(move |chunk| {
        // Naming the pool moves it into this closure, which lives as long as the body.
        let _slot = &pool;
        chunk
    });
    chunks.boxed()
}

/// Sends a request, and waits for the reply's status and headers.
async fn await_response(
    pool: &kube::Client,
    request: Request<kube::client::Body>,
) -> Result<Response<kube::client::Body>, Error> {
    match timeout(ANSWER_WITHIN, pool.send(request)).await {
        Ok(response) => Ok(response?),
        Err(_) => Err(Error::timed_out(ANSWER_WITHIN)),
    }
}

/// The error for a reply that is not a success. A body that is not a `Status` is ignored.
async fn refusal(response: Response<kube::client::Body>) -> Error {
    let code = response.status().as_u16();
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(parse_retry_after);
    let body = collect(chunks(response.into_body(), ANSWER_WITHIN)).await.unwrap_or_default();
    let status = serde_json::from_slice(&body).unwrap_or_default();
    Error::refused(code, &status, retry_after)
}

fn parse_retry_after(value: &HeaderValue) -> Option<Duration> {
    let seconds = value.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER))
}
