//! Telling a loop of writes from a run of real changes, and slowing only the loop.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    StatusItem, Version,
    decide::{binding::item_digest, context::remaining},
    generation::RENDERED_FROM,
    json,
};

/// A member's change that follows a write looks the same in a loop as in a rollout. So it is taken as real, until this
/// many writes in a row have each been followed by one.
const COINCIDENCES: u32 = 100;
/// How many writes of a loop go out with no pause.
const FREE_WRITES: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_mins(1);
/// A write that comes later than this after it was allowed is no answer to the one before.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);

/// How things stand just before a write to a template, or just after it.
#[derive(Clone)]
pub(super) struct TemplateWrite {
    pub(super) version: Version,
    pub(super) generation: i64,
    /// The digest of the rule.
    pub(super) rule: u64,
    /// The digest of what the status is aggregated from.
    pub(super) collection: u64,
    /// With no status subresource: the items, before Karmada has echoed the write's generation.
    pub(super) items: Option<Arc<[StatusItem]>>,
    /// A digest of the Works' generations.
    pub(super) work_generations: u64,
}

impl TemplateWrite {
    /// Whether, by the time of the `next`, something has changed the template or Karmada has applied this write to the
    /// members.
    fn had_a_reaction(&self, next: &Self) -> bool {
        let is_rendered_again = self.items.is_some() && self.work_generations != next.work_generations;
        self.rule == next.rule && (self.version != next.version || is_rendered_again)
    }

    fn items(&self) -> &[StatusItem] {
        self.items.as_deref().unwrap_or_default()
    }
}

/// Slows a template whose own writes keep bringing it back, by a way that no rerun of its rule reveals.
#[derive(Clone, Default)]
pub(super) struct Breaker {
    last: Option<LastWrite>,
    pace: Pace,
}

#[derive(Clone)]
struct LastWrite {
    write: TemplateWrite,
    /// How many writes in a row, up to this one, came after a reaction to the one before.
    reactions: u32,
    /// The items when another write was first called for.
    items_when_due: Option<Arc<[StatusItem]>>,
}

impl Breaker {
    /// How long the `next` write must wait.
    pub(super) fn pause_before(&mut self, next: &TemplateWrite, now: Instant) -> Option<Duration> {
        let is_loop = self.last.as_mut().is_some_and(|last| last.has_caused(next));
        if !is_loop {
            self.pace.streak = 0;
        }
        self.pace.pause(now)
    }

    /// Notes a write, with how things stood just `before` it and just `after`.
    pub(super) fn note_write(&mut self, before: &TemplateWrite, after: TemplateWrite, now: Instant) {
        let reactions = match &self.last {
            Some(last) if last.write.had_a_reaction(before) => last.reactions.saturating_add(1),
            _ => 0,
        };
        self.last = Some(LastWrite { write: after, reactions, items_when_due: None });
        self.pace.note_write(now);
    }

    /// The items that the last write was aggregated from, if it gave the template this `generation`.
    pub(super) fn items_behind(&self, generation: i64) -> Option<&[StatusItem]> {
        let last = &self.last.as_ref()?.write;
        if last.generation == generation { last.items.as_deref() } else { None }
    }
}

impl LastWrite {
    /// Whether this write is to be taken as the cause of the `next`.
    fn has_caused(&mut self, next: &TemplateWrite) -> bool {
        let when_due = self.items_when_due.get_or_insert_with(|| next.items().into());
        // A loop stops when the writes do. A member that changes a second time meanwhile is moved by something else.
        let has_changed_twice =
            self.write.items().iter().zip(when_due.iter()).zip(next.items()).any(|((written, due), now)| {
                item_digest(written) != item_digest(due) && item_digest(due) != item_digest(now)
            });
        if has_changed_twice {
            self.reactions = 0;
        }
        let has_no_news = self.write.collection == next.collection || self.is_only_echoed_by(next.items());
        self.write.had_a_reaction(next) && (has_no_news || self.reactions >= COINCIDENCES)
    }

    /// Whether a member's only change since is to copy the write's generation into a field of its own.
    fn is_only_echoed_by(&self, items: &[StatusItem]) -> bool {
        self.write.items().iter().zip(items).any(|(before, after)| {
            let (Some(before), Some(after)) = (&before.status, &after.status) else { return false };
            let mut changes = json::differences(before, after);
            changes.retain(|path| path.to_string().strip_prefix('.') != Some(RENDERED_FROM));
            let is_generation =
                |path: &json::Path| path.get(after).is_some_and(|value| *value == self.write.generation);
            !changes.is_empty() && changes.iter().all(is_generation)
        })
    }
}

/// The growing pause between the writes of a loop.
#[derive(Clone, Default)]
struct Pace {
    /// How many writes the loop has had.
    streak: u32,
    last_write: Option<Instant>,
}

impl Pace {
    fn pause(&mut self, now: Instant) -> Option<Duration> {
        let last_write = self.last_write?;
        if remaining(last_write, self.gap() + ANSWER_WITHIN, now).is_none() {
            self.streak = 0;
        }
        remaining(last_write, self.gap(), now)
    }

    fn note_write(&mut self, now: Instant) {
        self.streak = self.streak.saturating_add(1);
        self.last_write = Some(now);
    }

    fn gap(&self) -> Duration {
        match self.streak.checked_sub(FREE_WRITES) {
            Some(excess) => Duration::from_secs(1 << excess.min(6)).min(LONGEST_PAUSE),
            None => Duration::ZERO,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The template at `version`, with items that have this digest.
    fn state(version: u32, collection: u64) -> TemplateWrite {
        let version = version.to_string().as_str().into();
        TemplateWrite { version, generation: 1, rule: 1, collection, items: None, work_generations: 0 }
    }

    #[test]
    fn the_breaker_slows_a_loop_and_lets_an_outside_change_through() {
        let (mut breaker, mut now) = (Breaker::default(), Instant::now());
        let mut pauses = Vec::new();
        for round in 0..18 {
            let touched_by_another = state(2 * round, 7);
            let pause = breaker.pause_before(&touched_by_another, now).unwrap_or_default();
            pauses.push(pause.as_secs());
            now += pause;
            breaker.note_write(&touched_by_another, state(2 * round + 1, 7), now);
        }
        assert_eq!(pauses[9..], [0, 1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!(breaker.pause_before(&state(36, 8), now), None);
    }
}
