//! The table with a row for each template.

use vitals_inspect::status::{BindingSummary, StoredResults};

use super::layout::TableLayout;
use crate::{
    inspect::{names, page::cells, verdict},
    output,
};

/// The worst templates come first, and the ignored ones last.
pub(super) fn table(summaries: &[BindingSummary], layout: TableLayout) -> String {
    let mut worst_first: Vec<_> = summaries.iter().collect();
    worst_first.sort_by_cached_key(|summary| (summary.ignored, summary.assessment.state()));
    let mut rows = vec![header(layout)];
    rows.extend(worst_first.into_iter().map(|summary| row(summary, layout)));
    output::table(&rows)
}

fn header(layout: TableLayout) -> Vec<String> {
    let mut header = Vec::new();
    if layout.has_namespaces {
        header.extend(cells(["NAMESPACE"]));
    }
    header.extend(cells(["TEMPLATE", "STATE", "SINCE", "CLUSTERS"]));
    if layout.is_wide {
        header.extend(cells(["APP", "RULE"]));
    }
    if layout.has_stored_results {
        header.extend(cells(["HEALTHY", "STALE", "CAUSES"]));
    }
    header.extend(cells(["REASON", "MESSAGE"]));
    header
}

fn row(summary: &BindingSummary, layout: TableLayout) -> Vec<String> {
    let assessment = &summary.assessment;
    let mut row = Vec::new();
    if layout.has_namespaces {
        row.extend(cells([&summary.name.namespace]));
    }
    row.extend(cells([
        &names::spell(&summary.kind, &summary.name),
        &verdict::state_cell(assessment.state(), summary.ignored),
        &layout.since(assessment.since()),
        &verdict::unhealthy_clusters(assessment, layout.shown_clusters()),
    ]));
    if layout.is_wide {
        let deciding = verdict::worst(assessment).or(assessment.verdicts.first().map(|copy| &copy.verdict));
        row.extend(cells([&summary.apps.join(","), deciding.map_or("", |verdict| &verdict.rule)]));
    }
    if layout.has_stored_results {
        row.extend(summary.stored.as_ref().map_or_else(|| cells(["", "", ""]), stored_cells));
    }
    row.extend(cells([verdict::worst_reason(assessment), verdict::worst_message(assessment)]));
    row
}

fn stored_cells(stored: &StoredResults) -> Vec<String> {
    let stale: Vec<_> = stored.stale.iter().map(|stale| stale.name()).collect();
    let causes: Vec<_> = stored.causes.iter().map(ToString::to_string).collect();
    cells([&format!("{}/{}", stored.healthy, stored.total), &stale.join(","), &causes.join(",")])
}
