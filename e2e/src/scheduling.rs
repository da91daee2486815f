//! Playing Karmada's scheduler, for a template that has `spec.replicas`.

use serde_json::{Value, json};

use crate::{fleet::Fleet, workload::Workload};

/// How a template's replicas are spread over the two members.
#[derive(Clone, Copy, Debug)]
pub enum Replicas {
    /// Each runs its share.
    Divided([i64; 2]),
    /// Each runs them all.
    Duplicated,
}

impl Fleet {
    /// Like [`Self::propagate`] to both members, with the replicas on the binding and in each copy. `status` is given
    /// the number that a member is to run.
    #[track_caller]
    pub fn schedule(&self, template: &Value, replicas: Replicas, status: impl Fn(i64) -> Value) -> Workload {
        let total = template["spec"]["replicas"].as_i64().expect("a template with replicas");
        let (kind, shares) = match replicas {
            Replicas::Divided(shares) => ("Divided", shares),
            Replicas::Duplicated => ("Duplicated", [total; 2]),
        };
        let placed = || self.members().iter().zip(shares);
        let mut workload = self.propagate(template, []);
        workload.binding.update(|binding| {
            let spec = &mut binding["spec"];
            spec["replicas"] = json!(total);
            spec["placement"] = json!({"replicaScheduling": {"replicaSchedulingType": kind}});
            spec["clusters"] =
                placed().map(|(member, share)| json!({"name": member.name(), "replicas": share})).collect();
        });
        for (member, share) in placed() {
            workload.place(member.name(), member, status(share));
        }
        workload
    }
}

impl Workload {
    /// Says on its binding that each of its clusters runs this many replicas. The next [`Self::edit`] takes them there.
    pub fn duplicate(&self, replicas: i64) {
        self.binding.update(|binding| {
            let spec = &mut binding["spec"];
            spec["replicas"] = json!(replicas);
            spec["placement"] = json!({"replicaScheduling": {"replicaSchedulingType": "Duplicated"}});
            for cluster in spec["clusters"].as_array_mut().into_iter().flatten() {
                cluster["replicas"] = json!(replicas);
            }
        });
    }
}
