//! A Karmada fleet that is derived from its plan on demand. Only what is written takes memory.

mod container;
mod content;
mod dependents;
mod deployment;
mod plan;
mod render;
mod table;
mod timestamps;
mod words;

use std::{borrow::Cow, fmt::Write, ops::Bound, sync::Arc};

use dependents::Dependents;
pub(crate) use dependents::PodState;
pub(crate) use deployment::REPLICAS;
pub(crate) use plan::{CROWDED, Content, Family, Plan, Workload, cluster_name};
pub(crate) use render::{Form, PARTIAL};
use serde_json::{Value, json};
pub(crate) use table::{Change, Dependent, Expired, Identity, Key, Keys, Resource, Role, State, Table, last_version};
use vitals_e2e::{
    BINDING, CLUSTER, CLUSTER_BINDING, CUSTOMIZATION, Kind, WEBHOOK_CONFIGURATION, WORK, execution_namespace,
};

pub(crate) const POLICY: Kind = Kind::new("vitals.dev/v1alpha1", "StatusPolicy");
const DEFINITION: Kind = Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition");

/// The control plane's resources whose objects are all stored whole.
fn stored_resources() -> [Resource; 10] {
    let cluster_scoped = |kind, plural| Resource { namespaced: false, ..Resource::new(kind, plural, Role::Stored) };
    let namespaced = |kind, plural| Resource::new(kind, plural, Role::Stored);
    let without_status = |resource| Resource { has_status: false, ..resource };
    [
        cluster_scoped(CLUSTER_BINDING, "clusterresourcebindings"),
        cluster_scoped(CLUSTER, "clusters"),
        without_status(cluster_scoped(CUSTOMIZATION, "resourceinterpretercustomizations")),
        without_status(cluster_scoped(WEBHOOK_CONFIGURATION, "resourceinterpreterwebhookconfigurations")),
        cluster_scoped(POLICY, "statuspolicies"),
        cluster_scoped(DEFINITION, "customresourcedefinitions"),
        without_status(namespaced(Kind::new("coordination.k8s.io/v1", "Lease"), "leases")),
        without_status(namespaced(Kind::new("v1", "Event"), "events")),
        without_status(namespaced(Kind::new("v1", "Secret"), "secrets")),
        without_status(namespaced(Kind::new("v1", "ConfigMap"), "configmaps")),
    ]
}

pub(crate) struct Generator {
    pub(crate) plan: Plan,
    /// The templates by family, then the bindings, the Works and the rest.
    control_plane: Vec<Arc<Table>>,
    /// By cluster, and then by family. The dependents and Jobs follow the families.
    members: Vec<Vec<Arc<Table>>>,
}

impl Generator {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut templates = vec![Vec::new(); plan.families.len()];
        let mut placed = vec![templates.clone(); plan.clusters];
        for workload in plan.workloads() {
            templates[workload.family_index].push(Key::Generated { cluster: 0, number: workload.number });
            for cluster in workload.clusters() {
                placed[cluster][workload.family_index].push(Key::Generated { cluster, number: workload.number });
            }
        }
        let bindings = Table::new(Resource::new(BINDING, "resourcebindings", Role::Binding), 0, templates.concat());
        let works = Table::new(Resource::new(WORK, "works", Role::Work), 0, placed.concat().concat());
        let by_family = |role, cluster, keys: Vec<Vec<Key>>| -> Vec<_> {
            let table = |(family, keys): (&Family, _)| {
                let resource = Resource::new(Kind::new(family.api_version(), family.kind), family.plural, role);
                Table::new(Resource { has_status: family.has_status(), ..resource }, cluster, keys)
            };
            plan.families.iter().zip(keys).map(table).collect()
        };
        let mut members = Vec::new();
        for (cluster, keys) in placed.into_iter().enumerate() {
            let dependents = dependents::tables(&plan, cluster, &keys.concat());
            let mut tables = by_family(Role::Member, cluster, keys);
            tables.extend(dependents);
            members.push(tables);
        }
        let mut control_plane = by_family(Role::Template, 0, templates);
        control_plane.extend([bindings, works]);
        for resource in stored_resources() {
            if plan.families.iter().all(|family| family.plural != resource.plural) {
                control_plane.push(Table::new(resource, 0, Vec::new()));
            }
        }
        Self { plan, control_plane, members }
    }

    /// What a member serves, or the control plane.
    pub(crate) fn tables(&self, member: Option<usize>) -> &[Arc<Table>] {
        member.map_or(&self.control_plane, |cluster| &self.members[cluster])
    }

    /// Where one of a workload's objects is. The cluster counts for Works and member objects.
    pub(crate) fn locate(&self, role: Role, workload: &Workload<'_>, cluster: usize) -> (&Table, Key) {
        let (table, cluster) = match role {
            Role::Member => (&self.members[cluster][workload.family_index], cluster),
            Role::Dependent(dependent) => return self.locate_dependent(dependent, workload, cluster, 0),
            Role::Work => (&self.control_plane[self.plan.families.len() + 1], cluster),
            Role::Binding => (&self.control_plane[self.plan.families.len()], 0),
            Role::Template | Role::Stored => (&self.control_plane[workload.family_index], 0),
        };
        (table, Key::Generated { cluster, number: workload.number })
    }

    fn locate_dependent(
        &self,
        dependent: Dependent,
        workload: &Workload<'_>,
        cluster: usize,
        index: usize,
    ) -> (&Table, Key) {
        let table = self.members[cluster].iter().find(|table| table.resource.role == Role::Dependent(dependent));
        (table.expect("a table in every member"), Key::Dependent { number: workload.number, index })
    }

    /// Keys that include all of a namespace, so that a list of its pods does not go through every pod of the member.
    pub(crate) fn keys_around(&self, table: &Table, namespace: &str) -> Keys {
        let first_of = |number| Key::Dependent { number, index: 0 };
        match self.plan.numbers_in(namespace) {
            Some(numbers) if matches!(table.resource.role, Role::Dependent(_)) => {
                (Bound::Included(first_of(numbers.start)), Bound::Excluded(first_of(numbers.end)))
            }
            _ => (Bound::Unbounded, Bound::Unbounded),
        }
    }

    /// The key that an object of this name has, or would have.
    pub(crate) fn key(&self, table: &Table, namespace: &str, name: &str) -> Key {
        let is_named = |key: &Key| {
            let identity = self.identity(table, key);
            identity.namespace == namespace && identity.name == name
        };
        let generated = || {
            let number = self.plan.named(name)?.number;
            let cluster = match table.resource.role {
                Role::Stored => return None,
                Role::Dependent(_) => return dependents::keys(number).find(is_named),
                Role::Work => namespace.strip_prefix(&execution_namespace("member"))?.parse().ok()?,
                _ => table.cluster,
            };
            Some(Key::Generated { cluster, number }).filter(is_named)
        };
        generated().unwrap_or_else(|| Key::Stored(format!("{namespace}/{name}").into()))
    }

    pub(crate) fn identity(&self, table: &Table, key: &Key) -> Identity {
        match key {
            Key::Stored(path) => {
                let (namespace, name) = path.split_once('/').unwrap_or_default();
                Identity { namespace: namespace.into(), name: name.into() }
            }
            Key::Generated { cluster, number } => {
                render::identity(table.resource.role, &self.plan.workload(*number), *cluster)
            }
            Key::Dependent { number, index } => {
                let workload = self.plan.workload(*number);
                let name = Dependents::of(workload, table.cluster, *index).name(table.resource.role);
                Identity { namespace: workload.namespace(), name }
            }
        }
    }

    /// A generated object's status.
    pub(crate) fn status<'a>(&self, table: &Table, key: &Key, state: &'a State) -> Option<Cow<'a, str>> {
        let Key::Generated { cluster, number } = *key else { return None };
        render::status(table.resource.role, &self.plan.workload(number), cluster, state)
    }

    /// An object's JSON.
    pub(crate) fn text(&self, table: &Table, key: &Key, state: &State, form: Form) -> String {
        let mut out = String::with_capacity(8 << 10);
        self.render(&mut out, table, key, state, form);
        out
    }

    /// Appends an object's JSON.
    pub(crate) fn render(&self, out: &mut String, table: &Table, key: &Key, state: &State, form: Form) {
        if let Key::Generated { cluster, number } = *key {
            return render::Objects::of(self.plan.workload(number), cluster).write(out, &table.resource, state, form);
        }
        if let Key::Dependent { number, index } = *key {
            let dependents = Dependents::of(self.plan.workload(number), table.cluster, index);
            return dependents.write(out, &table.resource, state, form);
        }
        let mut object = parse(state.json.as_deref());
        object["metadata"]["resourceVersion"] = state.version.to_string().into();
        _ = match form {
            Form::Metadata => write!(out, r#"{{{PARTIAL},"metadata":{}}}"#, object["metadata"]),
            _ => write!(out, "{object}"),
        };
    }

    /// Creates or replaces an object on the control plane, as a user would.
    pub(crate) fn apply(&self, mut object: Value) {
        let table = self.control_plane.iter().find(|table| object["kind"] == table.resource.kind);
        let table = table.expect("a kind that the control plane serves");
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let key = self.key(table, namespace, name);
        let before = table.get(&key);
        admit(&mut object, &parse(before.as_ref().and_then(|before| before.json.as_deref())));
        table.put(&key, before.map(|before| before.version), Some(object.to_string().into())).expect("no other writer");
    }

    /// Sets a member object's `ready`, as its controller would. At 0 it is failing.
    pub(crate) fn set_ready(&self, workload: &Workload<'_>, cluster: usize, ready: u64) {
        let (table, key) = self.locate(Role::Member, workload, cluster);
        overwrite(table, &key, content::member_status(workload, cluster, Some(ready)));
    }

    /// Sets the status of one of a Deployment's pods, as its kubelet would. One that crashes gets an Event too.
    pub(crate) fn set_pod(&self, workload: &Workload<'_>, cluster: usize, index: usize, state: PodState) {
        let status = Dependents::of(*workload, cluster, index).pod_status(state);
        let (pods, key) = self.locate_dependent(Dependent::Pod, workload, cluster, index);
        overwrite(pods, &key, Some(status));
        if state == PodState::CrashLoop {
            let (events, key) = self.locate_dependent(Dependent::Event, workload, cluster, index);
            overwrite(events, &key, Some(timestamps::seconds_ago(0)));
        }
    }
}

fn overwrite(table: &Table, key: &Key, json: Option<String>) {
    table.put(key, table.get(key).map(|state| state.version), json.map(Arc::from)).expect("no other writer");
}

/// JSON that the generator made or has already checked.
pub(crate) fn parse(json: Option<&str>) -> Value {
    json.map_or(Value::Null, |json| serde_json::from_str(json).expect("valid JSON"))
}

/// Sets the fields that belong to the server, on an object that replaces `before` or is new.
pub(crate) fn admit(object: &mut Value, before: &Value) {
    let generation = before["metadata"]["generation"].as_u64().unwrap_or(0);
    object["metadata"]["generation"] =
        json!(generation + u64::from(before.is_null() || object["spec"] != before["spec"]));
    object["metadata"]["creationTimestamp"] = json!(timestamps::CREATED);
    object["metadata"]["uid"] = match &before["metadata"]["uid"] {
        Value::Null => json!(format!("{:032x}", fastrand::u128(..))),
        uid => uid.clone(),
    };
}
