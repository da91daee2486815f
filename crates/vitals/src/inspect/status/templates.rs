//! The table with a row for each template.

use vitals_core::text::shortened;
use vitals_inspect::{Assessed, ClusterVerdict, Summary};

use crate::{
    inspect::{cells, spelling, verdict},
    output,
};

const HEADER: [&str; 10] =
    ["NAMESPACE", "TEMPLATE", "HEALTHY", "STALE", "CAUSES", "STATE", "CLUSTERS", "MESSAGE", "REASON", "RULE"];
const NARROW_COLUMNS: usize = 8;
const NARROW_CLUSTERS: usize = 3;
const NARROW_MESSAGE: usize = 100;

/// Worst first. A `wide` table cuts nothing short, and has the reason and the rule.
pub(super) fn table(summaries: &[Assessed<Summary>], namespaces: bool, wide: bool) -> String {
    let mut sorted: Vec<_> = summaries.iter().collect();
    sorted.sort_by_key(|summary| summary.state);
    let rows = [cells(HEADER)].into_iter().chain(sorted.into_iter().map(|summary| row(summary, wide)));
    let (first, end) = (usize::from(!namespaces), if wide { HEADER.len() } else { NARROW_COLUMNS });
    output::table(&rows.map(|row| row.into_iter().take(end).skip(first).collect()).collect::<Vec<_>>())
}

fn row(summary: &Assessed<Summary>, wide: bool) -> Vec<String> {
    let (Summary { kind, name, healthy, total, stale, causes, .. }, unwell) = (&summary.subject, summary.unwell());
    let label = |copy: &&ClusterVerdict| match copy.verdict.state {
        state if state == summary.state => copy.cluster.clone(),
        state => format!("{}({state})", copy.cluster),
    };
    let shown = if wide { unwell.len() } else { NARROW_CLUSTERS };
    let mut clusters: Vec<_> = unwell.iter().take(shown).map(label).collect();
    clusters.extend((unwell.len() > shown).then(|| format!("+{}", unwell.len() - shown)));
    let misplaced = summary.misplaced().filter(|placement| placement.state == summary.state);
    let worst = misplaced.or(unwell.first().map(|copy| &copy.verdict));
    let message = match worst.or(summary.placement.as_ref()) {
        Some(worst) => verdict::cause(worst),
        None if summary.verdicts.is_empty() => "not scheduled to any cluster",
        None => "",
    };
    let worst = worst.or(summary.verdicts.first().map(|copy| &copy.verdict));
    cells([
        &name.namespace,
        &spelling(kind, name),
        &format!("{healthy}/{total}"),
        &stale.iter().map(|stale| format!("{stale:?}").to_lowercase()).collect::<Vec<_>>().join(","),
        &causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
        summary.state.name(),
        &clusters.join(","),
        &shortened(message, if wide { usize::MAX } else { NARROW_MESSAGE }),
        worst.map_or("", |worst| &worst.reason),
        worst.map_or("", |worst| &worst.rule),
    ])
}
