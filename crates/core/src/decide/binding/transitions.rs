//! Telling of the copies that have failed or recovered.

use crate::{State, TemplateVerdicts, Verdict, notice::Notice};

/// The copies that have failed and have not been well since. A passing Progressing would otherwise hide them.
#[derive(Clone, Default)]
pub(super) struct Troubled(Vec<FailedCopy>);

#[derive(Clone)]
struct FailedCopy {
    /// Empty for the placement as a whole.
    cluster: Box<str>,
    state: State,
}

impl Troubled {
    /// What to tell now that the binding's `stored` verdicts are replaced by `new` ones.
    pub(super) fn transitions(&mut self, stored: &TemplateVerdicts, new: &TemplateVerdicts) -> Vec<Notice> {
        let mut had_failed = std::mem::take(&mut self.0);
        for (cluster, verdict) in stored.all() {
            if verdict.state.is_failure() {
                had_failed.push(FailedCopy { cluster: cluster.into(), state: verdict.state });
            }
        }
        // A sound placement has no verdict of its own, but its recovery is told all the same.
        let scheduled = Verdict::new(State::Healthy, "", "it is scheduled");
        let is_placed = new.placement.is_none() && !new.copies.is_empty();
        let verdicts = new.all().chain(is_placed.then_some(("", &scheduled)));

        let mut notices = Vec::new();
        for (cluster, verdict) in verdicts {
            let failure_before = had_failed.iter().find(|copy| *copy.cluster == *cluster).map(|copy| copy.state);
            let failure = match verdict.state {
                State::Degraded | State::Missing => Some(verdict.state),
                State::Healthy | State::Suspended => None,
                State::Progressing | State::Unknown => failure_before,
            };
            if failure != failure_before {
                notices.push(Notice::turned(cluster, verdict));
            }
            if let Some(state) = failure {
                self.0.push(FailedCopy { cluster: cluster.into(), state });
            }
        }
        notices
    }
}
