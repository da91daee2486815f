//! How each cluster's copy fares and whether it is the current one, and what of that is news.
//!
//! This is the one answer to "is this copy current?", for the conditions, the merge and every command:
//!
//! ```text
//! template --asked--> binding --placement--> scheduler --share--> Work --uptake--> member object
//! ```
//!
//! The Work stage has put the last step, and whether anyone has seen the member lately, in each Work's verdict.

use std::sync::Arc;

use super::{
    Notice, RuleSet,
    asked::Asked,
    placement::{Placing, has_builtin_replicas},
    work,
};
use crate::{Applied, Binding, CopyVerdict, State, StatusItem, TemplateVerdicts, Verdict, Work};

/// What the verdicts of one binding are read from.
pub(super) struct Evidence<'a> {
    pub(super) binding: &'a Binding,
    pub(super) rules: &'a RuleSet,
    /// `None` if the template is not watched.
    pub(super) asked: Option<Asked>,
    pub(super) works: &'a [Arc<Work>],
    /// One for each Work, from the stage that has just ended.
    pub(super) work_memos: &'a [work::Memo],
    /// False in a preview, after which nothing more is judged.
    pub(super) judges_later: bool,
}

impl Evidence<'_> {
    /// A verdict for each of the `items`, whether or not the template is to stay in its cluster.
    pub(super) fn copy_verdicts(&self, placing: &mut Placing<'_>, items: &[StatusItem]) -> TemplateVerdicts {
        let placement = placing.verdict(self.asked.and_then(|asked| asked.replicas), Some(self.rules));
        let stamp = self.works.iter().filter(|work| self.binding.owns(work)).filter_map(|work| work.rendered()).max();
        let stored = self.binding.copy_verdicts();
        let copy_verdict = |item: &StatusItem| {
            let cluster = &item.cluster_name;
            let was_current = stored.iter().flat_map(|it| &it.copies).any(|it| it.cluster == *cluster && it.current);
            let is_of_template = self.asked.is_none_or(|asked| asked.is_rendered || (asked.is_unread && was_current));
            self.copy_verdict(placing, cluster, stamp, is_of_template)
        };
        let copies = items.iter().map(copy_verdict).collect();

        // The Works can be those of a later generation than their stamp says. Once found, that stands while they are current.
        let found =
            self.asked.filter(|asked| asked.is_rendered && placement.is_none()).and_then(|asked| asked.generation);
        let stored = stored.filter(TemplateVerdicts::are_current).and_then(|stored| stored.rendered);
        let rendered = stamp.max(found.max(stored).filter(|generation| *generation > 1));
        TemplateVerdicts { copies, placement, rendered }
    }

    fn copy_verdict(
        &self,
        placing: &mut Placing<'_>,
        cluster: &str,
        newest_stamp: Option<i64>,
        is_of_template: bool,
    ) -> CopyVerdict {
        let pending =
            |state, reason, message: &str| CopyVerdict::new(cluster, Verdict::new(state, reason, message), false);
        let Some(work) = work_in(self.binding, self.works, cluster) else {
            return pending(State::Progressing, Verdict::NOT_APPLIED, "there is no Work for the cluster yet");
        };
        match (&work.applied, work.copy_verdict()) {
            (Applied::NotYet, _) if work.suspended => {
                let verdict = Verdict::dispatch_suspended("the cluster has no copy yet");
                CopyVerdict::new(cluster, Verdict { serving: false, ..verdict }, false)
            }
            (Applied::NotYet, _) => {
                pending(State::Progressing, Verdict::NOT_APPLIED, "Karmada has not applied the Work yet")
            }
            (Applied::No(cause), _) => CopyVerdict::new(cluster, placing.refused_work(work, cause), false),
            (Applied::Yes, None) => {
                // Only if the verdict is another process's to give may it never come.
                let state = if self.will_judge(work) { State::Progressing } else { State::Unknown };
                pending(state, "NotJudged", "nothing has judged the member object yet")
            }
            (Applied::Yes, Some(stored)) => {
                let is_rendered = work.rendered() >= newest_stamp && is_of_template;
                let current = stored.current && is_rendered && self.has_its_share(work);
                let refused = self.memo_of(work).and_then(work::Memo::refused_verdict);
                CopyVerdict::new(cluster, refused.cloned().unwrap_or(stored.verdict), current)
            }
        }
    }

    /// Whether a Work has the replicas that the scheduler has given to its cluster, where that can be told.
    fn has_its_share(&self, work: &Work) -> bool {
        let is_builtin = has_builtin_replicas(&self.binding.template.kind);
        let is_in_spec = if self.rules.scripts_replicas {
            // The user's rules go by the usual field if the binding has what the template has there.
            let replicas = self.asked.and_then(|asked| asked.replicas);
            (is_builtin || self.rules.scripts_revision) && replicas == Some(self.binding.scheduling.replicas)
        } else {
            is_builtin
        };
        let both = self.binding.share(&work.cluster).zip(work.outline.replicas);
        !is_in_spec || work.outline.overrides_replicas || both.is_none_or(|(share, rendered)| share == rendered)
    }

    /// Whether this process is yet to judge a Work that has no verdict.
    pub(super) fn will_judge(&self, work: &Work) -> bool {
        self.judges_later && self.memo_of(work).is_some_and(|memo| memo.ours)
    }

    fn memo_of(&self, work: &Work) -> Option<&work::Memo> {
        self.works.iter().zip(self.work_memos).find(|(each, _)| each.name == work.name).map(|(_, memo)| memo)
    }
}

/// The Work that `binding` has in `cluster`.
fn work_in<'a>(binding: &Binding, works: &'a [Arc<Work>], cluster: &str) -> Option<&'a Work> {
    works.iter().map(AsRef::as_ref).find(|work| *work.cluster == *cluster && binding.owns(work))
}

/// What to tell of the copies that have failed or recovered. `troubled` has those that failed and have not been well
/// since, which a passing Progressing would otherwise hide.
pub(super) fn news(
    stored: &TemplateVerdicts,
    now: &TemplateVerdicts,
    troubled: &mut Vec<(Box<str>, State)>,
) -> Vec<Notice> {
    let mut earlier = std::mem::take(troubled);
    let failed = stored.all().filter(|(_, verdict)| verdict.state <= State::Missing);
    earlier.extend(failed.map(|(cluster, verdict)| (cluster.into(), verdict.state)));
    let placed = Verdict::new(State::Healthy, "", "it is scheduled");
    let placement = (now.placement.is_none() && !now.copies.is_empty()).then_some(("", &placed));
    let mut notices = Vec::new();
    for (cluster, verdict) in now.all().chain(placement) {
        let before = earlier.iter().find(|(known, _)| **known == *cluster).map(|(_, state)| *state);
        let after = match verdict.state {
            state @ (State::Degraded | State::Missing) => Some(state),
            State::Healthy | State::Suspended => None,
            _ => before,
        };
        if after != before {
            notices.push(Notice::turned(cluster, verdict));
        }
        troubled.extend(after.map(|state| (cluster.into(), state)));
    }
    notices
}
