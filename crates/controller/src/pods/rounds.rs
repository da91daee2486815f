//! One lister for each member that has queries. It works in rounds, which bound the requests that the member gets.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::time::sleep;
use tracing::Instrument;
use vitals_core::outage::{PodRead, Query, Unread};

use super::read::{JobPods, Listed, MOST_NAMESPACES, PodLister, namespace_of};
use crate::fleet::{Fleet, SharedFleet};

/// The pause after each request, so that a member gets at most five a second.
const PAUSE: Duration = Duration::from_millis(200);
/// For how long a member may be silent on one request.
const PATIENCE: Duration = Duration::from_secs(10);
/// The least pause between two rounds, in which copies gather to share the next.
const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a long round, the member rests for half as long as that took, up to this.
const LONGEST_REST: Duration = Duration::from_secs(10);

/// Answers the reconciles' queries, for as long as this process leads.
pub(crate) async fn serve(fleet: &SharedFleet) {
    let mut listers = FuturesUnordered::new();
    loop {
        for cluster in fleet.with(|fleet| fleet.pods.take_members_without_lister()) {
            let span = tracing::info_span!("member", cluster = &*cluster);
            listers.push(serve_member(fleet, cluster).instrument(span));
        }
        tokio::select! {
            Some(()) = listers.next() => {}
            () = fleet.signals.pods.notified() => {}
        }
    }
}

async fn serve_member(fleet: &SharedFleet, cluster: Arc<str>) {
    while let Some(queries) = fleet.with(|fleet| fleet.pods.begin_round(&cluster, fleet.now)) {
        let began = Instant::now();
        run_round(fleet, &cluster, &queries).await;
        sleep((began.elapsed() / 2).clamp(SHORTEST_REST, LONGEST_REST)).await;
    }
}

async fn run_round(fleet: &SharedFleet, cluster: &Arc<str>, queries: &[Query]) {
    let client = fleet.with(|fleet| fleet.index.members.client(cluster));
    let mut pod_lister = client.map(|client| PodLister::new(&client, PAUSE, PATIENCE));
    for (namespace, queries) in by_namespace(queries) {
        let listed = match &mut pod_lister {
            Some(pod_lister) => Some(pod_lister.read(namespace, &queries, JobPods::IfInDoubt).await),
            None => None,
        };
        fleet.with(|fleet| answer(fleet, cluster, &queries, listed.as_ref()));
    }
}

/// Keeps the answers and wakes their keys. Nothing is `listed` of a member that has no client.
fn answer(fleet: &mut Fleet, cluster: &Arc<str>, queries: &[&Query], listed: Option<&Listed>) {
    for query in queries {
        let evidence = match listed {
            Some(listed) => listed.evidence(query, None),
            None => PodRead::Failed(Unread::Unanswered),
        };
        if let Some(key) = fleet.pods.answer(cluster, query.id, evidence, fleet.now) {
            fleet.index.graph.wake_live(&key, cluster);
        }
    }
}

/// The reads that serve these queries. An empty namespace stands for the whole member.
fn by_namespace(queries: &[Query]) -> BTreeMap<&str, Vec<&Query>> {
    let mut reads = BTreeMap::<_, Vec<_>>::new();
    for query in queries {
        reads.entry(namespace_of(query)).or_default().push(query);
    }
    if reads.len() > MOST_NAMESPACES || reads.contains_key("") {
        return BTreeMap::from([("", queries.iter().collect())]);
    }
    reads
}
