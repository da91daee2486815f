//! What an edit would have written for one object, by the preview of its unit.

use serde_json::Value;
use vitals_core::{Health, Operation, Reference, Verdict, Work, decide::Judged, json};

use super::{
    edit::KindEdit,
    report::{CopyChange, Delta, VerdictChange},
};
use crate::preview::PreviewOutcome;

/// The template's status before and after, if the edit has it written. One that is stale anyway is no change.
pub(super) fn template_status_change(edit: &KindEdit, outcome: &PreviewOutcome<'_>) -> Option<Delta<Value>> {
    let aggregated = outcome.prediction.aggregated.as_ref()?;
    if !aggregated.stale || aggregated.unretained {
        return None;
    }
    let is_now_writable = edit.changes(Operation::Retain) && outcome.served_without_subresource().is_some();
    let merges_new_verdicts = edit.after.summary.merges() && edit.changes_verdicts();
    if !(aggregated.moved || is_now_writable || merges_new_verdicts || edit.changes(Operation::AggregateStatus)) {
        return None;
    }
    Some(Delta { from: aggregated.stored.clone(), to: aggregated.computed.clone()? })
}

/// The copies of `object` whose health or reflected status would change.
pub(super) fn copy_changes(outcome: &PreviewOutcome<'_>, object: &Reference) -> Vec<CopyChange> {
    let binding = outcome.unit.binding.as_ref();
    let fails_over = binding.is_some_and(|binding| binding.template == *object && binding.fails_over);
    let mut changes = Vec::new();
    for judged in outcome.prediction.judged.iter().filter(|judged| judged.object == *object) {
        if let Some(mut change) = copy_change(judged) {
            change.could_fail_over = fails_over && turns_unhealthy(&change, judged);
            changes.push(change);
        }
    }
    changes
}

fn copy_change(judged: &Judged) -> Option<CopyChange> {
    let computed = judged.computed.as_ref()?;
    let mut change =
        CopyChange { cluster: judged.cluster.to_string(), health: None, status: None, could_fail_over: false };
    let from = judged.health_before.unwrap_or(Health::Unknown);
    let to = judged.health_after.unwrap_or(Health::Unknown);
    if from != to {
        change.health = Some(Delta { from, to });
    }
    if !json::same(&judged.stored.status, &computed.status) {
        change.status = Some(Delta { from: judged.stored.status.clone(), to: computed.status.clone() });
    }
    (change.health.is_some() || change.status.is_some()).then_some(change)
}

/// Whether the copy turns Unhealthy at once, or will when another copy recovers.
fn turns_unhealthy(change: &CopyChange, judged: &Judged) -> bool {
    change.health.is_some_and(|health| health.to == Health::Unhealthy || judged.fails_with_all)
}

/// The stored verdicts on `object` that the edit has written or removed.
pub(super) fn verdict_changes(edit: &KindEdit, outcome: &PreviewOutcome<'_>, object: &Reference) -> Vec<VerdictChange> {
    let mut changes = Vec::new();
    if !edit.changes_verdicts() {
        return changes;
    }
    for copy in outcome.unit.member_objects().filter(|copy| copy.object == object) {
        let mut new_verdict = None;
        if edit.after.coverage.is_some() {
            new_verdict = outcome.judged(&copy.work.cluster, object).and_then(|judged| judged.verdict.as_ref());
            // A copy that could not be judged keeps the verdict that it has.
            if new_verdict.is_none() {
                continue;
            }
        }
        changes.extend(verdict_change(copy.work, object, new_verdict));
    }
    changes
}

fn verdict_change(work: &Work, object: &Reference, new: Option<&Verdict>) -> Option<VerdictChange> {
    let old = work.copy_verdict().map(|copy| copy.verdict);
    let state = Delta { from: old.as_ref().map(|old| old.state), to: new.map(|new| new.state) };
    let message = new.map(|new| new.message.clone()).unwrap_or_default();
    let is_reworded = !message.is_empty() && old.is_some_and(|old| old.message != message);
    if state.from == state.to && !is_reworded {
        return None;
    }
    Some(VerdictChange { name: object.name.clone(), cluster: work.cluster.to_string(), state, message })
}
