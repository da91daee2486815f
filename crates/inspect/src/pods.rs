//! The pods and Events behind the copies that an inspection finds unsound.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use vitals_core::{
    Name, Work,
    decide::Judged,
    outage::{History, PodRead, Query, Reach},
};

use vitals_client::Client;
use vitals_controller::pods::{Listed, MOST_NAMESPACES, Reader, namespace_of};

/// One member's pods, read as they are needed.
pub(super) struct MemberPods {
    client: Client,
    patience: Duration,
    reads: Mutex<Reads>,
}

/// By namespace and reach, the read that the copies there share.
type Reads = HashMap<(String, Reach), Arc<OnceCell<Listed>>>;

impl MemberPods {
    pub(super) fn new(client: Client, patience: Duration) -> Self {
        Self { client, patience, reads: Mutex::default() }
    }

    /// What the member shows of one copy. With `dated`, waits that are not on record go by the member's own times.
    pub(super) async fn evidence(&self, query: &Query, dated: bool) -> PodRead {
        if !query.is_needed {
            return PodRead::None;
        }
        let (namespace, read) = {
            let mut reads = self.reads.lock();
            let namespace = if reads.len() < MOST_NAMESPACES { namespace_of(query) } else { "" };
            (namespace, reads.entry((namespace.to_owned(), query.reach)).or_default().clone())
        };
        let mut reader = Reader::new(&self.client, Duration::ZERO, self.patience);
        let listed = read.get_or_init(async || reader.read(namespace, &[query], true).await).await;
        let clock: Option<Timestamp> = self.client.clock().filter(|_| dated);
        listed.evidence(query, clock)
    }
}

/// What earlier looks have seen of each copy. With it, `vitals wait` times its waits as the controller does, even
/// where no controller stores them.
#[derive(Default)]
pub(super) struct Histories {
    by_work: HashMap<Name, Remembered>,
    pub(super) has_looked: bool,
}

struct Remembered {
    /// What the Work had stored then.
    stored: History,
    seen: History,
}

impl Histories {
    /// The Work with the history of the last look, unless a controller has stored another since.
    pub(super) fn apply(&mut self, work: Work) -> Work {
        let stored = work.history();
        if let Some(known) = self.by_work.get(&work.name).filter(|known| known.stored == stored) {
            return work.with_history(&known.seen);
        }
        self.by_work.insert(work.name.clone(), Remembered { seen: stored.clone(), stored });
        work
    }

    pub(super) fn remember(&mut self, works: &[Arc<Work>], judged: &[Judged]) {
        for judged in judged {
            let work = works.iter().find(|work| work.cluster == judged.cluster);
            let known = work.and_then(|work| self.by_work.get_mut(&work.name));
            if let Some((known, history)) = known.zip(judged.history.as_ref()) {
                known.seen = history.clone();
            }
        }
    }
}
