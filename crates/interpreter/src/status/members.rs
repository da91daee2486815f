//! The statuses that a template's members report, as an aggregation gets them.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use vitals_core::{PlacementState, StatusItem, text::printable};

use super::read;

/// A member's status; null if it has none.
pub(crate) fn status_of(item: &StatusItem) -> &Value {
    item.status.as_ref().unwrap_or(&Value::Null)
}

/// Whether a member has said nothing: it has no Work yet, its object is gone, or no controller has looked at it.
pub(crate) fn is_silent(item: &StatusItem) -> bool {
    read::is_empty(status_of(item))
}

/// Whether the template is meant to stay in a member, and is not being evicted from it.
pub(crate) fn is_staying(item: &StatusItem, placement_state: &PlacementState) -> bool {
    !placement_state.leaving.contains(&item.cluster_name)
}

/// Names the cluster in an error about its status.
pub(crate) fn error_in(item: &StatusItem, error: &str) -> String {
    format!("in the status from cluster {}, {}", printable(&item.cluster_name), printable(error))
}

/// The member clusters of one template, those that have no status yet included.
#[derive(Clone, Copy)]
pub(crate) struct Members<'a> {
    pub(crate) items: &'a [StatusItem],
}

impl<'a> Members<'a> {
    /// The members that have a status.
    pub(crate) fn reporting(self) -> impl Iterator<Item = &'a StatusItem> {
        self.items.iter().filter(|item| !status_of(item).is_null())
    }

    /// The statuses of the members that have one.
    pub(crate) fn statuses(self) -> impl Iterator<Item = &'a Value> {
        self.reporting().map(status_of)
    }

    /// The values of one field, from the members that have it.
    pub(crate) fn values(self, field: &str) -> impl Iterator<Item = &'a Value> {
        self.statuses().map(move |status| &status[field]).filter(|value| !value.is_null())
    }

    /// Whether any member has this field.
    pub(crate) fn any_reports(self, field: &str) -> bool {
        self.values(field).next().is_some()
    }

    /// Whether any member has a status that passes the test.
    pub(crate) fn any(self, test: impl Fn(&Value) -> bool) -> bool {
        self.statuses().any(test)
    }

    /// Whether there are members, and every one has a status that passes the test.
    pub(crate) fn all(self, test: impl Fn(&Value) -> bool) -> bool {
        !self.items.is_empty() && self.items.iter().map(status_of).all(|status| !status.is_null() && test(status))
    }

    /// The names of the clusters whose status passes the test.
    pub(crate) fn clusters_where(self, test: impl Fn(&Value) -> bool) -> Vec<&'a str> {
        self.reporting().filter(|item| test(status_of(item))).map(|item| item.cluster_name.as_str()).collect()
    }

    /// The keys that any member has in the map at `path`.
    pub(crate) fn keys(self, path: &[&str]) -> BTreeSet<&'a str> {
        let entries = self.statuses().flat_map(|status| read::entries(read::at(status, path)));
        entries.map(|(key, _)| key.as_str()).collect()
    }

    /// Each member's count in a field of the map at `path`. An absent count is zero.
    pub(crate) fn counts(self, path: &[&str], field: &str) -> Result<Vec<i64>, String> {
        let count = |item| read::count(read::at(status_of(item), path), field).map_err(|error| error_in(item, &error));
        self.items.iter().map(count).collect()
    }

    /// The total of those counts. Counts are 32 bits wide in these APIs, so the total stops there.
    pub(crate) fn sum(self, path: &[&str], field: &str) -> Result<i64, String> {
        let total = self.counts(path, field)?.into_iter().fold(0, i64::saturating_add);
        Ok(total.min(i32::MAX.into()))
    }

    /// The totals of several fields of the map at `path`.
    pub(crate) fn sums<'f>(
        self,
        path: &[&str],
        fields: impl IntoIterator<Item = &'f str>,
    ) -> Result<Map<String, Value>, String> {
        let mut totals = Map::new();
        for field in fields {
            totals.insert(field.to_owned(), self.sum(path, field)?.into());
        }
        Ok(totals)
    }
}
