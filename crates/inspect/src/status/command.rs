//! Assessing the selected bindings, and keeping of each what a table shows.

use std::collections::BTreeSet;

use serde::Serialize;
use vitals_controller::Error;
use vitals_core::{Health, Kind, Name, notice::Cause};

use super::selection::Selection;
use crate::{
    Assessment, Explanation, Inspection, StaleResult,
    assess::{Assessor, Basis, ExplainedBinding},
    read::connection::Connection,
};

/// One binding in brief.
#[derive(Debug, Serialize)]
pub struct BindingSummary {
    /// Its template's kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its template's namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// Its own name.
    pub binding: String,
    /// How many of its clusters it has stored as Healthy.
    pub healthy: usize,
    /// How many clusters it has.
    pub total: usize,
    /// The stored results that differ from the computed ones.
    pub stale: BTreeSet<StaleResult>,
    /// The causes that `explain` would name.
    pub causes: BTreeSet<Cause>,
    /// How its template fares, with no notes and no pods.
    #[serde(flatten)]
    pub assessment: Assessment,
}

/// The selected bindings, by namespace and name. Whatever could not be checked is a warning.
pub fn status(inspection: &Inspection<'_>, selection: &Selection) -> Result<Vec<BindingSummary>, Error> {
    Connection::run(inspection, async |connection| {
        let assessor = Assessor::with_rules_in_force(connection).await?;
        let bindings = selection.bindings(connection).await?;
        let mut summaries = Vec::with_capacity(bindings.len());
        let keep_summary = |explained: ExplainedBinding| {
            match explained.basis {
                Basis::Preview => warn_of_unread_objects(connection, &explained.explanation),
                Basis::BindingAlone => warn_of_notes(connection, &explained.explanation),
            }
            let mut summary = summarize(explained);
            if let Some(cluster) = &selection.cluster {
                summary.assessment.narrow_to(cluster);
            }
            summaries.push(summary);
        };
        assessor.assess(bindings, None, keep_summary).await?;
        Ok(summaries)
    })
}

fn warn_of_unread_objects(connection: &Connection<'_>, explanation: &Explanation) {
    for finding in &explanation.findings {
        if !matches!(finding.cause, Cause::MemberUnreachable | Cause::Unreadable) {
            continue;
        }
        if finding.is_about_template() {
            connection.warn(&format!("{}: {}", explanation.kind, finding.message));
        }
        for cluster in &finding.clusters {
            connection.warn(&format!("{cluster}: {}", finding.message));
        }
    }
}

fn warn_of_notes(connection: &Connection<'_>, explanation: &Explanation) {
    for note in &explanation.assessment.notes {
        connection.warn(&format!("{}: {note}", explanation.kind));
    }
}

fn summarize(explained: ExplainedBinding) -> BindingSummary {
    let Explanation { kind, name, clusters, stale, findings, mut assessment, .. } = explained.explanation;
    assessment.notes = Vec::new();
    // The pods of thousands of copies would take much room, and `explain` shows them.
    for copy in &mut assessment.verdicts {
        copy.surroundings = None;
    }
    BindingSummary {
        kind,
        name,
        binding: explained.binding.name.name.to_string(),
        healthy: clusters.iter().filter(|copy| copy.stored.health == Some(Health::Healthy)).count(),
        total: clusters.len(),
        stale,
        causes: findings.iter().map(|finding| finding.cause).collect(),
        assessment,
    }
}
