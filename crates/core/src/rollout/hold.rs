//! The hold: a new health rule may not start a mass failover until someone confirms it.
//!
//! ```text
//! rule differs from the accepted one --> counting --too many would turn--> held --confirmed--> accepted
//!                                          ^  |  '---------- too few could ever turn ----------'
//!                       a member is back --'  '--> too few so far, and members are away: the sweep goes on
//! ```

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Health, Operation, Reference,
    decide::{Author, Judged, Notice, RuleSet, Source},
    record::{Count, Hold, Threshold},
};

/// A health rule that nobody has confirmed.
pub(crate) struct Suspect {
    pub(crate) digest: Arc<str>,
    pub(crate) generation: i64,
    pub(super) subjects: Vec<(Reference, Box<str>)>,
    name: String,
    confirmation: String,
}

impl RuleSet {
    /// The rule that sets Karmada's health, if it is of a sort that is held: its authors and its digest.
    fn in_question(&self) -> Option<(&[Author], &Arc<str>)> {
        let rule = self.of(Operation::InterpretHealth);
        let script = rule
            .digest
            .as_ref()
            .filter(|_| rule.source == Source::Script)
            .map(|digest| (rule.author.as_slice(), digest));
        script.or_else(|| self.failover().map(|(authors, digest)| (authors.as_slice(), digest)))
    }

    /// The digest of the rule that sets Karmada's health, if it is of a sort that is held.
    pub fn holdable(&self) -> Option<Arc<str>> {
        self.in_question().map(|(_, digest)| digest.clone())
    }

    /// Each author must be confirmed, or one's old confirmation would let any edit of another through.
    pub(crate) fn suspect(&self) -> Option<Suspect> {
        let (authors, digest) = self.in_question()?;
        let commands: Vec<_> = authors.iter().filter_map(|author| author.confirmation.as_deref()).collect();
        let rule = self
            .policy
            .as_ref()
            .filter(|_| self.failover().is_some())
            .map_or(self.of(Operation::InterpretHealth), |policy| &policy.rule);
        (!commands.is_empty()).then(|| Suspect {
            digest: digest.clone(),
            generation: authors.iter().fold(0, |sum, author| author.generation.saturating_add(sum)),
            subjects: authors.iter().map(|author| author.subject.clone()).collect(),
            name: rule.name.clone(),
            confirmation: commands.join(" && "),
        })
    }

    /// The command that confirms that rule, unless it needs none.
    pub fn confirmation(&self) -> Option<String> {
        self.suspect().map(|rule| rule.confirmation)
    }

    /// What to say when that rule is held with this `count`.
    pub fn held(&self, count: Count) -> Option<Notice> {
        self.suspect().map(|rule| Notice::held(&rule.name, &self.kind, count, &rule.confirmation))
    }
}

pub(super) enum Ruling {
    Hold,
    Accept,
    /// The members that are away could still make it a mass failover.
    NotYet,
}

/// What one health rule does to the placements that can fail over, added up as their members can be read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    digest: Arc<str>,
    count: Count,
    /// The members of earlier counts. What turned there is no longer Healthy, and the rest must not count twice.
    clusters: BTreeSet<Arc<str>>,
    #[serde(skip)]
    generation: i64,
    #[serde(skip)]
    seen: BTreeSet<Arc<str>>,
    #[serde(skip)]
    unseen: u32,
}

impl Tally {
    pub(super) fn resume(digest: &Arc<str>, generation: i64, earlier: Option<&Self>) -> Self {
        let earlier = earlier.filter(|earlier| earlier.digest == *digest).cloned().unwrap_or_default();
        Self { digest: digest.clone(), generation, ..earlier }
    }

    /// Adds one placement from a preview.
    pub fn add(&mut self, judged: &Judged) {
        let at_stake = judged.fails_over && judged.health[0] == Some(Health::Healthy) && !judged.missing;
        if !at_stake || self.clusters.contains(&judged.cluster) {
            return;
        }
        if judged.computed.is_none() {
            return self.unseen += 1;
        }
        self.seen.insert(judged.cluster.clone());
        self.count.healthy += 1;
        self.count.turning += u32::from(judged.health[1] == Some(Health::Unhealthy) || judged.fails_with_all);
    }

    /// The placements that could be evaluated.
    pub fn count(&self) -> Count {
        self.count
    }

    /// Whether it is a mass failover; `None` if that depends on the placements that could not be evaluated.
    pub fn holds(&self, threshold: Threshold) -> Option<bool> {
        let (Count { turning, healthy }, unseen) = (self.count, self.unseen);
        let [none, all] =
            [0, unseen].map(|more| threshold.holds(Count { turning: turning + more, healthy: healthy + unseen }));
        (none == all && none == threshold.holds(self.count)).then_some(none)
    }

    /// Whether so many `more` placements could make it one.
    pub(super) fn could_hold(&self, threshold: Option<Threshold>, more: usize) -> bool {
        threshold.is_some_and(|threshold| self.count.turning as usize + more >= threshold.placements as usize)
    }

    pub(super) fn ruling(&self, threshold: Option<Threshold>) -> Ruling {
        match threshold {
            Some(threshold) if threshold.holds(self.count) => Ruling::Hold,
            Some(threshold) if self.holds(threshold).is_none() => Ruling::NotYet,
            _ => Ruling::Accept,
        }
    }

    pub(super) fn is_for(&self, hold: &Hold) -> bool {
        (&self.digest, self.generation) == (&hold.digest, hold.generation)
    }

    /// What the next count goes on from.
    pub(super) fn closed(mut self) -> Self {
        self.clusters.append(&mut self.seen);
        Self { generation: 0, unseen: 0, ..self }
    }
}
