//! The watch of one kind in one member, or of that kind's templates.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::sync::Notify;
use vitals_client::{Change, Client, Error, Scope};

use crate::{
    evaluate::Schemas,
    fleet::SharedFleet,
    index::{Collection, OtherVersion},
};

/// A server that is silent for longer gets the full watch, which reports its trouble.
const DISCOVERY_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct ObjectWatch {
    pub(super) collection: Collection,
    pub(super) client: Client,
    /// Whether no user's rule reads the objects, so that only their status matters.
    pub(super) is_unscripted: bool,
    pub(super) fleet: Arc<SharedFleet>,
    pub(super) schemas: Arc<Schemas>,
}

impl ObjectWatch {
    /// Keeps the cache of the collection current.
    ///
    /// Where only the status matters and the kind has none, as for Secrets, the metadata of a member object will do,
    /// and templates need no watch at all.
    pub(super) async fn run(self) {
        let metadata_only = self.is_unscripted && self.is_known_to_lack_status().await;
        if metadata_only && !self.collection.is_in_member() {
            self.report(&Change::Synced(&HashSet::new()));
            return;
        }
        self.fleet.with(|fleet| fleet.index.caches.set_only_metadata(&self.collection, metadata_only));

        let scope = Scope { metadata_only, ..self.collection.scope() };
        let not_served = Notify::new();
        let report = |change: Change<'_>| {
            if matches!(change, Change::Failed(Error::NoSuchKind(_))) {
                not_served.notify_one();
            }
            self.report(&change);
        };
        tokio::select! {
            never = self.client.watch(&self.collection.kind, &scope, report) => match never {},
            () = self.look_for_other_versions(&not_served) => {}
        }
    }

    fn report(&self, change: &Change<'_>) {
        self.fleet.with(|fleet| fleet.observe(&self.collection, change));
    }

    async fn is_known_to_lack_status(&self) -> bool {
        let kind = &self.collection.kind;
        let Ok(resource) = self.client.with_patience(DISCOVERY_PATIENCE).discover(kind).await else { return false };
        !resource.has_status && self.schemas.lacks_status(kind).await.unwrap_or(false)
    }

    /// Each time that the watch finds its version of the kind `not_served`, asks the server whether it serves another.
    async fn look_for_other_versions(&self, not_served: &Notify) {
        loop {
            not_served.notified().await;
            if let Ok(is_served) = self.client.serves_any_version(&self.collection.kind).await {
                let found = if is_served { OtherVersion::Served } else { OtherVersion::NotServed };
                self.fleet.with(|fleet| fleet.index.set_other_version(&self.collection, found));
            }
        }
    }
}
