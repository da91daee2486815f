//! Watching every object of a kind, with kube-runtime's `watcher`.
//!
//! The watcher pages, decodes, and knows where to resume. It tells nothing of a reconnection, so its requests come
//! back here to be sent: that is where pages are sized, pauses are made, and a returning server is checked.

use std::{collections::HashSet, convert::Infallible, pin::pin, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt};
use http::{Request, Response, StatusCode, Uri};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::runtime::watcher::{self, Event, watcher};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, timeout},
};
use tower::BoxError;
use tracing::Instrument;
use vitals_core::{Kind, Name, Version};

use super::{
    Client, Error, RawObject, Resource, Scope, backoff,
    connection::{Chunks, JSON, METADATA, PLAIN},
    list::FIRST_ITEMS,
    raw::Raw,
    with_causes,
};

const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// Servers send a bookmark every minute. Without HTTP/2 pings, missing one is the only sign of a dead peer.
const QUIET_AT_MOST: Duration = Duration::from_secs(90);
/// A watch that lasted this long shows that the server works, and resets the backoff.
const STEADY: Duration = Duration::from_secs(5);
/// A broken connection is no failure if the watch is open again this soon.
const GRACE: Duration = Duration::from_secs(3);
/// A resumed watch starts with what it missed, and nothing marks the end of that but a pause.
const CAUGHT_UP: Duration = Duration::from_millis(500);

/// What a watch reports.
pub enum Change<'a> {
    /// A list begins: what is known may be out of date.
    Listing,
    /// The server serves the kind like this. Sent before a list and after each reconnection, since a server closes
    /// its watches when a CRD changes.
    Served(&'a Arc<Resource>),
    /// An object of the list. After a restore of the server, its version may be lower than one seen before.
    Listed(RawObject<'a>),
    /// The list is complete, and any object that is not among these is gone.
    Synced(&'a HashSet<Name>),
    Updated(RawObject<'a>),
    Deleted(RawObject<'a>),
    /// Nothing is known until the next `Resumed` or `Synced`.
    Failed(&'a Error),
    /// After `Failed`: the changes that were missed have been reported, with no new list.
    Resumed,
}

impl Client {
    /// Reports the objects in `scope` and every change to them, for ever.
    pub async fn watch(&self, kind: &Kind, scope: &Scope, report: impl FnMut(Change<'_>)) -> Infallible {
        let (state, since) = (State::Current, Instant::now());
        let mut watch = Watch { client: self, kind, scope, report, state, failures: 0, since };
        loop {
            let span = tracing::info_span!("watch", %kind, server = %self.link().address);
            let once = async {
                let Err(error) = watch.run().await;
                if error.is(StatusCode::GONE) {
                    watch.listing();
                } else {
                    watch.fail(&error);
                }
                watch.pause(error.retry_after()).await;
            };
            Box::pin(once.instrument(span)).await;
        }
    }
}

struct Watch<'a, R> {
    client: &'a Client,
    kind: &'a Kind,
    scope: &'a Scope,
    report: R,
    state: State,
    /// The attempts in a row that did not last, and when the latest began.
    failures: u32,
    since: Instant,
}

enum State {
    Listing,
    Current,
    /// The connection broke, which is not yet reported.
    Broken(Error),
    Failed,
    /// Open again after a failure, on a server that has reached this version.
    CatchingUp(Version),
}

impl<R: FnMut(Change<'_>)> Watch<'_, R> {
    /// Lists, and then watches until only another list will do.
    async fn run(&mut self) -> Result<Infallible, Error> {
        let origin = self.client.link().origin.clone();
        let resource = Arc::new(self.client.discover(self.kind).await?);
        (self.report)(Change::Served(&resource));
        let (asks, mut asked) = mpsc::unbounded_channel();
        let mut events = pin!(events(&resource, self.scope, asks));
        let (mut present, mut limit, mut resuming) = (HashSet::new(), FIRST_ITEMS, false);
        loop {
            tokio::select! {
                biased;
                Some(event) = events.next() => self.take(event, &mut present)?,
                Some((uri, reply)) = asked.recv() => {
                    let body = if matches!(self.state, State::Listing) {
                        let page = self.client.fetch(&uri.to_string(), self.scope, &mut limit).await?;
                        futures::stream::iter([Ok(page)]).boxed()
                    } else {
                        self.open(&uri, std::mem::replace(&mut resuming, true)).await?
                    };
                    if self.client.link().origin != origin {
                        return Err(Error::gone());
                    }
                    _ = reply.send(body);
                }
                () = async { sleep(CAUGHT_UP).await }, if matches!(self.state, State::CatchingUp(_)) => self.resume(),
            }
        }
    }

    fn take(&mut self, event: watcher::Result<Event<Raw>>, present: &mut HashSet<Name>) -> Result<(), Error> {
        let deleted = matches!(event, Ok(Event::Delete(_)));
        match event {
            Ok(Event::Init) => self.listing(),
            Ok(Event::InitApply(mut object)) => {
                let Some(seen) = object.seen() else { return Ok(()) };
                present.insert(seen.name.clone());
                (self.report)(Change::Listed(seen));
            }
            Ok(Event::InitDone) => {
                self.state = State::Current;
                (self.report)(Change::Synced(&std::mem::take(present)));
            }
            Ok(Event::Apply(mut object) | Event::Delete(mut object)) => {
                let Some(seen) = object.seen() else { return Ok(()) };
                let caught_up = matches!(&self.state, State::CatchingUp(newest) if seen.version >= *newest);
                (self.report)(if deleted { Change::Deleted(seen) } else { Change::Updated(seen) });
                if caught_up {
                    self.resume();
                }
            }
            Err(watcher::Error::WatchError(status)) if status.code == StatusCode::GONE => return Err(Error::gone()),
            Err(watcher::Error::WatchError(status)) => self.fail(&Error::refused(status.code, &status, None)),
            Err(watcher::Error::WatchFailed(kube::Error::ReadEvents(cause))) => {
                let cause = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source());
                let error = Error::Unreachable(cause.last().map(with_causes).unwrap_or_default());
                let keeps_breaking = self.failures > 1 && self.since.elapsed() < STEADY;
                match self.state {
                    State::Current if !keeps_breaking => self.state = State::Broken(error),
                    _ => self.fail(&error),
                }
            }
            // The cause can quote an object. The watcher would pass over the event, and so lose a change.
            Err(_) => return Err(Error::Unreachable("the server sent a list or an event that does not parse".into())),
        }
        Ok(())
    }

    /// Opens the watch at `uri`, however many attempts that takes.
    async fn open(&mut self, uri: &Uri, mut resuming: bool) -> Result<Chunks, Error> {
        let (client, kind, scope, mut retry_after) = (self.client, self.kind, self.scope, None);
        loop {
            if resuming {
                self.pause(retry_after).await;
            }
            let attempt = async {
                let found = if resuming { Some(check(client, kind, scope, uri).await?) } else { None };
                let replaced = client.link().replaced.clone().cancelled_owned();
                let accept = if scope.metadata_only { METADATA } else { JSON };
                Ok((
                    client.open(&uri.to_string(), accept, PLAIN, QUIET_AT_MOST).await?.take_until(replaced).boxed(),
                    found,
                ))
            };
            let opened = match &self.state {
                State::Broken(error) => timeout(GRACE, attempt).await.unwrap_or_else(|_| Err(error.clone())),
                _ => attempt.await,
            };
            match opened {
                Ok((body, found)) => {
                    if let Some((resource, newest)) = found {
                        let failed = matches!(self.state, State::Failed | State::CatchingUp(_));
                        self.state = if failed { State::CatchingUp(newest) } else { State::Current };
                        (self.report)(Change::Served(&Arc::new(resource)));
                    }
                    return Ok(body);
                }
                Err(error) if matches!(error, Error::NoSuchKind(_)) || matches!(error.code(), Some(404 | 410)) => {
                    return Err(error);
                }
                Err(error) => {
                    self.fail(&error);
                    (resuming, retry_after) = (true, error.retry_after());
                }
            }
        }
    }

    /// kube-runtime's own backoff starts afresh with each list, so a failing list would never slow down.
    async fn pause(&mut self, at_least: Option<Duration>) {
        if self.since.elapsed() >= STEADY {
            self.failures = 0;
        }
        sleep(backoff(self.failures, LONGEST_BACKOFF).max(at_least.unwrap_or_default())).await;
        (self.failures, self.since) = (self.failures.saturating_add(1), Instant::now());
    }

    fn listing(&mut self) {
        if !matches!(std::mem::replace(&mut self.state, State::Listing), State::Listing) {
            (self.report)(Change::Listing);
        }
    }

    fn fail(&mut self, error: &Error) {
        self.state = State::Failed;
        (self.report)(Change::Failed(error));
    }

    fn resume(&mut self) {
        self.state = State::Current;
        (self.report)(Change::Resumed);
    }
}

/// Whether the watch at `uri` can resume. A server that was restored or replaced accepts a version that it has not
/// reached, and then says nothing.
async fn check(client: &Client, kind: &Kind, scope: &Scope, uri: &Uri) -> Result<(Resource, Version), Error> {
    let resource = client.discover(kind).await?;
    let newest = client.newest(&resource, scope).await?;
    let mut query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let too_new = query.any(|(key, version)| key == "resourceVersion" && Version::from(&*version) > newest);
    if too_new { Err(Error::gone()) } else { Ok((resource, newest)) }
}

/// A watcher that sends each of its requests to `asks`, with a place for the reply's body.
fn events(
    resource: &Resource,
    scope: &Scope,
    asks: mpsc::UnboundedSender<(Uri, oneshot::Sender<Chunks>)>,
) -> impl Stream<Item = watcher::Result<Event<Raw>>> + use<> {
    let service = tower::service_fn(move |request: Request<kube::client::Body>| {
        let (reply, body) = oneshot::channel();
        _ = asks.send((request.into_parts().0.uri, reply));
        async { Ok::<_, BoxError>(Response::new(StreamBody::new(body.await?.map_ok(Frame::data)))) }
    });
    let config = watcher::Config {
        label_selector: Some(scope.labels.clone()).filter(|labels| !labels.is_empty()),
        field_selector: scope.fields(),
        timeout: Some(fastrand::u32(300..600)),
        page_size: None,
        ..watcher::Config::default()
    };
    watcher(kube::Api::namespaced_with(kube::Client::new(service, ""), &scope.namespace, resource), config)
}
