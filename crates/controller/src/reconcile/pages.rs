//! Reading again, by pages, the objects that a sweep needs and the index has not kept.
//!
//! A sweep goes through its keys in about the order of a list, so one list of each collection, read a little ahead,
//! serves it.

use std::{collections::HashMap, sync::Arc, time::Instant};

use parking_lot::Mutex;
use vitals_client::{Client, Error, Resource, Scope};
use vitals_core::Name;

use crate::index::{Cached, Collection};

/// How many objects all the members together read ahead.
const AHEAD: usize = 8000;
const SHORTEST_PAGE: usize = 12;
const LONGEST_PAGE: usize = 250;
/// After this many objects in a row that the list has already passed, the sweep has begun another round.
const MISSES: u32 = 4;

/// One list for each collection.
#[derive(Default)]
pub(super) struct Pages(Mutex<HashMap<Collection, Arc<tokio::sync::Mutex<Cursor>>>>);

/// How to list one collection.
pub(super) struct Listing<'a> {
    pub(super) collection: &'a Collection,
    pub(super) client: &'a Client,
    pub(super) resource: &'a Resource,
    pub(super) scope: &'a Scope,
    /// How many collections may be listed at once.
    pub(super) collections: usize,
}

/// How far one list has been read.
#[derive(Default)]
struct Cursor {
    /// What is left of the last page, and of the one before it.
    last_page: HashMap<Name, Cached>,
    earlier_page: HashMap<Name, Cached>,
    /// `None` before the first page.
    position: Option<Position>,
    misses: u32,
    /// When a page last failed to come.
    failed_at: Option<Instant>,
}

#[derive(Clone, Default)]
struct Position {
    last_name: Name,
    /// Empty at the end of the list.
    continue_token: String,
}

impl Pages {
    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }

    /// The object as the list has it, unless that fails or has passed it.
    pub(super) async fn find(&self, listing: &Listing<'_>, name: &Name) -> Option<Cached> {
        let cursor = self.0.lock().entry(listing.collection.clone()).or_default().clone();
        let asked_at = Instant::now();
        let mut cursor = cursor.lock().await;
        loop {
            if let Some(found) = cursor.take(name) {
                return Some(found);
            }
            if cursor.has_passed(name) {
                cursor.note_miss();
                return None;
            }
            // Those who waited for a page that failed do not each wait out the server's silence in turn.
            if cursor.failed_at.is_some_and(|failed_at| failed_at >= asked_at) {
                return None;
            }
            if let Err(error) = cursor.read_page(listing).await {
                cursor.note_failure(&error);
                return None;
            }
        }
    }
}

impl Cursor {
    fn take(&mut self, name: &Name) -> Option<Cached> {
        let found = self.last_page.remove(name).or_else(|| self.earlier_page.remove(name))?;
        self.misses = 0;
        Some(found)
    }

    fn has_passed(&self, name: &Name) -> bool {
        let Some(position) = &self.position else { return false };
        position.continue_token.is_empty() || position.last_name.cmp_as_listed(name).is_ge()
    }

    fn note_miss(&mut self) {
        self.misses += 1;
        if self.misses >= MISSES {
            *self = Self::default();
        }
    }

    fn note_failure(&mut self, error: &Error) {
        self.failed_at = Some(Instant::now());
        // The token stays good through a passing fault, which spares reading the earlier pages again.
        if !error.is_transient() {
            self.position = None;
        }
    }

    async fn read_page(&mut self, listing: &Listing<'_>) -> Result<(), Error> {
        let length = match listing.collection.cluster {
            Some(_) => (AHEAD / listing.collections.max(1)).clamp(SHORTEST_PAGE, LONGEST_PAGE),
            None => LONGEST_PAGE,
        };
        let scope = Scope { longest_page: Some(length), ..listing.scope.clone() };
        let Position { mut last_name, continue_token } = self.position.clone().unwrap_or_default();
        let mut page = HashMap::new();
        let read = listing.client.page(listing.resource, &scope, &continue_token, |object| {
            last_name = object.name.clone();
            page.insert(object.name.clone(), Cached::new(&object));
        });
        let continue_token = read.await?;
        self.position = Some(Position { last_name, continue_token });
        self.earlier_page = std::mem::replace(&mut self.last_page, page);
        Ok(())
    }
}
