//! Playing Karmada's detector and scheduler: the ways to give a fleet its workloads.

use serde_json::{Value, json};

use crate::{
    fleet::Fleet,
    multiply::multiply,
    placement::{Destination, Placement},
    workload::Workload,
};

/// How a template's replicas are spread over the two members.
#[derive(Clone, Copy, Debug)]
pub enum Replicas {
    /// Each member runs its share.
    Divided([i64; 2]),
    /// Each member runs them all.
    Duplicated,
}

/// Writes to a [`Fleet`] the objects that Karmada would.
pub trait Propagation {
    /// Creates a template and its binding, and for each status a Work and a member object, in [`MEMBER1`](crate::MEMBER1)
    /// and then [`MEMBER2`](crate::MEMBER2). A `Null` status sets none. The Works are Applied, and nothing is reflected yet.
    #[track_caller]
    fn propagate(&self, template: &Value, statuses: impl IntoIterator<Item = Value>) -> Workload;

    /// Like [`Self::propagate`] to both members, for a template that has `spec.replicas`. Those go on the binding and
    /// in each copy, and `status` is given the number that a member is to run.
    #[track_caller]
    fn schedule(&self, template: &Value, replicas: Replicas, status: impl Fn(i64) -> Value) -> Workload;

    /// Creates a member object and its Work with no template or binding, as Karmada does for a namespace or a quota.
    #[track_caller]
    fn dispatch(&self, cluster: &str, object: &Value, status: Value) -> Placement;

    /// Makes `count` copies of a workload of a custom kind as it is now, statuses included, named `NAME-1` and so on.
    /// Its name is replaced wherever it occurs, so choose one such as `original`. Vitals should not be running: the
    /// copies do not appear in the order in which Karmada writes them.
    fn copy(&self, workload: &Workload, count: usize);
}

impl Propagation for Fleet {
    fn propagate(&self, template: &Value, statuses: impl IntoIterator<Item = Value>) -> Workload {
        let placed: Vec<_> = self.members().iter().zip(statuses).collect();
        let clusters: Vec<_> = placed.iter().map(|(member, _)| member.name()).collect();
        let mut workload = Workload::bind(self.control_plane(), template, &clusters);
        for (member, status) in placed {
            workload.place(member.name(), member, status);
        }
        workload
    }

    fn schedule(&self, template: &Value, replicas: Replicas, status: impl Fn(i64) -> Value) -> Workload {
        let total = template["spec"]["replicas"].as_i64().expect("a template with replicas");
        let scheduling = match replicas {
            Replicas::Divided(_) => "Divided",
            Replicas::Duplicated => "Duplicated",
        };
        let shares = match replicas {
            Replicas::Divided(shares) => shares,
            Replicas::Duplicated => [total; 2],
        };
        let placed = || self.members().iter().zip(shares);
        let mut workload = self.propagate(template, []);
        workload.binding.update(|binding| {
            let spec = &mut binding["spec"];
            spec["replicas"] = json!(total);
            spec["placement"] = json!({"replicaScheduling": {"replicaSchedulingType": scheduling}});
            spec["clusters"] =
                placed().map(|(member, share)| json!({"name": member.name(), "replicas": share})).collect();
        });
        for (member, share) in placed() {
            workload.place(member.name(), member, status(share));
        }
        workload
    }

    fn dispatch(&self, cluster: &str, object: &Value, status: Value) -> Placement {
        let destination = Destination { control_plane: self.control_plane(), cluster, member: self.member(cluster) };
        Placement::dispatch(&destination, object.clone(), &Value::Null, status)
    }

    fn copy(&self, workload: &Workload, count: usize) {
        multiply(&self.stack().etcd, workload, count);
    }
}
