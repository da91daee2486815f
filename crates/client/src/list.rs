//! Reading a list in pages of about a mebibyte each.
//!
//! A server limits a page by its number of items, and their size is not known beforehand. So the first page is short,
//! and the size of each page sets the limit for the next.

use std::io::Read;

use bytes::Bytes;
use flate2::read::GzDecoder;
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use vitals_core::Version;

use crate::{
    error::Error,
    object::RawObject,
    page_permit::PagePermit,
    reader::Reader,
    request::{Get, JSON, METADATA_LIST},
    resource::{Resource, Scope},
};

/// The limit for the first page, in items.
pub(crate) const FIRST_LIMIT: usize = 8;
const HIGHEST_LIMIT: usize = 500;
/// The factor by which the limit may grow from one page to the next, and by which it falls after an oversized page.
const LIMIT_FACTOR: usize = 8;
/// The size that a page should have.
const PAGE_BYTES: usize = 1 << 20;
/// Large items can follow small ones. A page that passes this size is given up, and asked for again in parts.
const OVERSIZED_BYTES: usize = 8 * PAGE_BYTES;

/// After the first page, the limit is this low only if the items are large. The network is then the bottleneck, so
/// compression pays.
const HIGHEST_LIMIT_FOR_GZIP: usize = 32;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The size of the largest object that an API server accepts.
const LARGEST_OBJECT_BYTES: u64 = 3 << 20;
const MOST_DECOMPRESSED_BYTES: u64 = HIGHEST_LIMIT_FOR_GZIP as u64 * LARGEST_OBJECT_BYTES;

#[derive(Deserialize)]
struct List<'a> {
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ListMeta {
    resource_version: Version,
    r#continue: String,
}

/// One page, still unparsed.
pub(crate) struct Page {
    pub(crate) json: Bytes,
    /// The limit that should give the next page the right size.
    pub(crate) next_limit: usize,
}

/// Calls `each` with the objects in the page at `token`, and gives the next page's token.
///
/// A token is the page's limit, a space, and the server's `continue`. It is empty before the first page and after the
/// last.
pub(crate) async fn read_page(
    reader: Reader<'_>,
    resource: &Resource,
    scope: &Scope,
    token: &str,
    mut each: impl FnMut(RawObject<'_>),
) -> Result<String, Error> {
    let (limit, server_token) = token.split_once(' ').unwrap_or_default();
    let limit = limit.parse().unwrap_or(scope.first_page.unwrap_or(FIRST_LIMIT));
    let path = resource.list_path(scope, &[("continue", server_token)]);
    let page = fetch_page(reader, &path, scope, limit).await?;

    let list: List<'_> = serde_json::from_slice(&page.json)?;
    for item in list.items.unwrap_or_default() {
        if let Some(object) = RawObject::parse_or_skip(item) {
            each(object);
        }
    }
    if list.metadata.r#continue.is_empty() {
        return Ok(String::new());
    }
    Ok(format!("{} {}", page.next_limit, list.metadata.r#continue))
}

/// Reads at most `limit` items at `path`, which must have a query. It reads fewer if so many would be oversized.
pub(crate) async fn fetch_page(reader: Reader<'_>, path: &str, scope: &Scope, mut limit: usize) -> Result<Page, Error> {
    let mut permit = PagePermit::acquire(scope).await;
    loop {
        if let Some(body) = download_unless_oversized(reader, path, scope, limit, &mut permit).await? {
            let json = decompress(body)?;
            let next_limit = next_limit(limit, json.len(), scope);
            return Ok(Page { json: json.into(), next_limit });
        }
        limit = limit.div_ceil(LIMIT_FACTOR);
    }
}

/// Gives `None` as soon as the page turns out to be oversized. A page of one item is read whatever its size.
async fn download_unless_oversized(
    reader: Reader<'_>,
    path: &str,
    scope: &Scope,
    limit: usize,
    permit: &mut PagePermit,
) -> Result<Option<Vec<u8>>, Error> {
    let get = Get {
        path: &format!("{path}&limit={limit}"),
        accept: if scope.metadata_only { METADATA_LIST } else { JSON },
        allows_gzip: limit <= HIGHEST_LIMIT_FOR_GZIP,
    };
    let mut chunks = permit.during(reader.start(get)).await?;
    let mut body = Vec::new();
    while let Some(chunk) = permit.during(chunks.try_next()).await? {
        body.extend_from_slice(&chunk);
        if body.len() > OVERSIZED_BYTES && limit > 1 {
            return Ok(None);
        }
    }
    Ok(Some(body))
}

/// A server compresses only what is large. The first bytes tell whether it did, since JSON cannot begin as gzip does.
fn decompress(body: Vec<u8>) -> Result<Vec<u8>, Error> {
    if !body.starts_with(&GZIP_MAGIC) {
        return Ok(body);
    }
    let mut decoder = GzDecoder::new(body.as_slice()).take(MOST_DECOMPRESSED_BYTES);
    let mut json = Vec::new();
    decoder.read_to_end(&mut json).map_err(|error| Error::Unreachable(error.to_string()))?;
    Ok(json)
}

/// The limit for the page after one of `limit` items that took `bytes`.
fn next_limit(limit: usize, bytes: usize, scope: &Scope) -> usize {
    let fitting = limit * PAGE_BYTES / bytes.max(1);
    let highest = scope.longest_page.unwrap_or(HIGHEST_LIMIT).min(limit * LIMIT_FACTOR);
    fitting.clamp(1, highest)
}

/// The version that the server has reached.
pub(crate) async fn newest_version(reader: Reader<'_>, resource: &Resource, scope: &Scope) -> Result<Version, Error> {
    // With a label selector, the server might have to read every object to find one item.
    let any_labels = Scope { labels: String::new(), ..scope.clone() };
    let body = reader.read(&resource.list_path(&any_labels, &[("limit", "1")]), METADATA_LIST).await?;
    let list: List<'_> = serde_json::from_slice(&body)?;
    Ok(list.metadata.resource_version)
}
