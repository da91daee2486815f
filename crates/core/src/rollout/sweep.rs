//! A sweep: evaluating every object of a kind again after one of its rules has changed.

use std::{collections::BTreeSet, fmt::Write, sync::Arc, time::Instant};

use super::Effects;
use crate::{
    Operation,
    decide::{Author, Key, Notice, Outcome, Progress, Reason, RuleSet, Source, Writes},
    json::digest_of,
};

pub(super) struct Sweep {
    started: Instant,
    /// The parts of the rules that changed.
    parts: Vec<&'static str>,
    /// Who gets the Event.
    authors: Vec<Author>,
    size: usize,
    pending: BTreeSet<Arc<Key>>,
    /// Keys that cannot be brought up to date for now. They do not delay the Event.
    blocked: BTreeSet<Arc<Key>>,
    writes: Writes,
    reported: bool,
}

impl Sweep {
    /// A sweep of `keys` for the parts that `changed` between two sets of `rules`, and for those of an `earlier`
    /// sweep that it replaces.
    pub(super) fn new(
        changed: &[&'static str],
        rules: [&RuleSet; 2],
        earlier: Option<Self>,
        keys: Vec<Arc<Key>>,
        now: Instant,
    ) -> Self {
        let swept = |part: &&str| changed.contains(part) || earlier.iter().any(|sweep| sweep.parts.contains(part));
        let parts = rules[0].parts().map(|(part, _)| part).into_iter().filter(swept).collect();
        let named = rules.into_iter().flat_map(|rules| changed.iter().map(move |part| (rules, part))).flat_map(
            |(rules, part)| {
                // A wildcard applies to each new kind before that has any object.
                match Operation::parse(part).map(|operation| rules.of(operation)) {
                    Some(rule) if rule.source == Source::Script || !keys.is_empty() => rule.author.as_slice(),
                    None if !keys.is_empty() => rules.policy.as_ref().map_or(&[][..], |policy| &policy.authors),
                    _ => &[],
                }
            },
        );
        let mut authors = Vec::<Author>::new();
        for author in
            named.cloned().chain(earlier.filter(|sweep| !sweep.reported).into_iter().flat_map(|sweep| sweep.authors))
        {
            if authors.iter().all(|known| known.subject.0 != author.subject.0) {
                authors.push(author);
            }
        }
        let (pending, blocked) = (BTreeSet::from_iter(keys), BTreeSet::new());
        Self {
            started: now,
            parts,
            authors,
            size: pending.len(),
            pending,
            blocked,
            writes: Writes::default(),
            reported: false,
        }
    }

    pub(super) fn stale(&self) -> usize {
        self.pending.len() + self.blocked.len()
    }

    /// Whether it has done what it can.
    pub(super) fn is_through(&self) -> bool {
        self.pending.is_empty()
    }

    /// If it has yet to reach `key`, whether that is pending rather than blocked.
    pub(super) fn position(&self, key: &Key) -> Option<bool> {
        let pending = self.pending.contains(key);
        (pending || self.blocked.contains(key)).then_some(pending)
    }

    pub(super) fn note(&mut self, key: &Arc<Key>, outcome: &Outcome) {
        self.writes += outcome.writes;
        match outcome.progress {
            Progress::Waiting => return,
            Progress::Blocked => self.blocked.insert(key.clone()),
            Progress::Done => self.blocked.remove(key),
        };
        self.pending.remove(key);
    }

    /// Starts over with the keys that are still stale, and returns them.
    pub(super) fn resume(&mut self, now: Instant) -> Vec<Arc<Key>> {
        self.started = now;
        self.pending.append(&mut self.blocked);
        self.pending.iter().cloned().collect()
    }

    /// Tells what it did, once. An `agent` only logs that, since every agent would say the same of one edit.
    pub(super) fn report(&mut self, rules: &RuleSet, agent: bool, now: Instant, effects: &mut Effects) {
        if std::mem::replace(&mut self.reported, true) {
            return;
        }
        let (kind, took) = (&rules.kind, now.duration_since(self.started));
        let Writes { works, bindings, templates, failures } = self.writes;
        let mut text = format!(
            "re-evaluated {} of {} objects of {kind} ({}) in {:.1} s: updated {works} Works, {bindings} bindings and \
             {templates} templates",
            self.size - self.blocked.len(),
            self.size,
            self.parts.join(", "),
            took.as_secs_f64(),
        );
        if failures > 0 {
            _ = write!(text, "; {failures} evaluations failed");
        }
        if !self.blocked.is_empty() {
            text.push_str("; the rest follow when their member, webhook or API server allows");
        }
        self.authors.retain(|_| !agent);
        for Author { subject, generation, .. } in &self.authors {
            let identity = digest_of(&(kind, generation, rules.digest()));
            let notice = Notice { identity, ..Notice::new(Reason::Reevaluated, None, text.clone(), "") };
            effects.events.push(notice.about(subject.clone(), kind, false));
        }
        effects.swept = Some((took, self.authors.is_empty().then_some(text)));
    }
}
