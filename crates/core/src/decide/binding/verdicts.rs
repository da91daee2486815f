//! How each cluster's copy fares, and whether it is the current one.
//!
//! This is the one answer to "is this copy current?", for the conditions, the merge and every command. Each link of
//! this chain must hold:
//!
//! ```text
//! template --template_check--> binding --placement--> scheduler --share--> Work --uptake--> member object
//! ```
//!
//! The Work stage has put the last link, and whether anyone has seen the member lately, in each Work's verdict.

use super::{
    placement::{Placing, has_builtin_replicas},
    template_check::TemplateCheck,
};
use crate::{
    Applied, Binding, CopyVerdict, State, StatusItem, TemplateVerdicts, Verdict, Work,
    decide::{plan::Plan, work::JudgedWork},
    markers::Markers,
};

/// All that is known of one binding once the Work stage is over.
#[derive(Clone, Copy)]
pub(in crate::decide) struct Evidence<'a> {
    pub(in crate::decide) binding: &'a Binding,
    pub(in crate::decide) plan: &'a Plan,
    pub(in crate::decide) template: TemplateCheck,
    pub(in crate::decide) markers: &'a Markers,
    pub(in crate::decide) works: &'a [JudgedWork],
    /// Whether this process goes on, so that a Work of its own that has no verdict will get one.
    pub(in crate::decide) judges_later: bool,
}

impl<'a> Evidence<'a> {
    /// The Works that count towards the binding.
    pub(super) fn own_works(self) -> impl Iterator<Item = &'a JudgedWork> {
        self.works.iter().filter(move |judged| self.binding.owns(&judged.work))
    }

    /// Whether this process is yet to judge a Work that has no verdict.
    pub(super) fn will_judge(&self, judged: &JudgedWork) -> bool {
        self.judges_later && judged.is_ours
    }

    /// A verdict for each of the `items`, whether or not the template is to stay in its cluster.
    pub(super) fn verdicts(&self, placing: &mut Placing<'_>, items: &[StatusItem]) -> TemplateVerdicts {
        // Where a user's rule counts the replicas, the template's own field says nothing of the binding's.
        let replicas = if self.plan.rules().scripts_replicas { None } else { self.template.replicas() };
        let placement = placing.verdict(replicas);
        let named_by_works = self.own_works().filter_map(|judged| judged.work.template_generation()).max();

        let mut copies = Vec::new();
        for StatusItem { cluster_name: cluster, .. } in items {
            let is_of_template = match self.template {
                TemplateCheck::Unwatched => true,
                TemplateCheck::Unread => {
                    let mut stored_copies = placing.stored_verdicts().into_iter().flat_map(|stored| &stored.copies);
                    stored_copies.any(|copy| copy.cluster == *cluster && copy.current)
                }
                TemplateCheck::Read { is_rendered, .. } => is_rendered,
            };
            let mut copy = self.copy_verdict(placing, cluster, named_by_works);
            copy.current &= is_of_template;
            copies.push(copy);
        }

        // The Works can be those of a later generation than they name. Once found, that stands while they are current.
        let found_now = match self.template {
            TemplateCheck::Read { generation, is_rendered: true, .. } if placement.is_none() => generation,
            _ => None,
        };
        let stored = placing.stored_verdicts().filter(|stored| stored.are_current());
        let found_before = stored.and_then(|stored| stored.template_generation);
        let found = found_now.max(found_before).filter(|generation| *generation > 1);
        TemplateVerdicts { copies, placement, template_generation: named_by_works.max(found) }
    }

    /// The verdict in one cluster. `newest` is the newest generation of the template that any Work names.
    fn copy_verdict(&self, placing: &mut Placing<'_>, cluster: &str, newest: Option<i64>) -> CopyVerdict {
        let not_current = |verdict| CopyVerdict { cluster: cluster.into(), verdict, current: false };
        let not_applied = |message| not_current(Verdict::new(State::Progressing, Verdict::NOT_APPLIED, message));
        let Some(judged) = self.own_works().find(|judged| *judged.work.cluster == *cluster) else {
            return not_applied("there is no Work for the cluster yet");
        };
        let work = &judged.work;
        match &work.applied {
            Applied::NotYet if work.suspended => {
                let verdict = Verdict::dispatch_suspended("the cluster has no copy yet");
                return not_current(Verdict { serving: false, ..verdict });
            }
            Applied::NotYet => return not_applied(Applied::NOT_YET_MESSAGE),
            Applied::No(cause) => return not_current(placing.refused_work(work, cause)),
            Applied::Yes => {}
        }
        let Some(stored) = work.copy_verdict() else {
            // Only if the verdict is another process's to give may it never come.
            let state = if self.will_judge(judged) { State::Progressing } else { State::Unknown };
            return not_current(Verdict::new(state, Verdict::NOT_JUDGED, "nothing has judged the member object yet"));
        };
        CopyVerdict {
            cluster: cluster.into(),
            verdict: judged.refused_verdict.as_deref().cloned().unwrap_or(stored.verdict),
            current: stored.current && work.template_generation() >= newest && self.has_its_share(work),
        }
    }

    /// Whether a Work has the replicas that the scheduler has given to its cluster. True where that cannot be told.
    fn has_its_share(&self, work: &Work) -> bool {
        if !self.renders_share_in_usual_field() || work.outline.overrides_replicas {
            return true;
        }
        match (self.binding.scheduling.share(&work.cluster), work.outline.replicas) {
            (Some(share), Some(rendered)) => share == rendered,
            _ => true,
        }
    }

    fn renders_share_in_usual_field(&self) -> bool {
        let rules = self.plan.rules();
        let is_builtin = has_builtin_replicas(&self.binding.template.kind);
        if !rules.scripts_replicas {
            return is_builtin;
        }
        // The user's rules go by the usual field if the binding has what the template has there.
        (is_builtin || rules.scripts_revision) && self.template.replicas() == Some(self.binding.scheduling.replicas)
    }
}
