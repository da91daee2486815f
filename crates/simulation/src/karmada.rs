//! Karmada's controllers. Each does one object in one step, so any of them can lag behind the others.
//!
//! ```text
//! template --detector--> binding --scheduler--> binding --binding controller--> Work --execution--> member object
//!                        binding <--------------bindingStatus------------------ Work <--workStatus-- member object
//! ```

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    members::Members,
    network::Network,
    objects::{
        COUNTS, IMAGE, TEMPLATE_GENERATION, condition, generation, is_applied, is_live, is_terminating, list, manifest,
        number, report, set_condition, target, template_generation,
    },
    rules::Rules,
    servers::{Cluster, Id, Placement, Revision, Servers},
    setup::{Setup, Workload},
};

/// The member whose admission webhook adds a field to every spec.
const MUTATING_MEMBER: Cluster = "east";
const LONG_AGO: &str = "2026-01-01T00:00:00Z";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Controller {
    Detector,
    Scheduler,
    Binding,
    Execution,
    /// Not Karmada's, but the copy's own in its member.
    Workload,
    WorkStatus,
    BindingStatus,
}

/// One object in a controller's queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    controller: Controller,
    app: usize,
    cluster: Option<Cluster>,
}

/// What a `PropagationPolicy` asks for one template.
#[derive(Clone)]
pub(crate) struct Propagation {
    pub(super) clusters: Vec<Cluster>,
    /// The cluster to which dispatching is suspended.
    pub(super) suspended: Option<Cluster>,
}

pub(crate) struct Karmada {
    setup: Setup,
    propagations: Vec<Propagation>,
    /// The images that `OverridePolicies` set.
    overrides: BTreeMap<Placement, String>,
    /// Whether a quota keeps the scheduler from changing any placement.
    quota_is_full: bool,
    /// Whether the webhook of [`MUTATING_MEMBER`] also sets a label that a template may have.
    pub(super) webhook_relabels: bool,
    pub(super) paused: BTreeSet<Controller>,
    members: Members,
    queue: BTreeSet<Task>,
    /// The version up to which changes have been queued.
    noticed: usize,
}

impl Karmada {
    /// Joins the members, and creates the templates.
    pub(super) fn new(setup: Setup, servers: &mut Servers) -> Self {
        for cluster in setup.clusters {
            let mode = if setup.pull == Some(cluster) { "Pull" } else { "Push" };
            servers.put(Id::Cluster(cluster), json!({"spec": {"syncMode": mode}}));
        }
        for app in 0..setup.apps {
            let spec = json!({"replicas": 6, "template": {"spec": {"containers": [{"image": "v1"}]}}});
            servers.put(Id::Template(app), json!({"spec": spec}));
        }
        Self {
            setup,
            propagations: vec![Propagation { clusters: setup.clusters.to_vec(), suspended: None }; setup.apps],
            overrides: BTreeMap::new(),
            quota_is_full: false,
            webhook_relabels: false,
            paused: BTreeSet::new(),
            members: Members::default(),
            queue: BTreeSet::new(),
            noticed: 0,
        }
    }

    pub(super) fn edit_propagation(&mut self, app: usize, edit: impl FnOnce(&mut Propagation)) {
        edit(&mut self.propagations[app]);
        self.queue_app(Controller::Detector, app);
    }

    /// Overrides the image of one copy, or stops doing so.
    pub(super) fn set_override(&mut self, placement: Placement, image: Option<String>) {
        self.overrides.remove(&placement);
        self.overrides.extend(image.map(|image| (placement, image)));
        self.queue_copy(Controller::Binding, placement);
    }

    pub(super) fn set_quota_full(&mut self, is_full: bool) {
        self.quota_is_full = is_full;
        for app in 0..self.setup.apps {
            self.queue_app(Controller::Scheduler, app);
        }
    }

    pub(super) fn set_score(&mut self, placement: Placement, score: i64) {
        self.members.scores.insert(placement, score);
        self.queue_copy(Controller::Workload, placement);
    }

    fn queue_app(&mut self, controller: Controller, app: usize) {
        if controller != Controller::BindingStatus || !self.setup.replace.binding_status {
            self.queue.insert(Task { controller, app, cluster: None });
        }
    }

    fn queue_copy(&mut self, controller: Controller, Placement { app, cluster }: Placement) {
        if controller != Controller::WorkStatus || !self.setup.replaces_work_status(cluster) {
            self.queue.insert(Task { controller, app, cluster: Some(cluster) });
        }
    }

    /// Queues what a change calls for.
    fn notice(&mut self, servers: &Servers, revision: &Revision) {
        let before = servers.before(revision);
        let is_new_spec = generation(before) != generation(&revision.object);
        match revision.id {
            Id::Template(app) if is_new_spec => self.queue_app(Controller::Detector, app),
            Id::Binding(app) if is_new_spec => {
                self.queue_app(Controller::Scheduler, app);
                for placement in self.setup.placements_of(app) {
                    self.queue_copy(Controller::Binding, placement);
                }
            }
            Id::Work(placement) => {
                if revision.object.is_null() {
                    self.queue_copy(Controller::Binding, placement);
                } else if is_new_spec {
                    self.queue_copy(Controller::Execution, placement);
                }
                if before["status"] != revision.object["status"] {
                    self.queue_app(Controller::BindingStatus, placement.app);
                }
            }
            Id::Member(placement) => {
                self.queue_copy(Controller::WorkStatus, placement);
                if is_new_spec {
                    self.queue_copy(Controller::Workload, placement);
                }
            }
            _ => {}
        }
    }

    /// Does one of the tasks that can be done. False if there is none.
    pub(super) fn step(
        &mut self,
        servers: &mut Servers,
        network: &Network,
        rules: Rules,
        random: &mut fastrand::Rng,
    ) -> bool {
        for revision in &servers.log[self.noticed..] {
            self.notice(servers, revision);
        }
        self.noticed = servers.version();
        let can_run = |task: &&Task| {
            let in_member = task.cluster.filter(|_| task.controller != Controller::Binding);
            !self.paused.contains(&task.controller) && in_member.is_none_or(|cluster| !network.dead.contains(cluster))
        };
        let runnable: Vec<_> = self.queue.iter().filter(can_run).copied().collect();
        let Some(task) = random.choice(runnable) else { return false };
        self.queue.remove(&task);
        let placement = Placement { app: task.app, cluster: task.cluster.unwrap_or_default() };
        match task.controller {
            Controller::Detector => self.detect(servers, task.app),
            Controller::Scheduler => self.schedule(servers, task.app),
            Controller::Binding => self.render(servers, placement),
            Controller::Execution => self.execute(servers, placement),
            Controller::Workload => self.members.run(servers, self.setup.workload, placement),
            Controller::WorkStatus => self.reflect(servers, rules, placement),
            Controller::BindingStatus => self.collect(servers, task.app),
        }
        true
    }

    /// Carries the template and its policy to the binding.
    fn detect(&self, servers: &mut Servers, app: usize) {
        let template = servers.get(Id::Template(app)).clone();
        let metadata = &template["metadata"];
        let propagation = &self.propagations[app];
        servers.update(Id::Binding(app), |binding| {
            let spec = &mut binding["spec"];
            spec["resource"] = json!({
                "apiVersion": template["apiVersion"], "kind": template["kind"], "namespace": metadata["namespace"],
                "name": metadata["name"], "uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"],
            });
            spec["failover"] = json!({"application": {}});
            spec["placement"] = json!({"clusterAffinity": {"clusterNames": propagation.clusters}});
            spec["suspension"] = json!({"dispatchingOnClusters": {"clusterNames": propagation.suspended.as_slice()}});
            if self.setup.workload.is_deployment() {
                let sharing = if self.setup.workload == Workload::Divided { "Divided" } else { "Duplicated" };
                spec["replicas"] = template["spec"]["replicas"].clone();
                spec["placement"]["replicaScheduling"] = json!({"replicaSchedulingType": sharing});
            }
        });
    }

    /// Writes the binding's clusters, and in a later step its status.
    fn schedule(&self, servers: &mut Servers, app: usize) {
        let binding = servers.get(Id::Binding(app));
        let names = list(&binding["spec"]["placement"]["clusterAffinity"]["clusterNames"]);
        let replicas = number(&binding["spec"]["replicas"]);
        let count = i64::try_from(names.len()).unwrap();
        let share = |(position, name): (i64, &Value)| match self.setup.workload {
            Workload::Widget => json!({"name": name}),
            Workload::Duplicated => json!({"name": name, "replicas": replicas}),
            Workload::Divided => json!({"name": name, "replicas": (replicas + position) / count}),
        };
        let clusters: Value = (0..).zip(names).map(share).collect();
        servers.update(Id::Binding(app), |binding| {
            if binding["spec"]["clusters"] == clusters {
                set_condition(binding, json!({"type": "Scheduled", "status": "True", "reason": "Success"}));
                binding["status"]["schedulerObservedGeneration"] = generation(binding).into();
                binding["status"]["lastScheduledTime"] = LONG_AGO.into();
            } else if self.quota_is_full {
                let refusal = json!({"type": "Scheduled", "status": "False", "reason": "Quota", "message": "no room"});
                set_condition(binding, refusal);
            } else {
                binding["spec"]["clusters"] = clusters;
            }
        });
    }

    /// Makes one Work from the template as it is now, and the share that the binding has for it, however old.
    fn render(&self, servers: &mut Servers, placement: Placement) {
        let Placement { app, cluster } = placement;
        let id = Id::Work(placement);
        let binding = servers.get(Id::Binding(app));
        let target = target(binding, cluster);
        if target.is_null() && is_live(servers.get(id)) {
            return servers.update(id, |work| work["metadata"]["deletionTimestamp"] = LONG_AGO.into());
        }
        if target.is_null() || is_terminating(servers.get(id)) {
            return;
        }
        let template = servers.get(Id::Template(app));
        let name = id.name();
        let annotations = json!({
            TEMPLATE_GENERATION: generation(template).to_string(),
            "work.karmada.io/namespace": name.namespace, "work.karmada.io/name": name.name,
        });
        let mut manifest = json!({
            "apiVersion": template["apiVersion"], "kind": template["kind"], "spec": template["spec"],
            "metadata": {"namespace": "default", "name": name.name, "annotations": annotations},
        });
        if let Some(labels) = template["metadata"].get("labels") {
            manifest["metadata"]["labels"] = labels.clone();
        }
        if self.setup.workload.is_deployment() {
            manifest["spec"]["replicas"] = target["replicas"].clone();
        }
        let mut annotations =
            json!({"resourcebinding.karmada.io/namespace": "default", "resourcebinding.karmada.io/name": name.name});
        if let Some(image) = self.overrides.get(&placement) {
            *manifest.pointer_mut(IMAGE).unwrap() = image.as_str().into();
            let overriders = json!({"plaintext": [{"path": IMAGE, "operator": "replace", "value": image}]});
            let applied = json!([{"policyName": "image", "overriders": overriders}]);
            annotations["policy.karmada.io/applied-overrides"] = applied.to_string().into();
        }
        let suspended = binding["spec"]["suspension"]["dispatchingOnClusters"]["clusterNames"][0] == cluster;
        servers.update(id, |work| {
            // Karmada takes no annotation away, so that of an override outlives it.
            for (key, value) in annotations.as_object().unwrap() {
                work["metadata"]["annotations"][key] = value.clone();
            }
            work["spec"] = json!({"suspendDispatching": suspended, "workload": {"manifests": [manifest]}});
        });
    }

    /// Applies a Work to its member, or takes its object away. `Applied` stays True from one generation to the next.
    fn execute(&self, servers: &mut Servers, placement: Placement) {
        let work = servers.get(Id::Work(placement));
        if is_terminating(work) {
            servers.delete(Id::Member(placement));
            return servers.delete(Id::Work(placement));
        }
        if work.is_null() {
            return;
        }
        let mut manifest = manifest(work).clone();
        let is_suspended = work["spec"]["suspendDispatching"] == true;
        let dispatching = if is_suspended { "False" } else { "True" };
        if condition(work, "Dispatching")["status"] != dispatching {
            let time = servers.clock.in_seconds();
            let condition = json!({"type": "Dispatching", "status": dispatching, "lastTransitionTime": time});
            servers.update(Id::Work(placement), |work| set_condition(work, condition));
        }
        if is_suspended {
            return;
        }
        if placement.cluster == MUTATING_MEMBER {
            manifest["spec"]["template"]["spec"]["priority"] = 1.into();
            if self.webhook_relabels {
                manifest["metadata"]["labels"] = json!({"zone": MUTATING_MEMBER});
            }
        }
        servers.update(Id::Member(placement), |member| {
            if member.is_null() {
                member["status"] = json!({"observedGeneration": 0, "score": self.members.score(placement)});
            }
            member["metadata"]["annotations"] = manifest["metadata"]["annotations"].take();
            if let Some(labels) = manifest["metadata"].get("labels") {
                member["metadata"]["labels"] = labels.clone();
            }
            member["spec"] = manifest["spec"].take();
        });
        servers.update(Id::Work(placement), |work| set_condition(work, json!({"type": "Applied", "status": "True"})));
    }

    /// Puts a member object's status and health on its Work, or creates the object again if it is gone.
    fn reflect(&mut self, servers: &mut Servers, rules: Rules, placement: Placement) {
        let workload = self.setup.workload;
        let member = servers.get(Id::Member(placement));
        if !is_applied(servers.get(Id::Work(placement))) {
            return;
        }
        if member.is_null() {
            return self.queue_copy(Controller::Execution, placement);
        }
        let health = if rules.karmada_finds_healthy(workload, member) { "Healthy" } else { "Unhealthy" };
        set_report(servers, workload, placement, health, &reflected(workload, member));
    }

    /// Puts the Works' reports on the binding.
    fn collect(&self, servers: &mut Servers, app: usize) {
        let item = |placement: Placement| {
            let work = servers.get(Id::Work(placement));
            let mut item = json!({"clusterName": placement.cluster, "health": "Unknown"});
            if is_applied(work) {
                item["applied"] = true.into();
            }
            for field in ["health", "status"] {
                if !report(work)[field].is_null() {
                    item[field] = report(work)[field].clone();
                }
            }
            is_live(work).then_some(item)
        };
        let items: Value = self.setup.placements_of(app).filter_map(item).collect();
        servers.update(Id::Binding(app), |binding| binding["status"]["aggregatedStatus"] = items);
    }
}

/// What a Work has of a member object's status.
fn reflected(workload: Workload, member: &Value) -> Value {
    let status = &member["status"];
    if !workload.is_deployment() {
        return status.clone();
    }
    let mut reflected =
        json!({"generation": generation(member), "resourceTemplateGeneration": template_generation(member)});
    for field in COUNTS.into_iter().chain(["observedGeneration"]) {
        if number(&status[field]) != 0 {
            reflected[field] = status[field].clone();
        }
    }
    reflected
}

/// Puts a health and a status on a Work.
pub(crate) fn set_report(servers: &mut Servers, workload: Workload, copy: Placement, health: &str, status: &Value) {
    let kind = workload.kind();
    let identifier = json!({
        "ordinal": 0, "group": kind.group(), "version": kind.version(), "kind": kind.name(),
        "namespace": "default", "name": Id::Member(copy).name().name,
    });
    let entries = json!([{"identifier": identifier, "health": health, "status": status}]);
    servers.update(Id::Work(copy), |work| work["status"]["manifestStatuses"] = entries);
}
