//! Reading again, by pages, the objects that a sweep needs and the index has not kept.
//!
//! A sweep goes through its keys in about the order of a list, so one list of each source, read a little ahead, serves it.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use parking_lot::Mutex;
use vitals_core::Name;

use crate::index::{Cached, Source};
use vitals_client::{Client, Resource, Scope};

/// How many objects all the sources together read ahead, and the bounds for each.
const AHEAD: usize = 8000;
const PAGE: (usize, usize) = (12, 250);
/// After this many objects in a row that the list has already passed, the sweep has begun another round.
const MISSES: u32 = 4;

#[derive(Default)]
pub(super) struct Pages(Mutex<HashMap<Source, Arc<tokio::sync::Mutex<Cursor>>>>);

#[derive(Default)]
struct Cursor {
    /// What is left of the last two pages.
    pages: VecDeque<HashMap<Name, Cached>>,
    /// The last name that was read, and the next page's token, which is empty at the end.
    position: Option<(Name, String)>,
    misses: u32,
    /// When a page last failed to come.
    failed: Option<Instant>,
}

impl Pages {
    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }

    /// The object as a list of `source` has it, unless that fails or has passed it. `sources` lists may be read at once.
    pub(super) async fn find(
        &self,
        source: &Source,
        (client, resource, scope): (&Client, &Resource, &Scope),
        name: &Name,
        sources: usize,
    ) -> Option<Cached> {
        let cursor = self.0.lock().entry(source.clone()).or_default().clone();
        let asked = Instant::now();
        let cursor = &mut *cursor.lock().await;
        let length = if source.cluster.is_some() { (AHEAD / sources.max(1)).clamp(PAGE.0, PAGE.1) } else { PAGE.1 };
        let scope = Scope { longest_page: Some(length), ..scope.clone() };
        loop {
            if let Some(found) = cursor.pages.iter_mut().find_map(|page| page.remove(name)) {
                cursor.misses = 0;
                return Some(found);
            }
            if cursor
                .position
                .as_ref()
                .is_some_and(|(last, token)| token.is_empty() || last.cmp_as_listed(name).is_ge())
            {
                cursor.misses += 1;
                (cursor.misses >= MISSES).then(|| *cursor = Cursor::default());
                return None;
            }
            // Those who waited for a page that failed do not each wait out the server's silence in turn.
            if cursor.failed.is_some_and(|failed| failed >= asked) {
                return None;
            }
            let (mut last, token) = cursor.position.clone().unwrap_or_default();
            let mut page = HashMap::new();
            let read = client.page(resource, &scope, &token, |seen| {
                last = seen.name.clone();
                page.insert(last.clone(), Cached::new(&seen));
            });
            let token = match read.await {
                Ok(token) => token,
                Err(error) => {
                    cursor.failed = Some(Instant::now());
                    // The token stays good through a passing fault, which spares reading the earlier pages again.
                    if !error.is_transient() {
                        cursor.position = None;
                    }
                    return None;
                }
            };
            cursor.position = Some((last, token));
            cursor.pages.truncate(1);
            cursor.pages.push_front(page);
        }
    }
}
