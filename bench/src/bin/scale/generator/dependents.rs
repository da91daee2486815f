//! What a Deployment brings about in a member, written straight to text.
//!
//! ```text
//!   Deployment <-- ReplicaSet 0, of the first revision, with no pods
//!              <-- ReplicaSet 1 <-- pod 0 <-- Event 0, once the pod crashes
//!                               <-- pod 1 <-- Event 1
//! ```

use std::{fmt::Write, sync::Arc};

use vitals_e2e::Kind;

use super::{
    container::image,
    deployment::{REPLICAS, REVISION, pod_spec, template_hash},
    plan::{Content, Plan, Use, Workload},
    render::{Form, open},
    table::{Dependent, Key, Resource, Role, State, Table},
    timestamps::{CREATED, seconds_ago},
};

/// By the index of their `ReplicaSet`.
const REVISIONS: [&str; 2] = ["1", REVISION];
const CURRENT: usize = 1;
/// What admission adds to the spec of every pod.
const ADMITTED: &str = concat!(
    r#""enableServiceLinks":true,"preemptionPolicy":"PreemptLowerPriority","priority":0,"tolerations":["#,
    r#"{"effect":"NoExecute","key":"node.kubernetes.io/not-ready","operator":"Exists","tolerationSeconds":300},"#,
    r#"{"effect":"NoExecute","key":"node.kubernetes.io/unreachable","operator":"Exists","tolerationSeconds":300}]"#
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PodState {
    Ready,
    /// It runs, and has just failed its readiness probe.
    NotReady,
    /// It has just exited with code 1, after its third restart.
    CrashLoop,
}

/// A member's tables of dependents, for the objects that are `placed` in it. It also serves Jobs, and has none.
pub(super) fn tables(plan: &Plan, cluster: usize, placed: &[Key]) -> Vec<Arc<Table>> {
    let mut pairs = Vec::new();
    for key in placed {
        if let Key::Generated { number, .. } = *key
            && plan.workload(number).family.content == Content::Deployment
        {
            pairs.extend(keys(number));
        }
    }
    let replica_sets =
        Resource::new(Kind::new("apps/v1", "ReplicaSet"), "replicasets", Role::Dependent(Dependent::ReplicaSet));
    let pods = Resource::new(Kind::new("v1", "Pod"), "pods", Role::Dependent(Dependent::Pod));
    let events = Resource::new(Kind::new("v1", "Event"), "events", Role::Dependent(Dependent::Event));
    let jobs = Resource::new(Kind::new("batch/v1", "Job"), "jobs", Role::Stored);
    vec![
        Table::new(replica_sets, cluster, pairs.clone()),
        Table::new(pods, cluster, pairs),
        Table::new(Resource { has_status: false, ..events }, cluster, Vec::new()),
        Table::new(jobs, cluster, Vec::new()),
    ]
}

/// The keys that a Deployment can have in a table of dependents.
pub(super) fn keys(number: usize) -> impl Iterator<Item = Key> {
    (0..2).map(move |index| Key::Dependent { number, index })
}

/// The `ReplicaSet`, pod and Event that one Deployment has at one index in one cluster.
pub(super) struct Dependents<'a> {
    workload: Workload<'a>,
    cluster: usize,
    index: usize,
}

impl<'a> Dependents<'a> {
    pub(super) fn of(workload: Workload<'a>, cluster: usize, index: usize) -> Self {
        Self { workload, cluster, index }
    }

    pub(super) fn name(&self, role: Role) -> String {
        match role {
            Role::Dependent(Dependent::ReplicaSet) => self.replica_set_name(),
            Role::Dependent(Dependent::Event) => format!("{}.{:016x}", self.pod_name(), self.random(Use::Event)),
            _ => self.pod_name(),
        }
    }

    fn replica_set_name(&self) -> String {
        format!("{}-{}", self.workload.name(), template_hash(&self.workload, REVISIONS[self.index]))
    }

    fn pod_name(&self) -> String {
        format!("{}-{}{:04x}", self.current().replica_set_name(), self.index, self.random(Use::Pod) & 0xffff)
    }

    /// Those that include the `ReplicaSet` with the pods.
    fn current(&self) -> Self {
        Self { index: CURRENT, ..*self }
    }

    /// Differs for each cluster and index.
    fn place(&self) -> usize {
        2 * self.cluster + self.index
    }

    fn random(&self, purpose: Use) -> u64 {
        self.workload.random(purpose, self.place()).u64(..)
    }

    fn uid(&self, purpose: Use) -> String {
        self.workload.uid(purpose, self.place())
    }

    fn node(&self) -> String {
        format!("node-{:03}", self.random(Use::Pod) % 200)
    }

    pub(super) fn write(&self, out: &mut String, resource: &Resource, state: &State, form: Form) {
        open(out, resource, form);
        _ = write!(out, r#""metadata":{{"name":"{}","#, self.name(resource.role));
        _ = write!(out, r#""namespace":"{}","resourceVersion":"{}","#, self.workload.namespace(), state.version);
        match resource.role {
            Role::Dependent(Dependent::ReplicaSet) => self.replica_set(out, form),
            Role::Dependent(Dependent::Event) => self.event(out, state, form),
            _ => self.pod(out, state, form),
        }
        out.push('}');
    }

    /// Those of this revision's `ReplicaSet` and pods.
    fn labels(&self) -> String {
        let hash = template_hash(&self.workload, REVISIONS[self.index]);
        format!(r#"{{"app":"{}","pod-template-hash":"{hash}"}}"#, self.workload.name())
    }

    fn replica_set(&self, out: &mut String, form: Form) {
        let labels = self.labels();
        _ = write!(out, r#""annotations":{{"deployment.kubernetes.io/desired-replicas":"{REPLICAS}","#);
        _ = write!(out, r#""deployment.kubernetes.io/revision":"{}"}},"#, REVISIONS[self.index]);
        _ = write!(out, r#""creationTimestamp":"{CREATED}","generation":1,"labels":{labels},"#);
        owned_by(out, "Deployment", &self.workload.name(), &self.workload.uid(Use::Member, self.cluster));
        _ = write!(out, r#","uid":"{}"}}"#, self.uid(Use::ReplicaSet));
        if form == Form::Metadata {
            return;
        }
        let replicas = if self.index == CURRENT { REPLICAS } else { 0 };
        _ = write!(out, r#","spec":{{"replicas":{replicas},"selector":{{"matchLabels":{labels}}},"#);
        _ = write!(out, r#""template":{{"metadata":{{"labels":{labels}}},"spec":{{"#);
        pod_spec(out, &self.workload);
        _ = write!(out, r#"}}}}}},"status":{{"observedGeneration":1,"replicas":{replicas}}}"#);
    }

    fn pod(&self, out: &mut String, state: &State, form: Form) {
        let owner = self.current();
        let owner_name = owner.replica_set_name();
        _ = write!(out, r#""creationTimestamp":"{CREATED}","generateName":"{owner_name}-","#);
        _ = write!(out, r#""labels":{},"#, owner.labels());
        owned_by(out, "ReplicaSet", &owner_name, &owner.uid(Use::ReplicaSet));
        _ = write!(out, r#","uid":"{}"}}"#, self.uid(Use::Pod));
        if form == Form::Metadata {
            return;
        }
        out.push_str(r#","spec":{"#);
        pod_spec(out, &self.workload);
        _ = write!(out, r#","nodeName":"{}",{ADMITTED}}},"status":"#, self.node());
        match &state.json {
            Some(status) => out.push_str(status),
            None => out.push_str(&self.pod_status(PodState::Ready)),
        }
    }

    pub(super) fn pod_status(&self, state: PodState) -> String {
        let ready = state == PodState::Ready;
        let mut out = String::with_capacity(1500);
        out.push_str(r#"{"conditions":["#);
        for name in ["Initialized", "PodScheduled", "ContainersReady", "Ready"] {
            _ = write!(out, r#"{{"lastProbeTime":null,"type":"{name}","#);
            if ready || !name.ends_with("Ready") {
                _ = write!(out, r#""lastTransitionTime":"{CREATED}","status":"True"}},"#);
            } else {
                _ = write!(out, r#""lastTransitionTime":"{}","reason":"ContainersNotReady","#, seconds_ago(0));
                out.push_str(r#""status":"False"},"#);
            }
        }
        out.pop();
        let name = self.workload.word();
        let id = format!("containerd://{}", format!("{:016x}", self.random(Use::Pod)).repeat(4));
        let image = image(&self.workload);
        _ = write!(out, r#"],"containerStatuses":[{{"containerID":"{id}","image":"{image}","imageID":"{image}","#);
        _ = write!(out, r#""name":"{name}","ready":{ready},"#);
        if state == PodState::CrashLoop {
            _ = write!(out, r#""lastState":{{"terminated":{{"containerID":"{id}","exitCode":1,"reason":"Error","#);
            _ = write!(out, r#""startedAt":"{}","finishedAt":"{}"}}}},"#, seconds_ago(1), seconds_ago(0));
            out.push_str(r#""restartCount":3,"started":false,"state":{"waiting":{"reason":"CrashLoopBackOff","#);
            _ = write!(out, r#""message":"back-off 40s restarting failed container={name} "#);
            _ = write!(out, r#"pod={}"}}}}"#, self.kubelet_name());
        } else {
            out.push_str(r#""lastState":{},"restartCount":0,"started":true,"#);
            _ = write!(out, r#""state":{{"running":{{"startedAt":"{CREATED}"}}}}"#);
        }
        _ = write!(out, r#"}}],"phase":"Running","qosClass":"Burstable","startTime":"{CREATED}"}}"#);
        out
    }

    /// The pod, as a kubelet's messages name it.
    fn kubelet_name(&self) -> String {
        format!("{}_{}({})", self.pod_name(), self.workload.namespace(), self.uid(Use::Pod))
    }

    fn event(&self, out: &mut String, state: &State, form: Form) {
        let time = state.json.as_deref().unwrap_or(CREATED);
        _ = write!(out, r#""creationTimestamp":"{time}","uid":"{}"}}"#, self.uid(Use::Event));
        if form == Form::Metadata {
            return;
        }
        let container = self.workload.word();
        _ = write!(out, r#","count":3,"eventTime":null,"firstTimestamp":"{time}","lastTimestamp":"{time}","#);
        _ = write!(out, r#""involvedObject":{{"apiVersion":"v1","fieldPath":"spec.containers{{{container}}}","#);
        _ = write!(out, r#""kind":"Pod","name":"{}","namespace":"{}","#, self.pod_name(), self.workload.namespace());
        _ = write!(out, r#""uid":"{}"}},"reason":"BackOff","type":"Warning","#, self.uid(Use::Pod));
        _ = write!(
            out,
            r#""message":"Back-off restarting failed container {container} in pod {}","#,
            self.kubelet_name()
        );
        _ = write!(out, r#""source":{{"component":"kubelet","host":"{}"}}"#, self.node());
    }
}

fn owned_by(out: &mut String, kind: &str, name: &str, uid: &str) {
    out.push_str(r#""ownerReferences":[{"apiVersion":"apps/v1","blockOwnerDeletion":true,"controller":true,"#);
    _ = write!(out, r#""kind":"{kind}","name":"{name}","uid":"{uid}"}}]"#);
}
