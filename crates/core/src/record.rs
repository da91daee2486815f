//! The record of kinds: what Vitals must remember across restarts, stored in one `ConfigMap`.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Kind, Name, RuleId, RuleSource, Settings, mass_failover::Count};

const FORMAT_VERSION: &str = "1";
/// How much of the 1 MiB of a `ConfigMap` the sources of accepted rules may take. Those that do not fit are left out.
const ROOM_FOR_SOURCES: usize = 400 << 10;

/// Stands for a rule's digest while its sweep is unfinished. No rule has it, so the next leader sweeps again.
pub const SWEEPING: &str = "sweeping";

/// The kinds for which Vitals has a rule to remember.
pub type Record = BTreeMap<Kind, KindRecord>;

/// The `ConfigMap` in which the controller that holds this `lease` keeps its record.
pub fn config_map_name(lease: &Name) -> Name {
    Name::new(&lease.namespace, &format!("{}-kinds", lease.name))
}

/// What is remembered of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct KindRecord {
    /// By operation, the digest of the script or webhook that every object has been evaluated with, or [`SWEEPING`].
    pub rules: BTreeMap<String, Arc<str>>,
    /// The last health rule that was let through, unless that is Karmada's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) accepted_health: Option<RuleId>,
    /// What it takes to run that rule beside a newer one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) accepted_source: Option<Arc<RuleSource>>,
    /// The confirmations by generation that were last seen on the kind's rules.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) confirmations: Vec<String>,
    /// The hold on a health rule that is not accepted yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<HeldRule>,
}

impl KindRecord {
    /// The last health rule that was let through.
    pub fn accepted(&self) -> RuleId {
        self.accepted_health.clone().unwrap_or_default()
    }
}

/// A health rule that may start a mass failover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldRule {
    /// The rule.
    #[serde(rename = "digest")]
    pub rule: RuleId,
    /// The count that users have been told of; absent while it is being taken.
    pub count: Option<Count>,
    /// The confirmations by generation that are older than the rule, and so are not meant for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) spent: Vec<String>,
    /// Whether another rule was held before this one, and was never accepted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) after_withdrawal: bool,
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

/// One kind in the JSON list under the key `kinds`.
#[derive(Serialize, Deserialize)]
struct Row {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    entry: KindRecord,
}

/// What the leader notes beside the record, under keys that earlier releases pass over. Losing it loses no result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The leader's flags, if a leader has noted them.
    pub leader: Option<Settings>,
}

impl Notes {
    /// Reads the notes from a `ConfigMap`'s data.
    pub fn decode(data: &BTreeMap<String, String>) -> Self {
        Self { leader: data.get("leader").and_then(|text| serde_json::from_str(text).ok()) }
    }

    /// The notes as entries of a `ConfigMap`'s data.
    pub fn encode(&self) -> impl Iterator<Item = (String, String)> {
        self.leader.iter().map(|leader| ("leader".into(), serde_json::json!(leader).to_string()))
    }
}

/// Reads a record from a `ConfigMap`'s data.
pub fn decode(data: &BTreeMap<String, String>) -> Result<Record, Unreadable> {
    let text_under = |key: &str| data.get(key).map(String::as_str).unwrap_or_default();
    let version = text_under("formatVersion");
    if version != FORMAT_VERSION {
        return Err(Unreadable::Version(version.into()));
    }
    let rows: Vec<Row> = serde_json::from_str(text_under("kinds"))?;
    Ok(rows.into_iter().map(|row| (row.kind, row.entry)).collect())
}

/// A record as a `ConfigMap`'s data.
pub fn encode(record: &Record) -> BTreeMap<String, String> {
    let mut rows = Vec::new();
    let mut room = ROOM_FOR_SOURCES;
    for (kind, entry) in record {
        let mut entry = entry.clone();
        let source_size = serde_json::json!(entry.accepted_source).to_string().len();
        if source_size <= room {
            room -= source_size;
        } else {
            entry.accepted_source = None;
        }
        rows.push(Row { kind: kind.clone(), entry });
    }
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
    fn format_1_opens_with_its_rules_and_its_hold() {
        let record = decode(&data("1", VERSION_1)).unwrap();
        let count = Count { turning: 12, healthy: 20, unknown: 0 };
        let entry = KindRecord {
            rules: [("AggregateStatus".into(), "aa".into()), ("InterpretHealth".into(), SWEEPING.into())].into(),
            accepted_health: Some(RuleId::new("bb")),
            hold: Some(HeldRule {
                rule: RuleId::new("cc"),
                count: Some(count),
                spent: Vec::new(),
                after_withdrawal: false,
            }),
            ..KindRecord::default()
        };
        assert_eq!(record, [(Kind::new("example.com/v1", "Widget"), entry)].into());
        assert_eq!(decode(&encode(&record)).unwrap(), record);
    }

    #[test]
    fn long_scripts_do_not_overfill_the_config_map() {
        let source = Arc::new(RuleSource { script: Some("-".repeat(100_000)), ..RuleSource::default() });
        let entry = KindRecord {
            accepted_health: Some(RuleId::new("a")),
            accepted_source: Some(source),
            ..KindRecord::default()
        };
        let record: Record = (0..20).map(|number| (Kind::new("v1", &format!("K{number}")), entry.clone())).collect();
        let read = decode(&encode(&record)).unwrap();
        assert_eq!(read.values().filter(|entry| entry.accepted_health.is_some()).count(), 20);
        assert_eq!(read.values().filter(|entry| entry.accepted_source.is_some()).count(), 4);
    }

    #[test]
    fn a_later_format_and_a_damaged_record_are_refused() {
        assert!(matches!(decode(&data("2", "[]")), Err(Unreadable::Version(_))));
        assert!(matches!(decode(&data("1", "[{")), Err(Unreadable::Damaged(_))));
    }
}
