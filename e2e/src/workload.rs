//! Playing Karmada: the objects that it writes for a template, and what it does when the template changes.

use serde_json::{Value, json};

use crate::{
    fleet::{Fleet, execution_namespace},
    kinds::{BINDING, CLUSTER_BINDING, Kind, WORK},
    object::{LONG_AGO, Object, entries},
    server::Server,
    wait::{Background, eventually_eq, keep_doing},
};

const TEMPLATE_GENERATION: &str = "resourcetemplate.karmada.io/generation";

/// A propagated template.
#[derive(Clone)]
pub struct Workload {
    /// The user's object on the control plane.
    pub template: Object,
    /// Its `ResourceBinding`, or `ClusterResourceBinding`.
    pub binding: Object,
    control_plane: Server,
    placements: Vec<Placement>,
}

/// One object in one member.
#[derive(Clone)]
pub struct Placement {
    /// The Cluster's name.
    pub cluster: String,
    /// The Work on the control plane.
    pub work: Object,
    /// The object in the member.
    pub member: Object,
}

/// What becomes of a member's status when Karmada applies the manifest again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reapply {
    /// A Retain hook keeps it.
    RetainingStatus,
    /// It is lost, unless the kind has a status subresource.
    ErasingStatus,
}

impl Fleet {
    /// Creates a template and its binding, and for each status a Work and a member object, in [`MEMBER1`](crate::MEMBER1)
    /// and then [`MEMBER2`](crate::MEMBER2). A `Null` status sets none. The Works are Applied, and nothing is reflected yet.
    #[track_caller]
    pub fn propagate(&self, template: &Value, statuses: impl IntoIterator<Item = Value>) -> Workload {
        let template = self.control_plane().apply(template);
        let stored = template.get();
        let (name, kind) = (template.name(), Kind::of(&stored));
        let binding_kind = if stored["metadata"]["namespace"].is_null() { CLUSTER_BINDING } else { BINDING };
        let mut binding = binding_kind.named(&format!("{name}-{}", kind.name).to_lowercase().replace(':', "."));
        binding["metadata"]["labels"] = json!({binding_key(&binding, "permanent-id"): permanent_id()});
        binding["spec"]["resource"] = json!({"apiVersion": kind.api_version, "kind": kind.name});
        for key in ["name", "namespace", "uid", "resourceVersion"] {
            binding["spec"]["resource"][key] = stored["metadata"][key].clone();
        }
        binding["metadata"]["namespace"] = stored["metadata"]["namespace"].clone();
        let placed: Vec<_> = self.members().iter().zip(statuses).collect();
        binding["spec"]["clusters"] = placed.iter().map(|(member, _)| json!({"name": member.name()})).collect();

        let binding = self.control_plane().apply(&without_nulls(binding));
        binding.update_status(|status| status["lastScheduledTime"] = json!(LONG_AGO));
        binding.set_condition("Scheduled", true, "");
        let control_plane = self.control_plane().clone();
        let mut workload = Workload { template, binding, control_plane, placements: Vec::new() };
        for (member, status) in placed {
            workload.place(member.name(), member, status);
        }
        workload
    }

    /// Creates a member object and its Work with no template or binding, as Karmada does for a namespace or a quota.
    #[track_caller]
    pub fn dispatch(&self, cluster: &str, object: &Value, status: Value) -> Placement {
        dispatch(self.control_plane(), cluster, self.member(cluster), object.clone(), &Value::Null, status)
    }
}

impl Workload {
    /// Schedules it to one more cluster, whose API server is `member`.
    #[track_caller]
    pub fn place(&mut self, cluster: &str, member: &Server, status: Value) {
        let entry = json!({"name": cluster});
        if !entries(&self.binding.at("/spec/clusters")).iter().any(|scheduled| scheduled["name"] == cluster) {
            self.binding.update(|binding| {
                binding["spec"]["clusters"] =
                    entries(&binding["spec"]["clusters"]).iter().chain([&entry]).cloned().collect();
            });
        }
        let binding = self.binding.get();
        let mut links = json!({"labels": binding["metadata"]["labels"], "annotations": {}});
        for key in ["name", "namespace"] {
            links["annotations"][binding_key(&binding, key)] = binding["metadata"][key].clone();
        }
        let manifest = with_share(render(&self.template.get()), &binding, cluster);
        self.placements.retain(|placement| placement.cluster != cluster);
        self.placements.push(dispatch(&self.control_plane, cluster, member, manifest, &without_nulls(links), status));
    }

    /// Asks for application failover on its binding.
    pub fn enable_failover(&self) {
        self.binding.update(|binding| {
            binding["spec"]["propagateDeps"] = json!(true);
            binding["spec"]["failover"] = json!({"application": {"decisionConditions": {"tolerationSeconds": 60}}});
        });
    }

    /// Its Works and member objects.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// Its Work for a cluster.
    #[track_caller]
    pub fn work(&self, cluster: &str) -> &Object {
        &self.placement(cluster).work
    }

    /// Its object in a cluster.
    #[track_caller]
    pub fn member(&self, cluster: &str) -> &Object {
        &self.placement(cluster).member
    }

    /// The health of each item on the binding.
    pub fn health(&self) -> Vec<String> {
        let items = self.binding.at("/status/aggregatedStatus");
        entries(&items).iter().map(|item| item["health"].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// Waits until the items on the binding have this health.
    #[track_caller]
    pub fn wait_for_health<const N: usize>(&self, expected: [&str; N]) {
        eventually_eq(|| self.health(), expected);
    }

    /// Writes what Karmada's own status controllers would on the Works and the binding: each member's whole status,
    /// and this health.
    pub fn reflect_as_karmada(&self, health: &str) {
        for placement in &self.placements {
            placement.reflect_as_karmada(health);
        }
        self.collect_as_karmada();
    }

    /// Writes what Karmada's `bindingStatus` would on the binding, from the Works as they are. They must be Applied.
    pub fn collect_as_karmada(&self) {
        let item = |Placement { cluster, work, .. }: &Placement| {
            let entry = work.at("/status/manifestStatuses/0");
            let health = entry["health"].as_str().unwrap_or("Unknown");
            without_nulls(json!({"clusterName": cluster, "applied": true, "health": health, "status": entry["status"]}))
        };
        let items: Value = self.placements.iter().map(item).collect();
        let fully_applied = json!({
            "type": "FullyApplied",
            "status": "True",
            "reason": "FullyAppliedSuccess",
            "message": "All works have been successfully applied",
            "lastTransitionTime": LONG_AGO,
        });
        self.binding.update_status(|status| {
            let others = entries(&status["conditions"]).iter().filter(|condition| condition["type"] != "FullyApplied");
            status["conditions"] = others.chain([&fully_applied]).cloned().collect();
            status["aggregatedStatus"] = items.clone();
        });
    }

    /// Does what Karmada does when the template's generation has changed: notes its version on the binding, renders
    /// the Works again, and applies them. Otherwise does nothing.
    pub fn reapply(&self, mode: Reapply) {
        let template = self.template.get();
        let rendered = render(&template);
        let generation = &rendered["metadata"]["annotations"][TEMPLATE_GENERATION];
        for placement in &self.placements {
            if placement.member.at("/metadata/annotations")[TEMPLATE_GENERATION] == *generation {
                continue;
            }
            let copy = self.render_work(&template, placement);
            placement.member.update(|object| {
                refresh(object, &copy);
                if mode == Reapply::ErasingStatus {
                    object["status"] = Value::Null;
                }
            });
        }
    }

    /// Like [`Self::reapply`], but no member gets the change, as when it refuses the Work or dispatching is suspended.
    pub fn render_works(&self) {
        let template = self.template.get();
        for placement in &self.placements {
            self.render_work(&template, placement);
        }
    }

    /// Changes the template's spec, and has the change reach every member.
    pub fn edit(&self, change: impl Fn(&mut Value)) {
        self.template.update(|template| change(&mut template["spec"]));
        self.reapply(Reapply::RetainingStatus);
    }

    /// Keeps on with [`Self::reapply`] in the background.
    pub fn keep_reapplying(&self, mode: Reapply) -> Background {
        let workload = self.clone();
        keep_doing(move || workload.reapply(mode))
    }

    /// Brings the binding and one Work up to this version of the template, and gives what the member is to have.
    fn render_work(&self, template: &Value, placement: &Placement) -> Value {
        let copy = with_share(render(template), &self.binding.get(), &placement.cluster);
        self.binding.update(|binding| {
            binding["spec"]["resource"]["resourceVersion"] = template["metadata"]["resourceVersion"].clone();
        });
        placement.work.update(|work| refresh(&mut work["spec"]["workload"]["manifests"][0], &copy));
        copy
    }

    #[track_caller]
    fn placement(&self, cluster: &str) -> &Placement {
        self.placements.iter().find(|placement| placement.cluster == cluster).expect("a cluster that it is placed in")
    }
}

impl Placement {
    /// Writes what Karmada's `workStatus` would on the Work: the member's whole status, and this health.
    pub fn reflect_as_karmada(&self, health: &str) {
        self.report_as_karmada(health, &self.member.status());
    }

    /// Like [`Self::reflect_as_karmada`], for a kind of which Karmada reflects something else than the whole status.
    pub fn report_as_karmada(&self, health: &str, status: &Value) {
        let entry = json!({"identifier": identifier(&self.member.get(), 0), "health": health, "status": status});
        self.work.update_status(|status| status["manifestStatuses"] = json!([without_nulls(entry.clone())]));
    }
}

/// How a Work's status refers to its manifest number `ordinal`.
pub(crate) fn identifier(manifest: &Value, ordinal: usize) -> Value {
    let (group, version) = Kind::of(manifest).group_and_version();
    without_nulls(json!({
        "ordinal": ordinal,
        "group": (!group.is_empty()).then_some(group),
        "version": version,
        "kind": manifest["kind"],
        "resource": "",
        "namespace": manifest["metadata"]["namespace"],
        "name": manifest["metadata"]["name"],
    }))
}

/// A label or annotation that ties a Work to a binding of this kind.
pub(crate) fn binding_key(binding: &Value, key: &str) -> String {
    format!("{}.karmada.io/{key}", Kind::of(binding).name.to_lowercase())
}

/// The template as a member is to have it.
fn render(template: &Value) -> Value {
    let (mut manifest, metadata) = (template.clone(), &template["metadata"]);
    manifest["status"] = Value::Null;
    manifest["metadata"] =
        ["name", "namespace", "labels", "annotations"].iter().map(|key| (*key, metadata[key].clone())).collect();
    let annotations = &mut manifest["metadata"]["annotations"];
    annotations["resourcetemplate.karmada.io/uid"] = metadata["uid"].clone();
    annotations[TEMPLATE_GENERATION] = json!(metadata["generation"].as_i64().map(|number| number.to_string()));
    if template["kind"] == "Job" && template["spec"]["manualSelector"] != true {
        // The API server made these from the template's UID, and the member's will make its own.
        manifest["spec"]["selector"] = Value::Null;
        manifest["spec"]["template"]["metadata"]["labels"] = Value::Null;
    }
    if template["kind"] == "Service" && template["spec"]["clusterIP"] != "None" {
        manifest["spec"]["clusterIP"] = Value::Null;
        manifest["spec"]["clusterIPs"] = Value::Null;
    }
    without_nulls(manifest)
}

/// Gives an object the spec and the template generation of a newly rendered copy.
fn refresh(object: &mut Value, copy: &Value) {
    object["metadata"]["annotations"][TEMPLATE_GENERATION] =
        copy["metadata"]["annotations"][TEMPLATE_GENERATION].clone();
    object["spec"] = copy["spec"].clone();
}

/// The manifest with the replicas that the binding gives to a cluster, if it gives any.
fn with_share(mut manifest: Value, binding: &Value, cluster: &str) -> Value {
    let scheduled = entries(&binding["spec"]["clusters"]).iter().find(|scheduled| scheduled["name"] == cluster);
    if let Some(share) = scheduled.and_then(|scheduled| scheduled.get("replicas")) {
        manifest["spec"]["replicas"] = share.clone();
    }
    manifest
}

#[track_caller]
fn dispatch(
    control_plane: &Server,
    cluster: &str,
    server: &Server,
    mut manifest: Value,
    links: &Value,
    status: Value,
) -> Placement {
    let kind = Kind::of(&manifest);
    if server.collection(kind, Some("default")) != server.collection(kind, None)
        && manifest["metadata"]["namespace"].is_null()
    {
        manifest["metadata"]["namespace"] = json!("default");
    }
    let mut work = WORK.named(&work_name(&manifest));
    work["metadata"]["namespace"] = json!(execution_namespace(cluster));
    work["metadata"]["labels"] = links["labels"].clone();
    work["metadata"]["labels"]["work.karmada.io/permanent-id"] = json!(permanent_id());
    work["metadata"]["annotations"] = links["annotations"].clone();

    let metadata = &mut manifest["metadata"];
    for map in ["labels", "annotations"] {
        for (key, value) in work["metadata"][map].as_object().into_iter().flatten() {
            metadata[map][key] = value.clone();
        }
    }
    metadata["labels"]["karmada.io/managed"] = json!("true");
    for key in ["name", "namespace"] {
        metadata["annotations"][format!("work.karmada.io/{key}")] = work["metadata"][key].clone();
    }
    work["spec"]["workload"] = json!({"manifests": [manifest]});

    let (work, member) = (control_plane.apply(&work), server.apply(&manifest));
    if !status.is_null() {
        member.set_status(status);
    }
    work.set_condition("Applied", true, "");
    Placement { cluster: cluster.to_owned(), work, member }
}

/// Karmada's naming: the object's name, then an FNV-1a hash of its identity with the digits respelt.
fn work_name(manifest: &Value) -> String {
    let name = manifest["metadata"]["name"].as_str().unwrap_or_default().replace(':', ".").to_lowercase();
    let parts = [manifest["metadata"]["namespace"].as_str(), Some(&name), manifest["kind"].as_str()];
    let identity = parts.into_iter().flatten().collect::<Vec<_>>().join("-").to_lowercase();
    let hash = identity.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let respelt: String =
        hash.to_string().bytes().map(|digit| char::from(b"456789bcdf"[usize::from(digit - b'0')])).collect();
    format!("{name}-{respelt}")
}

fn permanent_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}

/// Drops null fields, outside lists and statuses.
fn without_nulls(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        for (_, field) in fields.iter_mut().filter(|(key, _)| *key != "status") {
            *field = without_nulls(field.take());
        }
    }
    value
}
