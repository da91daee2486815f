//! A policy's own status. The comments on the stored types are the CRD's descriptions.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use vitals_core::{Kind, record::Count};

use super::{Policy, spec::Health};

/// How many kinds a message names.
const NAMED_KINDS: usize = 10;

/// What the controller knows of one policy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PolicyReport {
    /// The kinds in the fleet that it covers, in any order.
    pub kinds: Vec<Kind>,
    /// Its change, if that is held back.
    pub held: Option<HeldChange>,
    /// Whether Vitals runs without `--replace=bindingStatus`. It matters only if the policy turns `failover` on.
    pub lacks_replace: bool,
    /// The kinds for which it turns `failover` on, but Karmada has no health hook.
    pub lack_placeholder: Vec<Kind>,
}

/// A change of a policy that waits to be confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeldChange {
    /// The placements that the change would turn Unhealthy.
    pub count: Count,
    /// The command that lets the change through.
    pub confirm: String,
}

/// What Vitals makes of the policy.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Status {
    /// The generation that this status is about.
    observed_generation: i64,
    /// Ready says whether the health rule compiles. FailoverReady, with failover on, says whether a verdict can move an
    /// application. Held is there while a change waits to be confirmed.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    #[expect(clippy::doc_markdown, reason = "kubectl shows the comment as plain text")]
    conditions: Vec<Condition>,
    /// The kinds in the fleet that the policy covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kinds: Vec<Covered>,
    /// How many those are.
    kind_count: usize,
    /// Why a change is held back, and how to let it through.
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<Hold>,
    /// The last health rule that compiled. It stays in force while the one in the spec does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last_good_health: Option<Health>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Condition {
    r#type: String,
    #[schemars(extend("enum" = ["True", "False", "Unknown"]))]
    status: String,
    reason: String,
    message: String,
    observed_generation: i64,
    #[schemars(extend("format" = "date-time"))]
    last_transition_time: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Covered {
    api_version: String,
    kind: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Hold {
    /// The placements with application failover that the change would turn Unhealthy.
    turning: u32,
    /// All the Healthy placements with application failover.
    healthy: u32,
    /// The command that lets the change through.
    confirm: String,
}

/// A condition's truth, reason and message.
type Finding = (bool, &'static str, String);

impl Status {
    pub(super) fn of(policy: &Policy, report: &PolicyReport, now: Timestamp) -> Self {
        let observed_generation = policy.origin.generation;
        let hold = report.held.clone().map(|HeldChange { count, confirm }| Hold {
            turning: count.turning,
            healthy: count.healthy,
            confirm,
        });
        let findings = [
            ("Ready", Some(ready(policy))),
            ("FailoverReady", failover(policy, report)),
            ("Held", report.held.as_ref().map(|HeldChange { count, confirm }| held(*count, confirm))),
        ];
        let condition = |(name, finding): (&str, Option<Finding>)| {
            let (holds, reason, message) = finding?;
            let status = if holds { "True" } else { "False" };
            let unchanged = policy.stored.conditions.iter().find(|old| old.r#type == name && old.status == status);
            Some(Condition {
                r#type: name.to_owned(),
                status: status.to_owned(),
                reason: reason.to_owned(),
                message,
                observed_generation,
                last_transition_time: unchanged
                    .map_or_else(|| format!("{now:.0}"), |old| old.last_transition_time.clone()),
            })
        };
        let covered =
            |kind: &Kind| Covered { api_version: kind.api_version().to_owned(), kind: kind.name().to_owned() };
        let kinds: Vec<_> = sorted(&report.kinds).into_iter().map(covered).collect();
        Self {
            observed_generation,
            conditions: findings.into_iter().filter_map(condition).collect(),
            kind_count: kinds.len(),
            kinds,
            hold,
            last_good_health: policy.check.as_ref().map(|check| check.health.clone()),
        }
    }
}

fn ready(policy: &Policy) -> Finding {
    let Some(error) = &policy.error else { return (true, "InForce", "the policy is in force".to_owned()) };
    let meanwhile =
        if policy.check.is_some() { "the last good rule stays in force" } else { "the rule decides nothing" };
    (false, "CompileFailed", format!("{error}; {meanwhile}"))
}

fn failover(policy: &Policy, report: &PolicyReport) -> Option<Finding> {
    policy.failover.filter(|on| *on)?;
    let unhooked = sorted(&report.lack_placeholder);
    let lacks = [
        policy
            .failover()
            .is_none()
            .then(|| ("CompileFailed", "failover waits for a health rule that compiles".to_owned())),
        report.lacks_replace.then(|| {
            let cure = "turn Karmada's bindingStatus controller off, and run Vitals with --replace=bindingStatus";
            ("BindingStatusNotReplaced", format!("Karmada still writes the bindings' health: {cure}"))
        }),
        unhooked.first().map(|first| {
            let mut names: Vec<_> = unhooked.iter().take(NAMED_KINDS).map(ToString::to_string).collect();
            names.extend((unhooked.len() > NAMED_KINDS).then(|| format!("{} more", unhooked.len() - NAMED_KINDS)));
            let cure = format!("give each a placeholder, as in `vitals placeholder {first} | kubectl apply -f -`");
            ("PlaceholderMissing", format!("Karmada has no health hook for {}: {cure}", names.join(", ")))
        }),
    ];
    let (reasons, messages): (Vec<_>, Vec<_>) = lacks.into_iter().flatten().unzip();
    Some(match reasons.first() {
        Some(reason) => (false, reason, messages.join("; ")),
        None => (true, "InForce", "a Degraded or Missing copy can start a failover".to_owned()),
    })
}

fn held(count: Count, confirm: &str) -> Finding {
    (true, "MassFailover", format!("the change would turn {}; to go ahead, run: {confirm}", count.in_words("")))
}

fn sorted(kinds: &[Kind]) -> BTreeSet<&Kind> {
    kinds.iter().collect()
}
