//! The record of kinds: what Vitals must remember across restarts, stored in one `ConfigMap`.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Kind, Version, decide::Settings, rollout::Tally};

const FORMAT_VERSION: &str = "1";

/// Stands for a rule's digest while its sweep is unfinished. No rule has it, so the next leader sweeps again.
pub const SWEEPING: &str = "sweeping";

/// The kinds that scripts or webhooks have a part in.
pub type Record = BTreeMap<Kind, Entry>;

/// What is remembered of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Entry {
    /// By operation, the digest of the script or webhook that every object has been evaluated with, or [`SWEEPING`].
    pub rules: BTreeMap<String, Arc<str>>,
    /// The digest of the last health script that was let through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted_health: Option<Arc<str>>,
    /// The hold on a health script that is not accepted yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
}

/// A health script whose sweep may start a mass failover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    /// The script's digest.
    pub digest: Arc<str>,
    /// The generation of its customization.
    pub generation: i64,
    /// The count that led to the hold; absent while it is being taken.
    pub count: Option<Count>,
    /// By cluster, the newest member object at the time of the edit. Any newer one has changed since, and is not held.
    pub member_versions: BTreeMap<Arc<str>, Version>,
}

impl Hold {
    /// Whether a member object at `version` is as it was when the script was edited.
    pub fn covers(&self, cluster: &str, version: &Version) -> bool {
        self.member_versions.get(cluster).is_none_or(|newest| version <= newest)
    }
}

/// Among the Healthy placements of bindings with application failover, how many a script would turn Unhealthy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    /// Those that would turn.
    pub turning: u32,
    /// All of them.
    pub healthy: u32,
}

/// When a sweep is held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// At least this many placements would turn Unhealthy,
    pub placements: u32,
    /// and they are more than this share of the Healthy ones.
    pub fraction: f64,
}

impl Threshold {
    /// Whether `count` is a mass failover.
    pub fn holds(self, count: Count) -> bool {
        count.turning >= self.placements && f64::from(count.turning) > self.fraction * f64::from(count.healthy)
    }
}

/// A record that this release cannot read.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    /// A later release wrote it.
    #[error("it has format version {0:?}, and this release reads {FORMAT_VERSION}")]
    Version(String),
    /// It was damaged.
    #[error("its key `kinds` does not parse: {0}")]
    Damaged(#[from] serde_json::Error),
}

#[derive(Serialize, Deserialize)]
struct Row {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    entry: Entry,
}

/// What the leader notes beside the record, under keys that earlier releases pass over. Losing it loses no result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// Its flags, if a leader has noted them.
    pub leader: Option<Settings>,
    /// By kind, what a rule that is neither held nor accepted yet has been let turn.
    pub tallies: Vec<(Kind, Tally)>,
}

impl Notes {
    /// Reads the notes from a `ConfigMap`'s data.
    pub fn decode(data: &BTreeMap<String, String>) -> Self {
        let text = |key: &str| data.get(key).map(String::as_str).unwrap_or_default();
        Self {
            leader: serde_json::from_str(text("leader")).ok(),
            tallies: serde_json::from_str(text("tallies")).unwrap_or_default(),
        }
    }

    /// The keys that hold them.
    pub fn encode(&self) -> impl Iterator<Item = (String, String)> {
        let leader = self.leader.as_ref().map(|leader| ("leader", serde_json::json!(leader)));
        let tallies = (!self.tallies.is_empty()).then(|| ("tallies", serde_json::json!(self.tallies)));
        leader.into_iter().chain(tallies).map(|(key, value)| (key.into(), value.to_string()))
    }
}

/// Reads a record from a `ConfigMap`'s data.
pub fn decode(data: &BTreeMap<String, String>) -> Result<Record, Unreadable> {
    let key = |key: &str| data.get(key).map(String::as_str).unwrap_or_default();
    if key("formatVersion") != FORMAT_VERSION {
        return Err(Unreadable::Version(key("formatVersion").into()));
    }
    let rows: Vec<Row> = serde_json::from_str(key("kinds"))?;
    Ok(rows.into_iter().map(|row| (row.kind, row.entry)).collect())
}

/// A record as a `ConfigMap`'s data.
pub fn encode(record: &Record) -> BTreeMap<String, String> {
    let rows: Vec<_> = record.iter().map(|(kind, entry)| Row { kind: kind.clone(), entry: entry.clone() }).collect();
    let kinds = format!("{:#}", serde_json::json!(rows));
    [("formatVersion".into(), FORMAT_VERSION.into()), ("kinds".into(), kinds)].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Released programs have stored this. It must open in every later release.
    const VERSION_1: &str = r#"[{
        "apiVersion": "example.com/v1", "kind": "Widget",
        "rules": {"AggregateStatus": "aa", "InterpretHealth": "sweeping"}, "acceptedHealth": "bb",
        "hold": {"digest": "cc", "generation": 4, "count": {"turning": 12, "healthy": 20}, "memberVersions": {"east": "77"}}
    }]"#;

    fn data(version: &str, kinds: &str) -> BTreeMap<String, String> {
        [("formatVersion".into(), version.into()), ("kinds".into(), kinds.into())].into()
    }

    #[test]
    fn format_1_opens_whole_and_is_written_back_the_same() {
        let record = decode(&data("1", VERSION_1)).unwrap();
        let parsed = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(parsed(&encode(&record)["kinds"]), parsed(VERSION_1));
    }

    #[test]
    fn a_later_format_and_a_damaged_record_are_refused() {
        assert!(matches!(decode(&data("2", "[]")), Err(Unreadable::Version(_))));
        assert!(matches!(decode(&data("1", "[{")), Err(Unreadable::Damaged(_))));
    }

    #[test]
    fn a_hold_needs_the_number_and_more_than_the_share() {
        let holds = |turning, healthy| Threshold { placements: 10, fraction: 0.5 }.holds(Count { turning, healthy });
        assert_eq!([holds(9, 9), holds(10, 20), holds(10, 19)], [false, false, true]);
    }
}
