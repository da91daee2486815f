//! The pods, Jobs and Warning Events of a member, filed by owner. Pods that are well are not kept.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{
    Cause, Id, Pod, Warning,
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

impl Inventory {
    /// How many owners may lie between a pod and its copy.
    pub const MOST_LEVELS: usize = 8;

    /// The pods, Jobs and Events among `objects`, linked by whichever of the others own them.
    pub fn of(objects: &[Value]) -> Self {
        let mut inventory = Self::default();
        let mut others = Vec::new();
        for (kind, object) in objects.iter().filter_map(|object| Some((Kind::of(object)?, object))) {
            match (kind.group(), kind.name()) {
                ("", "Pod") => inventory.add_pod(object),
                ("batch", "Job") => inventory.add_job(object),
                ("" | "events.k8s.io", "Event") => inventory.add_event(object),
                _ => others.push((kind, object)),
            }
        }
        for _ in 0..Self::MOST_LEVELS {
            let kinds = inventory.missing_kinds();
            for (kind, object) in others.iter().filter(|(kind, _)| kinds.iter().any(|it| it.name() == kind.name())) {
                inventory.add_owner(kind, *object);
            }
        }
        inventory
    }

    /// Adds a pod.
    pub fn add_pod<'de>(&mut self, json: impl Deserializer<'de>) {
        let Ok(stored) = pod::Stored::deserialize(json) else { return };
        let Some(pod) = Pod::of(&stored).map(Arc::new) else { return };
        let metadata = &stored.metadata;
        self.file(metadata, || Owned::Pod(pod.clone()));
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
            self.file(&stored.metadata, || Owned::Job(job.clone().into()));
        }
    }

    /// Adds an object of any other `kind`, if it owns something that has been added. Its metadata is enough.
    pub fn add_owner<'de>(&mut self, kind: &Kind, json: impl Deserializer<'de>) {
        #[derive(Deserialize)]
        struct Stored {
            metadata: Metadata,
        }
        let Ok(Stored { metadata }) = Stored::deserialize(json) else { return };
        let id = metadata.id(kind.name());
        if self.missing.contains_key(&id) && self.note_read(id) {
            let revision = metadata.annotations.revision.as_deref();
            self.file(&metadata, || Owned::Other { id, revision: revision.map(Into::into) });
        }
    }

    /// Adds an Event.
    pub fn add_event<'de>(&mut self, json: impl Deserializer<'de>) {
        let Some(warning) = Event::deserialize(json).ok().as_ref().and_then(Warning::of) else { return };
        let kept = self.warnings.entry(warning.about).or_default();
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
            add_detail(pod, &found.events);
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

    fn file(&mut self, metadata: &Metadata, owned: impl Fn() -> Owned) {
        // A node owns its static pods, and is not owned itself.
        for owner in metadata.owner_references.iter().filter(|owner| owner.kind != "Node") {
            let id = owner.id(&metadata.namespace);
            self.owned.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(owned());
            if !self.read.contains(&id) {
                let kind = owner.kind();
                let kind = self.kinds.entry(kind.clone()).or_insert(kind).clone();
                self.missing.insert(id, kind);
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

/// Adds to a pod's cause what only its Events say: why a pull failed, under an older kubelet, and that a probe is what
/// ends a container.
fn add_detail(pod: &mut Arc<Pod>, events: &[Arc<Warning>]) {
    let mut own = events.iter().filter(|event| event.about == pod.id);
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
        *cause = Cause::new(&cause.reason, &format!("{}{detail}", cause.message));
    }
}
