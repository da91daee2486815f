//! Reading member objects, with the credentials that Karmada keeps for each Push member.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, future::join_all, stream};
use http::StatusCode;
use vitals_client::{
    self as client, Client, Resource, Scope,
    member::{Cluster, Credentials},
};
use vitals_controller::{index::Cached, kinds, leader::namespaces_with_agents, watch::MANAGED};
use vitals_core::{Kind, Name, Reference, Work, evaluation::Served, execution_namespace};

use super::{
    Session,
    objects::{self, Objects},
    pods::MemberPods,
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
    /// The member has the kind, but not at this version.
    Unserved,
}

type Wanted = BTreeMap<Kind, BTreeSet<Name>>;

/// What was read of one member.
pub(super) struct Member {
    pub(super) kinds: HashMap<Kind, Result<(Objects, Arc<Served>), Gap>>,
    /// `None` for a member that is given in memory.
    pub(super) pods: Option<MemberPods>,
}

/// An object if it is there, and how its kind is served.
type Found<'a> = (Option<&'a Cached>, &'a Arc<Served>);

/// What was read, by cluster.
#[derive(Default)]
pub(super) struct Members(pub(super) HashMap<Arc<str>, Result<Member, Gap>>);

impl Members {
    /// The object of this name in a member, or why that is not known. `None` if it was not asked for.
    pub(super) fn find(&self, cluster: &str, object: &Reference) -> Option<Result<Found<'_>, &Gap>> {
        match self.0.get(cluster)? {
            Ok(Member { kinds, .. }) => {
                Some(kinds.get(&object.kind)?.as_ref().map(|(objects, served)| (objects.get(&object.name), served)))
            }
            Err(gap) => Some(Err(gap)),
        }
    }

    /// Whether the member was asked for this object, and gave no answer.
    pub(super) fn is_unreachable(&self, cluster: &str, object: &Reference) -> bool {
        matches!(self.find(cluster, object), Some(Err(Gap::Unreachable(_))))
    }

    pub(super) fn pods(&self, cluster: &str) -> Option<&MemberPods> {
        self.0.get(cluster)?.as_ref().ok()?.pods.as_ref()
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

    async fn member(&self, cluster: &Cluster, wanted: &Wanted) -> Result<Member, Gap> {
        let name = cluster.secret().map_err(Gap::Unreachable)?;
        let secrets =
            objects::read(&self.client, &Resource::known(kinds::secret()), &[name.clone()].into(), "").await?;
        let secret = secrets.get(&name).and_then(|secret| secret.parse(&kinds::secret()));
        let secret = secret.ok_or_else(|| Gap::Unreachable(format!("its Secret {name} does not exist")))?;
        let client = cluster.connect(&Credentials::of(&secret.value)).map_err(Gap::Unreachable)?;
        let read = async |(kind, names): (&Kind, _)| {
            let objects = match managed(&client, kind, names, self.inspection.member_timeout).await {
                Err(client::Error::NoSuchKind(_)) if client.serves_any_version(kind).await == Ok(false) => Ok((
                    Objects::new(),
                    Arc::new(Served { resource: String::new(), has_status: false, discoveries: 0 }),
                )),
                Err(client::Error::NoSuchKind(_)) => Err(Gap::Unserved),
                objects => objects.map_err(|error| Gap::Unreachable(error.to_string())),
            };
            (kind.clone(), objects)
        };
        let kinds = join_all(wanted.iter().map(read)).await.into_iter().collect();
        Ok(Member { kinds, pods: Some(MemberPods::new(client, self.inspection.member_timeout)) })
    }
}

/// The member may be silent for `patience`. Once it has answered, it gets longer to gather a list of many objects.
async fn managed(
    client: &Client,
    kind: &Kind,
    names: &BTreeSet<Name>,
    patience: Duration,
) -> Result<(Objects, Arc<Served>), client::Error> {
    let impatient = client.with_patience(patience);
    let resource = impatient.discover(kind).await?;
    let lister = if names.len() == 1 { &impatient } else { client };
    let objects = objects::read(lister, &resource, names, MANAGED).await;
    Ok((objects?, Arc::new(Served { resource: resource.to_string(), has_status: resource.has_status, discoveries: 0 })))
}
