//! The watches that come and go: members' Secrets, member objects and templates.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use http::StatusCode;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::{
    evaluate::Schemas,
    fleet::{Fleet, Shared},
    index::Source,
    kinds,
};
use vitals_client::{
    Change, Client, Error, Resource, Scope,
    member::{Cluster, Credentials},
};

/// Karmada puts this label on every object that it applies.
pub const MANAGED: &str = "karmada.io/managed=true";

/// A server that is silent for longer gets the full watch, which reports its trouble.
const DISCOVERY_PATIENCE: Duration = Duration::from_secs(3);

type Task = AbortOnDropHandle<()>;

fn spawn(cluster: Option<&str>, task: impl Future<Output = ()> + Send + 'static) -> Task {
    let span = cluster.map_or_else(tracing::Span::none, |cluster| tracing::info_span!("member", cluster));
    AbortOnDropHandle::new(tokio::spawn(task.instrument(span)))
}

/// Keeps exactly the watches running that some Work or binding needs.
pub(crate) async fn on_demand(control_plane: Client, shared: Arc<Shared>, schemas: Arc<Schemas>) {
    let mut secrets: HashMap<Arc<str>, (Cluster, Task)> = HashMap::new();
    let mut watches: HashMap<Source, (Client, bool, Task)> = HashMap::new();
    loop {
        shared.with(|fleet| {
            let served: HashMap<_, _> =
                fleet.index.members.clusters(true).map(|(name, cluster)| (name.clone(), cluster.clone())).collect();
            for (name, _) in secrets.extract_if(|name, (cluster, _)| served.get(name) != Some(cluster)) {
                fleet.index.set_client(&name, None, fleet.now);
            }
            for (name, cluster) in served {
                let task = || {
                    spawn(Some(&name), connect(control_plane.clone(), shared.clone(), name.clone(), cluster.clone()))
                };
                secrets.entry(name.clone()).or_insert_with(|| (cluster.clone(), task()));
            }

            let wanted = wanted(fleet, &control_plane);
            let stopped: Vec<_> = watches
                .extract_if(|source, (client, unscripted, _)| {
                    let needs_more = *unscripted && !fleet.is_unscripted(source);
                    needs_more || !wanted.get(source).is_some_and(|now| now.ptr_eq(client))
                })
                .collect();
            for (source, _) in stopped {
                tracing::debug!(kind = %source.kind, cluster = source.cluster.as_deref(), "stopping a watch");
                fleet.index.close_cache(&source);
            }
            for (source, client) in wanted {
                watches.entry(source.clone()).or_insert_with(|| {
                    tracing::debug!(kind = %source.kind, cluster = source.cluster.as_deref(), "starting a watch");
                    fleet.index.open_cache(&source, fleet.now);
                    let unscripted = fleet.is_unscripted(&source);
                    let task =
                        fill(shared.clone(), source.clone(), client.clone(), unscripted.then(|| schemas.clone()));
                    (client, unscripted, spawn(source.cluster.as_deref(), task))
                });
            }
        });
        shared.demand.notified().await;
    }
}

/// Each source that is needed and can be reached, with its client.
fn wanted(fleet: &Fleet, control_plane: &Client) -> HashMap<Source, Client> {
    let client = |source: &Source| {
        source.cluster.as_ref().map_or(Some(control_plane.clone()), |cluster| fleet.index.members.client(cluster))
    };
    fleet.wanted_sources().filter_map(|source| Some((source.clone(), client(&source)?))).collect()
}

/// Keeps the index of `source` current. If no user's rule reads its objects, there are `schemas` to tell whether their
/// kind has a status at all. Without one, as for Secrets, a member's metadata will do, and no template is needed.
async fn fill(fleet: Arc<Shared>, source: Source, client: Client, schemas: Option<Arc<Schemas>>) {
    let lacks_status = async || {
        let schemas = schemas.as_ref()?;
        let resource = client.with_patience(DISCOVERY_PATIENCE).discover(&source.kind).await.ok()?;
        Some(!resource.has_status && schemas.lacks_status(&source.kind).await.ok()?)
    };
    let metadata_only = lacks_status().await == Some(true);
    if metadata_only && source.cluster.is_none() {
        return fleet.with(|fleet| fleet.observe(&source, Change::Synced(&HashSet::new())));
    }
    fleet.with(|fleet| fleet.index.set_only_metadata(&source, metadata_only));
    let labels = if source.cluster.is_some() { MANAGED } else { "" };
    let (scope, unserved) = (Scope { labels: labels.into(), metadata_only, ..Scope::default() }, Notify::new());
    let watch = client.watch(&source.kind, &scope, |change| {
        matches!(change, Change::Failed(Error::NoSuchKind(_))).then(|| unserved.notify_one());
        fleet.with(|fleet| fleet.observe(&source, change));
    });
    // Objects are gone with their CRD, but live on unseen when only their version is withdrawn.
    let look_for_other_versions = async {
        loop {
            unserved.notified().await;
            if let Ok(served) = client.serves_any_version(&source.kind).await {
                fleet.with(|fleet| fleet.index.set_other_version(&source, served));
            }
        }
    };
    tokio::select! {
        never = watch => match never {},
        () = look_for_other_versions => {}
    }
}

/// Keeps a member's client in step with its Secret.
async fn connect(control_plane: Client, fleet: Arc<Shared>, name: Arc<str>, cluster: Cluster) {
    let set_client = |client| fleet.with(|fleet| fleet.index.set_client(&name, Some(client), fleet.now));
    let secret = match cluster.secret() {
        Ok(secret) => secret,
        Err(reason) => return set_client(Err(reason)),
    };
    let scope = Scope { namespace: secret.namespace.to_string(), name: secret.name.to_string(), ..Scope::default() };
    let missing = || Err(format!("its Secret {secret} does not exist"));
    let mut known: Option<Result<Credentials, String>> = None;
    let report = |change: Change<'_>| {
        let found = match change {
            Change::Listed(seen) | Change::Updated(seen) => {
                Ok(Credentials::of(&serde_json::from_str(seen.json).unwrap_or_default()))
            }
            Change::Synced(present) if present.is_empty() => missing(),
            Change::Deleted(_) => missing(),
            // Credentials that were read once stay good while the control plane is away.
            Change::Failed(error) if !matches!(known, Some(Ok(_))) => {
                let rule = Resource::known(kinds::secret()).rbac_rule("", "list, watch");
                let cure = format!("; add {rule} to a Role for Vitals in {}", secret.namespace);
                let cure = if error.is(StatusCode::FORBIDDEN) { cure.as_str() } else { "" };
                Err(format!("its Secret {secret} cannot be read: {error}{cure}"))
            }
            _ => return,
        };
        if known.as_ref() != Some(&found) {
            set_client(found.clone().and_then(|credentials| cluster.connect(&credentials)));
            known = Some(found);
        }
    };
    match control_plane.watch(&kinds::secret(), &scope, report).await {}
}
