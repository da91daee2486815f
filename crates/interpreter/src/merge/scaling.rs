//! Autoscalers and disruption budgets. Their Works carry no conditions, so those come from the verdicts' reasons.

use serde_json::Value;
use vitals_core::State;

use super::{
    conditions,
    generation::Generations,
    members::{Member, Members},
};
use crate::convention::generation::OBSERVED;

const ABLE: &str = "AbleToScale";
const ALLOWED: &str = "DisruptionAllowed";
const INSUFFICIENT: &str = "InsufficientPods";

/// Gives an autoscaler the conditions of its worst copy, in the order in which a member has them.
pub(super) fn complete_autoscaler(status: &mut Value, members: &Members) {
    if let Some(fields) = status.as_object_mut() {
        // The API server writes this one even when it is zero.
        fields.entry("desiredReplicas").or_insert(0.into());
        // Only a customization reflects these.
        let measured = members.all.iter().find(|member| !member.status["currentMetrics"][0].is_null());
        fields.extend(measured.into_iter().flat_map(|member| member.fields(&["currentMetrics"])));
    }
    let mut listed = autoscaler_conditions(members);
    listed.extend(members.reconciling());
    conditions::set(status, listed);
}

fn autoscaler_conditions(members: &Members) -> Vec<Value> {
    let cannot_scale = |reason: &str| matches!(reason, "FailedGetScale" | "FailedUpdateScale");
    let is_inactive = |reason: &str| {
        (reason.starts_with("Failed") && reason.contains("Metric"))
            || matches!(reason, "InvalidSelector" | "AmbiguousSelector" | "InvalidMetricSourceType")
    };
    if members.is_sound() {
        return vec![members.condition(ABLE, "True", "ReadyForNewScale")];
    }
    if let Some(unable) = members.unsound().find(|member| member.current && cannot_scale(&member.verdict.reason)) {
        return vec![members.condition(ABLE, "False", &unable.verdict.reason)];
    }
    match only_trouble(members, is_inactive) {
        // A controller looks at the metrics only once it has found its target.
        Some(inactive) => vec![
            members.condition(ABLE, "True", "SucceededGetScale"),
            members.condition("ScalingActive", "False", &inactive.verdict.reason),
        ],
        None => vec![members.condition(ABLE, members.denial(), members.state.name())],
    }
}

/// Gives a budget its condition and its generation.
pub(super) fn complete_budget(status: &mut Value, members: &Members, template: &Value) {
    let lacks_pods = only_trouble(members, |reason| reason == INSUFFICIENT).is_some();
    let is_settled = members.is_sound() || (lacks_pods && members.state == State::Progressing);
    let listed = if is_settled {
        let allows = |member: &Member| member.status["disruptionsAllowed"].as_i64() > Some(0);
        if members.is_sound() && members.all.iter().all(allows) {
            vec![members.condition(ALLOWED, "True", "SufficientPods")]
        } else {
            vec![members.condition(ALLOWED, "False", INSUFFICIENT)]
        }
    } else {
        // Argo CD takes a True condition of any type for health, unless a failure comes before it.
        let reconciling = members.reconciling().filter(|_| members.state <= State::Missing);
        [members.condition(ALLOWED, members.denial(), members.state.name())].into_iter().chain(reconciling).collect()
    };
    conditions::set(status, listed);

    let Some(generations) = Generations::of(template, members) else { return };
    let observed = if is_settled || members.has_failed() { generations.observed } else { generations.behind };
    if observed > 0 {
        status[OBSERVED] = observed.into();
    } else if !is_settled {
        // The API server drops a zero, and kstatus takes a budget with no generation for current.
        status[OBSERVED] = (-1).into();
    }
}

/// The worst copy that is not sound, if all are current and each of those has such a reason.
fn only_trouble<'a>(members: &'a Members<'a>, is_such: impl Fn(&str) -> bool) -> Option<&'a Member<'a>> {
    let is_all = members.current && members.unsound().all(|member| is_such(&member.verdict.reason));
    members.unsound().next().filter(|_| is_all)
}
