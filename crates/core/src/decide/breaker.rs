//! Telling a loop of writes from a run of real changes, and slowing only the loop.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{binding::item_digest, remaining};
use crate::{
    StatusItem, Version, Work,
    json::{self, digest_of},
};

/// A member's change that follows a write looks the same in a loop as in a rollout. So it is taken as real, until this
/// many writes in a row have each been followed by one.
const COINCIDENCES: u32 = 100;

/// A write to a template, made or about to be.
#[derive(Clone)]
pub(super) struct LastWrite {
    version: Version,
    pub(super) generation: i64,
    /// The stamp of the rule, and a digest of the items.
    inputs: (u64, u64),
    /// With no status subresource: the items that it came from, before Karmada echoed the new generation.
    pub(super) items: Option<Arc<[StatusItem]>>,
    /// A digest of the Works' generations.
    renderings: u64,
    /// How many writes in a row, up to this one, came after a reaction to the one before.
    reactions: u32,
    /// The items when another write was first called for.
    waiting: Option<Arc<[StatusItem]>>,
}

impl LastWrite {
    pub(super) fn new(
        version: &Version,
        generation: i64,
        inputs: (u64, u64),
        items: Option<Arc<[StatusItem]>>,
        works: &[Arc<Work>],
    ) -> Self {
        let renderings = works.iter().map(|work| digest_of(&(&work.uid, work.generation))).fold(0, u64::wrapping_add);
        Self { version: version.clone(), generation, inputs, items, renderings, reactions: 0, waiting: None }
    }

    /// This write as the sequel of an `earlier` one, given how things stood just `before` it.
    pub(super) fn after(self, earlier: Option<&Self>, before: &Self) -> Self {
        let earlier = earlier.filter(|earlier| earlier.had_a_reaction(before));
        Self { reactions: earlier.map_or(0, |earlier| earlier.reactions.saturating_add(1)), ..self }
    }

    /// Whether something has since changed the template, or Karmada has applied this write to the members.
    fn had_a_reaction(&self, next: &Self) -> bool {
        let rendered_again = self.items.is_some() && self.renderings != next.renderings;
        self.inputs.0 == next.inputs.0 && (self.version != next.version || rendered_again)
    }

    /// Whether this write is to be taken as the cause of the `next`.
    pub(super) fn provoked(&mut self, next: &Self) -> bool {
        let (earlier, later) = (self.items.as_deref().unwrap_or_default(), next.items.as_deref().unwrap_or_default());
        let waiting = self.waiting.get_or_insert_with(|| later.into()).clone();
        // A loop stops when the writes do. A member that changes a second time meanwhile is moved by something else.
        let mut states = earlier.iter().zip(&*waiting).zip(later).map(|((a, b), c)| [a, b, c].map(item_digest));
        if states.any(|[a, b, c]| a != b && b != c) {
            self.reactions = 0;
        }
        let copies_generation = earlier.iter().zip(later).any(|(before, after)| {
            let Some((before, after)) = before.status.as_ref().zip(after.status.as_ref()) else { return false };
            let changes = json::differences(before, after);
            let changes: Vec<_> =
                changes.iter().filter(|path| path.to_string() != ".resourceTemplateGeneration").collect();
            !changes.is_empty()
                && changes.iter().all(|path| path.get(after).is_some_and(|value| *value == self.generation))
        });
        self.had_a_reaction(next) && (self.inputs == next.inputs || copies_generation || self.reactions >= COINCIDENCES)
    }
}

/// Slows an object whose own writes keep bringing it back by a way that no rerun of its rule reveals.
#[derive(Clone, Debug, Default)]
pub(super) struct Breaker {
    streak: u32,
    last: Option<Instant>,
}

impl Breaker {
    const FREE_WRITES: u32 = 10;
    const LONGEST_PAUSE: Duration = Duration::from_mins(1);
    /// A write that comes later than this after it was allowed is no answer to the one before.
    const ANSWER_WITHIN: Duration = Duration::from_secs(10);

    /// How long the next write must wait. `provoked` tells whether the last write may have caused this one.
    pub(super) fn pause(&mut self, provoked: bool, now: Instant) -> Option<Duration> {
        let last = self.last?;
        if !provoked || remaining(last, self.gap() + Self::ANSWER_WITHIN, now).is_none() {
            self.streak = 0;
        }
        remaining(last, self.gap(), now)
    }

    /// Notes a write.
    pub(super) fn wrote(&mut self, now: Instant) {
        *self = Self { streak: self.streak.saturating_add(1), last: Some(now) };
    }

    fn gap(&self) -> Duration {
        let excess = self.streak.checked_sub(Self::FREE_WRITES);
        excess.map_or(Duration::ZERO, |excess| Duration::from_secs(1 << excess.min(6)).min(Self::LONGEST_PAUSE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_breaker_slows_a_loop_and_lets_an_outside_change_through() {
        let (mut breaker, mut now) = (Breaker::default(), Instant::now());
        let mut pauses = Vec::new();
        for _ in 0..18 {
            let pause = breaker.pause(true, now).unwrap_or_default();
            pauses.push(pause.as_secs());
            now += pause;
            breaker.wrote(now);
        }
        assert_eq!(pauses[9..], [0, 1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!(breaker.pause(false, now), None);
    }
}
