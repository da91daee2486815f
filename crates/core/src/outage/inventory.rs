//! The pods, Jobs and Warning Events of a member, filed by owner. Pods that are well are not kept.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use serde::{Deserialize, Deserializer};

use super::{
    Id, Pod, Query, Reach, Surroundings, Warning,
    job::{Job, JobJson},
    metadata::MemberMetadata,
    pod_json::PodJson,
    surroundings::ReplicaSet,
    warning::EventJson,
};
use crate::Kind;

/// How many of one object's Warning Events are kept, each with a reason of its own.
const WARNINGS_PER_OBJECT: usize = 3;

/// What has been read of a namespace, or of a whole member. Each `add` passes over an object that does not parse.
#[derive(Default)]
pub struct Inventory {
    /// By owner, what that owns directly.
    dependents: HashMap<Id, Vec<Dependent>>,
    /// By the name of a Deployment, the pods whose `ReplicaSet` is named after that Deployment.
    pods_by_deployment_name: HashMap<Id, Vec<Arc<Pod>>>,
    /// The Jobs and other owners that have been added.
    added_owners: HashSet<Id>,
    /// The owners that a dependent refers to and that are yet to be added, with their kinds.
    missing_owners: HashMap<Id, Kind>,
    /// One copy of each owner's kind, for all references to share.
    kinds: HashMap<Kind, Kind>,
    /// By object, the Warning Events about that object, newest first.
    warnings: HashMap<Id, Vec<Arc<Warning>>>,
}

/// An object that has an owner.
#[derive(Clone)]
enum Dependent {
    Pod(Arc<Pod>),
    Job(Box<Job>),
    Other { id: Id, revision: Option<Box<str>> },
}

impl Dependent {
    fn id(&self) -> Id {
        match self {
            Self::Pod(pod) => pod.id,
            Self::Job(job) => job.id,
            Self::Other { id, .. } => *id,
        }
    }
}

/// An object that may lie between a pod and its copy.
pub(super) struct Owner {
    id: Id,
    /// Set for a Deployment's `ReplicaSet`.
    revision: Option<Box<str>>,
    owners: Vec<OwnerReference>,
}

#[derive(Deserialize)]
struct OwnerJson {
    metadata: MemberMetadata,
}

struct OwnerReference {
    id: Id,
    kind: Kind,
}

impl Inventory {
    /// How many owners may lie between a pod and its copy.
    pub const MOST_LEVELS: usize = 8;

    /// Adds a pod.
    pub fn add_pod<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(json) = PodJson::deserialize(json) else { return };
        let Some(pod) = Pod::of(&json).map(Arc::new) else { return };
        let owners = self.owners_of(&json.metadata);
        self.file_under(&owners, &Dependent::Pod(pod.clone()));
        if let Some(name) = deployment_name(&json.metadata) {
            let deployment = Id::by_name(&json.metadata.namespace, "Deployment", name);
            self.pods_by_deployment_name.entry(deployment).or_default().push(pod);
        }
    }

    /// Adds a Job.
    pub fn add_job<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(json) = JobJson::deserialize(json) else { return };
        let job = Job::of(&json);
        if self.added_owners.contains(&job.id) {
            return;
        }
        self.note_added(job.id);
        let owners = self.owners_of(&json.metadata);
        self.file_under(&owners, &Dependent::Job(Box::new(job)));
    }

    /// Adds an object of any other `kind`, if it owns something that has been added. Its metadata is enough.
    pub fn add_owner<'de>(&mut self, kind: &Kind, json: impl Deserializer<'de>) {
        if let Some(owner) = self.read_owner(kind, json) {
            self.link(&owner);
        }
    }

    /// Adds an Event.
    pub fn add_event<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(event) = EventJson::deserialize(json) else { return };
        let Some(warning) = Warning::of(&event) else { return };
        let kept = self.warnings.entry(warning.about).or_insert_with(|| Vec::with_capacity(1));
        kept.push(Arc::new(warning));
        kept.sort_by_key(|warning| Reverse(warning.last_seen));
        let mut reasons = HashSet::new();
        kept.retain(|warning| reasons.insert(warning.cause.reason.clone()));
        kept.truncate(WARNINGS_PER_OBJECT);
    }

    /// The kinds of the owners that are yet to be added.
    pub fn missing_kinds(&self) -> HashSet<Kind> {
        self.missing_owners.values().cloned().collect()
    }

    /// Whether the Jobs of a `CronJob` leave something for pods or Events to explain.
    pub fn has_doubtful_job(&self, query: &Query) -> bool {
        let found = self.surroundings(query);
        query.misses_a_run
            || found.unfinished_jobs().any(|job| !job.is_running())
            || found.last_finished_job().is_some_and(Job::has_failed)
    }

    /// What belongs to one copy.
    pub fn surroundings(&self, query: &Query) -> Surroundings {
        let mut found = self.owned_by(query.id);
        if query.reach == Reach::ReplicaSets {
            for pod in self.pods_of_unread_replica_sets(query.id_by_name) {
                found.pods.push(pod.clone());
                found.events.extend_from_slice(self.warnings_about(pod.id));
            }
        }
        for pod in &mut found.pods {
            if let Some(explained) = pod.explained_by(self.warnings_about(pod.id)) {
                *pod = Arc::new(explained);
            }
        }
        found.pods.sort_by(|a, b| a.created.cmp(&b.created).then_with(|| a.name.cmp(&b.name)));
        found.jobs.sort_by_key(|job| Reverse(job.created));
        found.events.sort_by_key(|warning| Reverse(warning.last_seen));
        found.pods.shrink_to_fit();
        found.replica_sets.shrink_to_fit();
        found
    }

    /// Everything that `copy` owns at any depth, with the Events, in no order.
    fn owned_by(&self, copy: Id) -> Surroundings {
        let mut found = Surroundings::default();
        let mut seen = HashSet::from([copy]);
        let mut to_visit = vec![copy];
        while let Some(owner) = to_visit.pop() {
            found.events.extend_from_slice(self.warnings_about(owner));
            for dependent in self.dependents.get(&owner).into_iter().flatten() {
                // Owner references may form a circle.
                let is_new = seen.insert(dependent.id());
                if !is_new {
                    continue;
                }
                to_visit.push(dependent.id());
                match dependent.clone() {
                    Dependent::Pod(pod) => found.pods.push(pod),
                    Dependent::Job(job) => found.jobs.push(*job),
                    Dependent::Other { id, revision: Some(revision) } => {
                        found.replica_sets.push(ReplicaSet { id, revision });
                    }
                    Dependent::Other { revision: None, .. } => {}
                }
            }
        }
        found
    }

    /// The pods that only a name ties to a `deployment`, since their `ReplicaSet` has not been added.
    fn pods_of_unread_replica_sets(&self, deployment: Id) -> impl Iterator<Item = &Arc<Pod>> {
        let pods = self.pods_by_deployment_name.get(&deployment).into_iter().flatten();
        pods.filter(|pod| pod.owner.is_some_and(|owner| !self.added_owners.contains(&owner)))
    }

    fn warnings_about(&self, object: Id) -> &[Arc<Warning>] {
        self.warnings.get(&object).map_or(&[], Vec::as_slice)
    }

    pub(super) fn read_owner<'de>(&mut self, kind: &Kind, json: impl Deserializer<'de>) -> Option<Owner> {
        let metadata = OwnerJson::deserialize(json).ok()?.metadata;
        Some(Owner {
            id: metadata.id(kind.name()),
            revision: metadata.annotations.revision.as_deref().map(Into::into),
            owners: self.owners_of(&metadata),
        })
    }

    /// Files `owner` under its own owners, if something that has been added refers to it.
    pub(super) fn link(&mut self, owner: &Owner) {
        if self.missing_owners.contains_key(&owner.id) {
            self.note_added(owner.id);
            self.file_under(&owner.owners, &Dependent::Other { id: owner.id, revision: owner.revision.clone() });
        }
    }

    fn note_added(&mut self, owner: Id) {
        self.missing_owners.remove(&owner);
        self.added_owners.insert(owner);
    }

    fn owners_of(&mut self, metadata: &MemberMetadata) -> Vec<OwnerReference> {
        let mut owners = Vec::with_capacity(metadata.owner_references.len());
        // A node owns its static pods, and is not owned itself.
        for owner in metadata.owner_references.iter().filter(|owner| owner.kind != "Node") {
            let kind = owner.kind();
            let shared_kind = self.kinds.entry(kind.clone()).or_insert(kind).clone();
            owners.push(OwnerReference { id: owner.id(&metadata.namespace), kind: shared_kind });
        }
        owners
    }

    fn file_under(&mut self, owners: &[OwnerReference], dependent: &Dependent) {
        for owner in owners {
            self.dependents.entry(owner.id).or_insert_with(|| Vec::with_capacity(1)).push(dependent.clone());
            if !self.added_owners.contains(&owner.id) {
                self.missing_owners.insert(owner.id, owner.kind.clone());
            }
        }
    }
}

/// The name of a pod's Deployment. Its `ReplicaSet` has that name, followed by the hash of the pod template.
fn deployment_name(pod: &MemberMetadata) -> Option<&str> {
    let replica_set = pod.owner_references.iter().find(|owner| owner.kind == "ReplicaSet")?;
    let hash = pod.labels.get("pod-template-hash")?;
    replica_set.name.strip_suffix(&format!("-{hash}"))
}
