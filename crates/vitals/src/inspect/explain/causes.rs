//! The part of `explain` that says what is not Healthy and why. Clusters with the same cause are told together.

use jiff::Timestamp;
use vitals_core::{State, Verdict};
use vitals_inspect::{Assessment, ClusterVerdict};

use crate::inspect::{
    page::{Page, cells},
    verdict,
};

/// How many pods, and how many Events, are shown for one cause. `-o json` has them all.
const SHOWN_ROWS: usize = 6;

pub(super) fn write(page: &mut Page, assessment: &Assessment) {
    let placement = assessment.unhealthy_placement();
    let shared_causes = by_cause(assessment.unhealthy_copies());
    if placement.is_some() || !shared_causes.is_empty() {
        page.heading("Not Healthy");
    }
    if let Some(placement) = placement {
        page.line(&format!("  Placement: {}: {}", placement.state, placement.message));
        details(page, placement, placement.since);
    }
    for SharedCause { cause, first, copies } in shared_causes {
        let clusters: Vec<_> = copies.iter().map(|copy| copy.cluster.as_str()).collect();
        page.line(&format!("  {}: {}", clusters.join(", "), cause.line));
        details(page, first, copies.iter().filter_map(|copy| copy.verdict.since).min());
        if let Some(why) = cause.stays {
            page.line(&format!("    It is not moved: {why}"));
        }
        pods(page, &copies);
        events(page, &copies);
    }
}

/// What two copies must have in common to be told together.
#[derive(PartialEq)]
struct ShownCause<'a> {
    line: String,
    reason: &'a str,
    serving: bool,
    stays: Option<&'static str>,
}

/// The copies that have one cause.
struct SharedCause<'a> {
    cause: ShownCause<'a>,
    /// The verdict of the first of them.
    first: &'a Verdict,
    copies: Vec<&'a ClusterVerdict>,
}

fn by_cause(copies: Vec<&ClusterVerdict>) -> Vec<SharedCause<'_>> {
    let mut all: Vec<SharedCause<'_>> = Vec::new();
    for copy in copies {
        let Verdict { reason, serving, .. } = &copy.verdict;
        let cause = ShownCause { line: verdict::line(copy), reason, serving: *serving, stays: copy.stays };
        match all.iter_mut().find(|known| known.cause == cause) {
            Some(known) => known.copies.push(copy),
            None => all.push(SharedCause { cause, first: &copy.verdict, copies: vec![copy] }),
        }
    }
    all
}

fn details(page: &mut Page, verdict: &Verdict, since: Option<Timestamp>) {
    let has_failed = matches!(verdict.state, State::Degraded | State::Missing);
    if !verdict.rule.is_empty() {
        page.line(&format!("    Reason: {}, by {}", verdict.reason, verdict.rule));
    } else if has_failed && verdict.reason != verdict.state.name() {
        page.line(&format!("    Reason: {}", verdict.reason));
    }
    if has_failed {
        page.line(if verdict.serving { "    Serving: yes" } else { "    Serving: no" });
    }
    if let Some(since) = since {
        page.line(&format!("    Since: {since}"));
    }
}

fn pods(page: &mut Page, copies: &[&ClusterVerdict]) {
    let mut rows = Vec::new();
    for copy in copies {
        for pod in copy.surroundings.iter().flat_map(|found| &found.pods) {
            rows.push(cells([&copy.cluster, &pod.name, &pod.status, &pod.restarts.to_string()]));
        }
    }
    short_table(page, cells(["CLUSTER", "POD", "STATUS", "RESTARTS"]), rows);
}

fn events(page: &mut Page, copies: &[&ClusterVerdict]) {
    let mut rows = Vec::new();
    for copy in copies {
        for event in copy.surroundings.iter().flat_map(|found| &found.events) {
            rows.push(cells([&copy.cluster, &event.object, &event.cause.reason, &event.cause.message]));
        }
    }
    short_table(page, cells(["CLUSTER", "OBJECT", "EVENT", "MESSAGE"]), rows);
}

fn short_table(page: &mut Page, header: Vec<String>, mut rows: Vec<Vec<String>>) {
    if rows.is_empty() {
        return;
    }
    let total = rows.len();
    rows.truncate(SHOWN_ROWS);
    page.table("    ", header, rows);
    page.rest_of_list("    ", SHOWN_ROWS, total);
}
