//! The API servers of a simulated fleet. They keep every version of every object, and share one counter of versions.

use std::{collections::BTreeMap, rc::Rc};

use serde_json::{Value, json};
use vitals_controller::kinds;
use vitals_core::{BindingScope, Kind, Name, Reference, Work, execution_namespace};
use vitals_interpreter::Policy;

use super::{clock::Clock, objects::template_generation};

pub(crate) type Cluster = &'static str;

/// One application in one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Placement {
    pub(super) app: usize,
    pub(super) cluster: Cluster,
}

/// Names an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Id {
    Template(usize),
    Binding(usize),
    Work(Placement),
    Member(Placement),
    Cluster(Cluster),
    Customization,
    /// The customization that gives Karmada a health hook, so that a policy can fail a custom kind over.
    Placeholder,
    Policy(&'static str),
}

/// What one watch covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Collection {
    Templates,
    Bindings,
    Works,
    Members(Cluster),
    Clusters,
    Customizations,
    Policies,
}

impl Id {
    pub(super) fn collection(self) -> Collection {
        match self {
            Self::Template(_) => Collection::Templates,
            Self::Binding(_) => Collection::Bindings,
            Self::Work(_) => Collection::Works,
            Self::Member(placement) => Collection::Members(placement.cluster),
            Self::Cluster(_) => Collection::Clusters,
            Self::Customization | Self::Placeholder => Collection::Customizations,
            Self::Policy(_) => Collection::Policies,
        }
    }

    pub(super) fn name(self) -> Name {
        match self {
            Self::Template(app) | Self::Binding(app) | Self::Member(Placement { app, .. }) => {
                Name::new("default", &format!("app{app}"))
            }
            Self::Work(Placement { app, cluster }) => Name::new(&execution_namespace(cluster), &format!("app{app}")),
            Self::Cluster(name) | Self::Policy(name) => Name::new("", name),
            Self::Customization => Name::new("", "scripts"),
            Self::Placeholder => Name::new("", "placeholder"),
        }
    }
}

impl Collection {
    /// The member that serves it, unless the control plane does.
    pub(super) fn cluster(self) -> Option<Cluster> {
        if let Self::Members(cluster) = self { Some(cluster) } else { None }
    }
}

/// One version of an object.
pub(crate) struct Revision {
    pub(super) id: Id,
    pub(super) version: usize,
    /// Null if this is its deletion.
    pub(super) object: Value,
    /// What a watch reports.
    pub(super) text: String,
}

pub(crate) struct Servers {
    /// The kind that is propagated.
    workload: Kind,
    clusters: &'static [Cluster],
    pub(super) clock: Clock,
    /// Every change, in order. The first has version 1.
    pub(super) log: Vec<Rc<Revision>>,
    by_object: BTreeMap<Id, Vec<Rc<Revision>>>,
    by_collection: BTreeMap<Collection, Vec<Rc<Revision>>>,
}

impl Servers {
    pub(super) fn new(workload: Kind, clusters: &'static [Cluster]) -> Self {
        Self {
            workload,
            clusters,
            clock: Clock::new(),
            log: Vec::new(),
            by_object: BTreeMap::new(),
            by_collection: BTreeMap::new(),
        }
    }

    /// The version of the latest change.
    pub(super) fn version(&self) -> usize {
        self.log.len()
    }

    pub(super) fn kind(&self, collection: Collection) -> Kind {
        match collection {
            Collection::Templates | Collection::Members(_) => self.workload.clone(),
            Collection::Bindings => BindingScope::Namespaced.kind(),
            Collection::Works => Work::kind(),
            Collection::Clusters => kinds::cluster(),
            Collection::Customizations => kinds::customization(),
            Collection::Policies => Policy::kind(),
        }
    }

    /// The object that Vitals means, in a member or on the control plane.
    pub(super) fn id_of(&self, cluster: Option<&str>, object: &Reference) -> Id {
        let app = object.name.name.trim_start_matches("app").parse().unwrap();
        let placement = |name: &str| {
            let cluster = self.clusters.iter().find(|cluster| name.ends_with(**cluster)).unwrap();
            Placement { app, cluster }
        };
        match (cluster, object.kind.name()) {
            (Some(cluster), _) => Id::Member(placement(cluster)),
            (None, "Work") => Id::Work(placement(&object.name.namespace)),
            (None, "ResourceBinding") => Id::Binding(app),
            (None, _) => Id::Template(app),
        }
    }

    /// The latest version of an object that exists.
    pub(super) fn find(&self, id: Id) -> Option<&Rc<Revision>> {
        self.by_object.get(&id)?.last().filter(|revision| !revision.object.is_null())
    }

    /// An object as it is now; null if there is none.
    pub(super) fn get(&self, id: Id) -> &Value {
        self.find(id).map_or(&Value::Null, |revision| &revision.object)
    }

    /// An object as it was at `version`, and each state that it has had since. Null stands for its absence.
    pub(super) fn since(&self, id: Id, version: usize) -> impl Iterator<Item = &Value> + Clone {
        let revisions = self.by_object.get(&id).map_or(&[][..], Vec::as_slice);
        let (earlier, later) = revisions.split_at(revisions.partition_point(|revision| revision.version <= version));
        let first = earlier.last().map_or(&Value::Null, |revision| &revision.object);
        std::iter::once(first).chain(later.iter().map(|revision| &revision.object))
    }

    /// The object as it was before this `revision`.
    pub(super) fn before(&self, revision: &Revision) -> &Value {
        self.since(revision.id, revision.version - 1).next().unwrap()
    }

    pub(super) fn list(&self, collection: Collection) -> impl Iterator<Item = &Rc<Revision>> {
        self.by_object.keys().filter(move |id| id.collection() == collection).filter_map(|id| self.find(*id))
    }

    /// The changes of a collection after `version`.
    pub(super) fn changes(&self, collection: Collection, version: usize) -> &[Rc<Revision>] {
        let revisions = self.by_collection.get(&collection).map_or(&[][..], Vec::as_slice);
        &revisions[revisions.partition_point(|revision| revision.version <= version)..]
    }

    /// Creates or replaces an object. Its generation grows when its spec changes, and when its deletion begins.
    pub(super) fn put(&mut self, id: Id, mut object: Value) {
        let version = self.version() + 1;
        let old = self.get(id);
        if old.is_null() {
            let kind = self.kind(id.collection());
            let name = id.name();
            object["apiVersion"] = kind.api_version().into();
            object["kind"] = kind.name().into();
            object["metadata"]["namespace"] = (*name.namespace).into();
            object["metadata"]["name"] = (*name.name).into();
            object["metadata"]["uid"] = format!("uid{version}").into();
            object["metadata"]["generation"] = 1.into();
        } else if old["spec"] != object["spec"]
            || old["metadata"]["deletionTimestamp"] != object["metadata"]["deletionTimestamp"]
        {
            object["metadata"]["generation"] = (old["metadata"]["generation"].as_i64().unwrap() + 1).into();
        }
        if old["spec"] != object["spec"] || template_generation(old) != template_generation(&object) {
            self.note_write(id, &mut object);
        }
        object["metadata"]["resourceVersion"] = version.to_string().into();
        self.append(Revision { id, version, text: object.to_string(), object });
    }

    /// Dates a write to the spec in `managedFields`. Karmada's entry in a member also has its annotations.
    fn note_write(&self, id: Id, object: &mut Value) {
        let fields = match id {
            Id::Template(_) | Id::Work(_) => json!({"f:spec": {"f:replicas": {}}}),
            Id::Member(_) => json!({"f:metadata": {"f:annotations": {"f:work.karmada.io/name": {}}}}),
            _ => return,
        };
        object["metadata"]["managedFields"] = json!([{"fieldsV1": fields, "time": self.clock.in_seconds()}]);
    }

    /// Changes an object, or creates it from nothing. As on a real server, an update that changes nothing is no write.
    pub(super) fn update(&mut self, id: Id, change: impl FnOnce(&mut Value)) {
        let mut object = self.get(id).clone();
        change(&mut object);
        if object != *self.get(id) {
            self.put(id, object);
        }
    }

    /// Gives an object a new annotation, if it exists.
    pub(super) fn touch(&mut self, id: Id) {
        let version = self.version();
        if self.find(id).is_some() {
            self.update(id, |object| object["metadata"]["annotations"]["touched"] = version.to_string().into());
        }
    }

    pub(super) fn delete(&mut self, id: Id) {
        if let Some(last) = self.find(id) {
            let version = self.version() + 1;
            let mut object = last.object.clone();
            object["metadata"]["resourceVersion"] = version.to_string().into();
            self.append(Revision { id, version, text: object.to_string(), object: Value::Null });
        }
    }

    /// The object with a JSON Patch applied, unless that is for another version.
    pub(super) fn patched(&self, id: Id, patch: &str) -> Option<Value> {
        let stored = &self.find(id)?.object;
        let patch: json_patch::Patch = serde_json::from_str(patch).unwrap();
        let mut object = stored.clone();
        json_patch::patch(&mut object, &patch).ok()?;
        (object["metadata"]["resourceVersion"] == stored["metadata"]["resourceVersion"]).then_some(object)
    }

    fn append(&mut self, revision: Revision) {
        let revision = Rc::new(revision);
        self.by_object.entry(revision.id).or_default().push(revision.clone());
        self.by_collection.entry(revision.id.collection()).or_default().push(revision.clone());
        self.log.push(revision);
    }
}
