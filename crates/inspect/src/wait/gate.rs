//! Whether a template is ready, has failed, or is still awaited.

use serde::Serialize;
use serde_json::Value;
use vitals_core::{
    Binding, Kind, Name, Reference, State, Verdict, condition::Conditions, generation, schema::is_typed,
};
use vitals_interpreter::may_ask_for_pause;

use crate::{Assessment, ClusterVerdict, assess::RenderedFrom};

const NO_GENERATION: &str = "its status reports no generation: the current copy is applied, and no more can be told";
const UNREAD: &str = "you may not read the template, so an edit that Karmada has yet to see is not waited for";

/// A template that is waited for.
#[derive(Debug, Serialize)]
pub struct AwaitedTemplate {
    /// Its kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// Its generation, if its kind has any.
    pub generation: Option<i64>,
    /// Whether each of its copies is Healthy at that generation, or Suspended as it asks, and has stayed so.
    pub ready: bool,
    /// Whether that holds of this look alone.
    #[serde(skip)]
    pub(super) this_look: ThisLook,
    /// Whether a cluster, or its placement, is Degraded at that generation.
    pub failed: bool,
    /// Whether Karmada has refused to schedule or apply it for too long. That may be left over from before an edit,
    /// which Karmada takes a moment to try.
    #[serde(skip)]
    pub(super) is_refused: bool,
    /// What it waits for, other than its copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// How it fares. Its state is Healthy only once it is ready.
    #[serde(flatten)]
    pub assessment: Assessment,
}

/// What one look shows of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ThisLook {
    DoesNotPass,
    Passes,
    /// It has succeeded, and is deleted or unbound, so it passes for good.
    Finished,
}

impl AwaitedTemplate {
    pub(super) fn reference(&self) -> Reference {
        Reference { kind: self.kind.clone(), name: self.name.clone() }
    }

    /// Whether nothing but time keeps it from being ready.
    pub(super) fn passes_this_look(&self) -> bool {
        self.this_look != ThisLook::DoesNotPass
    }

    /// Keeps it from being ready. The first obstacle is the one that is told.
    pub(super) fn hold_back(&mut self, obstacle: String) {
        self.ready = false;
        self.assessment.is_awaited = true;
        self.obstacle.get_or_insert(obstacle);
    }
}

/// The objects that one assessment is about.
#[derive(Clone, Copy)]
pub(super) struct GateInput<'a> {
    /// Null if the template cannot be read.
    pub(super) template: &'a Value,
    /// Whether the user may not read it, and the binding is to stand in for it.
    pub(super) is_hidden: bool,
    /// The binding, as it was before its copies were judged.
    pub(super) binding: &'a Binding,
    /// The binding, as it is afterwards; null if it is gone.
    pub(super) latest_binding: &'a Value,
}

/// A template that has no binding.
pub(super) fn unbound(reference: &Reference, template: &Value) -> AwaitedTemplate {
    AwaitedTemplate {
        kind: reference.kind.clone(),
        name: reference.name.clone(),
        generation: generation::of(template),
        ready: false,
        this_look: ThisLook::DoesNotPass,
        failed: false,
        is_refused: false,
        obstacle: Some("not scheduled: it has no binding, so no propagation policy has selected it yet".into()),
        assessment: Assessment::default(),
    }
}

pub(super) fn is_job(kind: &Kind) -> bool {
    kind.group() == "batch" && kind.name() == "Job"
}

/// A Job that has no copies left to judge, by its last `status`. `None` if it had not ended. `fate` says what has become
/// of it, such as `has been deleted`.
pub(super) fn ended_job(reference: &Reference, status: &Value, fate: &str) -> Option<AwaitedTemplate> {
    let conditions = Conditions::of(status);
    let verdict = if let Some(failure) = conditions.find_true("Failed") {
        Verdict::new(State::Degraded, failure.reason(), &format!("it failed, and {fate}"))
    } else if conditions.is_true("Complete") {
        Verdict::new(State::Healthy, "Complete", &format!("it succeeded, and {fate}"))
    } else {
        return None;
    };
    let ready = verdict.state == State::Healthy;
    Some(AwaitedTemplate {
        ready,
        this_look: if ready { ThisLook::Finished } else { ThisLook::DoesNotPass },
        failed: !ready,
        obstacle: None,
        assessment: Assessment { placement: Some(verdict), ..Assessment::default() },
        ..unbound(reference, &Value::Null)
    })
}

/// Whether a template that has a binding is ready or has failed, by the `assessment` of its copies. `absence` says where
/// it has no copy, if it should have one.
pub(super) fn decide(input: GateInput<'_>, mut assessment: Assessment, absence: Option<String>) -> AwaitedTemplate {
    let GateInput { template, is_hidden, binding, latest_binding } = input;
    let generation = generation::of(template);
    let is_known = !template.is_null() || is_hidden;
    let obstacle = if is_known { obstacle(&assessment, absence) } else { Some("the template cannot be read".into()) };
    let copies = &assessment.verdicts;

    // Kubernetes' own kinds are Suspended only by a spec. Another may pause by itself, as a canary does at a step.
    let may_be_suspended = is_typed(&binding.template.kind) || may_ask_for_pause(template);
    let passes_this_look = obstacle.is_none() && copies.iter().all(|copy| is_ready(copy, may_be_suspended));
    // If the binding has changed meanwhile, the verdicts may be about other clusters than it now has.
    let is_binding_unchanged = latest_binding["metadata"]["resourceVersion"] == binding.version.as_str();
    let ready = passes_this_look && is_binding_unchanged;
    let failed = is_known && copies.iter().any(|copy| has_failed(copy, generation));
    let is_unschedulable = assessment.placement.as_ref().is_some_and(|placement| placement.state == State::Degraded);
    let is_refused = is_known && (is_unschedulable || copies.iter().any(cannot_be_applied));

    if is_hidden {
        assessment.notes.push(UNREAD.into());
    } else if ready && copies.iter().any(|copy| !copy.reports_generation) {
        assessment.notes.push(NO_GENERATION.into());
    }
    assessment.is_awaited = !ready;
    let this_look = if passes_this_look { ThisLook::Passes } else { ThisLook::DoesNotPass };
    let Reference { kind, name } = binding.template.clone();
    AwaitedTemplate { kind, name, generation, ready, this_look, failed, is_refused, obstacle, assessment }
}

fn obstacle(assessment: &Assessment, absence: Option<String>) -> Option<String> {
    if let Some(placement) = assessment.unhealthy_placement() {
        Some(placement.message.clone())
    } else if absence.is_none() && assessment.placement.is_none() && assessment.verdicts.is_empty() {
        Some("not scheduled to any cluster".into())
    } else {
        absence
    }
}

fn is_ready(copy: &ClusterVerdict, may_be_suspended: bool) -> bool {
    match copy.verdict.state {
        State::Healthy => copy.current,
        State::Suspended => copy.current && may_be_suspended && !copy.verdict.is_dispatch_suspended(),
        _ => false,
    }
}

fn has_failed(copy: &ClusterVerdict, template_generation: Option<i64>) -> bool {
    // A status that names no generation may be about the last one for a while, unless there has been no other.
    let is_surely_about_this_generation = copy.reports_generation || template_generation == Some(1);
    copy.verdict.state == State::Degraded && copy.current && is_surely_about_this_generation
}

fn cannot_be_applied(copy: &ClusterVerdict) -> bool {
    let is_refused = copy.verdict.state == State::Degraded && copy.verdict.reason == Verdict::NOT_APPLIED;
    is_refused && copy.rendered_from != RenderedFrom::Earlier
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vitals_core::CopyVerdict;

    use super::*;
    use crate::{EvidenceKind, assess::Evidence};

    /// Whether a template at `generation` is ready, and whether it has failed, with one copy made from `rendered`.
    fn gate(
        generation: i64,
        (state, rendered, reports_generation): (State, i64, bool),
        status: &Value,
    ) -> (bool, bool) {
        let stored = json!({
            "metadata": {"resourceVersion": "7", "generation": 4},
            "spec": {"resource": {"apiVersion": "v1", "kind": "Pod", "name": "p"}, "clusters": [{"name": "east"}]},
            "status": status,
        });
        let template = json!({"metadata": {"generation": generation}});
        let copy = CopyVerdict { cluster: "east".into(), verdict: Verdict::new(state, "", ""), current: true };
        let evidence = Evidence { kind: EvidenceKind::Member, template_generation: Some(rendered), reports_generation };
        let copy = ClusterVerdict::new(&copy, evidence, &template);
        let binding = Binding::parse(&stored.to_string()).unwrap();
        let placement = vitals_core::decide::placement_of(&binding, None, jiff::Timestamp::UNIX_EPOCH);
        let assessment = Assessment::new(&binding, vec![copy], placement);
        let input = GateInput { template: &template, is_hidden: false, binding: &binding, latest_binding: &stored };
        let decided = decide(input, assessment, None);
        (decided.ready, decided.failed)
    }

    #[test]
    fn only_the_current_generation_passes_or_fails() {
        for (generation, copy, expected) in [
            (2, (State::Healthy, 2, true), (true, false)),
            (2, (State::Healthy, 2, false), (true, false)),
            (2, (State::Healthy, 1, true), (false, false)),
            (2, (State::Degraded, 2, true), (false, true)),
            (2, (State::Degraded, 1, true), (false, false)),
            (2, (State::Degraded, 2, false), (false, false)),
            (1, (State::Degraded, 1, false), (false, true)),
            (1, (State::Suspended, 1, true), (true, false)),
            (2, (State::Suspended, 1, true), (false, false)),
        ] {
            assert_eq!(gate(generation, copy, &json!({})), expected, "{generation}, {copy:?}");
        }
    }

    #[test]
    fn healthy_copies_do_not_pass_while_the_scheduler_is_behind_or_refuses() {
        let passes = |status| gate(1, (State::Healthy, 1, true), &status).0;
        assert!(passes(json!({"schedulerObservedGeneration": 4})));
        assert!(!passes(json!({"schedulerObservedGeneration": 3})));
        assert!(!passes(json!({"conditions": [{"type": "Scheduled", "status": "False"}]})));
    }
}
