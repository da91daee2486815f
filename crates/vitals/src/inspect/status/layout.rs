//! What the tables of `status` have in common.

use jiff::Timestamp;

use crate::inspect::age::age;

const NARROW_CLUSTERS: usize = 3;

/// What a table shows.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each follows a flag")]
pub(super) struct TableLayout {
    pub(super) has_namespaces: bool,
    /// Whether to show what Karmada has stored, and what of that is stale.
    pub(super) has_stored_results: bool,
    /// A wide table has every cluster, and more columns.
    pub(super) is_wide: bool,
    /// An age would make a table that is printed again on each change differ every second.
    pub(super) has_dates: bool,
}

impl TableLayout {
    pub(super) fn since(self, since: Option<Timestamp>) -> String {
        match since {
            Some(since) if self.has_dates => since.to_string(),
            Some(since) => age(since, Timestamp::now()),
            None => String::new(),
        }
    }

    /// How many clusters one cell names.
    pub(super) fn shown_clusters(self) -> usize {
        if self.is_wide { usize::MAX } else { NARROW_CLUSTERS }
    }
}
