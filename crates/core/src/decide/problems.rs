//! The problems that one status has now, so that each gets an Event when it appears and not on every reconcile.

use crate::notice::Reason;

/// Most statuses have none, and then nothing is allocated.
#[derive(Clone, Default)]
pub(super) struct Problems(Option<Box<[Reported]>>);

#[derive(Clone, Copy, PartialEq)]
enum Reported {
    /// A notice with this reason and identity.
    Notice { reason: Reason, identity: u64 },
    /// The API server refuses the status. That shares its reason with a script's failure, but ends at another time.
    Refusal(Reason),
}

impl Problems {
    fn all(&self) -> &[Reported] {
        self.0.as_deref().unwrap_or_default()
    }

    fn add(&mut self, problem: Reported) {
        self.0 = Some([self.all(), &[problem]].concat().into());
    }

    fn remove(&mut self, has_ended: impl Fn(&Reported) -> bool) {
        let left: Box<[_]> = self.all().iter().copied().filter(|problem| !has_ended(problem)).collect();
        self.0 = if left.is_empty() { None } else { Some(left) };
    }

    /// Sets the problem of one reason. Returns whether it is new.
    pub(super) fn set(&mut self, reason: Reason, identity: u64) -> bool {
        let problem = Reported::Notice { reason, identity };
        if self.all().contains(&problem) {
            return false;
        }
        self.clear(reason);
        self.add(problem);
        true
    }

    pub(super) fn clear(&mut self, ended: Reason) {
        self.remove(|problem| matches!(problem, Reported::Notice { reason, .. } if *reason == ended));
    }

    /// Notes that the API server refuses the status. Returns whether that is new.
    pub(super) fn set_refusal(&mut self, reason: Reason) -> bool {
        let is_new = !self.is_refused();
        if is_new {
            self.add(Reported::Refusal(reason));
        }
        is_new
    }

    pub(super) fn clear_refusal(&mut self) {
        self.remove(|problem| matches!(problem, Reported::Refusal(_)));
    }

    /// Ends the problems that only a stale status can have.
    pub(super) fn status_is_current(&mut self) {
        self.clear_refusal();
        self.clear(Reason::ResultsDisagree);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn is_refused(&self) -> bool {
        self.all().iter().any(|problem| matches!(problem, Reported::Refusal(_)))
    }

    pub(super) fn has(&self, wanted: Reason) -> bool {
        self.all().iter().any(|(Reported::Notice { reason, .. } | Reported::Refusal(reason))| *reason == wanted)
    }
}
