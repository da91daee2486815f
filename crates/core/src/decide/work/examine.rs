//! From a rule's verdict to the one that a Work stores: the copy's pods and the time give its final state and its cause.

use std::time::Duration;

use jiff::Timestamp;

use super::{
    judge::{NewVerdict, Ruling},
    uptake::Behind,
};
use crate::{
    Verdict, Work,
    outage::{History, PodRead, Query, Waits},
    revision::Revision,
};

/// The examination of a copy that a rule has judged. The caller reads the pods for its [`Self::query`].
pub(in crate::decide) struct Examination<'a> {
    pub(super) work: &'a Work,
    pub(super) ruling: &'a Ruling,
    pub(super) waits: Waits,
    history: History,
    mutations: String,
}

/// The verdict that a Work is to store.
pub(in crate::decide) struct Examined {
    pub(in crate::decide) verdict: Verdict,
    pub(super) about: About,
    /// The revision that the member object has, if it was read.
    pub(super) running: Option<Revision>,
    /// `None` leaves the stored one as it is.
    pub(in crate::decide) history: Option<History>,
    /// How soon one of the copy's waits ends.
    pub(super) next_deadline: Option<Duration>,
}

/// Which generation of its Work a verdict is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum About {
    Current,
    Earlier,
    /// The copy cannot be seen.
    Unknown,
}

impl Examined {
    /// A verdict as it stands, where there is no object to examine.
    pub(in crate::decide) fn without_object(new: &NewVerdict) -> Self {
        let about = if matches!(new, NewVerdict::Unseen(_)) { About::Unknown } else { About::Current };
        Self { verdict: new.verdict().clone(), about, running: None, history: None, next_deadline: None }
    }
}

impl<'a> Examination<'a> {
    pub(in crate::decide) fn new(work: &'a Work, ruling: &'a Ruling, waits: Waits) -> Self {
        let stored = work.history();
        let mutations = ruling.uptake.mutations.as_ref().unwrap_or(&stored.mutations).clone();
        Self { work, ruling, waits, history: ruling.subject.history(stored), mutations }
    }

    /// Which pods and Events bear on the verdict.
    pub(in crate::decide) fn query(&self) -> Query {
        self.ruling.subject.query(&self.history, self.waits)
    }

    /// The verdict, given what has been read of the `pods`.
    pub(in crate::decide) fn conclude(&self, pods: &PodRead, clock: Timestamp) -> Examined {
        let unhealthy_since = self.work.unhealthy_since(clock);
        let assessment = self.ruling.subject.assess(self.history.clone(), unhealthy_since, pods, self.waits, clock);
        let mut verdict = assessment.verdict;
        if verdict.state.is_sound()
            && let Some(lagging) = self.verdict_on_lag()
        {
            verdict = Verdict { serving: verdict.serving, ..lagging.by(&verdict.rule) };
        }
        let stored = self.work.verdict().filter(|stored| stored.state == verdict.state);
        verdict.since = stored.and_then(|stored| stored.since);

        let mut history = assessment.history;
        history.mutations.clone_from(&self.mutations);
        let about = if self.ruling.is_current { About::Current } else { About::Earlier };
        let running = self.ruling.running.clone();
        Examined { verdict, about, running, history: Some(history), next_deadline: assessment.next_deadline }
    }

    /// What to say in place of a sound verdict, if the copy is behind its Work.
    fn verdict_on_lag(&self) -> Option<Verdict> {
        let is_suspended = self.work.suspended;
        match self.ruling.uptake.behind.as_ref()? {
            Behind::Generation(Some(generation)) if is_suspended => {
                Some(Verdict::dispatch_suspended(&format!("the cluster is held at generation {generation}")))
            }
            // The condition's own `observedGeneration` shows this.
            Behind::Generation(_) => None,
            Behind::Field(field) if is_suspended => {
                Some(Verdict::dispatch_suspended(&format!("the cluster is held at an earlier {field}")))
            }
            Behind::Field(field) => Some(Verdict::behind(&format!("the member has yet to take up its Work's {field}"))),
        }
    }
}
