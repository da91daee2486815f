//! Assessing a binding by the verdicts that the controller has stored on it.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{Binding, Kind, State, Verdict, decide::placement_of};

use super::{
    assessment::{Assessment, ClusterVerdict, Evidence, EvidenceKind},
    upkeep::Upkeep,
};
use crate::read::{connection::Connection, record};

/// The verdicts that a live controller keeps up. They spare reading the Works, the templates and the members.
pub(crate) struct KeptVerdicts {
    upkeep: Upkeep,
    /// The stored verdicts of these may be an earlier rule's.
    kinds_being_swept: HashSet<Kind>,
}

impl KeptVerdicts {
    /// `None` unless `vitals run` is known to be alive.
    pub(crate) async fn read(connection: &Connection<'_>) -> Option<Self> {
        let upkeep = Upkeep::of_live_controller(connection).await?;
        Some(Self { upkeep, kinds_being_swept: record::kinds_being_swept(connection).await })
    }

    /// `None` if the controller keeps no verdicts on this binding.
    pub(crate) fn assess(&self, connection: &Connection<'_>, binding: &Binding) -> Option<Assessment> {
        if self.kinds_being_swept.contains(&binding.template.kind) {
            return None;
        }
        // Only `wait` asks whether a copy reports its generation.
        let mut assessment = by_stored_verdicts(binding, &Value::Null, |_| false)?;
        self.upkeep.review(connection, &mut assessment, |_| false);
        Some(assessment)
    }
}

/// `None` if no verdicts are stored. The `template` is null if it was not read.
pub(super) fn by_stored_verdicts(
    binding: &Binding,
    template: &Value,
    reports_generation: impl Fn(&str) -> bool,
) -> Option<Assessment> {
    let stored = binding.stored_verdicts()?;
    let mut verdicts = Vec::with_capacity(stored.copies.len());
    for copy in &stored.copies {
        let evidence = Evidence {
            kind: EvidenceKind::Stored,
            template_generation: stored.template_generation,
            reports_generation: reports_generation(&copy.cluster),
        };
        verdicts.push(ClusterVerdict::new(copy, evidence, template));
    }
    // The controller also knows of the Works and of the policy's waits, but may not have seen the latest edit.
    let placement = match stored.placement {
        Some(stored) if stored.state != State::Healthy => Some(stored),
        _ => placement_now(binding, template, &verdicts),
    };
    Some(Assessment::new(binding, verdicts, placement))
}

/// The verdict on the placement, by the binding and the template alone.
pub(super) fn placement_now(binding: &Binding, template: &Value, copies: &[ClusterVerdict]) -> Option<Verdict> {
    let placement = placement_of(binding, template["spec"]["replicas"].as_i64(), Timestamp::now())?;
    let all_serve = !copies.is_empty() && copies.iter().all(|copy| copy.verdict.serving);
    Some(Verdict { serving: all_serve || placement.state == State::Healthy, ..placement })
}
