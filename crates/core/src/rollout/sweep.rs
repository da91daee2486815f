//! A sweep: evaluating every object of a kind again after one of its rules has changed.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use super::effects::{Effects, FinishedSweep};
use crate::{
    Operation, Settings,
    decide::{Key, Outcome, Progress, Writes},
    json::digest_of,
    notice::Notice,
    rules::{Author, Provider, RuleSet},
};

/// The change of a kind's rules that starts a sweep.
pub(super) struct RuleChange<'a> {
    pub(super) before: &'a RuleSet,
    pub(super) after: &'a RuleSet,
    /// The names of the [parts](RuleSet::parts) that have changed.
    pub(super) parts: &'a [&'static str],
}

pub(super) struct Sweep {
    started: Instant,
    /// The parts of the rules that it is for.
    parts: Vec<&'static str>,
    /// Who gets the Event.
    authors: Vec<Author>,
    size: usize,
    pending: BTreeSet<Arc<Key>>,
    /// Keys that cannot be brought up to date for now. They do not delay the Event.
    blocked: BTreeSet<Arc<Key>>,
    writes: Writes,
    is_reported: bool,
}

impl Sweep {
    /// A sweep of `keys` for a `change`, and for whatever an `earlier` sweep that it replaces was for.
    pub(super) fn new(change: &RuleChange<'_>, earlier: Option<Self>, keys: Vec<Arc<Key>>, now: Instant) -> Self {
        let mut authors = Vec::new();
        for rules in [change.after, change.before] {
            for part in change.parts {
                // A wildcard applies to each new kind before that has any object, which is no news to its author.
                let is_script = Operation::parse(part).is_some_and(|op| rules.of(op).provider == Provider::Script);
                if is_script || !keys.is_empty() {
                    add_authors(&mut authors, authors_of(rules, part));
                }
            }
        }
        let mut swept_parts = change.parts.to_vec();
        if let Some(earlier) = earlier {
            swept_parts.extend(earlier.parts);
            if !earlier.is_reported {
                add_authors(&mut authors, &earlier.authors);
            }
        }
        let in_order = change.after.parts().into_iter().map(|part| part.name);
        let pending = BTreeSet::from_iter(keys);
        Self {
            started: now,
            parts: in_order.filter(|name| swept_parts.contains(name)).collect(),
            authors,
            size: pending.len(),
            pending,
            blocked: BTreeSet::new(),
            writes: Writes::default(),
            is_reported: false,
        }
    }

    /// How many keys it has yet to bring up to date.
    pub(super) fn stale(&self) -> usize {
        self.pending.len() + self.blocked.len()
    }

    /// Whether it has done what it can.
    pub(super) fn is_through(&self) -> bool {
        self.pending.is_empty()
    }

    pub(super) fn is_pending(&self, key: &Key) -> bool {
        self.pending.contains(key)
    }

    pub(super) fn is_blocked(&self, key: &Key) -> bool {
        self.blocked.contains(key)
    }

    /// Takes the outcome of a reconcile of `key`.
    pub(super) fn note(&mut self, key: &Arc<Key>, outcome: &Outcome) {
        self.writes += outcome.writes;
        match outcome.progress {
            Progress::Waiting => {}
            Progress::Blocked => {
                self.pending.remove(key);
                self.blocked.insert(key.clone());
            }
            Progress::Done => {
                self.pending.remove(key);
                self.blocked.remove(key);
            }
        }
    }

    /// Starts over with the keys that are still stale, and returns them.
    pub(super) fn resume(&mut self, now: Instant) -> Vec<Arc<Key>> {
        self.started = now;
        self.pending.append(&mut self.blocked);
        self.pending.iter().cloned().collect()
    }

    /// Tells what it did, once.
    pub(super) fn report(&mut self, rules: &RuleSet, settings: &Settings, now: Instant, effects: &mut Effects) {
        if self.is_reported {
            return;
        }
        self.is_reported = true;
        let took = now.duration_since(self.started);
        let summary = self.summary(rules, took);
        // An agent only logs it, since every agent would say the same of one edit.
        if settings.is_agent || self.authors.is_empty() {
            effects.finished_sweep = Some(FinishedSweep { took, summary: Some(summary) });
            return;
        }
        for author in &self.authors {
            let identity = digest_of(&(&rules.kind, author.generation, rules.digest()));
            let notice = Notice::reevaluated(summary.clone(), identity);
            effects.events.push(notice.about(author.object.clone(), &rules.kind));
        }
        effects.finished_sweep = Some(FinishedSweep { took, summary: None });
    }

    fn summary(&self, rules: &RuleSet, took: Duration) -> String {
        let Writes { works, bindings, templates, failures } = self.writes;
        let mut sentences = vec![format!(
            "re-evaluated {} of {} objects of {} ({}) in {:.1} s: updated {works} Works, {bindings} bindings and \
             {templates} templates",
            self.size - self.blocked.len(),
            self.size,
            rules.kind,
            self.parts.join(", "),
            took.as_secs_f64(),
        )];
        if failures > 0 {
            sentences.push(format!("{failures} evaluations failed"));
        }
        if !self.blocked.is_empty() {
            sentences.push("the rest follow when their member, webhook or API server allows".into());
        }
        sentences.join("; ")
    }
}

/// The objects that one part of the `rules` comes from. The parts that are no operation come from the policies.
fn authors_of<'a>(rules: &'a RuleSet, part: &str) -> &'a [Author] {
    match (Operation::parse(part), &rules.policy) {
        (Some(operation), _) => rules.of(operation).author.as_slice(),
        (None, Some(policy)) => &policy.authors,
        (None, None) => &[],
    }
}

fn add_authors(known: &mut Vec<Author>, more: &[Author]) {
    for author in more {
        if known.iter().all(|known| known.object.reference != author.object.reference) {
            known.push(author.clone());
        }
    }
}
