//! The copies that wait for their pods to be read, and the answers that wait for their reconciles. No I/O happens here.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_core::{
    decide::Key,
    outage::{Id, PodRead, Query},
};

/// An answer that no reconcile has taken by then is dropped. When a whole member fails, its copies wait in line for
/// their writes, and their answers must outlast that.
const ANSWER_LASTS: Duration = Duration::from_mins(2);
/// One that is older than this ends no wait.
const ANSWER_IS_FRESH: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Requests {
    members: HashMap<Arc<str>, Member>,
    /// The members that have come to need a reader.
    unserved: Vec<Arc<str>>,
}

#[derive(Default)]
struct Member {
    waiting: HashMap<Id, Waiting>,
    answers: HashMap<Id, Answer>,
}

struct Waiting {
    key: Arc<Key>,
    query: Query,
    not_before: Instant,
    /// Whether the round that is under way reads for it.
    in_round: bool,
}

struct Answer {
    /// The query's [`Query::spec`].
    spec: u64,
    evidence: PodRead,
    at: Instant,
}

impl Requests {
    /// Takes the answer to a query. If there is none yet, `key` is woken when there is.
    pub(crate) fn ask(&mut self, cluster: &Arc<str>, query: Query, key: &Arc<Key>, now: Instant) -> PodRead {
        let member = self.members.entry(cluster.clone()).or_insert_with(|| {
            self.unserved.push(cluster.clone());
            Member::default()
        });
        let answer = member.answers.remove(&query.id);
        if let Some(answer) = answer.filter(|answer| answer.spec == query.spec && now < answer.at + ANSWER_LASTS) {
            return match answer.evidence {
                PodRead::Found(found) if now > answer.at + ANSWER_IS_FRESH => PodRead::Late(found),
                fresh => fresh,
            };
        }
        let not_before = now + query.delay;
        match member.waiting.get_mut(&query.id).filter(|known| known.query.spec == query.spec) {
            Some(known) => known.not_before = known.not_before.min(not_before),
            None => {
                member.waiting.insert(query.id, Waiting { key: key.clone(), query, not_before, in_round: false });
            }
        }
        PodRead::None
    }

    /// Whether any copy waits for its pods to be read.
    pub(crate) fn is_busy(&self) -> bool {
        self.members.values().any(|member| !member.waiting.is_empty())
    }

    pub(crate) fn needs_readers(&self) -> bool {
        !self.unserved.is_empty()
    }

    pub(super) fn take_unserved(&mut self) -> Vec<Arc<str>> {
        std::mem::take(&mut self.unserved)
    }

    /// The queries that are due in a member. `None` once it has nothing left, and its reader is to end.
    pub(super) fn begin_round(&mut self, cluster: &str, now: Instant) -> Option<Vec<Query>> {
        let member = self.members.get_mut(cluster)?;
        member.answers.retain(|_, answer| now < answer.at + ANSWER_LASTS);
        if member.waiting.is_empty() && member.answers.is_empty() {
            self.members.remove(cluster);
            return None;
        }
        let mut queries = Vec::new();
        for waiting in member.waiting.values_mut().filter(|waiting| waiting.not_before <= now) {
            waiting.in_round = true;
            queries.push(waiting.query.clone());
        }
        Some(queries)
    }

    /// Keeps the answer to a query of this round, and returns the key to wake.
    pub(super) fn answer(&mut self, cluster: &str, id: Id, evidence: PodRead, now: Instant) -> Option<Arc<Key>> {
        let member = self.members.get_mut(cluster)?;
        // One that has been asked anew, for another spec, waits for a read that begins later.
        member.waiting.get(&id).filter(|waiting| waiting.in_round)?;
        let Waiting { key, query, .. } = member.waiting.remove(&id)?;
        member.answers.insert(id, Answer { spec: query.spec, evidence, at: now });
        Some(key)
    }
}
