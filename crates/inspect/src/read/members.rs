//! Reading member objects, with the credentials that Karmada keeps for each Push member.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, future::join_all, stream};
use http::StatusCode;
use vitals_client::{
    self as client, Client, Resource,
    member::{Cluster, Credentials},
};
use vitals_controller::{kinds, leader::namespaces_with_agents};
use vitals_core::{Kind, Name, annotations::MANAGED, execution_namespace};

use super::{
    clusters::{self, Clusters},
    connection::Connection,
    objects::{self, KindObjects, Wanted},
    pods::MemberPods,
};

const MEMBERS_AT_ONCE: usize = 128;

/// Why a member, or one kind in it, cannot be read.
#[derive(Clone, Debug)]
pub(crate) enum Inaccessible {
    /// It is a Pull member. Whether an agent serves it is unknown if the agents' Leases cannot be read.
    Pull { has_agent: Option<bool> },
    /// No answer came, for this cause.
    Unreachable(String),
    /// The user may not read the member's Cluster or Secret.
    Forbidden(String),
    /// The member has the kind, but not at this version.
    Unserved,
}

impl Inaccessible {
    /// A member whose Cluster or Secret could not be read from the control plane.
    fn without_credentials(error: &client::Error) -> Self {
        if error.is(StatusCode::FORBIDDEN) {
            Self::Forbidden(error.to_string())
        } else {
            Self::Unreachable(error.to_string())
        }
    }
}

/// What was read of one member.
pub(crate) struct Member {
    pub(crate) kinds: HashMap<Kind, Result<KindObjects, Inaccessible>>,
    /// `None` for a member that is given in memory.
    pub(crate) pods: Option<MemberPods>,
}

/// What was read of each member that was asked, by cluster.
#[derive(Default)]
pub(crate) struct Members(pub(crate) HashMap<Arc<str>, Result<Member, Inaccessible>>);

impl Members {
    /// A member's objects of one kind, or why those are not known. `None` if they were not asked for.
    pub(crate) fn objects(&self, cluster: &str, kind: &Kind) -> Option<Result<&KindObjects, &Inaccessible>> {
        match self.0.get(cluster)? {
            Ok(member) => member.kinds.get(kind).map(Result::as_ref),
            Err(why) => Some(Err(why)),
        }
    }

    /// Whether the member was asked for objects of this kind, and gave no answer.
    pub(crate) fn is_unreachable(&self, cluster: &str, kind: &Kind) -> bool {
        matches!(self.objects(cluster, kind), Some(Err(Inaccessible::Unreachable(_))))
    }

    pub(crate) fn pods(&self, cluster: &str) -> Option<&MemberPods> {
        self.0.get(cluster)?.as_ref().ok()?.pods.as_ref()
    }
}

/// Reads what is `wanted` of each cluster, with one list for each kind. No member's failure stops the others.
pub(crate) async fn read(connection: &Connection<'_>, wanted: BTreeMap<Arc<str>, Wanted>) -> Members {
    if wanted.is_empty() {
        return Members::default();
    }
    connection.inspection.observer.reading("members");
    let clusters = match clusters::all(&connection.client).await {
        Ok(clusters) => clusters,
        Err(error) => {
            let why = Inaccessible::without_credentials(&error);
            return Members(wanted.into_keys().map(|name| (name, Err(why.clone()))).collect());
        }
    };
    let mut reader = MemberReader { connection, clusters, namespaces_with_agents: None };
    if wanted.keys().filter_map(|name| reader.cluster(name)).any(|cluster| !cluster.is_push()) {
        reader.namespaces_with_agents = namespaces_with_agents(&connection.client).await.ok();
    }
    let reads = wanted.iter().map(async |(name, wanted)| (name.clone(), reader.read(name, wanted).await));
    Members(stream::iter(reads).buffer_unordered(MEMBERS_AT_ONCE).collect().await)
}

/// What the control plane says of how to reach the members.
struct MemberReader<'a> {
    connection: &'a Connection<'a>,
    clusters: Clusters,
    /// The execution namespaces that have a live agent, if that is known.
    namespaces_with_agents: Option<HashSet<Arc<str>>>,
}

impl MemberReader<'_> {
    fn cluster(&self, name: &str) -> Option<&Cluster> {
        self.clusters.get(name)?.access.as_ref()
    }

    async fn read(&self, name: &str, wanted: &Wanted) -> Result<Member, Inaccessible> {
        let Some(cluster) = self.cluster(name) else {
            return Err(Inaccessible::Unreachable("there is no Cluster of that name".into()));
        };
        if !cluster.is_push() {
            let namespace = execution_namespace(name);
            let has_agent = self.namespaces_with_agents.as_ref().map(|all| all.contains(namespace.as_str()));
            return Err(Inaccessible::Pull { has_agent });
        }
        let member = self.connect(cluster).await?;
        let patience = self.connection.inspection.member_timeout;
        let reads =
            wanted.0.iter().map(async |(kind, names)| (kind.clone(), read_kind(&member, kind, names, patience).await));
        let kinds = join_all(reads).await.into_iter().collect();
        Ok(Member { kinds, pods: Some(MemberPods::new(member, patience)) })
    }

    async fn connect(&self, cluster: &Cluster) -> Result<Client, Inaccessible> {
        let name = cluster.secret().map_err(Inaccessible::Unreachable)?;
        let resource = Resource::known(kinds::secret());
        let secrets = objects::read(&self.connection.client, &resource, &BTreeSet::from([name.clone()]), "").await;
        let secrets = secrets.map_err(|error| Inaccessible::without_credentials(&error))?;
        let Some(secret) = secrets.get(&name).and_then(|secret| secret.parse(&resource.kind)) else {
            return Err(Inaccessible::Unreachable(format!("its Secret {name} does not exist")));
        };
        cluster.connect(&Credentials::of(&secret.value)).map_err(Inaccessible::Unreachable)
    }
}

async fn read_kind(
    member: &Client,
    kind: &Kind,
    names: &BTreeSet<Name>,
    patience: Duration,
) -> Result<KindObjects, Inaccessible> {
    match list_managed(member, kind, names, patience).await {
        Ok(objects) => Ok(objects),
        Err(client::Error::NoSuchKind(_)) => match member.serves_any_version(kind).await {
            // With no such kind at all, the objects are surely absent.
            Ok(false) => Ok(KindObjects::of_unknown_kind()),
            Ok(true) | Err(_) => Err(Inaccessible::Unserved),
        },
        Err(error) => Err(Inaccessible::Unreachable(error.to_string())),
    }
}

/// Lists the objects that Karmada manages. The member may be silent for `patience`. Once it has answered, it gets
/// longer to gather a list of many objects.
async fn list_managed(
    member: &Client,
    kind: &Kind,
    names: &BTreeSet<Name>,
    patience: Duration,
) -> Result<KindObjects, client::Error> {
    let impatient = member.with_patience(patience);
    let resource = impatient.discover(kind).await?;
    let lister = if names.len() == 1 { &impatient } else { member };
    objects::read(lister, &resource, names, MANAGED).await
}
