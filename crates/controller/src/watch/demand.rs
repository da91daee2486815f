//! Starting and stopping the watches that come and go: those of members' Secrets, of member objects and of templates.

use std::{collections::HashMap, sync::Arc};

use tokio_util::task::AbortOnDropHandle;
use tracing::{Instrument, Span};
use vitals_client::{Client, member::Cluster};

use super::{credentials::watch_secret, objects::ObjectWatch};
use crate::{
    evaluate::Schemas,
    fleet::{Fleet, SharedFleet},
    index::Collection,
};

struct RunningWatches {
    control_plane: Client,
    shared: Arc<SharedFleet>,
    schemas: Arc<Schemas>,
    secrets: HashMap<Arc<str>, RunningSecretWatch>,
    objects: HashMap<Collection, RunningObjectWatch>,
}

/// A watch ends when this is dropped. The other fields are what it was started with.
struct RunningSecretWatch {
    cluster: Cluster,
    _task: AbortOnDropHandle<()>,
}

/// A watch ends when this is dropped. The other fields are what it was started with.
struct RunningObjectWatch {
    client: Client,
    is_unscripted: bool,
    _task: AbortOnDropHandle<()>,
}

/// Keeps exactly the watches running that some Work or binding needs.
pub(crate) async fn on_demand(control_plane: Client, shared: Arc<SharedFleet>, schemas: Arc<Schemas>) {
    let mut running = RunningWatches {
        control_plane,
        shared: shared.clone(),
        schemas,
        secrets: HashMap::new(),
        objects: HashMap::new(),
    };
    loop {
        shared.with(|fleet| {
            running.review_secret_watches(fleet);
            let wanted = running.wanted_object_watches(fleet);
            running.stop_object_watches(fleet, &wanted);
            running.start_object_watches(fleet, wanted);
        });
        shared.signals.watches.notified().await;
    }
}

impl RunningWatches {
    /// Each member that this process serves has one. It starts over when the member's Cluster changes.
    fn review_secret_watches(&mut self, fleet: &mut Fleet) {
        let served = fleet.index.members.served();
        for (name, _) in self.secrets.extract_if(|name, running| served.get(name) != Some(&running.cluster)) {
            fleet.index.remove_client(&name);
        }
        for (name, cluster) in served {
            if !self.secrets.contains_key(&name) {
                let watch =
                    watch_secret(self.control_plane.clone(), self.shared.clone(), name.clone(), cluster.clone());
                let running = RunningSecretWatch { cluster, _task: spawn(Some(&name), watch) };
                self.secrets.insert(name, running);
            }
        }
    }

    /// Each collection that is needed and has a client, with that client.
    fn wanted_object_watches(&self, fleet: &Fleet) -> HashMap<Collection, Client> {
        let mut wanted = HashMap::new();
        for collection in fleet.wanted_collections() {
            let client = match &collection.cluster {
                Some(cluster) => fleet.index.members.client(cluster),
                None => Some(self.control_plane.clone()),
            };
            if let Some(client) = client {
                wanted.insert(collection, client);
            }
        }
        wanted
    }

    /// Stops the watches that are not wanted, or not as they were started.
    fn stop_object_watches(&mut self, fleet: &mut Fleet, wanted: &HashMap<Collection, Client>) {
        self.objects.retain(|collection, running| {
            let has_wanted_client = wanted.get(collection).is_some_and(|client| client.ptr_eq(&running.client));
            let brings_too_little = running.is_unscripted && !fleet.is_unscripted(collection);
            if has_wanted_client && !brings_too_little {
                return true;
            }
            tracing::debug!(kind = %collection.kind, cluster = collection.cluster.as_deref(), "stopping a watch");
            fleet.watch_stopped(collection);
            false
        });
    }

    fn start_object_watches(&mut self, fleet: &mut Fleet, wanted: HashMap<Collection, Client>) {
        for (collection, client) in wanted {
            if self.objects.contains_key(&collection) {
                continue;
            }
            let cluster = collection.cluster.as_deref();
            tracing::debug!(kind = %collection.kind, cluster, "starting a watch");
            fleet.watch_started(&collection);
            let is_unscripted = fleet.is_unscripted(&collection);
            let watch = ObjectWatch {
                collection: collection.clone(),
                client: client.clone(),
                is_unscripted,
                fleet: self.shared.clone(),
                schemas: self.schemas.clone(),
            };
            let running = RunningObjectWatch { client, is_unscripted, _task: spawn(cluster, watch.run()) };
            self.objects.insert(collection, running);
        }
    }
}

/// The log lines of a task that is about one member name that `cluster`.
fn spawn(cluster: Option<&str>, task: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    let span = cluster.map_or_else(Span::none, |cluster| tracing::info_span!("member", cluster));
    AbortOnDropHandle::new(tokio::spawn(task.instrument(span)))
}
