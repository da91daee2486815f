//! Listing objects as raw JSON, in pages whose length follows the size of their items.

use std::{io::Read, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use flate2::read::GzDecoder;
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};
use vitals_core::{Name, Version};

use super::{
    Client, Error, Resource, Scope,
    connection::{JSON, PLAIN, collect},
};

const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
pub(super) const FIRST_ITEMS: usize = 8;
const MOST_ITEMS: usize = 500;
/// The most by which one page's length differs from the last's.
const STEP: usize = 8;
const PAGE_BYTES: usize = 1 << 20;
/// Large items can follow small ones. A page that passes this size is given up, and asked for again in parts.
const MOST_PAGE_BYTES: usize = 8 * PAGE_BYTES;

/// A page is this short only if its items are large. The link is then the limit, so compressing it pays.
const FEW_ITEMS: usize = 32;
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// So many items of the largest size that an API server stores.
const MOST_PLAIN_BYTES: u64 = FEW_ITEMS as u64 * (3 << 20);

/// Hundreds of lists start together, and each holds a page in memory, so only a few pages are read at once.
static READERS: Semaphore = Semaphore::const_new(3);
/// A server that is quiet for this long gives up its turn, and goes on without.
const QUIET_IN_TURN: Duration = Duration::from_millis(500);
/// So does one whose page takes this long. Three pages that share a link of 10 Mbit/s take half of it.
const LONGEST_TURN: Duration = Duration::from_secs(5);

struct Turn {
    permit: Option<SemaphorePermit<'static>>,
    ends: Instant,
}

impl Turn {
    /// A list of one name needs none.
    async fn take(scope: &Scope) -> Self {
        let permit = if scope.name.is_empty() { READERS.acquire().await.ok() } else { None };
        Self { permit, ends: Instant::now() + LONGEST_TURN }
    }

    async fn during<T>(&mut self, step: impl Future<Output = T>) -> T {
        let mut step = pin!(step);
        if let Ok(done) = timeout_at(self.ends.min(Instant::now() + QUIET_IN_TURN), &mut step).await {
            return done;
        }
        self.permit = None;
        step.await
    }
}

/// One object from a list, a watch or the reply to a write.
pub struct RawObject<'a> {
    pub name: Name,
    pub version: Version,
    /// On a member object, the Work that it came from.
    pub work: Option<Name>,
    /// The whole object. In a list of a built-in kind it has no `apiVersion` or `kind`.
    pub json: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Metadata {
    name: Arc<str>,
    namespace: Arc<str>,
    resource_version: Version,
    r#continue: String,
    annotations: Option<WorkName>,
}

#[derive(Deserialize)]
struct WorkName {
    #[serde(rename = "work.karmada.io/namespace")]
    namespace: Option<Arc<str>>,
    #[serde(rename = "work.karmada.io/name")]
    name: Option<Arc<str>>,
}

impl<'a> RawObject<'a> {
    pub fn parse(json: &'a str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Object {
            metadata: Metadata,
        }
        let Object { metadata } = serde_json::from_str(json)?;
        Ok(Self {
            name: Name { namespace: metadata.namespace, name: metadata.name },
            version: metadata.resource_version,
            work: metadata.annotations.and_then(|work| Some(Name { namespace: work.namespace?, name: work.name? })),
            json,
        })
    }

    pub fn in_reply(body: &'a [u8]) -> Result<Self, Error> {
        Self::parse(str::from_utf8(body).unwrap_or_default())
    }

    /// One bad item does not fail its list.
    pub(super) fn or_skip(item: &'a RawValue) -> Option<Self> {
        Self::parse(item.get()).inspect_err(|error| tracing::warn!("skipping an object: {error}")).ok()
    }
}

impl Client {
    /// Lists the objects in `scope`, a page at a time.
    pub async fn list(
        &self,
        resource: &Resource,
        scope: &Scope,
        mut each: impl FnMut(RawObject<'_>),
    ) -> Result<(), Error> {
        let mut token = self.page(resource, scope, "", &mut each).await?;
        while !token.is_empty() {
            token = self.page(resource, scope, &token, &mut each).await?;
        }
        Ok(())
    }

    /// Reads the page at `token`, which is empty for the first. Returns the next one's token, empty at the end.
    pub async fn page(
        &self,
        resource: &Resource,
        scope: &Scope,
        token: &str,
        each: impl FnMut(RawObject<'_>),
    ) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Page<'a> {
            metadata: Metadata,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        // Our token is the page's length, and then the server's token.
        let (limit, token) = token.split_once(' ').unwrap_or_default();
        let mut limit = limit.parse().unwrap_or(scope.first_page.unwrap_or(FIRST_ITEMS));
        let body = self.fetch(&resource.list_path(scope, &[("continue", token)]), scope, &mut limit).await?;
        let Page { metadata, items } = serde_json::from_slice(&body)?;
        items.into_iter().flatten().filter_map(RawObject::or_skip).for_each(each);
        Ok(if metadata.r#continue.is_empty() { String::new() } else { format!("{limit} {}", metadata.r#continue) })
    }

    /// Reads at most `limit` items at `query`, and sets `limit` for the next page.
    pub(super) async fn fetch(&self, query: &str, scope: &Scope, limit: &mut usize) -> Result<Bytes, Error> {
        let accept = if scope.metadata_only { METADATA_LIST } else { JSON };
        let mut turn = Turn::take(scope).await;
        'ask: loop {
            let encoding = if *limit <= FEW_ITEMS { "gzip" } else { PLAIN };
            let mut chunks = turn.during(self.start_read(&format!("{query}&limit={limit}"), accept, encoding)).await?;
            let mut page = Vec::new();
            while let Some(chunk) = turn.during(chunks.try_next()).await? {
                page.extend_from_slice(&chunk);
                if page.len() > MOST_PAGE_BYTES && *limit > 1 {
                    *limit = limit.div_ceil(STEP);
                    continue 'ask;
                }
            }
            // A server compresses only what is large, and JSON cannot begin as gzip does.
            if page.starts_with(&GZIP) {
                let mut plain = Vec::new();
                let inflated = GzDecoder::new(&*page).take(MOST_PLAIN_BYTES).read_to_end(&mut plain);
                page = inflated.map(|_| plain).map_err(|error| Error::Unreachable(error.to_string()))?;
            }
            *limit = (*limit * PAGE_BYTES / page.len().max(1))
                .clamp(1, scope.longest_page.unwrap_or(MOST_ITEMS).min(*limit * STEP));
            return Ok(page.into());
        }
    }

    /// The version that the server has reached. Labels are left out, since they could make it read every object.
    pub(super) async fn newest(&self, resource: &Resource, scope: &Scope) -> Result<Version, Error> {
        let query = resource.list_path(&Scope { labels: String::new(), ..scope.clone() }, &[("limit", "1")]);
        Ok(RawObject::in_reply(&collect(self.start_read(&query, METADATA_LIST, PLAIN).await?).await?)?.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_page_that_keeps_arriving_slowly_gives_up_its_turn() {
        static READER: Semaphore = Semaphore::const_new(1);
        let began = Instant::now();
        let mut turn = Turn { permit: READER.acquire().await.ok(), ends: began + LONGEST_TURN };
        for _ in 0..20 {
            turn.during(tokio::time::sleep(Duration::from_millis(400))).await;
            assert_eq!(READER.available_permits() == 1, began.elapsed() > LONGEST_TURN);
        }
    }
}
