//! Autoscalers and disruption budgets. Their Works carry no conditions, so those come from the verdicts' reasons.

use serde_json::Value;
use vitals_core::{State, condition};

use super::copies::{Copies, MemberCopy};
use crate::generation::{OBSERVED, TemplateGenerations};

const ABLE_TO_SCALE: &str = "AbleToScale";
const DISRUPTION_ALLOWED: &str = "DisruptionAllowed";
const INSUFFICIENT_PODS: &str = "InsufficientPods";

/// Gives an autoscaler its metrics, and the conditions of its worst copy.
pub(super) fn complete_autoscaler(status: &mut Value, copies: &Copies) {
    if let Some(fields) = status.as_object_mut() {
        // The API server writes this count even when it is zero.
        fields.entry("desiredReplicas").or_insert(0.into());
    }
    // Only a customization reflects the metrics.
    if let Some(measured) = copies.all.iter().find(|copy| !copy.status["currentMetrics"][0].is_null()) {
        measured.copy_fields(&["currentMetrics"], status);
    }
    let mut conditions = autoscaler_conditions(copies);
    conditions.extend(copies.reconciling());
    condition::replace_all(status, conditions);
}

/// The conditions, in the order in which a member has them.
fn autoscaler_conditions(copies: &Copies) -> Vec<Value> {
    if copies.are_sound() {
        return vec![copies.condition(ABLE_TO_SCALE, "True", "ReadyForNewScale")];
    }
    if let Some(unable) = copies.unsound().find(|copy| copy.is_current && cannot_scale(&copy.verdict.reason)) {
        return vec![copies.condition(ABLE_TO_SCALE, "False", &unable.verdict.reason)];
    }
    match worst_if_only_trouble(copies, lacks_metrics) {
        // A controller looks at the metrics only once it has found its target.
        Some(inactive) => vec![
            copies.condition(ABLE_TO_SCALE, "True", "SucceededGetScale"),
            copies.condition("ScalingActive", "False", &inactive.verdict.reason),
        ],
        None => vec![copies.denied_condition(ABLE_TO_SCALE)],
    }
}

fn cannot_scale(reason: &str) -> bool {
    matches!(reason, "FailedGetScale" | "FailedUpdateScale")
}

fn lacks_metrics(reason: &str) -> bool {
    (reason.starts_with("Failed") && reason.contains("Metric"))
        || matches!(reason, "InvalidSelector" | "AmbiguousSelector" | "InvalidMetricSourceType")
}

/// Gives a budget its conditions and its generation.
pub(super) fn complete_budget(status: &mut Value, copies: &Copies, template: &Value) {
    // A budget that only lacks pods has been evaluated, just as a sound one has.
    let only_lacks_pods = worst_if_only_trouble(copies, |reason| reason == INSUFFICIENT_PODS).is_some();
    let is_evaluated = copies.are_sound() || (only_lacks_pods && copies.state == State::Progressing);
    let conditions = if is_evaluated { vec![disruption_allowed(copies)] } else { unevaluated_conditions(copies) };
    condition::replace_all(status, conditions);

    let Some(generations) = TemplateGenerations::of(template, copies.are_current) else { return };
    let observed = if is_evaluated || copies.have_failed() { generations.observed } else { generations.behind };
    if observed > 0 {
        status[OBSERVED] = observed.into();
    } else if !is_evaluated {
        // The API server drops a zero, and kstatus takes a budget with no generation for current.
        status[OBSERVED] = (-1).into();
    }
}

fn disruption_allowed(copies: &Copies) -> Value {
    let allows = |status: &Value| status["disruptionsAllowed"].as_i64().is_some_and(|allowed| allowed > 0);
    if copies.are_sound() && copies.statuses().all(allows) {
        copies.condition(DISRUPTION_ALLOWED, "True", "SufficientPods")
    } else {
        copies.condition(DISRUPTION_ALLOWED, "False", INSUFFICIENT_PODS)
    }
}

fn unevaluated_conditions(copies: &Copies) -> Vec<Value> {
    let mut conditions = vec![copies.denied_condition(DISRUPTION_ALLOWED)];
    // Argo CD takes a True condition of any type for health, unless a failure comes before it.
    if copies.state.is_failure() {
        conditions.extend(copies.reconciling());
    }
    conditions
}

/// The worst copy that is not sound, provided that all copies are current and every unsound one has such a reason.
fn worst_if_only_trouble<'a>(copies: &'a Copies, is_such_reason: fn(&str) -> bool) -> Option<&'a MemberCopy<'a>> {
    let is_only_trouble = copies.are_current && copies.unsound().all(|copy| is_such_reason(&copy.verdict.reason));
    if is_only_trouble { copies.unsound().next() } else { None }
}
