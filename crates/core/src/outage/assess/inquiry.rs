//! One assessment of one copy while it is under way, and the wording of its verdict.

use jiff::Timestamp;

use crate::{
    State, Verdict,
    outage::{History, OutageCause, Surroundings, Unread, Waits, Warning, clock::Clock},
};

/// All that an assessment knows. It changes only the history and the clock's next deadline.
pub(in crate::outage) struct Inquiry<'a> {
    /// What the kind's rule says.
    pub(in crate::outage) ruled: &'a Verdict,
    pub(in crate::outage) history: History,
    /// `None` unless they have just been read.
    pub(in crate::outage) surroundings: Option<&'a Surroundings>,
    pub(in crate::outage) waits: Waits,
    pub(in crate::outage) clock: Clock,
    /// Since when the copy has not been sound, if that is stored.
    pub(in crate::outage) unsound_since: Option<Timestamp>,
}

impl Inquiry<'_> {
    /// A verdict with this state and cause, in the name of the kind's rule.
    pub(super) fn verdict(&self, state: State, cause: &OutageCause) -> Verdict {
        Verdict::new(state, &cause.reason, &cause.message).by(&self.ruled.rule)
    }

    /// The rule's verdict, with `cause` after the rule's own words unless they have it already.
    pub(super) fn ruled_with_cause(&self, cause: Option<&OutageCause>) -> Verdict {
        let ruled = self.ruled;
        let Some(cause) = cause.filter(|cause| !ruled.message.contains(&*cause.message)) else { return ruled.clone() };
        let message = format!("{}; {}", ruled.message, cause.message);
        Verdict::new(ruled.state, &cause.reason, message.trim_start_matches("; ")).by(&ruled.rule)
    }

    /// A `verdict` that has no cause, with a note if that is because the pods cannot be read.
    pub(super) fn noting_unread_pods(&self, verdict: Verdict) -> Verdict {
        let why = match self.history.unread {
            Some(Unread::Forbidden) => "Vitals may not list pods in the member",
            Some(Unread::Unanswered) => "the member does not answer for its pods",
            None => return verdict,
        };
        let message = format!("{}; the cause is not known, since {why}", verdict.message);
        Verdict::new(verdict.state, &verdict.reason, &message).by(&verdict.rule)
    }

    /// What the newest Warning Event says, of those that are not left over from earlier trouble. The stored hint keeps
    /// its words for as long as such an Event has its reason, so that a new wording causes no write.
    pub(super) fn recent_warning(&self, surroundings: &Surroundings) -> Option<OutageCause> {
        let earliest = self.unsound_since.and_then(|since| since.checked_sub(self.waits.for_error()).ok());
        let is_recent = |event: &Warning| event.last_seen.is_none() || event.last_seen >= earliest;
        // What an Event says of a pull is already part of its pod's cause.
        let events = surroundings.events.iter().filter(|event| is_recent(event) && !event.is_about_a_pull());
        let causes: Vec<_> = events.map(|event| &event.cause).collect();
        let stored = self.history.hint.as_ref().filter(|hint| causes.iter().any(|cause| cause.reason == hint.reason));
        stored.or(causes.first().copied()).cloned()
    }
}
