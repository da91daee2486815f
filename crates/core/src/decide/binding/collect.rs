//! What a binding's Works say, as one value. The binding's status and the template's are both made from it.

use std::{sync::Arc, time::Duration};

use super::{
    failover::{self, Advice, Stay, StayingCopy},
    hold::HoldReview,
    placement::{self, Placing},
    revisions,
    verdicts::Evidence,
};
use crate::{
    Collected, CopyVerdict, Health, PlacementState, State, StatusItem, TemplateVerdicts, Verdict, Work,
    decide::{context::Context, work::JudgedWork},
    json::{self, digest_of},
    markers::Markers,
    revision::Revisions,
};

pub(in crate::decide) struct Collection {
    /// The items that the binding is to have, beside those that it has.
    pub(in crate::decide) collected: Collected,
    /// What the template is aggregated from: those items, and one with no status for each scheduled cluster that has no
    /// Work. No rule may take some of the clusters for all.
    pub(in crate::decide) items: Arc<[StatusItem]>,
    pub(in crate::decide) placement_state: PlacementState,
    /// If verdicts are wanted, one for each of the items.
    verdicts: TemplateVerdicts,
    /// With those verdicts, which revision is in each of their clusters.
    pub(in crate::decide) revisions: Revisions,
    pub(super) markers: Markers,
    pub(in crate::decide) staying_copies: Vec<StayingCopy>,
    /// How soon a failure of placement has lasted long enough.
    pub(super) next_deadline: Option<Duration>,
    /// Whether a Work is about to be created, rendered, applied or judged.
    pub(super) is_incomplete: bool,
    /// A digest of all that the template's status depends on.
    pub(in crate::decide) digest: u64,
}

/// Collects what the Works say. `None` if Vitals has nothing to say of this binding.
pub(in crate::decide) fn collect(
    cx: &Context,
    evidence: Evidence<'_>,
    hold: &HoldReview,
    mut placing: Placing<'_>,
) -> Option<Collection> {
    let Evidence { binding, plan, markers, works, .. } = evidence;
    if !is_wanted(cx, evidence) {
        return None;
    }
    let by_verdict = plan.health_rule.is_verdict();
    let will_judge = |judged: &JudgedWork| evidence.will_judge(judged);
    let advice = if by_verdict {
        failover::advise(binding, markers, works, will_judge, &hold.failed_by_held_rule)
    } else {
        Vec::new()
    };
    let mut collected = Collected::new(binding, works.iter().map(|judged| &*judged.work), |work, health| {
        if hold.held.contains(&work.cluster) {
            return health.on_binding.unwrap_or(Health::Unknown);
        }
        advice.iter().find(|advice| advice.cluster == work.cluster).map_or(health.on_work, |advice| advice.health)
    });
    // Under a policy even such a binding gets a verdict: a template that is scheduled nowhere must not read as ready.
    if collected.is_never_scheduled && plan.rules().policy.is_none() && binding.conditions.is_empty() {
        return None;
    }

    let mut items = binding.for_every_cluster(&collected.items);
    let verdicts = if plan.judges { evidence.verdicts(&mut placing, &items) } else { TemplateVerdicts::default() };
    if by_verdict && binding.evictions().next().is_some() {
        // Healthy ends an eviction, so it waits for a copy that has taken up its new share.
        collected.withhold_healthy(|item| is_progressing(&verdicts, &item.cluster_name));
        items = binding.for_every_cluster(&collected.items);
    }
    if plan.rules().merges() {
        // Beside Karmada, the Work of an object that is gone keeps its last status.
        for (item, copy) in Arc::make_mut(&mut items).iter_mut().zip(&verdicts.copies) {
            if copy.verdict.state == State::Missing {
                item.status = None;
            }
        }
    }

    let staying_copies = staying_copies(advice);
    let placement_state = placement_state(evidence, &items, &verdicts, hold, &staying_copies);
    let merged_from = plan.rules().merges().then(|| {
        let placement = verdicts.placement.as_ref().map(|placement| &placement.message);
        digest_of(&(&verdicts.copies, verdicts.template_generation, binding.divided, placement))
    });
    Some(Collection {
        is_incomplete: collected.is_incomplete || (plan.judges && is_verdict_on_its_way(evidence, &verdicts)),
        digest: digest_of(&(items_digest(&items), &placement_state, merged_from)),
        next_deadline: placing.next_deadline,
        revisions: revisions::of_copies(evidence, &verdicts, placing.stored_verdicts(), cx.clock),
        markers: markers.clone(),
        collected,
        items,
        placement_state,
        verdicts,
        staying_copies,
    })
}

fn is_wanted(cx: &Context, evidence: Evidence<'_>) -> bool {
    let owned = evidence.plan.owned_now(cx.trigger.sweep.is_some());
    !evidence.binding.terminating && (cx.settings.replaces_binding_status || owned.anything())
}

fn is_progressing(verdicts: &TemplateVerdicts, cluster: &str) -> bool {
    verdicts.copies.iter().any(|copy| copy.cluster == cluster && copy.shown().verdict.state == State::Progressing)
}

fn is_verdict_on_its_way(evidence: Evidence<'_>, verdicts: &TemplateVerdicts) -> bool {
    let is_unjudged = |work: &Work| !work.has_verdict() && work.member_objects().next().is_some();
    evidence.own_works().any(|judged| is_unjudged(&judged.work))
        || verdicts.placement.as_ref().is_some_and(placement::is_pending)
        || evidence.template.is_in_doubt()
}

fn staying_copies(advice: Vec<Advice>) -> Vec<StayingCopy> {
    advice.into_iter().filter_map(|advice| Some(StayingCopy { why: advice.stay?, cluster: advice.cluster })).collect()
}

/// Whether the template is in the clusters that it will end in.
fn placement_state(
    evidence: Evidence<'_>,
    items: &[StatusItem],
    verdicts: &TemplateVerdicts,
    hold: &HoldReview,
    staying_copies: &[StayingCopy],
) -> PlacementState {
    let binding = evidence.binding;
    let is_scheduled = |item: &&StatusItem| binding.is_scheduled_to(&item.cluster_name);
    let may_be_evicted = |item: &StatusItem| {
        let cluster = item.cluster_name.as_str();
        let awaits_the_others = |copy: &StayingCopy| *copy.cluster == *cluster && copy.why == Stay::OthersFailing;
        item.health == Some(Health::Unhealthy)
            || hold.held.iter().any(|held| **held == *cluster)
            || staying_copies.iter().any(awaits_the_others)
    };
    let can_fail_over = binding.fails_over && evidence.plan.rules().karmada_judges;
    let may_fail_over = can_fail_over && items.iter().filter(is_scheduled).any(may_be_evicted);
    PlacementState {
        may_move: binding.awaits_scheduler || may_fail_over,
        leaving: items.iter().filter(|item| !is_scheduled(item)).map(|item| item.cluster_name.clone()).collect(),
        wants_none: verdicts.placement.as_ref().is_some_and(|placement| placement.state == State::Healthy),
    }
}

impl Collection {
    /// How the template fares in the clusters that it is not leaving. With nowhere left to go, in those that it failed in.
    pub(in crate::decide) fn verdicts_to_report(&self) -> TemplateVerdicts {
        let is_leaving = |copy: &CopyVerdict| self.placement_state.leaving.contains(&copy.cluster);
        let mut verdicts = self.verdicts.clone();
        if verdicts.copies.iter().all(is_leaving) {
            verdicts.copies.retain(|copy| copy.verdict.state.is_failure());
        } else {
            verdicts.copies.retain(|copy| !is_leaving(copy));
        }
        verdicts
    }

    /// One verdict for each item, for a template that is at `generation` by now.
    pub(in crate::decide) fn verdicts_to_merge(&self, generation: i64) -> Arc<[CopyVerdict]> {
        let TemplateVerdicts { copies, placement, template_generation } = &self.verdicts;
        let Some(misplaced) = placement.as_ref().filter(|placement| placement.state != State::Healthy) else {
            return copies.iter().map(|copy| copy.as_of(*template_generation, Some(generation))).collect();
        };
        // While the placement is not what the template asks, no copy is. A sound one then carries the failure's message.
        let has_failed = !placement::is_pending(misplaced);
        let not_current = |copy: &CopyVerdict| {
            let verdict = if has_failed && copy.verdict.state.is_sound() {
                Verdict { serving: copy.verdict.serving, ..Verdict::behind(&misplaced.message) }
            } else {
                copy.verdict.clone()
            };
            CopyVerdict { cluster: copy.cluster.clone(), verdict, current: false }
        };
        copies.iter().map(not_current).collect()
    }
}

pub(in crate::decide) fn item_digest(item: &StatusItem) -> u64 {
    let status = item.status.as_ref().map(json::digest);
    digest_of(&(&item.cluster_name, item.applied, &item.applied_message, item.health, status))
}

pub(super) fn items_digest(items: &[StatusItem]) -> u64 {
    digest_of(&items.iter().map(item_digest).collect::<Vec<_>>())
}
