//! The copies that wait for their pods to be read, and the answers that wait for their reconciles. `pods` does the
//! reads.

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
/// An answer that is older than this is handed out as late, and ends no wait.
const ANSWER_IS_FRESH: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct PodRequests {
    /// A member has an entry for as long as it needs a lister.
    members: HashMap<Arc<str>, MemberRequests>,
    /// The members that need a lister and have none yet.
    without_lister: Vec<Arc<str>>,
}

/// The queries and the answers of one member, each under the id of its copy.
#[derive(Default)]
struct MemberRequests {
    waiting: HashMap<Id, WaitingQuery>,
    answers: HashMap<Id, PodAnswer>,
}

struct WaitingQuery {
    /// The key to wake when there is an answer.
    key: Arc<Key>,
    query: Query,
    not_before: Instant,
    /// Whether the round that is under way reads for it.
    is_in_round: bool,
}

struct PodAnswer {
    /// The [`Query::spec`] that it answers.
    spec: u64,
    evidence: PodRead,
    read_at: Instant,
}

impl PodAnswer {
    fn has_expired(&self, now: Instant) -> bool {
        now >= self.read_at + ANSWER_LASTS
    }
}

impl MemberRequests {
    fn take_answer(&mut self, query: &Query, now: Instant) -> Option<PodRead> {
        let answer = self.answers.remove(&query.id)?;
        if answer.spec != query.spec || answer.has_expired(now) {
            return None;
        }
        match answer.evidence {
            PodRead::Found(found) if now > answer.read_at + ANSWER_IS_FRESH => Some(PodRead::Late(found)),
            evidence => Some(evidence),
        }
    }

    fn add_query(&mut self, query: Query, key: &Arc<Key>, now: Instant) {
        let not_before = now + query.delay;
        if let Some(known) = self.waiting.get_mut(&query.id)
            && known.query.spec == query.spec
        {
            known.not_before = known.not_before.min(not_before);
        } else {
            self.waiting.insert(query.id, WaitingQuery { key: key.clone(), query, not_before, is_in_round: false });
        }
    }
}

impl PodRequests {
    /// Takes the answer to a query. If there is none yet, `key` is woken when there is.
    pub(crate) fn ask(&mut self, cluster: &Arc<str>, query: Query, key: &Arc<Key>, now: Instant) -> PodRead {
        if !self.members.contains_key(cluster) {
            self.without_lister.push(cluster.clone());
        }
        let member = self.members.entry(cluster.clone()).or_default();
        if let Some(evidence) = member.take_answer(&query, now) {
            return evidence;
        }
        member.add_query(query, key, now);
        PodRead::None
    }

    /// Whether any copy waits for its pods to be read.
    pub(super) fn is_busy(&self) -> bool {
        self.members.values().any(|member| !member.waiting.is_empty())
    }

    pub(super) fn needs_listers(&self) -> bool {
        !self.without_lister.is_empty()
    }

    /// The members for which the caller is now to start a lister.
    pub(crate) fn take_members_without_lister(&mut self) -> Vec<Arc<str>> {
        std::mem::take(&mut self.without_lister)
    }

    /// The queries that are due in a member. `None` once it has nothing left, and its lister is to end.
    pub(crate) fn begin_round(&mut self, cluster: &str, now: Instant) -> Option<Vec<Query>> {
        let member = self.members.get_mut(cluster)?;
        member.answers.retain(|_, answer| !answer.has_expired(now));
        if member.waiting.is_empty() && member.answers.is_empty() {
            self.members.remove(cluster);
            return None;
        }
        let mut queries = Vec::new();
        for waiting in member.waiting.values_mut().filter(|waiting| waiting.not_before <= now) {
            waiting.is_in_round = true;
            queries.push(waiting.query.clone());
        }
        Some(queries)
    }

    /// Keeps the answer to a query of this round, and returns the key to wake.
    pub(crate) fn answer(&mut self, cluster: &str, id: Id, evidence: PodRead, now: Instant) -> Option<Arc<Key>> {
        let member = self.members.get_mut(cluster)?;
        // A query that has been asked anew, for another spec, waits for a read that begins later.
        if !member.waiting.get(&id)?.is_in_round {
            return None;
        }
        let WaitingQuery { key, query, .. } = member.waiting.remove(&id)?;
        member.answers.insert(id, PodAnswer { spec: query.spec, evidence, read_at: now });
        Some(key)
    }
}
