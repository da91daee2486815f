//! Reading member objects, with the credentials that Karmada keeps for each Push member.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, future::join_all, stream};
use http::StatusCode;
use serde_json::Value;
use vitals_core::{Kind, Name, Reference, Version, Work, execution_namespace};

use super::{
    Session,
    objects::{self, Objects},
};
use crate::{
    client::member::{Cluster, Credentials},
    client::{self, Client, Resource, Scope},
    follow::{MANAGED, namespaces_with_agents},
    kinds,
};

const MEMBERS_AT_ONCE: usize = 128;

/// Why there is no member object to evaluate.
#[derive(Clone, Debug)]
pub(super) enum Gap {
    /// A Pull member, with whether an agent serves it, if that is known.
    Pull {
        agent: Option<bool>,
    },
    Unreachable(String),
    /// The user may not read the member's Cluster or Secret.
    Forbidden(String),
    /// The member answered, and has no such object from this Work.
    Missing,
}

type Wanted = BTreeMap<Kind, BTreeSet<Name>>;
type Member = Result<HashMap<Kind, Result<Objects, Gap>>, Gap>;

/// What was read, by cluster.
#[derive(Default)]
pub(super) struct Members(HashMap<Arc<str>, Member>);

impl Members {
    /// The object that `work` put in its member.
    pub(super) fn find(&self, work: &Work, object: &Reference) -> Result<(Arc<Value>, Version), Gap> {
        let kinds = self.0.get(&work.cluster).ok_or(Gap::Missing)?.as_ref().map_err(Gap::clone)?;
        let objects = kinds.get(&object.kind).ok_or(Gap::Missing)?.as_ref().map_err(Gap::clone)?;
        let found = objects.get(&object.name).filter(|found| found.came_from(&work.name)).ok_or(Gap::Missing)?;
        Ok((found.parse(&object.kind).map_err(Gap::Unreachable)?, found.version.clone()))
    }
}

impl From<client::Error> for Gap {
    fn from(error: client::Error) -> Self {
        let gap = if error.is(StatusCode::FORBIDDEN) { Self::Forbidden } else { Self::Unreachable };
        gap(error.to_string())
    }
}

impl Session<'_> {
    /// Reads these objects, with one list for each member and kind. No member's failure stops the others.
    pub(super) async fn members(&self, objects: impl Iterator<Item = (&Work, &Reference)>) -> Members {
        let mut wanted = BTreeMap::<Arc<str>, Wanted>::new();
        for (work, Reference { kind, name }) in objects {
            wanted.entry(work.cluster.clone()).or_default().entry(kind.clone()).or_default().insert(name.clone());
        }
        if wanted.is_empty() {
            return Members::default();
        }
        self.inspection.observer.reading("members");
        let clusters = match self.clusters().await {
            Ok(clusters) => clusters,
            Err(gap) => return Members(wanted.into_keys().map(|name| (name, Err(gap.clone()))).collect()),
        };
        let any_pull = wanted.keys().filter_map(|name| clusters.get(name)).any(|cluster| !cluster.is_push());
        let agents = if any_pull { namespaces_with_agents(&self.client).await.ok() } else { None };
        let read = async |(name, wanted): (Arc<str>, Wanted)| {
            let member = match clusters.get(&name) {
                Some(cluster) if cluster.is_push() => self.member(cluster, &wanted).await,
                Some(_) => {
                    let namespace = execution_namespace(&name);
                    Err(Gap::Pull { agent: agents.as_ref().map(|agents| agents.contains(namespace.as_str())) })
                }
                None => Err(Gap::Unreachable("there is no Cluster of that name".into())),
            };
            (name, member)
        };
        Members(stream::iter(wanted).map(read).buffer_unordered(MEMBERS_AT_ONCE).collect().await)
    }

    async fn clusters(&self) -> Result<HashMap<Arc<str>, Cluster>, Gap> {
        let (resource, scope, mut clusters) = (Resource::known(kinds::cluster()), Scope::default(), HashMap::new());
        let listed = self.client.list(&resource, &scope, |seen| {
            clusters.extend(Cluster::parse(seen.json).ok().map(|cluster| (seen.name.name, cluster)));
        });
        listed.await?;
        Ok(clusters)
    }

    async fn member(&self, cluster: &Cluster, wanted: &Wanted) -> Member {
        let name = cluster.secret().map_err(Gap::Unreachable)?;
        let secrets =
            objects::read(&self.client, &Resource::known(kinds::secret()), &[name.clone()].into(), "").await?;
        let secret = secrets.get(&name).and_then(|secret| secret.parse(&kinds::secret()).ok());
        let secret = secret.ok_or_else(|| Gap::Unreachable(format!("its Secret {name} does not exist")))?;
        let client = cluster.connect(&Credentials::of(&secret)).map_err(Gap::Unreachable)?;
        let read = async |(kind, names): (&Kind, _)| {
            let objects = match managed(&client, kind, names, self.inspection.member_timeout).await {
                Err(client::Error::NoSuchKind(_)) => Err(Gap::Missing),
                objects => objects.map_err(|error| Gap::Unreachable(error.to_string())),
            };
            (kind.clone(), objects)
        };
        Ok(join_all(wanted.iter().map(read)).await.into_iter().collect())
    }
}

/// Whatever is small must come within `patience`. A long list from a member that has answered may take its time.
async fn managed(
    client: &Client,
    kind: &Kind,
    names: &BTreeSet<Name>,
    patience: Duration,
) -> Result<Objects, client::Error> {
    let late = |_| client::Error::timed_out(patience);
    let resource = tokio::time::timeout(patience, client.discover(kind)).await.map_err(late)??;
    let listed = objects::read(client, &resource, names, MANAGED);
    if names.len() == 1 { tokio::time::timeout(patience, listed).await.map_err(late)? } else { listed.await }
}
