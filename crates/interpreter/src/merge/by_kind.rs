//! Which kinds are merged, and in which way.

use serde_json::Value;
use vitals_core::{Kind, Operation, condition};

use super::{
    any_kind,
    input::Merging,
    native,
    workload::{self, WorkloadKind},
};
use crate::{Call, Error, Rule, builtin};

/// Groups whose statuses the control plane's API server, its controllers or Vitals itself write.
const OWNED_GROUPS: &[&str] = &[
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "certificates.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "vitals.dev",
];

/// The template's new status; null for none. The merge reads the clock only to date a new transition, and fails only
/// where a built-in aggregation does.
pub fn merge(merging: &Merging<'_>, call: &mut Call) -> Result<Value, Error> {
    let mut status = merge_undated(merging, call)?;
    condition::date_merged(&mut status, merging.stored(), &mut || call.now());
    Ok(status)
}

fn merge_undated(merging: &Merging<'_>, call: &mut Call) -> Result<Value, Error> {
    let Some(kind) = Kind::of(merging.template) else { return Ok(any_kind::merge(merging, &call.placement_state)) };
    if let Some(workload) = WorkloadKind::of(&kind) {
        return Ok(workload::merge(workload, merging, &call.placement_state));
    }
    if let Some(rules) = builtin::find(&kind)
        && rules.is_native()
        && let Some(aggregate) = rules.aggregate
    {
        return native::merge(&kind, aggregate, merging, call)
            .map_err(|message| Error::in_rule(&Rule::Builtin(rules), Operation::AggregateStatus, &message));
    }
    Ok(any_kind::merge(merging, &call.placement_state))
}

/// Whether the status of this kind's templates can be Vitals' to merge. It cannot if the control plane writes it.
pub fn is_mergeable(kind: &Kind) -> bool {
    match kind.group() {
        "" => !matches!(kind.name(), "Namespace" | "ResourceQuota"),
        group => !OWNED_GROUPS.contains(&group) && !group.ends_with(".karmada.io"),
    }
}

/// Whether Vitals merges the status of this kind's templates. Beside Karmada's `bindingStatus`, it does not where
/// Karmada's own aggregation would undo the write.
pub fn merges(kind: &Kind, beside_karmada: bool) -> bool {
    is_mergeable(kind) && !(beside_karmada && karmada_would_undo(kind))
}

fn karmada_would_undo(kind: &Kind) -> bool {
    let aggregates = builtin::find(kind).is_some_and(|rules| rules.known_to_karmada(Operation::AggregateStatus));
    let keeps_conditions = WorkloadKind::of(kind) == Some(WorkloadKind::Deployment);
    aggregates && !keeps_conditions
}
