//! What `status` keeps of each binding.

use std::{collections::BTreeSet, ops::Not, sync::Arc};

use serde::Serialize;
use vitals_core::{Binding, Health, Kind, Name, notice::Cause};

use crate::{Assessment, Explanation, StaleResult, read::marked::MarkedTemplate};

/// How the selected templates fare.
#[derive(Debug, Default)]
pub struct StatusReport {
    /// Those that are to be shown, by the namespace and name of their bindings, and then any that has none.
    pub summaries: Vec<BindingSummary>,
    /// How many more were left out as Healthy.
    pub healthy_left_out: usize,
    /// How many more were left out as ignored.
    pub ignored_left_out: usize,
}

/// One binding in brief.
#[derive(Debug, Serialize)]
pub struct BindingSummary {
    /// Its template's kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its template's namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// Its own name. A template that was asked for by its name or its application may have no binding.
    pub binding: Option<Arc<str>>,
    /// The applications that its template belongs to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub apps: Vec<Arc<str>>,
    /// Whether its template has opted out of roll-ups, alerts and gates.
    #[serde(skip_serializing_if = "Not::not")]
    pub ignored: bool,
    /// `None` if its stored verdicts were all that was read.
    #[serde(flatten)]
    pub stored: Option<StoredResults>,
    /// How its template fares, with no notes and no pods.
    #[serde(flatten)]
    pub assessment: Assessment,
}

/// What Karmada has stored for one template, beside what the rules give now.
#[derive(Debug, Serialize)]
pub struct StoredResults {
    /// How many of its clusters its binding has as Healthy.
    pub healthy: usize,
    /// How many clusters it has.
    pub total: usize,
    /// The stored results that differ from the computed ones.
    pub stale: BTreeSet<StaleResult>,
    /// The causes that `explain` would name.
    pub causes: BTreeSet<Cause>,
}

impl BindingSummary {
    /// Its applications are left for when all bindings are known.
    pub(super) fn new(binding: &Binding, ignored: bool, assessment: Assessment) -> Self {
        Self {
            kind: binding.template.kind.clone(),
            name: binding.template.name.clone(),
            binding: Some(binding.name.name.clone()),
            apps: Vec::new(),
            ignored,
            stored: None,
            assessment,
        }
    }

    pub(super) fn of_unbound(template: MarkedTemplate) -> Self {
        Self {
            kind: template.reference.kind,
            name: template.reference.name,
            binding: None,
            apps: Vec::from_iter(template.markers.application),
            ignored: template.markers.is_ignored,
            stored: None,
            assessment: Assessment::default(),
        }
    }

    pub(super) fn of_explanation(binding: &Binding, explanation: Explanation) -> Self {
        let Explanation { ignored, clusters, stale, findings, mut assessment, .. } = explanation;
        assessment.notes = Vec::new();
        // The pods of thousands of copies would take much room, and `explain` shows them.
        for copy in &mut assessment.verdicts {
            copy.surroundings = None;
        }
        let stored = StoredResults {
            healthy: clusters.iter().filter(|copy| copy.stored.health == Some(Health::Healthy)).count(),
            total: clusters.len(),
            stale,
            causes: findings.iter().map(|finding| finding.cause).collect(),
        };
        Self { stored: Some(stored), ..Self::new(binding, ignored, assessment) }
    }
}
