//! The three conditions in a policy's status. They have no times yet.

use std::collections::BTreeSet;

use vitals_core::{Kind, condition::Condition};

use super::{HeldChange, PolicyReport, health_rule::HealthRule};

const READY: &str = "Ready";
const FAILOVER_READY: &str = "FailoverReady";
/// How many kinds a message names.
const NAMED_KINDS: usize = 10;

/// Whether the health rule in the spec compiles.
pub(super) fn ready(health: &HealthRule, generation: i64) -> Condition {
    let Some(error) = &health.error else {
        return Condition::new(READY, "True", "InForce", "the policy is in force", generation);
    };
    let meanwhile = if health.is_missing() { "the rule decides nothing" } else { "the last good rule stays in force" };
    Condition::new(READY, "False", "CompileFailed", &format!("{error}; {meanwhile}"), generation)
}

/// Whether a verdict can move an application. The reason is the first obstacle's, and the message has them all.
pub(super) fn failover_ready(health: &HealthRule, report: &PolicyReport, generation: i64) -> Condition {
    let obstacles = obstacles_to_failover(health, report);
    let Some(first) = obstacles.first() else {
        let message = "a Degraded or Missing copy can start a failover";
        return Condition::new(FAILOVER_READY, "True", "InForce", message, generation);
    };
    let messages: Vec<&str> = obstacles.iter().map(|obstacle| obstacle.message.as_str()).collect();
    Condition::new(FAILOVER_READY, "False", first.reason, &messages.join("; "), generation)
}

/// Says that a change waits to be confirmed.
pub(super) fn held(change: &HeldChange, generation: i64) -> Condition {
    let message = format!("the change would turn {}; to go ahead, run: {}", change.count.in_words(""), change.confirm);
    Condition::new("Held", "True", "MassFailover", &message, generation)
}

struct Obstacle {
    reason: &'static str,
    message: String,
}

fn obstacles_to_failover(health: &HealthRule, report: &PolicyReport) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    if health.is_missing() {
        let message = "failover waits for a health rule that compiles".to_owned();
        obstacles.push(Obstacle { reason: "CompileFailed", message });
    }
    if report.lacks_replace {
        let cure = "turn Karmada's bindingStatus controller off, and run Vitals with --replace=bindingStatus";
        let message = format!("Karmada still writes the bindings' health: {cure}");
        obstacles.push(Obstacle { reason: "BindingStatusNotReplaced", message });
    }
    let without_hook: BTreeSet<&Kind> = report.lack_placeholder.iter().collect();
    if let Some(first) = without_hook.first() {
        let cure = format!("give each a placeholder, as in `vitals placeholder {first} | kubectl apply -f -`");
        let message = format!("Karmada has no health hook for {}: {cure}", listed(&without_hook));
        obstacles.push(Obstacle { reason: "PlaceholderMissing", message });
    }
    obstacles
}

fn listed(kinds: &BTreeSet<&Kind>) -> String {
    let mut names: Vec<_> = kinds.iter().take(NAMED_KINDS).map(ToString::to_string).collect();
    if kinds.len() > NAMED_KINDS {
        names.push(format!("{} more", kinds.len() - NAMED_KINDS));
    }
    names.join(", ")
}
