//! One status for a template, from which its readers learn the state of its worst copy.
//!
//! ```text
//! members                                        which copy is worst, and what the template may claim
//! any_kind, workload, aggregated                 the status, by the kind's family
//!   pod, scaling, storage                        what some kinds add to their built-in aggregation
//!   conditions, counts, generation               each made true of all copies
//!   restraint, ending                            what is taken back while a copy is not sound
//!   fit, times                                   as the API server will store it
//! ```
//!
//! Each value is a member's, a sum of theirs, or a translation of the object's own generation. To say "not ready", the
//! merge holds something back or adds a condition. It never raises a count, though it caps a Healthy workload's at its spec.
//!
//! Given its own result as the stored status, at any later time, the merge returns it.

mod aggregated;
mod any_kind;
mod conditions;
mod counts;
mod ending;
mod fit;
mod generation;
mod members;
mod message;
mod pod;
mod restraint;
mod scaling;
mod storage;
#[cfg(test)]
mod tests;
mod times;
mod workload;

use serde_json::Value;
use vitals_core::{CopyVerdict, Kind, Operation, StatusItem, schema::Schema};

use self::workload::Workload;
use crate::{Call, Error, Rule, builtin};

/// Groups whose statuses the control plane's API server, its controllers or Vitals itself write.
const OWNED_GROUPS: &[&str] = &[
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "certificates.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "vitals.dev",
];

/// What a template's status is merged from.
#[derive(Clone, Copy, Debug)]
pub struct Merging<'a> {
    /// The template, with its stored status.
    pub template: &'a Value,
    /// One for every scheduled cluster, with the status that its Work reflects.
    pub items: &'a [StatusItem],
    /// One for each item.
    pub copy_verdicts: &'a [CopyVerdict],
    /// The kind's schema, if it is a custom resource.
    pub schema: Option<&'a Schema>,
    /// Whether the replicas are divided among the clusters. If not, each runs them all.
    pub divided: bool,
    /// Whether Karmada's `bindingStatus` still runs.
    pub beside_karmada: bool,
}

impl Merging<'_> {
    /// Whether the template's generation counts changes of its spec alone. With no status subresource, each write of
    /// the status raises it too, so a status that depended on it would never settle.
    fn has_generations(&self) -> bool {
        self.schema.is_none_or(Schema::has_status_subresource)
    }
}

/// The template's new status; null for none. It reads the clock only to date a new transition, and fails only where a
/// built-in aggregation does.
pub fn merge(merging: &Merging<'_>, call: &mut Call) -> Result<Value, Error> {
    let mut status = undated(merging, call)?;
    times::date(&mut status, &merging.template["status"], call);
    Ok(status)
}

fn undated(merging: &Merging<'_>, call: &mut Call) -> Result<Value, Error> {
    let Some(kind) = Kind::of(merging.template) else { return Ok(any_kind::merge(merging, call)) };
    if let Some(workload) = Workload::of(&kind) {
        return Ok(workload.merge(merging, call));
    }
    if let Some(rules) = builtin::find(&kind).filter(|rules| rules.is_native())
        && let Some(aggregate) = rules.aggregate
    {
        let failed = |message: String| Error::in_rule(&Rule::Builtin(rules), Operation::AggregateStatus, &message);
        return aggregated::merge(kind.name(), aggregate, merging, call).map_err(failed);
    }
    Ok(any_kind::merge(merging, call))
}

/// Whether the status of this kind's templates can be Vitals' to merge. It cannot if the control plane writes it.
pub fn is_mergeable(kind: &Kind) -> bool {
    match kind.group() {
        "" => !matches!(kind.name(), "Namespace" | "ResourceQuota"),
        group => !OWNED_GROUPS.contains(&group) && !group.ends_with(".karmada.io"),
    }
}

/// Whether Vitals merges the status of this kind's templates. Beside Karmada's `bindingStatus` it does not where
/// Karmada's own aggregation would undo the write. Karmada keeps a Deployment's conditions.
pub fn merges(kind: &Kind, beside_karmada: bool) -> bool {
    let karmada_undoes = builtin::find(kind).is_some_and(|rules| rules.known_to_karmada(Operation::AggregateStatus))
        && Workload::of(kind) != Some(Workload::Deployment);
    is_mergeable(kind) && !(beside_karmada && karmada_undoes)
}
