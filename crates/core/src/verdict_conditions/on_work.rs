//! The conditions on a Work: its verdict, its history, and the rule that has judged it.

use super::{
    details::{self, NO_CLUSTER, StoredVerdict},
    summary,
};
use crate::{
    RuleId, State, Verdict,
    condition::{self, Condition, HEALTHY},
    outage::History,
};

pub(crate) const HISTORY: &str = "vitals.dev/History";
pub(crate) const RULE: &str = "vitals.dev/Rule";
const FOUND_UNHEALTHY: &str = "FoundUnhealthy";
/// No Work has this generation, so a verdict about it is never current.
const NO_GENERATION: i64 = -1;

/// The conditions for a verdict on this `generation` of a Work.
pub(crate) fn verdict_conditions(verdict: &Verdict, generation: i64) -> Vec<Condition> {
    let mut verdict = verdict.clone();
    // The summary's reason is the state, so its message is the only place for a reason that says more.
    if verdict.message.is_empty() && verdict.reason != verdict.state.name() {
        verdict.message.clone_from(&verdict.reason);
    }
    let mut conditions = vec![summary::condition(verdict.state, &verdict.message, generation)];
    conditions.extend(details::conditions(NO_CLUSTER, &verdict, generation));
    conditions
}

/// The verdict in a Work's conditions. The summary decides the state, and details of another state are passed over.
pub(crate) fn read_verdict(conditions: &[Condition]) -> Option<StoredVerdict> {
    let healthy = condition::find(conditions, HEALTHY)?;
    let Some(state) = summary::read(healthy) else {
        let verdict = Verdict::new(State::Unknown, "", &healthy.message);
        return Some(StoredVerdict { verdict, generation: NO_GENERATION });
    };
    let verdict = match details::read(conditions, NO_CLUSTER) {
        Some(detailed) if detailed.verdict.state == state => detailed.verdict,
        _ => Verdict { since: healthy.last_transition_time, ..Verdict::new(state, "", &healthy.message) },
    };
    Some(StoredVerdict { verdict, generation: healthy.observed_generation })
}

/// The condition that keeps a copy's history, if there is any to keep.
pub(crate) fn history_condition(history: &History) -> Option<Condition> {
    history.text().map(|text| Condition::new(HISTORY, "True", "Recorded", &text, 0))
}

/// The health rule that a Work names as its judge.
pub(crate) struct NamedRule {
    pub(crate) rule: RuleId,
    /// Whether that rule gave the health Unhealthy. The Work's own health cannot tell, since Karmada may write it
    /// afterwards by another rule.
    pub(crate) found_unhealthy: bool,
}

pub(crate) fn rule_condition(named: &NamedRule) -> Condition {
    let reason = if named.found_unhealthy { FOUND_UNHEALTHY } else { "Judged" };
    Condition::new(RULE, "True", reason, &named.rule.to_string(), 0)
}

pub(crate) fn read_rule(conditions: &[Condition]) -> Option<NamedRule> {
    let stored = condition::find(conditions, RULE)?;
    Some(NamedRule { rule: RuleId::new(&stored.message), found_unhealthy: *stored.reason == *FOUND_UNHEALTHY })
}
