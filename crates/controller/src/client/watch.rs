//! Following every object of a kind: list, watch, and list again when the watch cannot be resumed.

use std::{
    collections::HashSet,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};
use vitals_core::{Kind, Name, Version};

use super::{Client, Error, Resource, Scope, backoff, connection::Stream};

const PAGE: &str = "250";
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// Servers send a bookmark every minute. Without HTTP/2 pings, missing one is the only sign of a dead peer.
const QUIET_AT_MOST: Duration = Duration::from_secs(90);
/// A watch that lasted this long shows that the server works, and resets the backoff.
const STEADY: Duration = Duration::from_secs(5);

/// One object from a list, a watch or the reply to a write.
pub(crate) struct Seen<'a> {
    pub(crate) name: Name,
    pub(crate) version: Version,
    /// On a member object, the Work that it came from.
    pub(crate) work: Option<Name>,
    /// The whole object. In a list of a built-in kind it has no `apiVersion` or `kind`.
    pub(crate) json: &'a str,
}

/// What a watch reports.
pub(crate) enum Change<'a> {
    /// A list begins: what is known may be out of date.
    Listing,
    /// The server serves the kind like this. Sent before a list and after each reconnection, since a server closes
    /// its watches when a CRD changes.
    Served(&'a Arc<Resource>),
    /// An object of the list.
    Listed(Seen<'a>),
    /// The list is complete, and any object that is not among these is gone.
    Synced(&'a HashSet<Name>),
    Updated(Seen<'a>),
    Deleted(Seen<'a>),
    /// Nothing is known until the next `Resumed` or `Synced`.
    Failed(&'a Error),
    /// After `Failed`: what was reported before holds again, and every change since has been or will be reported.
    Resumed,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Metadata {
    name: Arc<str>,
    namespace: Arc<str>,
    resource_version: Version,
    r#continue: String,
    annotations: Option<Link>,
}

#[derive(Deserialize)]
struct Link {
    #[serde(rename = "work.karmada.io/namespace")]
    namespace: Option<Arc<str>>,
    #[serde(rename = "work.karmada.io/name")]
    name: Option<Arc<str>>,
}

impl<'a> Seen<'a> {
    pub(crate) fn parse(json: &'a str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Object {
            metadata: Metadata,
        }
        let Object { metadata } = serde_json::from_str(json)?;
        Ok(Self {
            name: Name { namespace: metadata.namespace, name: metadata.name },
            version: metadata.resource_version,
            work: metadata.annotations.and_then(|link| Some(Name { namespace: link.namespace?, name: link.name? })),
            json,
        })
    }

    pub(crate) fn in_reply(body: &'a [u8]) -> Result<Self, Error> {
        Self::parse(str::from_utf8(body).unwrap_or_default())
    }
}

impl Client {
    /// Lists the objects in `scope`, a page at a time. Returns the version to watch from.
    pub(crate) async fn list(
        &self,
        resource: &Resource,
        scope: &Scope,
        mut each: impl FnMut(Seen<'_>),
    ) -> Result<Version, Error> {
        let mut token = String::new();
        loop {
            let metadata = self.fetch(resource, scope, &token, &mut each).await?;
            token = metadata.r#continue;
            if token.is_empty() {
                return Ok(metadata.resource_version);
            }
        }
    }

    /// Reads the page at `token`, which is empty for the first. Returns the next one's token, empty at the end.
    pub(crate) async fn page(
        &self,
        resource: &Resource,
        scope: &Scope,
        token: &str,
        each: impl FnMut(Seen<'_>),
    ) -> Result<String, Error> {
        Ok(self.fetch(resource, scope, token, each).await?.r#continue)
    }

    async fn fetch(
        &self,
        resource: &Resource,
        scope: &Scope,
        token: &str,
        mut each: impl FnMut(Seen<'_>),
    ) -> Result<Metadata, Error> {
        #[derive(Deserialize)]
        struct Page<'a> {
            metadata: Metadata,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let body = self.read(&resource.query(scope, &[("limit", PAGE), ("continue", token)])).await?;
        let page: Page = serde_json::from_slice(&body)?;
        for item in page.items.unwrap_or_default() {
            readable(&resource.kind, item).map(&mut each);
        }
        Ok(page.metadata)
    }

    /// Reports the objects in `scope` and every change to them, for ever.
    pub(crate) async fn watch(&self, kind: &Kind, scope: &Scope, mut report: impl FnMut(Change<'_>)) -> Infallible {
        let mut failures = 0;
        loop {
            let Err(error) = self.list_and_watch(kind, scope, &mut failures, &mut report).await;
            let expired = error.is(StatusCode::GONE);
            report(if expired { Change::Listing } else { Change::Failed(&error) });
            sleep(backoff(failures, LONGEST_BACKOFF).max(error.retry_after().unwrap_or_default())).await;
            failures += 1;
        }
    }

    async fn list_and_watch(
        &self,
        kind: &Kind,
        scope: &Scope,
        failures: &mut u32,
        report: &mut impl FnMut(Change<'_>),
    ) -> Result<Infallible, Error> {
        let mut resource = Arc::new(self.discover(kind).await?);
        report(Change::Served(&resource));
        report(Change::Listing);
        let mut present = HashSet::new();
        let listed = self.list(&resource, scope, |seen| {
            present.insert(seen.name.clone());
            report(Change::Listed(seen));
        });
        let mut version = listed.await?;
        report(Change::Synced(&present));
        drop(present);

        loop {
            let (started, seconds) = (Instant::now(), fastrand::u32(300..600).to_string());
            let parameters = [
                ("watch", "true"),
                ("allowWatchBookmarks", "true"),
                ("resourceVersion", version.as_str()),
                ("timeoutSeconds", &seconds),
            ];
            let stream = self.open(&resource.query(scope, &parameters)).await?;
            let ended = relay(stream, kind, &mut version, report).await;
            if started.elapsed() >= STEADY {
                *failures = 0;
            }
            ended?;
            sleep(backoff(*failures, LONGEST_BACKOFF)).await;
            *failures += 1;
            resource = Arc::new(self.discover(kind).await?);
            report(Change::Served(&resource));
        }
    }
}

/// Reports a watch's events until it ends. Success means that it can be resumed from `version`.
async fn relay(
    mut stream: Stream,
    kind: &Kind,
    version: &mut Version,
    report: &mut impl FnMut(Change<'_>),
) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Event<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        object: &'a RawValue,
    }
    let mut line = Vec::new();
    while let Ok(next) = timeout(QUIET_AT_MOST, stream.next()).await
        && let Some(bytes) = next?
    {
        let mut rest = &bytes[..];
        // Reading from a slice cannot fail.
        while std::io::BufRead::read_until(&mut rest, b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            let event: Event = serde_json::from_slice(&line)?;
            if event.r#type == "ERROR" {
                return Err(Error::refused(None, event.object.get().as_bytes(), None));
            }
            if let Some(seen) = readable(kind, event.object) {
                version.clone_from(&seen.version);
                match event.r#type {
                    "ADDED" | "MODIFIED" => report(Change::Updated(seen)),
                    "DELETED" => report(Change::Deleted(seen)),
                    _ => {}
                }
            }
            line.clear();
        }
    }
    Ok(())
}

fn readable<'a>(kind: &Kind, object: &'a RawValue) -> Option<Seen<'a>> {
    Seen::parse(object.get()).inspect_err(|error| tracing::warn!(%kind, "skipping an object: {error}")).ok()
}
