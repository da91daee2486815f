//! The part of `explain` that says what runs where. Clusters that have the same to say are told together.

use vitals_core::revision::{CopyRevisions, PastFailure, Revision, Revisions};

use crate::inspect::page::Page;

pub(super) fn has_images(copy: &CopyRevisions) -> bool {
    copy.wanted.iter().chain(&copy.running).any(|revision| !revision.images.is_empty())
}

pub(super) fn write(page: &mut Page, revisions: &Revisions) {
    let mut alike: Vec<(Vec<String>, Vec<&str>)> = Vec::new();
    for (cluster, copy) in revisions {
        let lines = lines(copy);
        match alike.iter_mut().find(|(known, _)| *known == lines) {
            Some((_, clusters)) => clusters.push(cluster),
            None => alike.push((lines, vec![cluster])),
        }
    }
    if !alike.is_empty() {
        page.heading("What runs where");
    }
    for (lines, clusters) in alike {
        page.line(&format!("  {}", clusters.join(", ")));
        for line in lines {
            page.line(&format!("    {line}"));
        }
    }
}

fn lines(copy: &CopyRevisions) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(wanted) = &copy.wanted {
        lines.push(format!("Wanted:       {}", spell(wanted)));
    }
    if copy.wanted.is_some() || copy.running.is_some() {
        lines.push(format!("Running:      {}", copy.running.as_ref().map_or_else(|| "not seen".into(), spell)));
    }
    if let Some(previous) = &copy.previous {
        lines.push(format!("Before:       {}, until {}", spell(&previous.revision), previous.until));
    }
    if !copy.overrides.is_empty() {
        lines.push(format!("Overrides:    {}", copy.overrides.join(", ")));
    }
    if copy.dispatch_suspended {
        lines.push("Dispatching:  suspended".into());
    }
    if let Some(failure) = &copy.last_failure {
        lines.push(format!("Last failure: {}", spell_failure(failure)));
    }
    lines
}

fn spell(revision: &Revision) -> String {
    let mut parts = Vec::from_iter(revision.generation.map(|generation| format!("generation {generation}")));
    parts.extend(revision.images.iter().cloned());
    parts.join(", ")
}

fn spell_failure(failure: &PastFailure) -> String {
    let PastFailure { state, reason, message, since, until } = failure;
    let from = since.map(|since| format!("from {since} ")).unwrap_or_default();
    let cause = if reason == state.name() { message.clone() } else { format!("{reason}: {message}") };
    format!("{state} {from}until {until}: {cause}")
}
