//! A fleet of Deployments in which one member has far more than its share.

use super::setup::Setup;
use crate::generator::{CROWDED, Content, Family, Plan, Workload};

/// `bindings` Deployments, with `crowded` of them in the member [`CROWDED`].
pub(super) fn plan(setup: &Setup, bindings: usize, crowded: usize) -> Plan {
    assert!(!setup.no_policy, "only a policy gives verdicts; leave out --no-policy");
    assert!(crowded < bindings, "live changes need a binding outside the member that fails; raise --bindings");
    assert!(
        setup.placements < setup.clusters,
        "sound bindings avoid one member; make --placements less than --clusters"
    );
    let deployments = Family {
        kind: "Deployment",
        plural: "deployments",
        content: Content::Deployment,
        scripted: false,
        bindings,
        placements: setup.placements,
    };
    let mut plan = setup.plan(vec![deployments]);
    plan.crowded = Some(crowded);
    plan
}

/// Whether it has a copy in that member.
pub(super) fn has(workload: &Workload<'_>) -> bool {
    workload.clusters().contains(&CROWDED)
}
