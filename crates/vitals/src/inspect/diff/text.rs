//! A diff as text, one function for each section. Each list shows only a `sample` of its items.

use std::collections::BTreeMap;

use clap::builder::styling::AnsiColor;
use serde_json::Value;
use vitals_core::State;
use vitals_inspect::diff::{
    CountedFinding, Delta, Diff, HealthTransition, HeldEdit, KindDiff, ObjectChange, RuleChange, VerdictChange,
};

use crate::{
    inspect::page::{Page, counted},
    output,
};

pub(super) fn of(diff: &Diff, sample: usize) -> String {
    let mut page = Page::default();
    for kind in &diff.kinds {
        heading_and_rules(&mut page, kind);
        counts(&mut page, kind);
        unhealthy_verdicts(&mut page, &kind.verdicts, sample);
        failovers(&mut page, kind, sample);
        statuses(&mut page, &kind.changes, sample);
        problems(&mut page, &kind.problems);
    }
    page.into_text()
}

fn heading_and_rules(page: &mut Page, diff: &KindDiff) {
    let kind = format!("{} ({})", diff.kind.name(), diff.kind.api_version());
    page.heading(&format!("{kind}: {} of {} would change", diff.changes.len(), counted(diff.objects, "object")));
    for RuleChange { operation, source } in &diff.rules {
        if source.from == source.to {
            page.line(&format!("  {operation}: {}, edited", source.to));
        } else {
            page.line(&format!("  {operation}: {} → {}", source.from, source.to));
        }
    }
}

fn counts(page: &mut Page, diff: &KindDiff) {
    if !diff.changes.is_empty() {
        page.line("");
    }
    verdict_counts(page, &diff.verdicts);
    for HealthTransition { health, count } in &diff.health {
        page.line(&format!("  {count} {} → {}", health.from.name(), health.to.name()));
    }
    let copies = diff.changes.iter().flat_map(|change| &change.clusters);
    let reflected = copies.filter(|copy| copy.status.is_some()).count();
    if reflected > 0 {
        page.line(&format!("  {} with a new status", counted(reflected, "placement")));
    }
    let aggregated = diff.changes.iter().filter(|change| change.status.is_some()).count();
    if aggregated > 0 {
        page.line(&format!("  {} with a new status", counted(aggregated, "template")));
    }
}

fn verdict_counts(page: &mut Page, verdicts: &[VerdictChange]) {
    let mut counts = BTreeMap::<Delta<Option<State>>, usize>::new();
    for change in verdicts {
        *counts.entry(change.state).or_default() += 1;
    }
    for (state, count) in counts {
        let verdicts = counted(count, "verdict");
        let before = state.from.map_or("none", State::name);
        let after = state.to.map_or("none", State::name);
        if state.from == state.to {
            page.line(&format!("  {verdicts} still {after}, with a new message"));
        } else {
            page.line(&format!("  {verdicts} {before} → {after}"));
        }
    }
}

/// The copies that would get a verdict other than Healthy, worst first.
fn unhealthy_verdicts(page: &mut Page, verdicts: &[VerdictChange], sample: usize) {
    let is_unhealthy = |change: &&VerdictChange| change.state.to.is_some_and(|state| state != State::Healthy);
    let mut unhealthy: Vec<_> = verdicts.iter().filter(is_unhealthy).collect();
    if unhealthy.is_empty() {
        return;
    }
    unhealthy.sort_by_key(|change| change.state.to);
    page.heading(&format!("{} would not be Healthy", counted(unhealthy.len(), "new verdict")));
    for VerdictChange { name, cluster, state, message } in unhealthy.iter().take(sample) {
        let state = state.to.map_or("none", State::name);
        page.line(format!("  {name} in {cluster}: {state}: {message}").trim_end_matches([':', ' ']));
    }
    page.rest_of_list("  ", sample, unhealthy.len());
}

fn failovers(page: &mut Page, diff: &KindDiff, sample: usize) {
    let mut copies = Vec::new();
    for change in &diff.changes {
        for copy in change.clusters.iter().filter(|copy| copy.could_fail_over) {
            copies.push(format!("  {} in {}", change.name, copy.cluster));
        }
    }
    if copies.is_empty() {
        return;
    }
    page.heading(&format!("{} could start an application failover", counted(copies.len(), "change")));
    for copy in copies.iter().take(sample) {
        page.line(copy);
    }
    page.rest_of_list("  ", sample, copies.len());
    if let Some(held) = &diff.held {
        hold(page, held);
    }
}

fn hold(page: &mut Page, held: &HeldEdit) {
    let warning = output::paint(AnsiColor::Yellow, "Vitals would hold this edit");
    let share = format!("{} of {}", held.count.turning, held.count.healthy);
    page.line("");
    page.styled(&format!("{warning}: {share} Healthy placements with failover turn Unhealthy"));
    page.line("  Those changes are written only after:");
    page.line(&format!("  {}", held.confirmation));
}

/// A status that would change, and whose it is.
struct StatusChange<'a> {
    subject: String,
    status: &'a Delta<Value>,
}

fn statuses(page: &mut Page, changes: &[ObjectChange], sample: usize) {
    let all = status_changes(changes);
    for StatusChange { subject, status } in all.iter().take(sample) {
        page.heading(&format!("Status of {subject}"));
        page.status_diff(&status.from, &status.to);
    }
    if all.len() > sample {
        let rest = counted(all.len() - sample, "status diff");
        page.heading(&format!("{rest} not shown; raise --sample, or use -o yaml"));
    }
}

/// Templates come first, since those are what users look at.
fn status_changes(changes: &[ObjectChange]) -> Vec<StatusChange<'_>> {
    let mut of_templates = Vec::new();
    let mut of_copies = Vec::new();
    for change in changes {
        if let Some(status) = &change.status {
            of_templates.push(StatusChange { subject: change.name.to_string(), status });
        }
        for copy in &change.clusters {
            if let Some(status) = &copy.status {
                of_copies.push(StatusChange { subject: format!("{} in {}", change.name, copy.cluster), status });
            }
        }
    }
    of_templates.into_iter().chain(of_copies).collect()
}

fn problems(page: &mut Page, problems: &[CountedFinding]) {
    if !problems.is_empty() {
        page.heading("Problems");
    }
    for CountedFinding { finding, objects, example } in problems {
        let others = if *objects > 1 { format!(" and {} more", objects - 1) } else { String::new() };
        page.finding(finding, &format!(", on {example}{others}"));
    }
}
