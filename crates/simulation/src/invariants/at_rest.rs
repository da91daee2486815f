//! Once Vitals has caught up, each health and each status is what an evaluation from scratch gives.

use serde_json::Value;

use super::{hold::Hold, moments::AtRest};
use crate::{
    objects::{
        counts, generation, is_applied, is_observed, is_rolled_out, is_terminating, item, list, number, report,
        says_healthy, target,
    },
    rules::HealthRule,
    servers::{Id, Placement},
    setup::Workload,
};

pub(super) fn check(fleet: &AtRest<'_>, app: usize, hold: &Hold) {
    let binding = fleet.servers.get(Id::Binding(app));
    for placement in fleet.setup.placements_of(app) {
        let work = fleet.servers.get(Id::Work(placement));
        let member = fleet.servers.get(Id::Member(placement));
        // Karmada's `workStatus` leaves the last report of an object that is gone.
        let is_left = member.is_null() && !fleet.setup.replaces_work_status(placement.cluster);
        if !is_applied(work) || is_left || !fleet.in_sight.contains(&placement.cluster) {
            continue;
        }
        let item = item(binding, placement.cluster);
        assert_eq!(counts(&report(work)["status"]), counts(&member["status"]), "the Work of {placement:?}");
        assert_eq!(counts(&item["status"]), counts(&member["status"]), "the item of {placement:?}");
        if !target(binding, placement.cluster).is_null() {
            check_health(fleet, placement, &item["health"], hold);
        }
    }
    check_template(fleet, app);
}

fn check_health(fleet: &AtRest<'_>, placement: Placement, health: &Value, hold: &Hold) {
    let member = fleet.servers.get(Id::Member(placement));
    let rule = hold.in_force();
    let is_verdict = matches!(rule, HealthRule::Failover { .. });
    if !rule.may_fail(fleet.setup.workload, member) {
        let must_be_healthy = !is_verdict || says_healthy(fleet.servers.get(Id::Binding(placement.app)));
        assert!(health == "Healthy" || (health == "Unknown" && !must_be_healthy), "{placement:?} stays {health}");
        return;
    }
    // A policy moves a copy only while another is well.
    let is_well = |other: Placement| {
        let member = fleet.servers.get(Id::Member(other));
        fleet.in_sight.contains(&other.cluster)
            && is_applied(fleet.servers.get(Id::Work(other)))
            && !target(fleet.servers.get(Id::Binding(other.app)), other.cluster).is_null()
            && !member.is_null()
            && is_observed(member)
            && fleet.rules.finds_healthy(member)
    };
    let can_move = !is_verdict || fleet.setup.placements_of(placement.app).any(is_well);
    let is_gone = member.is_null() && (fleet.rules.has_policy() || !hold.may_hide_absence(placement));
    let must_turn = hold.must_turn(placement, member) && !hold.may_keep_all(fleet.servers, placement.app);
    if can_move && (is_gone || must_turn) {
        assert!(health == "Unhealthy", "rule 12: {placement:?} has really failed, and stays {health}");
    }
}

fn check_template(fleet: &AtRest<'_>, app: usize) {
    let template = fleet.servers.get(Id::Template(app));
    let status = &template["status"];
    let binding = fleet.servers.get(Id::Binding(app));
    // Karmada's `bindingStatus` leaves the item of a terminating Work until that is gone.
    let is_ending = |item: &Value| {
        let mut placements = fleet.setup.placements_of(app);
        placements.any(|it| item["clusterName"] == it.cluster && is_terminating(fleet.servers.get(Id::Work(it))))
    };
    let items = list(&binding["status"]["aggregatedStatus"]).iter();
    let is_left_by_vitals = fleet.setup.replace.binding_status && items.clone().any(is_ending);
    assert!(!is_left_by_vitals, "app{app} keeps the item of a terminating Work");
    let items = items.filter(|item| !is_ending(item));
    let ready = items.map(|item| number(&item["status"]["readyReplicas"]));
    if let Some(offset) = fleet.rules.scripts.offset {
        assert_eq!(status["total"], offset + ready.sum::<i64>(), "the aggregation of app{app}");
        return;
    }
    let karmada_counts = fleet.setup.workload.is_deployment() && !fleet.setup.replace.binding_status;
    // The merge may hold back for missing pods, even where a user's rule does not mind them.
    let lacks_pods = |placement| {
        let member = fleet.servers.get(Id::Member(placement));
        !member.is_null() && !is_rolled_out(member)
    };
    let is_seen = fleet.in_sight.len() == fleet.setup.clusters.len();
    if karmada_counts || !says_healthy(binding) || !is_seen || fleet.setup.placements_of(app).any(lacks_pods) {
        return;
    }
    let merged = number(&status["readyReplicas"]);
    if fleet.setup.workload == Workload::Divided {
        assert_eq!(merged, ready.sum::<i64>(), "rule 11: the sum of app{app}");
    } else {
        assert!(ready.clone().any(|count| count == merged), "rule 11: no copy of app{app} has {merged} pods ready");
    }
    assert_eq!(number(&status["observedGeneration"]), generation(template), "rule 11: app{app} is Healthy");
}
