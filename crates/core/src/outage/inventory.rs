//! The pods, Jobs and Warning Events of a member, filed by owner. Pods that are well are not kept.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{
    Id, OutageCause, Pod, Warning,
    event::Event,
    id::Metadata,
    job::{self, Job},
    pod::{self, Crash, Sign},
};
use crate::Kind;

/// How many of one object's Warning Events are kept, each with a reason of its own.
const WARNINGS_EACH: usize = 3;

/// What one copy needs to have read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// The copy.
    pub id: Id,
    /// Its namespace; empty at cluster scope.
    pub namespace: Arc<str>,
    /// What lies between it and its pods.
    pub reach: Reach,
    /// Whether the read is worth a request. For a sound copy it is not.
    pub is_needed: bool,
    /// How long the read had best wait, since there may be nothing to find yet.
    pub delay: Duration,
    /// Changes with its pod template, so that a read for one is not taken for another's.
    pub spec: u64,
    /// The copy, by its name.
    pub(super) named: Id,
    /// Whether it is a `CronJob` with a run that has no Job, which only an Event can explain.
    pub(super) misses_a_run: bool,
}

/// What lies between a copy and its pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It has no pods, so only its Events are read.
    Events,
    /// Nothing.
    Pods,
    /// A Deployment's `ReplicaSet`s.
    ReplicaSets,
    /// A `CronJob`'s Jobs.
    Jobs,
    /// Objects of any kind, at any depth.
    AnyOwner,
}

/// What one copy owns that is not well, and the Warning Events about both.
#[derive(Debug, Default, Serialize)]
pub struct Surroundings {
    /// Its pods that are not Ready or have restarted, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pods: Vec<Arc<Pod>>,
    /// The Warning Events, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Arc<Warning>>,
    #[serde(skip)]
    pub(super) clock: Option<Timestamp>,
    /// Its Jobs, newest first.
    #[serde(skip)]
    pub(super) jobs: Vec<Job>,
    /// The revision of each of its `ReplicaSet`s.
    #[serde(skip)]
    pub(super) revisions: Vec<(Id, Box<str>)>,
}

impl Surroundings {
    /// These, when the member's `clock` shows this time. With it, a wait that is not on record starts at the time that
    /// the member reports. That is for a command that looks once; the controller goes by its own clock alone.
    #[must_use]
    pub fn at(self, clock: Option<Timestamp>) -> Self {
        Self { clock, ..self }
    }
}

/// What has been read of a namespace, or of a whole member. Each `add` passes over an object that does not parse.
#[derive(Default)]
pub struct Inventory {
    /// By owner, what it owns directly.
    owned: HashMap<Id, Vec<Owned>>,
    /// By the name of a Deployment, the pods whose `ReplicaSet` is named after it. They count if that is not read.
    namesakes: HashMap<Id, Vec<Arc<Pod>>>,
    /// The owners that are yet to be added, with their kinds.
    missing: HashMap<Id, Kind>,
    /// One copy of each of those kinds, for all to share.
    kinds: HashMap<Kind, Kind>,
    read: HashSet<Id>,
    warnings: HashMap<Id, Vec<Arc<Warning>>>,
}

enum Owned {
    Pod(Arc<Pod>),
    Job(Box<Job>),
    Other { id: Id, revision: Option<Box<str>> },
}

/// An object that may lie between a pod and its copy.
struct Owner {
    id: Id,
    revision: Option<Box<str>>,
    owners: Vec<OwnerReference>,
}

struct OwnerReference {
    id: Id,
    kind: Kind,
}

/// Makes an [`Inventory`] of objects that come one at a time, in any order.
#[derive(Default)]
pub struct Intake {
    inventory: Inventory,
    /// By the name of their kind. Which of them own a pod is known only at the end.
    owners: BTreeMap<String, Vec<Owner>>,
}

impl Intake {
    /// Keeps the little of an object that can explain another's verdict.
    pub fn add(&mut self, object: &Value) {
        let Some(kind) = Kind::of(object) else { return };
        match (kind.group(), kind.name()) {
            ("", "Pod") => self.inventory.add_pod(object),
            ("batch", "Job") => self.inventory.add_job(object),
            ("" | "events.k8s.io", "Event") => self.inventory.add_event(object),
            (_, name) => {
                if let Some(owner) = self.inventory.read_owner(&kind, object) {
                    self.owners.entry(name.to_owned()).or_default().push(owner);
                }
            }
        }
    }

    /// Links the pods and Jobs by whichever of the other objects own them.
    pub fn finish(self) -> Inventory {
        let mut inventory = self.inventory;
        for _ in 0..Inventory::MOST_LEVELS {
            let missing = inventory.missing_kinds();
            let names: BTreeSet<_> = missing.iter().map(Kind::name).collect();
            for owner in names.into_iter().filter_map(|name| self.owners.get(name)).flatten() {
                inventory.link(owner);
            }
        }
        inventory
    }
}

impl Inventory {
    /// How many owners may lie between a pod and its copy.
    pub const MOST_LEVELS: usize = 8;

    /// The pods, Jobs and Events among `objects`, linked by whichever of the others own them.
    pub fn of(objects: &[Value]) -> Self {
        let mut intake = Intake::default();
        for object in objects {
            intake.add(object);
        }
        intake.finish()
    }

    /// Adds a pod.
    pub fn add_pod<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(stored) = pod::Stored::deserialize(json) else { return };
        let Some(pod) = Pod::of(&stored).map(Arc::new) else { return };
        let metadata = &stored.metadata;
        let owners = self.owners_of(metadata);
        self.file(&owners, || Owned::Pod(pod.clone()));
        let replica_set = metadata.owner_references.iter().find(|owner| owner.kind == "ReplicaSet");
        if let Some((replica_set, hash)) = replica_set.zip(metadata.labels.get("pod-template-hash"))
            && let Some(deployment) = replica_set.name.strip_suffix(&format!("-{hash}"))
        {
            self.namesakes.entry(Id::named(&metadata.namespace, "Deployment", deployment)).or_default().push(pod);
        }
    }

    /// Adds a Job.
    pub fn add_job<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(stored) = job::Stored::deserialize(json) else { return };
        let job = Job::of(&stored);
        if self.note_read(job.id) {
            let owners = self.owners_of(&stored.metadata);
            self.file(&owners, || Owned::Job(job.clone().into()));
        }
    }

    /// Adds an object of any other `kind`, if it owns something that has been added. Its metadata is enough.
    pub fn add_owner<'de>(&mut self, kind: &Kind, json: impl Deserializer<'de>) {
        if let Some(owner) = self.read_owner(kind, json) {
            self.link(&owner);
        }
    }

    /// Adds an Event.
    pub fn add_event<'de>(&mut self, json: impl Deserializer<'de>) {
        let Some(warning) = Event::deserialize(json).ok().as_ref().and_then(Warning::of) else { return };
        let kept = self.warnings.entry(warning.about).or_insert_with(|| Vec::with_capacity(1));
        kept.push(warning.into());
        kept.sort_by_key(|warning| Reverse(warning.last_seen));
        let mut reasons = HashSet::new();
        kept.retain(|warning| reasons.len() < WARNINGS_EACH && reasons.insert(warning.cause.reason.clone()));
    }

    /// The kinds of the owners that are yet to be added.
    pub fn missing_kinds(&self) -> HashSet<Kind> {
        self.missing.values().cloned().collect()
    }

    /// Whether the Jobs of a `CronJob` leave something for pods or Events to explain.
    pub fn has_doubtful_job(&self, query: &Query) -> bool {
        let jobs = self.surroundings(query).jobs;
        query.misses_a_run
            || job::unfinished(&jobs).any(|job| !job.is_running())
            || job::last_finished(&jobs).is_some_and(Job::has_failed)
    }

    /// What belongs to one copy.
    pub fn surroundings(&self, query: &Query) -> Surroundings {
        let mut found = Surroundings::default();
        let mut seen = HashSet::from([query.id]);
        let mut owners = vec![query.id];
        while let Some(owner) = owners.pop() {
            found.events.extend(self.warnings.get(&owner).into_iter().flatten().cloned());
            for owned in self.owned.get(&owner).into_iter().flatten().filter(|owned| seen.insert(owned.id())) {
                owners.push(owned.id());
                match owned {
                    Owned::Pod(pod) => found.pods.push(pod.clone()),
                    Owned::Job(job) => found.jobs.push(Job::clone(job)),
                    Owned::Other { id, revision } => found.revisions.extend(revision.clone().map(|it| (*id, it))),
                }
            }
        }
        let namesakes = self.namesakes.get(&query.named).filter(|_| query.reach == Reach::ReplicaSets);
        for pod in namesakes.into_iter().flatten().filter(|pod| pod.owner.is_some_and(|id| !self.read.contains(&id))) {
            found.pods.push(pod.clone());
            found.events.extend(self.warnings.get(&pod.id).into_iter().flatten().cloned());
        }
        found.pods.shrink_to_fit();
        found.revisions.shrink_to_fit();
        for pod in &mut found.pods {
            if let Some(events) = self.warnings.get(&pod.id) {
                add_detail(pod, events);
            }
        }
        found.pods.sort_by(|a, b| (a.created, &a.name).cmp(&(b.created, &b.name)));
        found.jobs.sort_by_key(|job| Reverse(job.created));
        found.events.sort_by_key(|warning| Reverse(warning.last_seen));
        found
    }

    /// Tells whether that is news.
    fn note_read(&mut self, id: Id) -> bool {
        self.missing.remove(&id);
        self.read.insert(id)
    }

    fn read_owner<'de>(&mut self, kind: &Kind, json: impl Deserializer<'de>) -> Option<Owner> {
        #[derive(Deserialize)]
        struct Stored {
            metadata: Metadata,
        }
        let Stored { metadata } = Stored::deserialize(json).ok()?;
        let revision = metadata.annotations.revision.as_deref().map(Into::into);
        Some(Owner { id: metadata.id(kind.name()), revision, owners: self.owners_of(&metadata) })
    }

    /// Files it, if it owns something that has been added.
    fn link(&mut self, owner: &Owner) {
        if self.missing.contains_key(&owner.id) && self.note_read(owner.id) {
            self.file(&owner.owners, || Owned::Other { id: owner.id, revision: owner.revision.clone() });
        }
    }

    fn owners_of(&mut self, metadata: &Metadata) -> Vec<OwnerReference> {
        let mut owners = Vec::with_capacity(metadata.owner_references.len());
        // A node owns its static pods, and is not owned itself.
        for owner in metadata.owner_references.iter().filter(|owner| owner.kind != "Node") {
            let kind = owner.kind();
            let kind = self.kinds.entry(kind.clone()).or_insert(kind).clone();
            owners.push(OwnerReference { id: owner.id(&metadata.namespace), kind });
        }
        owners
    }

    fn file(&mut self, owners: &[OwnerReference], owned: impl Fn() -> Owned) {
        for owner in owners {
            self.owned.entry(owner.id).or_insert_with(|| Vec::with_capacity(1)).push(owned());
            if !self.read.contains(&owner.id) {
                self.missing.insert(owner.id, owner.kind.clone());
            }
        }
    }
}

impl Owned {
    fn id(&self) -> Id {
        match self {
            Self::Pod(pod) => pod.id,
            Self::Job(job) => job.id,
            Self::Other { id, .. } => *id,
        }
    }
}

/// Adds to a pod's cause what only its `events` say: why a pull failed, under an older kubelet, and that a probe is what
/// ends a container.
fn add_detail(pod: &mut Arc<Pod>, events: &[Arc<Warning>]) {
    let mut own = events.iter();
    let detail = match &pod.sign {
        Some(Sign::Stuck(cause)) if &*cause.reason == "ImagePullBackOff" && !cause.message.contains(": ") => {
            let said = own.find(|event| event.is_about_a_pull()).and_then(|event| event.cause.message.split_once(": "));
            said.map(|(_, meaning)| format!(": {meaning}"))
        }
        Some(Sign::Crash(crash)) if &*crash.cause.reason != "OOMKilled" => {
            own.find_map(|event| event.fatal_probe()).map(|probe| format!(", and fails its {probe}"))
        }
        _ => None,
    };
    if let Some(detail) = detail
        && let Some(Sign::Stuck(cause) | Sign::Crash(Crash { cause, .. })) = &mut Arc::make_mut(pod).sign
    {
        *cause = OutageCause::new(&cause.reason, &format!("{}{detail}", cause.message));
    }
}
