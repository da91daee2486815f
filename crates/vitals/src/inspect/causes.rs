//! The part of `explain` that says what is not Healthy and why. Clusters with the same cause are told together.

use vitals_core::{State, Verdict};
use vitals_inspect::{Assessed, ClusterVerdict};

use super::{Page, cells, verdict};
use crate::output;

/// How many pods, and how many Events, are shown for one cause. `-o json` has them all.
const SHOWN: usize = 6;

pub(super) fn write<T>(page: &mut Page, assessed: &Assessed<T>) {
    let groups = by_cause(assessed.unwell());
    if !groups.is_empty() || assessed.misplaced().is_some() {
        page.heading("Not Healthy");
    }
    if let Some(placement) = assessed.misplaced() {
        page.line(&format!("  Placement: {}: {}", placement.state, placement.message));
        facts(page, placement, &[placement]);
    }
    for group in groups {
        let Some(first) = group.first() else { continue };
        let clusters: Vec<_> = group.iter().map(|copy| copy.cluster.as_str()).collect();
        page.line(&format!("  {}: {}", clusters.join(", "), verdict::line(first)));
        facts(page, &first.verdict, &group.iter().map(|copy| &copy.verdict).collect::<Vec<_>>());
        if let Some(why) = first.stays {
            page.line(&format!("    It is not moved: {why}"));
        }
        pods(page, &group);
        events(page, &group);
    }
}

fn by_cause(copies: Vec<&ClusterVerdict>) -> Vec<Vec<&ClusterVerdict>> {
    let cause =
        |copy: &ClusterVerdict| (verdict::line(copy), copy.verdict.reason.clone(), copy.verdict.serving, copy.stays);
    let mut groups: Vec<(_, Vec<_>)> = Vec::new();
    for copy in copies {
        let cause = cause(copy);
        match groups.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, group)) => group.push(copy),
            None => groups.push((cause, vec![copy])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The reason and the rule of `verdict`, whether it serves, and since when the first of `all` has been so.
fn facts(page: &mut Page, verdict: &Verdict, all: &[&Verdict]) {
    if !verdict.rule.is_empty() {
        page.line(&format!("    Reason: {}, by {}", verdict.reason, verdict.rule));
    } else if verdict.state <= State::Missing && verdict.reason != verdict.state.name() {
        page.line(&format!("    Reason: {}", verdict.reason));
    }
    if verdict.state <= State::Missing {
        page.line(if verdict.serving { "    Serving: yes" } else { "    Serving: no" });
    }
    if let Some(since) = all.iter().filter_map(|verdict| verdict.since).min() {
        page.line(&format!("    Since: {since}"));
    }
}

fn pods(page: &mut Page, group: &[&ClusterVerdict]) {
    let mut rows = Vec::new();
    for copy in group {
        for pod in copy.surroundings.iter().flat_map(|found| &found.pods) {
            rows.push(cells([&copy.cluster, &pod.name, &pod.status, &pod.restarts.to_string()]));
        }
    }
    table(page, cells(["CLUSTER", "POD", "STATUS", "RESTARTS"]), rows);
}

fn events(page: &mut Page, group: &[&ClusterVerdict]) {
    let mut rows = Vec::new();
    for copy in group {
        for event in copy.surroundings.iter().flat_map(|found| &found.events) {
            rows.push(cells([&copy.cluster, &event.object, &event.cause.reason, &event.cause.message]));
        }
    }
    table(page, cells(["CLUSTER", "OBJECT", "EVENT", "MESSAGE"]), rows);
}

fn table(page: &mut Page, header: Vec<String>, mut rows: Vec<Vec<String>>) {
    if rows.is_empty() {
        return;
    }
    let more = rows.len().saturating_sub(SHOWN);
    rows.truncate(SHOWN);
    rows.insert(0, header);
    page.line("");
    page.block("    ", &output::table(&rows));
    if more > 0 {
        page.line(&format!("    and {more} more"));
    }
}
