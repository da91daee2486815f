//! The conditions that say which revision is where. Each has JSON for its message.
//!
//! On a binding, the clusters that have the same to say share an entry:
//!
//! ```text
//! [{"clusters":["east","west"],"wanted":{"generation":2,"images":["web:2"]},"running":{"generation":1,"images":["web:1"]}}]
//! ```

use serde::{Deserialize, Serialize};

use super::on_binding::LONGEST_MESSAGE;
use crate::{
    condition::{self, Condition},
    revision::{CopyRevisions, Revision, Revisions},
    text::shortened,
};

const RUNNING: &str = "vitals.dev/Running";
const REVISIONS: &str = "vitals.dev/Revisions";
/// How much of a binding's message the clusters' past failures share.
const ROOM_FOR_FAILURES: usize = 8000;

#[derive(Serialize, Deserialize)]
struct SharedEntry {
    clusters: Vec<String>,
    #[serde(flatten)]
    revisions: CopyRevisions,
}

/// The condition of a Work whose member object has this revision.
pub(crate) fn on_work(running: &Revision) -> Condition {
    Condition::new(RUNNING, "True", "Seen", &serde_json::to_string(running).unwrap_or_default(), 0)
}

pub(crate) fn read_from_work(conditions: &[Condition]) -> Option<Revision> {
    serde_json::from_str(&condition::find(conditions, RUNNING)?.message).ok()
}

/// The condition of a binding, unless there is nothing to say. An entry that does not fit is left out.
pub(crate) fn on_binding(revisions: &Revisions) -> Option<Condition> {
    let mut texts = Vec::new();
    let mut room = LONGEST_MESSAGE - "[]".len();
    for entry in shared_entries(revisions) {
        let text = serde_json::to_string(&entry).unwrap_or_default();
        if let Some(left) = room.checked_sub(text.len() + ",".len()) {
            room = left;
            texts.push(text);
        }
    }
    if texts.is_empty() {
        return None;
    }
    Some(Condition::new(REVISIONS, "True", "Recorded", &format!("[{}]", texts.join(",")), 0))
}

fn shared_entries(revisions: &Revisions) -> Vec<SharedEntry> {
    let mut entries: Vec<SharedEntry> = Vec::new();
    for (cluster, copy) in revisions {
        let mut copy = copy.clone();
        if let Some(failure) = &mut copy.last_failure {
            failure.message = shortened(&failure.message, ROOM_FOR_FAILURES / revisions.len()).into_owned();
        }
        if let Some(shared) = entries.iter_mut().find(|entry| entry.revisions == copy) {
            shared.clusters.push(cluster.clone());
        } else if copy != CopyRevisions::default() {
            entries.push(SharedEntry { clusters: vec![cluster.clone()], revisions: copy });
        }
    }
    entries
}

/// A damaged message says nothing.
pub(crate) fn read_from_binding(conditions: &[Condition]) -> Revisions {
    let Some(stored) = condition::find(conditions, REVISIONS) else { return Revisions::new() };
    let entries: Vec<SharedEntry> = serde_json::from_str(&stored.message).unwrap_or_default();
    let mut revisions = Revisions::new();
    for entry in entries {
        for cluster in entry.clusters {
            revisions.insert(cluster, entry.revisions.clone());
        }
    }
    revisions
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::{State, revision::PastFailure};

    /// Released programs have stored this. It must be read in every later release.
    const STORED: &str = r#"[{"clusters":["east","west"],"wanted":{"generation":3,"images":["web:3"]},"running":{"generation":2,"images":["web:2"]},"previous":{"generation":1,"until":"2026-01-01T00:00:00Z"},"overrides":["mirror"],"dispatchSuspended":true,"lastFailure":{"state":"Degraded","reason":"OOMKilled","message":"it crashes","since":"2026-01-01T00:00:00Z","until":"2026-01-01T00:05:00Z"}}]"#;

    #[test]
    fn what_is_stored_is_read_whole_and_written_the_same() {
        let revisions = read_from_binding(&[Condition::new(REVISIONS, "True", "Recorded", STORED, 0)]);
        assert_eq!(revisions["west"].running.as_ref().unwrap().images, ["web:2"]);
        assert_eq!(&*on_binding(&revisions).unwrap().message, STORED);
        let running = Condition::new(RUNNING, "True", "Seen", r#"{"generation":2,"images":["web:2"]}"#, 0);
        assert_eq!(read_from_work(&[running]), revisions["east"].running);
    }

    #[test]
    fn many_clusters_that_all_differ_fit_the_message_and_a_hundred_are_all_kept() {
        for (clusters, are_all_kept) in [(100, true), (1000, false)] {
            let copy = |number| {
                let message = "世".repeat(170);
                let until = Timestamp::from_second(number).unwrap();
                let failure = PastFailure { state: State::Missing, reason: String::new(), message, since: None, until };
                (format!("c{number}"), CopyRevisions { last_failure: Some(failure), ..CopyRevisions::default() })
            };
            let stored = on_binding(&(0..clusters).map(copy).collect()).unwrap();
            assert!(stored.message.len() <= LONGEST_MESSAGE);
            assert_eq!(i64::try_from(read_from_binding(&[stored]).len()) == Ok(clusters), are_all_kept);
        }
    }
}
