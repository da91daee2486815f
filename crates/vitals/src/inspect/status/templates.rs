//! The table with a row for each template.

use vitals_core::{Verdict, text::shortened};
use vitals_inspect::{Assessment, status::BindingSummary};

use crate::{
    inspect::{names, page::cells, verdict},
    output,
};

const HEADER: [&str; 10] =
    ["NAMESPACE", "TEMPLATE", "HEALTHY", "STALE", "CAUSES", "STATE", "CLUSTERS", "MESSAGE", "REASON", "RULE"];
const NARROW_COLUMNS: usize = 8;
const NARROW_CLUSTERS: usize = 3;
const NARROW_MESSAGE: usize = 100;

/// What the table shows.
pub(super) struct TemplateTable {
    pub(super) has_namespaces: bool,
    /// A wide table cuts nothing short, and has the reason and the rule.
    pub(super) is_wide: bool,
}

impl TemplateTable {
    /// The table of these templates, worst first.
    pub(super) fn of(&self, summaries: &[BindingSummary]) -> String {
        let mut worst_first: Vec<_> = summaries.iter().collect();
        worst_first.sort_by_cached_key(|summary| summary.assessment.state());
        let mut rows = vec![self.shown_columns(cells(HEADER))];
        rows.extend(worst_first.into_iter().map(|summary| self.shown_columns(self.row(summary))));
        output::table(&rows)
    }

    fn shown_columns(&self, mut row: Vec<String>) -> Vec<String> {
        if !self.is_wide {
            row.truncate(NARROW_COLUMNS);
        }
        if !self.has_namespaces {
            row.remove(0);
        }
        row
    }

    fn row(&self, summary: &BindingSummary) -> Vec<String> {
        let assessment = &summary.assessment;
        let stale: Vec<_> = summary.stale.iter().map(|stale| stale.name()).collect();
        let causes: Vec<_> = summary.causes.iter().map(ToString::to_string).collect();
        let longest_message = if self.is_wide { usize::MAX } else { NARROW_MESSAGE };
        let deciding = worst_verdict(assessment).or(assessment.verdicts.first().map(|copy| &copy.verdict));
        cells([
            &summary.name.namespace,
            &names::spell(&summary.kind, &summary.name),
            &format!("{}/{}", summary.healthy, summary.total),
            &stale.join(","),
            &causes.join(","),
            assessment.state().name(),
            &self.unhealthy_clusters(assessment),
            &shortened(message(assessment), longest_message),
            deciding.map_or("", |verdict| &verdict.reason),
            deciding.map_or("", |verdict| &verdict.rule),
        ])
    }

    /// A cluster that is not in the template's state has its own beside it.
    fn unhealthy_clusters(&self, assessment: &Assessment) -> String {
        let worst_state = assessment.state();
        let copies = assessment.unhealthy_copies();
        let shown = if self.is_wide { copies.len() } else { NARROW_CLUSTERS };
        let mut labels = Vec::new();
        for copy in copies.iter().take(shown) {
            if copy.verdict.state == worst_state {
                labels.push(copy.cluster.clone());
            } else {
                labels.push(format!("{}({})", copy.cluster, copy.verdict.state));
            }
        }
        if copies.len() > shown {
            labels.push(format!("+{}", copies.len() - shown));
        }
        labels.join(",")
    }
}

/// The verdict that gives a template its state, unless that is Healthy. The placement's goes before a copy's.
fn worst_verdict(assessment: &Assessment) -> Option<&Verdict> {
    match assessment.unhealthy_placement() {
        Some(placement) if placement.state == assessment.state() => Some(placement),
        _ => assessment.unhealthy_copies().first().map(|copy| &copy.verdict),
    }
}

fn message(assessment: &Assessment) -> &str {
    // A Healthy placement has a message too, such as that no replica is wanted.
    match worst_verdict(assessment).or(assessment.placement.as_ref()) {
        Some(deciding) => verdict::cause(deciding),
        None if assessment.verdicts.is_empty() => "not scheduled to any cluster",
        None => "",
    }
}
