//! Running a watch: sending the watcher's requests, passing its events on, and starting over when it cannot go on.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use futures::StreamExt;
use http::{StatusCode, Uri};
use kube::runtime::watcher::{Error as WatcherError, Event};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tracing::Instrument;
use vitals_core::{Kind, Version};

use super::{
    change::Change,
    object::WatchedObject,
    progress::{Phase, Progress},
    watcher::{self, WatcherEvent},
};
use crate::{
    backoff::backoff,
    body::Chunks,
    discovery::discover,
    error::{Error, with_causes},
    list::{FIRST_LIMIT, fetch_page, newest_version},
    reader::Reader,
    request::{Get, JSON, METADATA},
    resource::{Resource, Scope},
};

const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// Servers send a bookmark every minute. Without HTTP/2 pings, a missing bookmark is the only sign of a dead peer.
const LONGEST_SILENCE: Duration = Duration::from_secs(90);
/// An attempt that lasts this long shows that the server works, and resets the backoff.
const STEADY_AFTER: Duration = Duration::from_secs(5);
/// A broken connection is not reported if the watch opens again this quickly.
const REOPEN_WITHIN: Duration = Duration::from_secs(3);
/// A resumed watch starts with the events that it missed. Their end may be marked by nothing but a pause this long.
const CAUGHT_UP_AFTER: Duration = Duration::from_millis(500);

/// One watch, from its first list on. `R` is the caller's function, which takes the reports.
pub(crate) struct Watch<'a, R> {
    target: Target<'a>,
    progress: Progress<R>,
    attempts: Attempts,
}

impl<'a, R: FnMut(Change<'_>)> Watch<'a, R> {
    pub(crate) fn new(reader: Reader<'a>, kind: &'a Kind, scope: &'a Scope, report: R) -> Self {
        Self {
            target: Target { reader, kind, scope },
            progress: Progress::new(report),
            attempts: Attempts { failures: 0, latest_began: Instant::now() },
        }
    }

    pub(crate) async fn run(mut self) -> Infallible {
        loop {
            let address = self.target.reader.server.pools().address.clone();
            let span = tracing::info_span!("watch", kind = %self.target.kind, server = %address);
            Box::pin(self.run_once().instrument(span)).await;
        }
    }

    /// Lists and watches for as long as that works. Then it reports why it stopped, and pauses.
    async fn run_once(&mut self) {
        let Err(error) = self.list_and_watch().await;
        if error.is(StatusCode::GONE) {
            self.progress.begin_list();
        } else {
            self.progress.failed(&error);
        }
        self.attempts.pause(error.retry_after()).await;
    }

    /// Lists, and then watches until only another list will do.
    async fn list_and_watch(&mut self) -> Result<Infallible, Error> {
        let Target { reader, kind, scope } = self.target;
        let origin = reader.server.pools().origin.clone();
        let resource = Arc::new(discover(reader, kind).await?);
        self.progress.served(&resource);

        let (sender, mut requests) = mpsc::unbounded_channel();
        let mut events = pin!(watcher::events(&resource, scope, sender));
        let mut cursor = Cursor { page_limit: FIRST_LIMIT, has_watched: false };
        loop {
            let is_catching_up = matches!(self.progress.phase(), Phase::CatchingUp(_));
            tokio::select! {
                biased;
                Some(event) = events.next() => self.handle(event)?,
                Some(request) = requests.recv() => {
                    let body = self.send(&request.uri, &mut cursor).await?;
                    if reader.server.pools().origin != origin {
                        // The kubeconfig may now name another cluster.
                        return Err(Error::gone());
                    }
                    // The watcher lives as long as this loop does, so it is still waiting for the body.
                    request.reply.send(body).ok();
                }
                () = sleep(CAUGHT_UP_AFTER), if is_catching_up => self.progress.caught_up(),
            }
        }
    }

    /// Passes one of the watcher's events on. An error means that a new list is needed.
    fn handle(&mut self, event: WatcherEvent) -> Result<(), Error> {
        match event {
            Ok(event) => self.handle_success(&event),
            Err(WatcherError::WatchError(status)) if status.code == StatusCode::GONE => return Err(Error::gone()),
            Err(WatcherError::WatchError(status)) => self.progress.failed(&Error::refused(status.code, &status, None)),
            Err(WatcherError::WatchFailed(kube::Error::ReadEvents(cause))) => {
                let error = Error::Unreachable(root_cause(&cause));
                if self.attempts.keep_failing() {
                    self.progress.failed(&error);
                } else {
                    self.progress.interrupted(error);
                }
            }
            // The watcher would pass over the event, and so lose a change. Its error can quote an object, so that is
            // left out.
            Err(_) => return Err(Error::Unreachable("the server sent a list or an event that does not parse".into())),
        }
        Ok(())
    }

    fn handle_success(&mut self, event: &Event<WatchedObject>) {
        match event {
            Event::Init => self.progress.begin_list(),
            Event::InitApply(object) => {
                if let Some(object) = object.as_raw() {
                    self.progress.listed(object);
                }
            }
            Event::InitDone => self.progress.end_list(),
            Event::Apply(object) => {
                if let Some(object) = object.as_raw() {
                    self.progress.changed(object, Change::Updated);
                }
            }
            Event::Delete(object) => {
                if let Some(object) = object.as_raw() {
                    self.progress.changed(object, Change::Deleted);
                }
            }
        }
    }

    /// Sends the watcher's request, which is for a page during a list, and otherwise for a watch.
    async fn send(&mut self, uri: &Uri, cursor: &mut Cursor) -> Result<Chunks, Error> {
        if matches!(self.progress.phase(), Phase::Listing) {
            let page = fetch_page(self.target.reader, &uri.to_string(), self.target.scope, cursor.page_limit).await?;
            cursor.page_limit = page.next_limit;
            return Ok(futures::stream::iter([Ok(page.json)]).boxed());
        }
        if cursor.has_watched {
            return self.resume(uri, None).await;
        }
        cursor.has_watched = true;
        self.open_after_list(uri).await
    }

    /// Opens the first watch after a list. The server has only just answered, so there is no pause and no check.
    async fn open_after_list(&mut self, uri: &Uri) -> Result<Chunks, Error> {
        match self.target.open(uri).await {
            Ok(events) => Ok(events),
            Err(error) if needs_new_list(&error) => Err(error),
            Err(error) => {
                self.progress.failed(&error);
                self.resume(uri, error.retry_after()).await
            }
        }
    }

    /// Opens the watch at `uri` again, however many attempts that takes, unless a new list is needed. It first pauses,
    /// for at least `retry_after`.
    async fn resume(&mut self, uri: &Uri, mut retry_after: Option<Duration>) -> Result<Chunks, Error> {
        loop {
            self.attempts.pause(retry_after).await;
            let attempt = self.target.check_and_open(uri);
            let outcome = match self.progress.phase() {
                Phase::Interrupted(error) => {
                    timeout(REOPEN_WITHIN, attempt).await.unwrap_or_else(|_| Err(error.clone()))
                }
                _ => attempt.await,
            };
            match outcome {
                Ok(reopened) => {
                    self.progress.reopened(reopened.resource, reopened.newest);
                    return Ok(reopened.events);
                }
                Err(error) if needs_new_list(&error) => return Err(error),
                Err(error) => {
                    self.progress.failed(&error);
                    retry_after = error.retry_after();
                }
            }
        }
    }
}

/// How far one watcher has got with its requests.
struct Cursor {
    /// The limit for the next page of its list.
    page_limit: usize,
    /// Whether it has asked for a watch before.
    has_watched: bool,
}

/// What is watched, and on which server.
#[derive(Clone, Copy)]
struct Target<'a> {
    reader: Reader<'a>,
    kind: &'a Kind,
    scope: &'a Scope,
}

/// A watch that is open again, with what the server said just before.
struct Reopened {
    events: Chunks,
    resource: Resource,
    newest: Version,
}

impl Target<'_> {
    /// Opens the watch at `uri`. Its body ends when the client's pools are replaced, so that it moves to the new ones.
    async fn open(self, uri: &Uri) -> Result<Chunks, Error> {
        let server = self.reader.server;
        let pools_replaced = server.pools().replaced.clone().cancelled_owned();
        let accept = if self.scope.metadata_only { METADATA } else { JSON };
        let events = server.open(Get::uncompressed(&uri.to_string(), accept), LONGEST_SILENCE).await?;
        Ok(events.take_until(pools_replaced).boxed())
    }

    /// Opens the watch at `uri`, if the server has reached the version that it resumes from. A server that was restored
    /// or replaced would accept a version that it has not reached, and then say nothing.
    async fn check_and_open(self, uri: &Uri) -> Result<Reopened, Error> {
        let resource = discover(self.reader, self.kind).await?;
        let newest = newest_version(self.reader, &resource, self.scope).await?;
        if resumes_from(uri).is_some_and(|version| version > newest) {
            return Err(Error::gone());
        }
        let events = self.open(uri).await?;
        Ok(Reopened { events, resource, newest })
    }
}

/// The backoff between attempts to list or to watch. kube-runtime's own starts afresh with each list, so with that one
/// a failing list would never slow down.
struct Attempts {
    /// How many attempts in a row ended before they were steady.
    failures: u32,
    latest_began: Instant,
}

impl Attempts {
    /// Waits until the next attempt is due, and for no less than `at_least`.
    async fn pause(&mut self, at_least: Option<Duration>) {
        if self.latest_was_steady() {
            self.failures = 0;
        }
        let pause = backoff(self.failures, LONGEST_BACKOFF).max(at_least.unwrap_or_default());
        sleep(pause).await;
        self.failures = self.failures.saturating_add(1);
        self.latest_began = Instant::now();
    }

    fn keep_failing(&self) -> bool {
        self.failures > 1 && !self.latest_was_steady()
    }

    fn latest_was_steady(&self) -> bool {
        self.latest_began.elapsed() >= STEADY_AFTER
    }
}

/// Whether a watch that failed to open like this can never resume.
fn needs_new_list(error: &Error) -> bool {
    matches!(error, Error::NoSuchKind(_)) || error.is(StatusCode::NOT_FOUND) || error.is(StatusCode::GONE)
}

/// The `resourceVersion` in the query of a watch.
fn resumes_from(uri: &Uri) -> Option<Version> {
    let mut parameters = form_urlencoded::parse(uri.query()?.as_bytes());
    let (_, version) = parameters.find(|(name, _)| name == "resourceVersion")?;
    Some(Version::from(&*version))
}

/// The innermost cause of a broken stream. The errors around that one only say that a body could not be read.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let mut cause = error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    with_causes(cause)
}
