//! How long silence is borne before it changes what a Work says: an absent object, an unseen member, a mute webhook.

use std::time::{Duration, Instant};

use jiff::SignedDuration;

use crate::{
    State, Verdict, Work,
    decide::{
        context::remaining,
        io::Reader,
        pass::Pass,
        snapshot::{Manifest, WatchedWork},
    },
};

/// How long an object may be absent before that is believed: its Work may be ahead of the member's watch, or it may be
/// about to be created again.
const ABSENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Patience {
    absent_since: Option<Instant>,
    /// Since when the member object has been there to judge, and its rule has given no answer.
    unanswered_since: Option<Instant>,
    /// Whether the verdict has been turned Unknown since the member was last seen.
    pub(super) has_gone_stale: bool,
}

/// Silence takes back no failure.
fn has_failed(work: &Work) -> bool {
    work.verdict().is_some_and(|stored| stored.state.is_failure())
}

impl Patience {
    /// Starts and stops the clocks, by what the watches show.
    pub(super) fn observe(&mut self, watched: &WatchedWork, now: Instant) {
        if !watched.manifests.iter().any(Manifest::is_present) {
            self.unanswered_since = None;
        }
        if watched.manifests.iter().any(Manifest::is_absent) {
            self.absent_since.get_or_insert(now);
        } else {
            self.absent_since = None;
        }
    }

    /// How much longer an object has to stay away before that is believed.
    pub(super) fn absence_left(&self, now: Instant) -> Option<Duration> {
        remaining(self.absent_since?, ABSENCE, now)
    }

    pub(super) fn note_answer(&mut self) {
        self.unanswered_since = None;
    }

    /// An Unknown verdict, once a webhook has been silent for as long as a member may be.
    pub(super) fn verdict_if_unanswered(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        work: &Work,
        manifest: &Manifest,
    ) -> Option<Verdict> {
        let since = *self.unanswered_since.get_or_insert(pass.cx.now);
        let left = remaining(since, manifest.plan.rules().stale_after()?, pass.cx.now);
        pass.step.recheck(left);
        if left.is_some() || has_failed(work) {
            return None;
        }
        Some(Verdict::new(State::Unknown, "Unanswered", "its health rule gives no answer"))
    }

    /// An Unknown verdict, once a member that has been unseen `since` then has used up what its policy allows.
    ///
    /// That is said only once. A verdict that comes after it can only be a live agent's, and stays.
    pub(super) fn verdict_if_stale(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        work: &Work,
        manifest: &Manifest,
        since: Instant,
    ) -> Option<Verdict> {
        let allowed = manifest.plan.rules().stale_after()?;
        let left = remaining(since, allowed, pass.cx.now);
        let is_stored_as_stale = work.verdict().is_some_and(|stored| stored.is_stale());
        self.has_gone_stale = left.is_none() && (self.has_gone_stale || is_stored_as_stale);
        if self.has_gone_stale || has_failed(work) {
            return None;
        }
        if left.is_some() {
            pass.step.recheck(left);
            return None;
        }
        let allowed = SignedDuration::try_from(allowed).unwrap_or(SignedDuration::MAX);
        let message = format!("nobody has seen the member for over {allowed:#}");
        Some(Verdict::new(State::Unknown, Verdict::STALE, &message))
    }
}
