//! Rule 11: the merge invents nothing.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{evidence, moments::Written};
use crate::{
    objects::{COUNTS, condition, counts, generation, item, number, report},
    servers::{Id, Placement},
    setup::Workload,
};

/// The counts that go onto a Work are its member object's.
pub(super) fn check_work(written: &Written<'_>, placement: Placement) {
    let reported = counts(&report(written.after)["status"]);
    if reported != counts(&report(written.before)["status"]) {
        let is_source = |member: &Value| counts(&member["status"]) == reported;
        assert!(written.seen(Id::Member(placement)).any(is_source), "rule 11: {placement:?} never had {reported:?}");
    }
}

pub(super) fn check_template(written: &Written<'_>, app: usize) {
    if !written.rules.has_policy() || written.rules.scripts.offset.is_some() {
        return;
    }
    let before = &written.before["status"];
    let after = &written.after["status"];
    let karmada_counts = written.setup.workload.is_deployment() && !written.setup.replace.binding_status;
    for field in COUNTS.into_iter().filter(|field| !karmada_counts || before[field] != after[field]) {
        let count = number(&after[field]);
        let possible = possible_counts(written, app, field);
        // A Healthy workload counts no more pods than it asks for.
        let is_healthy = condition(written.after, "Progressing")["reason"] == "NewReplicaSetAvailable";
        let is_capped =
            is_healthy && count == number(&written.after["spec"]["replicas"]) && possible.last() > Some(&count);
        assert!(
            possible.contains(&count) || is_capped,
            "rule 11: app{app} gets {field}: {count}, and its copies give {possible:?}"
        );
    }

    let observed = number(&after["observedGeneration"]);
    if observed > number(&before["observedGeneration"]) {
        let template = written.after;
        assert!(observed <= generation(template), "rule 11: app{app} observes generation {observed}, which it lacks");
        let is_current = |binding| evidence::may_be_current(written, app, template, binding);
        let is_observed = observed < generation(template) || written.seen(Id::Binding(app)).any(is_current);
        assert!(is_observed, "rule 11: app{app} observes generation {observed} before every copy is current");
    }
}

/// The values of one count that a copy has reported, or for divided replicas, that some of the copies add up to.
fn possible_counts(written: &Written<'_>, app: usize, field: &str) -> BTreeSet<i64> {
    let mut possible = BTreeSet::from([0]);
    for placement in written.setup.placements_of(app) {
        let on_work = written.seen(Id::Work(placement)).map(report);
        let on_binding = written.seen(Id::Binding(app)).map(|binding| item(binding, placement.cluster));
        let reported: BTreeSet<_> = on_work.chain(on_binding).map(|entry| number(&entry["status"][field])).collect();
        let others = if written.setup.workload == Workload::Divided { possible.clone() } else { BTreeSet::from([0]) };
        for sum in others {
            possible.extend(reported.iter().map(|count| sum + count));
        }
    }
    possible
}
