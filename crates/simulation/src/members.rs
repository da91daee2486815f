//! The controller that runs each copy in its member.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    objects::{generation, number},
    servers::{Id, Placement, Servers},
    setup::Workload,
};

/// The score of a copy that has failed, and has no pod ready.
pub(crate) const DOWN: i64 = 0;
/// That of one that lacks a pod.
pub(crate) const SHORT: i64 = 1;
/// With this score or a higher one, all its pods are ready.
pub(crate) const WELL: i64 = 2;
pub(crate) const BEST: i64 = 3;

/// How each copy fares, as a score. Its status shows that too, and the scripts and policies judge by it.
#[derive(Default)]
pub(crate) struct Members {
    pub(super) scores: BTreeMap<Placement, i64>,
}

pub(crate) fn score(member: &Value) -> i64 {
    number(&member["status"]["score"])
}

impl Members {
    /// At first every copy is well, and those in the east are better still, so that a wrong rule can spare them.
    pub(super) fn score(&self, placement: Placement) -> i64 {
        let first = if placement.cluster == "east" { BEST } else { WELL };
        self.scores.get(&placement).copied().unwrap_or(first)
    }

    /// Brings a copy's status up to date with its spec and its score.
    pub(super) fn run(&self, servers: &mut Servers, workload: Workload, placement: Placement) {
        let member = servers.get(Id::Member(placement));
        if member.is_null() {
            return;
        }
        let score = self.score(placement);
        let replicas = number(&member["spec"]["replicas"]);
        let ready = match score {
            DOWN => 0,
            SHORT => replicas - 1,
            _ => replicas,
        };
        let mut status = json!({
            "observedGeneration": generation(member), "score": score,
            "replicas": replicas, "updatedReplicas": replicas, "readyReplicas": ready, "availableReplicas": ready,
        });
        if !workload.is_deployment() {
            status["conditions"] = match score {
                DOWN => json!([{"type": "Ready", "status": "False", "reason": "Failed"}]),
                SHORT => json!([{"type": "Ready", "status": "False", "reason": "Progressing"}]),
                _ => json!([{"type": "Ready", "status": "True", "reason": "Ready"}]),
            };
        }
        servers.update(Id::Member(placement), |member| member["status"] = status);
    }
}
