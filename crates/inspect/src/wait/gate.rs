//! Whether a template is ready, has failed, or is still awaited.

use serde::Serialize;
use serde_json::Value;
use vitals_core::{Binding, Kind, Name, Reference, State, Verdict};

use crate::{Assessed, ClusterVerdict, verdicts::generation};

const UNDATED: &str = "its status reports no generation: the current copy is applied, and no more can be told";

/// A template that is waited for.
#[derive(Debug, Serialize)]
pub struct Awaited {
    /// Its kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// Its generation, if its kind has any.
    pub generation: Option<i64>,
    /// Whether every scheduled cluster is Healthy at that generation.
    pub ready: bool,
    /// Whether a cluster, or its placement, is Degraded at that generation.
    pub failed: bool,
    /// Whether Karmada has refused it for too long. That may be left over from before an edit, which Karmada takes a
    /// moment to try.
    #[serde(skip)]
    pub(super) refused: bool,
    /// What it waits for, other than its copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

fn awaited(Reference { kind, name }: &Reference, template: &Value, obstacle: Option<String>) -> Awaited {
    let (kind, name) = (kind.clone(), name.clone());
    Awaited { kind, name, generation: generation(template), ready: false, failed: false, refused: false, obstacle }
}

pub(super) fn unbound(reference: &Reference, template: &Value) -> Assessed<Awaited> {
    let obstacle = "not scheduled: it has no binding, so no propagation policy has selected it yet";
    Assessed::new(awaited(reference, template, Some(obstacle.into())), Vec::new(), Vec::new())
}

/// `stored` is the binding's JSON, as it is after the copies were judged.
pub(super) fn decide<T>(
    (binding, stored): (&Binding, &Value),
    template: &Value,
    assessed: Assessed<T>,
) -> Assessed<Awaited> {
    let Assessed { verdicts, placement, mut notes, .. } = assessed;
    let placed = placement.as_ref().map(|placement| placement.state);
    let obstacle = match &placement {
        _ if template.is_null() => Some("the template cannot be read".into()),
        Some(placement) => (placement.state != State::Healthy).then(|| placement.message.clone()),
        None => verdicts.is_empty().then(|| "not scheduled to any cluster".into()),
    };
    let mut subject = awaited(&binding.template, template, obstacle);
    // A status with no generation may be the last one's for a while, so its failure counts only if there was no other.
    let first = subject.generation == Some(1);
    let has_failed =
        |copy: &ClusterVerdict| copy.verdict.state == State::Degraded && copy.current && (copy.dated || first);
    subject.failed = !template.is_null() && verdicts.iter().any(has_failed);
    let is_refused = |copy: &ClusterVerdict| {
        copy.verdict.state == State::Degraded && copy.verdict.reason == Verdict::NOT_APPLIED && copy.rendered
    };
    subject.refused = !template.is_null() && (placed == Some(State::Degraded) || verdicts.iter().any(is_refused));
    subject.ready = subject.obstacle.is_none()
        && stored["metadata"]["resourceVersion"] == binding.version.as_str()
        && verdicts.iter().all(|copy| copy.verdict.state == State::Healthy && copy.current);
    notes.extend((subject.ready && verdicts.iter().any(|copy| !copy.dated)).then(|| UNDATED.into()));
    let mut assessed = Assessed::new(subject, verdicts, notes).placed(placement);
    if !assessed.subject.ready && assessed.state == State::Healthy {
        assessed.state = State::Progressing;
    }
    assessed
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vitals_core::{CopyVerdict, Verdict};

    use super::*;
    use crate::Evidence;

    /// Whether a template at `generation` is ready, and whether it has failed, with one copy made from `rendered`.
    fn gate(generation: i64, (state, rendered, dated): (State, i64, bool), status: &Value) -> (bool, bool) {
        let stored = json!({
            "metadata": {"resourceVersion": "7", "generation": 4},
            "spec": {"resource": {"apiVersion": "v1", "kind": "Pod", "name": "p"}, "clusters": [{"name": "east"}]},
            "status": status,
        });
        let template = json!({"metadata": {"generation": generation}});
        let copy_verdict = CopyVerdict { cluster: "east".into(), verdict: Verdict::new(state, "", ""), current: true };
        let copy =
            ClusterVerdict { dated, ..ClusterVerdict::new(&copy_verdict, Evidence::Member, Some(rendered), &template) };
        let binding = Binding::parse(&stored.to_string()).unwrap();
        let placement = vitals_core::decide::placement_of(&binding, None, jiff::Timestamp::UNIX_EPOCH);
        let assessed = Assessed::new((), vec![copy], Vec::new()).placed(placement);
        let decided = decide((&binding, &stored), &template, assessed).subject;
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
            (1, (State::Suspended, 1, true), (false, false)),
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
