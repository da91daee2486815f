//! The watches that come and go: members' Secrets, member objects and templates.

use std::{collections::HashMap, sync::Arc};

use http::StatusCode;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Controller,
    client::member::{Cluster, Credentials},
    client::{Change, Client, Resource, Scope},
    fleet::Source,
    kinds,
};

/// Karmada puts this label on every object that it applies.
pub(crate) const MANAGED: &str = "karmada.io/managed=true";

type Task = AbortOnDropHandle<()>;

fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Task {
    AbortOnDropHandle::new(tokio::spawn(task))
}

impl Controller {
    /// Keeps exactly the watches running that some Work or binding needs.
    pub(crate) async fn follow_demand(self: Arc<Self>) {
        let mut secrets: HashMap<Arc<str>, (Cluster, Task)> = HashMap::new();
        let mut watches: HashMap<Source, (Client, Task)> = HashMap::new();
        loop {
            self.follow_secrets(&mut secrets);
            self.follow_sources(&mut watches);
            self.demand.notified().await;
        }
    }

    fn follow_secrets(self: &Arc<Self>, running: &mut HashMap<Arc<str>, (Cluster, Task)>) {
        let mut fleet = self.fleet.lock();
        let served: HashMap<_, _> =
            fleet.clusters(true).map(|(name, cluster)| (name.clone(), cluster.clone())).collect();
        for (name, _) in running.extract_if(|name, (cluster, _)| served.get(name) != Some(cluster)) {
            fleet.set_client(&name, None);
        }
        for (name, cluster) in served {
            running
                .entry(name.clone())
                .or_insert_with(|| (cluster.clone(), spawn(self.clone().connect(name, cluster))));
        }
    }

    fn follow_sources(self: &Arc<Self>, running: &mut HashMap<Source, (Client, Task)>) {
        let mut fleet = self.fleet.lock();
        let client = |source: &Source| match &source.cluster {
            Some(cluster) => fleet.client(cluster)?.clone().ok(),
            None => Some(self.control_plane.clone()),
        };
        let wanted = fleet.wanted_sources().into_iter().filter_map(|source| Some((client(&source)?, source)));
        let wanted: HashMap<_, _> = wanted.map(|(client, source)| (source, client)).collect();
        for (source, _) in
            running.extract_if(|source, (client, _)| !wanted.get(source).is_some_and(|now| now.is(client)))
        {
            tracing::debug!(kind = %source.kind, cluster = source.cluster.as_deref(), "stopping a watch");
            fleet.close_cache(&source);
        }
        for (source, client) in wanted {
            running.entry(source.clone()).or_insert_with(|| {
                tracing::debug!(kind = %source.kind, cluster = source.cluster.as_deref(), "starting a watch");
                fleet.open_cache(&source);
                (client.clone(), spawn(self.clone().fill(source, client)))
            });
        }
    }

    async fn fill(self: Arc<Self>, source: Source, client: Client) {
        let labels = if source.cluster.is_some() { MANAGED } else { "" };
        let scope = Scope { labels: labels.into(), ..Scope::default() };
        match client.watch(&source.kind, &scope, |change| self.fleet.lock().observe(&source, change)).await {}
    }

    /// Keeps a member's client in step with its Secret.
    async fn connect(self: Arc<Self>, name: Arc<str>, cluster: Cluster) {
        let secret = match cluster.secret() {
            Ok(secret) => secret,
            Err(reason) => return self.fleet.lock().set_client(&name, Some(Err(reason))),
        };
        let scope =
            Scope { namespace: secret.namespace.to_string(), name: secret.name.to_string(), ..Scope::default() };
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
                    let rule = Resource::known(kinds::secret()).rule("", "list, watch");
                    let cure = format!("; add {rule} to a Role for Vitals in {}", secret.namespace);
                    let cure = if error.is(StatusCode::FORBIDDEN) { cure.as_str() } else { "" };
                    Err(format!("its Secret {secret} cannot be read: {error}{cure}"))
                }
                _ => return,
            };
            if known.as_ref() != Some(&found) {
                let client = found.clone().and_then(|credentials| cluster.connect(&credentials));
                self.fleet.lock().set_client(&name, Some(client));
                known = Some(found);
            }
        };
        match self.control_plane.watch(&kinds::secret(), &scope, report).await {}
    }
}
