//! Reading Karmada's Clusters.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;
use vitals_client::{self as client, Client, RawObject, Resource, Scope, member::Cluster};
use vitals_controller::kinds;
use vitals_core::condition::Conditions;

use super::objects;

/// The Clusters, by name.
pub(crate) type Clusters = HashMap<Arc<str>, ListedCluster>;

pub(crate) struct ListedCluster {
    /// How to reach the member; `None` if the Cluster does not parse.
    pub(crate) access: Option<Cluster>,
    pub(crate) readiness: Readiness,
}

/// What a Cluster's `Ready` condition says.
#[derive(Clone, Copy)]
pub(crate) enum Readiness {
    Ready,
    NotReady,
    /// The Cluster has no such condition.
    Unreported,
}

impl ListedCluster {
    pub(crate) fn is_push(&self) -> bool {
        self.access.as_ref().is_some_and(Cluster::is_push)
    }
}

pub(crate) async fn all(control_plane: &Client) -> Result<Clusters, client::Error> {
    let mut clusters = Clusters::new();
    let keep = |raw: RawObject<'_>| {
        let cluster = ListedCluster { access: Cluster::parse(raw.json).ok(), readiness: readiness(raw.json) };
        clusters.insert(raw.name.name, cluster);
    };
    control_plane.list(&Resource::known(kinds::cluster()), &Scope::default(), keep).await?;
    Ok(clusters)
}

/// The names of the Clusters that match a label selector.
pub(crate) async fn selected(control_plane: &Client, labels: &str) -> Result<HashSet<Arc<str>>, client::Error> {
    let names = objects::names(control_plane, &Resource::known(kinds::cluster()), "", labels).await?;
    Ok(names.into_iter().map(|name| name.name).collect())
}

/// Only the conditions are parsed, since the rest of a Cluster's status lists every API that the member has.
fn readiness(json: &str) -> Readiness {
    #[derive(Default, Deserialize)]
    struct ClusterObject {
        status: ClusterStatus,
    }
    #[derive(Default, Deserialize)]
    struct ClusterStatus {
        conditions: Value,
    }
    let cluster: ClusterObject = serde_json::from_str(json).unwrap_or_default();
    match Conditions::in_field(&cluster.status.conditions).find("Ready") {
        Some(ready) if ready.is_true() => Readiness::Ready,
        Some(_) => Readiness::NotReady,
        None => Readiness::Unreported,
    }
}
