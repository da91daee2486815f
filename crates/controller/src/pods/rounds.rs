//! One reader for each member that has queries. It bounds the requests that the member gets.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::time::sleep;
use tracing::Instrument;
use vitals_core::outage::{PodRead, Query, Unread};

use super::{MOST_NAMESPACES, Reader, namespace_of};
use crate::fleet::Shared;

/// The pause after each request, so that a member gets at most five a second.
const PAUSE: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(10);
/// The least pause between two rounds, in which copies gather to share the next.
const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a long round, the member rests for half as long as that took, up to this.
const LONGEST_REST: Duration = Duration::from_secs(10);

/// Answers the reconciles' queries, for as long as this process leads.
pub(crate) async fn serve(fleet: &Shared) {
    let mut readers = FuturesUnordered::new();
    loop {
        for cluster in fleet.with(|fleet| fleet.pods.take_unserved()) {
            let span = tracing::info_span!("member", cluster = &*cluster);
            readers.push(serve_member(fleet, cluster).instrument(span));
        }
        tokio::select! {
            Some(()) = readers.next() => {}
            () = fleet.pods.notified() => {}
        }
    }
}

async fn serve_member(fleet: &Shared, cluster: Arc<str>) {
    while let Some(queries) = fleet.with(|fleet| fleet.pods.begin_round(&cluster, fleet.now)) {
        let began = Instant::now();
        let client = fleet.with(|fleet| fleet.index.members.client(&cluster));
        let mut reader = client.map(|client| Reader::new(&client, PAUSE, PATIENCE));
        for (namespace, queries) in by_namespace(&queries) {
            let listed = match &mut reader {
                Some(reader) => Some(reader.read(namespace, &queries, false).await),
                None => None,
            };
            fleet.with(|fleet| {
                for query in queries {
                    let evidence = listed.as_ref().map(|listed| listed.evidence(query, None));
                    let evidence = evidence.unwrap_or(PodRead::Failed(Unread::Unanswered));
                    if let Some(key) = fleet.pods.answer(&cluster, query.id, evidence, fleet.now) {
                        fleet.index.wake_for(&key, &cluster);
                    }
                }
            });
        }
        sleep((began.elapsed() / 2).clamp(SHORTEST_REST, LONGEST_REST)).await;
    }
}

/// The reads that serve these queries. An empty namespace stands for the whole member.
fn by_namespace(queries: &[Query]) -> BTreeMap<&str, Vec<&Query>> {
    let mut reads = BTreeMap::<_, Vec<_>>::new();
    for query in queries {
        reads.entry(namespace_of(query)).or_default().push(query);
    }
    if reads.len() > MOST_NAMESPACES || reads.contains_key("") {
        return [("", queries.iter().collect())].into();
    }
    reads
}
