//! The members' statuses, and the ways to make one value of a field that each of them reports.

use std::{cmp::Reverse, collections::BTreeSet};

use serde_json::{Map, Value};
use vitals_core::{StatusItem, text::printable};

use super::{
    conditions,
    read::{self, Fields},
    shape,
};

/// How the members' values of one field become the template's. "First" and "last" are by the clusters' names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Merge {
    /// The total of a count.
    Sum,
    /// The total of a count that only some versions of the kind have; none if no member reports it.
    SumIfAny,
    /// The greatest count.
    Largest,
    /// The first value.
    First,
    /// The last value.
    Last,
    /// The last value that is not `""`, or else `""`.
    LastText,
    /// The last value that is not `""`, or else what the template has.
    LastKnown,
    /// The earliest time.
    Earliest,
    /// The latest time.
    Latest,
    /// All the lists, end to end.
    Concat,
    /// All the maps in one, the last value winning under each key.
    Union,
    /// One condition of each type: the worst, with a message that quotes its clusters.
    Worst,
}

/// Which fields merge in which way.
pub(super) type Plan = [(Merge, Fields)];

/// The member clusters of one template, those that have no status yet included.
#[derive(Clone, Copy)]
pub(super) struct Members<'a>(pub(super) &'a [StatusItem]);

/// A member's status; null if it has none.
pub(super) fn status_of(item: &StatusItem) -> &Value {
    item.status.as_ref().unwrap_or(&Value::Null)
}

/// Whether a member has said nothing: it has no Work yet, its object is gone, or no controller has looked at it.
pub(super) fn is_silent(item: &StatusItem) -> bool {
    shape::is_empty(status_of(item))
}

/// Names the cluster in an error about its status.
pub(super) fn blame(item: &StatusItem, error: &str) -> String {
    format!("in the status from cluster {}, {}", printable(&item.cluster_name), printable(error))
}

/// The first of the values with the greatest key.
pub(super) fn top<T, K: Ord>(values: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    values.min_by_key(|value| Reverse(key(value)))
}

/// The place of a state among `tiers`, listed in rising order and counted from 1. A state in none of them has 0.
pub(super) fn rank(state: &Value, tiers: &[Fields]) -> usize {
    tiers.iter().position(|tier| read::is_any(state, tier)).map_or(0, |index| index + 1)
}

impl<'a> Members<'a> {
    /// The members that have a status.
    pub(super) fn reporting(self) -> impl Iterator<Item = &'a StatusItem> {
        self.0.iter().filter(|item| !status_of(item).is_null())
    }

    /// The statuses that there are.
    pub(super) fn statuses(self) -> impl Iterator<Item = &'a Value> {
        self.reporting().map(status_of)
    }

    /// The values that there are of one field.
    pub(super) fn values(self, field: &str) -> impl Iterator<Item = &'a Value> {
        self.statuses().map(move |status| &status[field]).filter(|value| !value.is_null())
    }

    /// The entries of a list, from all members.
    pub(super) fn listed(self, field: &str) -> impl Iterator<Item = &'a Value> {
        self.values(field).flat_map(read::list)
    }

    /// Whether there are members, and every one has a status that passes the test.
    pub(super) fn all(self, test: impl Fn(&Value) -> bool) -> bool {
        !self.0.is_empty() && self.statuses().filter(|status| test(status)).count() == self.0.len()
    }

    /// The names of the clusters whose status passes the test.
    pub(super) fn clusters(self, test: impl Fn(&Value) -> bool) -> Vec<&'a str> {
        self.reporting().filter(|item| test(status_of(item))).map(|item| item.cluster_name.as_str()).collect()
    }

    /// The total of a count that lies under the fields `within`. Counts are 32 bits wide in these APIs, so
    /// it stops there.
    pub(super) fn sum(self, within: &[&str], field: &str) -> Result<i64, String> {
        Ok(self.fold(within, field, i64::saturating_add)?.min(i32::MAX.into()))
    }

    /// The totals of several such counts.
    pub(super) fn sums<'f>(
        self,
        within: &[&str],
        fields: impl IntoIterator<Item = &'f str>,
    ) -> Result<Map<String, Value>, String> {
        fields.into_iter().map(|field| Ok((field.to_owned(), self.sum(within, field)?.into()))).collect()
    }

    /// The keys that any member has in the map that lies under the fields `within`.
    pub(super) fn keys(self, within: &[&str]) -> BTreeSet<&'a str> {
        let entries = self.statuses().flat_map(|status| read::entries(read::at(status, within)));
        entries.map(|(key, _)| key.as_str()).collect()
    }

    fn fold(self, within: &[&str], field: &str, step: fn(i64, i64) -> i64) -> Result<i64, String> {
        self.0.iter().try_fold(0, |so_far, item| {
            let parent = read::at(status_of(item), within);
            Ok(step(so_far, read::count(parent, field).map_err(|error| blame(item, &error))?))
        })
    }

    /// One value for a field that the template has as `stored`; null for none.
    pub(super) fn merge(self, how: Merge, field: &str, stored: &Value) -> Result<Value, String> {
        let filled = self.values(field).filter(|value| *value != "");
        let chosen = match how {
            Merge::SumIfAny if self.values(field).next().is_none() => None,
            Merge::Sum | Merge::SumIfAny => return self.sum(&[], field).map(Value::from),
            Merge::Largest => return self.fold(&[], field, i64::max).map(Value::from),
            Merge::Concat => return Ok(self.listed(field).cloned().collect()),
            Merge::Union => return Ok(filled.flat_map(read::entries).map(|(k, v)| (k, v.clone())).collect()),
            Merge::Worst => return Ok(conditions::worst(self).into()),
            Merge::LastText => return Ok(filled.last().cloned().unwrap_or_else(|| "".into())),
            Merge::First => self.values(field).next(),
            Merge::Last => self.values(field).last(),
            Merge::LastKnown => filled.last().or(Some(stored)),
            Merge::Earliest => filled.min_by_key(|time| read::chronology(time)),
            Merge::Latest => top(filled, |time| read::chronology(time)),
        };
        Ok(chosen.cloned().unwrap_or_default())
    }
}
