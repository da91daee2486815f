//! The binding stage: from the Works to the binding's `aggregatedStatus` and its conditions.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Deserialize;

use super::{
    Plan, Presence, Reason, Target, Write,
    attempt::{Attempt, Halt},
    copy_verdict::{self, Evidence},
    dispute::Turns,
    failover::{self, Stay},
    hold,
    memo::Told,
    placement::{self, Placing},
    plan::Stamps,
    reconcile::Context,
    remaining,
    step::Step,
    write::patch,
};
use crate::{
    Binding, Collected, CopyVerdict, Health, PlacementState, State, StatusItem, TemplateVerdicts, Verdict, Work,
    condition::{self, Condition},
    healthy,
    json::{self, digest_of},
};

/// How long a binding waits for a Work that is about to be created, rendered, applied or judged. Most are there by then, and
/// the binding never shows a passing Unknown.
const GATHERING: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct Memo {
    pub(super) told: Told,
    troubled: Vec<(Box<str>, State)>,
    incomplete_since: Option<Instant>,
    turns: Turns,
}

/// What the Works say once their stage is over. The binding and the template both start from it.
pub(super) struct Placed {
    pub(super) collected: Collected,
    /// The collected items, and one with no status for each scheduled cluster that has no Work: no rule may take
    /// some of the clusters for all.
    pub(super) items: Arc<[StatusItem]>,
    pub(super) placement_state: PlacementState,
    /// If verdicts are wanted, one for each item.
    pub(super) copy_verdicts: Arc<[CopyVerdict]>,
    /// The newest generation of the template that a Work was rendered from.
    pub(super) rendered: Option<i64>,
    /// If verdicts are wanted, that on the placement as a whole, if there is one.
    placement: Option<Verdict>,
    /// How soon a failure of placement has lasted long enough.
    next_deadline: Option<Duration>,
    /// The clusters whose copies have failed and are not moved, each with why.
    pub(super) stays: Vec<(Arc<str>, Stay)>,
    /// A digest of what the template is aggregated from.
    pub(super) digest: u64,
}

impl Placed {
    /// The verdicts to merge, for a template that is at `generation` by now. While the placement is not what the template
    /// asks, no copy is.
    pub(super) fn copy_verdicts_at(&self, generation: i64) -> Arc<[CopyVerdict]> {
        let misplaced = self.placement.as_ref().filter(|placement| placement.state != State::Healthy);
        let merged = |copy_verdict: &CopyVerdict| match misplaced {
            None => copy_verdict.as_of(self.rendered, Some(generation)),
            Some(failure) if copy_verdict.verdict.state >= State::Suspended && !placement::is_pending(failure) => {
                let verdict = Verdict { serving: copy_verdict.verdict.serving, ..Verdict::behind(&failure.message) };
                CopyVerdict::new(&copy_verdict.cluster, verdict, false)
            }
            Some(_) => CopyVerdict { current: false, ..copy_verdict.clone() },
        };
        self.copy_verdicts.iter().map(merged).collect()
    }

    /// How it fares in the clusters that it is not leaving. With nowhere left to go, in those that it failed in.
    pub(super) fn staying(&self) -> TemplateVerdicts {
        let (mut copies, staying): (Vec<_>, Vec<_>) =
            self.copy_verdicts.iter().cloned().partition(|each| self.placement_state.leaving.contains(&each.cluster));
        if staying.is_empty() {
            copies.retain(|each| each.verdict.state <= State::Missing);
        } else {
            copies = staying;
        }
        TemplateVerdicts { copies, placement: self.placement.clone(), rendered: self.rendered }
    }
}

pub(super) fn item_digest(item: &StatusItem) -> u64 {
    let status = item.status.as_ref().map(json::digest);
    digest_of(&(&item.cluster_name, item.applied, &item.applied_message, item.health, status))
}

pub(super) fn items_digest(items: &[StatusItem]) -> u64 {
    digest_of(&items.iter().map(item_digest).collect::<Vec<_>>())
}

/// Collects what the Works say, unless the reconcile ends here.
pub(super) fn collect(
    cx: &Context,
    evidence: &Evidence<'_>,
    (plan, template): (&Plan, &Presence),
    hold: &hold::Memo,
    memo: &mut Memo,
) -> Result<Placed, Step> {
    let Evidence { binding, works, .. } = *evidence;
    let will_judge = |work: &Work| evidence.will_judge(work);
    // A preview shows what follows a confirmation.
    let no_hold = hold::Memo::default();
    let hold = if cx.occasion.preview || !cx.settings.binding_status { &no_hold } else { hold };
    let advice = if plan.health_rule.is_verdict() {
        failover::advise(binding, works, will_judge, &hold.failed_by_held_rule)
    } else {
        Vec::new()
    };
    let judge = |work: &Work, own: Option<Health>, stored: Option<Health>| {
        if hold.held.contains(&work.cluster) {
            return stored.or(Some(Health::Unknown));
        }
        advice.iter().find(|advice| advice.cluster == work.cluster).map_or(own, |advice| Some(advice.health))
    };
    let ours = cx.settings.binding_status || plan.stamps(cx.occasion.unswept) != Stamps::default();
    let mut collected = match (ours && !binding.terminating).then(|| binding.collect_with(works, judge)) {
        Some(Ok(collected)) => collected,
        // A template that is scheduled nowhere must not read as ready.
        Some(Err(nothing)) if plan.rules().policy.is_some() || !binding.conditions.is_empty() => nothing,
        _ => {
            *memo = Memo::default();
            return Err(Step::default());
        }
    };
    let mut items = binding.for_every_cluster(&collected.items);
    let mut placing = Placing::new(binding, works, plan.rules().waits(), cx.clock);
    placing.looks_once = cx.occasion.preview;
    let TemplateVerdicts { copies, placement, rendered } =
        if plan.judges { evidence.copy_verdicts(&mut placing, &items) } else { TemplateVerdicts::default() };
    let copy_verdicts: Arc<[CopyVerdict]> = copies.into();
    if plan.health_rule.is_verdict() && binding.evictions().next().is_some() {
        // Healthy ends an eviction, so it waits for a copy that has taken up its new share.
        let is_behind = |item: &StatusItem| {
            copy_verdicts
                .iter()
                .any(|it| it.cluster == item.cluster_name && it.shown().verdict.state == State::Progressing)
        };
        collected.doubt(is_behind);
        items = binding.for_every_cluster(&collected.items);
    }

    let unjudged =
        |work: &Arc<Work>| binding.owns(work) && !work.has_verdict() && work.member_objects().next().is_some();
    let is_on_its_way = works.iter().any(unjudged)
        || placement.as_ref().is_some_and(placement::is_pending)
        || evidence.asked.is_some_and(|asked| !asked.is_rendered)
        || matches!(template, Presence::Listing(_));
    let incomplete = collected.incomplete || (plan.judges && is_on_its_way);
    memo.incomplete_since = incomplete.then(|| memo.incomplete_since.unwrap_or(cx.now));
    let left = memo.incomplete_since.and_then(|since| remaining(since, GATHERING, cx.now));
    if let Some(left) = left.filter(|_| !cx.occasion.awaited && !cx.occasion.preview) {
        return Err(Step::wait(left));
    }

    // Beside Karmada, the Work of an object that is gone keeps its last status.
    for (item, copy_verdict) in Arc::make_mut(&mut items).iter_mut().zip(&*copy_verdicts) {
        item.status.take_if(|_| copy_verdict.verdict.state == State::Missing && plan.rules().merges());
    }
    let (staying, leaving): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| binding.is_scheduled_to(&item.cluster_name));
    let evictable = binding.fails_over && plan.rules().karmada_judges;
    let stays: Vec<_> = advice.into_iter().filter_map(|advice| Some((advice.cluster, advice.stay?))).collect();
    let may_be_evicted = |item: &&StatusItem| {
        let cluster = item.cluster_name.as_str();
        item.health == Some(Health::Unhealthy)
            || hold.held.iter().any(|held| **held == *cluster)
            || stays.iter().any(|(name, stay)| **name == *cluster && *stay == Stay::OthersFailing)
    };
    let may_move = binding.awaits_scheduler() || (evictable && staying.iter().any(may_be_evicted));
    let placement_state = PlacementState {
        may_move,
        leaving: leaving.into_iter().map(|item| item.cluster_name.clone()).collect(),
        wants_none: placement.as_ref().is_some_and(|placement| placement.state == State::Healthy),
    };
    let digest = digest_of(&(
        items_digest(&items),
        &placement_state,
        plan.rules().merges().then_some((
            &copy_verdicts,
            rendered,
            binding.divided,
            placement.as_ref().map(|it| &it.message),
        )),
    ));
    let next_deadline = placing.next_deadline;
    Ok(Placed { collected, items, placement_state, copy_verdicts, rendered, placement, next_deadline, stays, digest })
}

pub(super) fn decide(
    attempt: &mut Attempt<'_>,
    (binding, plan): (&Binding, &Plan),
    placed @ Placed { collected, .. }: &Placed,
    works: &[(&Work, bool)],
    memo: &mut Memo,
) -> Result<(), Halt> {
    let (cx, staying) = (attempt.cx, placed.staying());
    let stamps = plan.stamps(cx.occasion.unswept);
    // Beside Karmada, `FullyApplied` is not Vitals' to correct: v1.10 and v1.18 differ on it during an eviction.
    let items_stale = if cx.settings.binding_status {
        collected.items_changed || collected.condition_changed
    } else {
        collected.items_changed && stamps.report()
    };
    let mut conditions = if plan.judges { healthy::of_binding(&staying, binding.generation) } else { Vec::new() };
    let verdicts_stale =
        stamps.verdict.is_some() && condition::digest(&conditions) != condition::digest(&binding.conditions);
    let digest = |items, applied_stale: bool, conditions: &[Condition]| {
        digest_of(&(items_digest(items), applied_stale, condition::digest(conditions)))
    };
    let target = digest(&collected.items, false, &conditions);
    let inputs = digest_of(&(target, &binding.clusters));
    attempt.step += Step::look_after(placed.next_deadline);
    if !(items_stale || verdicts_stale) || cx.occasion.preview {
        memo.turns.current(inputs);
        memo.told.current();
        return Ok(());
    }
    let stored = digest(&collected.stored, collected.condition_changed, &binding.conditions);
    let turn = memo.turns.stale(inputs, stored, cx.grace(cx.settings.binding_status || verdicts_stale), cx.now);
    attempt.take(&turn, &mut memo.told)?;
    if items_stale && !cx.settings.binding_status {
        check_works_are_latest(attempt, collected, works)?;
    }

    condition::date(&mut conditions, &binding.conditions, cx.clock);
    let write = |items: Option<&Collected>| {
        let mut updated = items.map_or_else(|| binding.clone(), |items| binding.with(items, cx.clock));
        if verdicts_stale {
            updated = updated.with_conditions(conditions.clone());
        }
        let patch = patch(&binding.version, [("add", "/status", updated.status())]);
        Write { kind: binding.template.kind.clone(), target: Target::Binding(updated), patch, dry_run: false }
    };
    if let Err(refusal) = attempt.write(|| write(Some(collected).filter(|_| items_stale)))? {
        // The verdicts and the health matter more than the members' statuses, which are what takes the room.
        for keeps_stored in [true, false].into_iter().filter(|_| refusal.is_too_large()) {
            let smaller = collected.without_new_statuses(keeps_stored);
            let is_news = verdicts_stale || (items_stale && smaller.items_changed);
            if !is_news || attempt.write(|| write(Some(&smaller)))?.is_ok() {
                break;
            }
        }
        let object = (&binding.reference(), &binding.version);
        let latest = attempt.recover(refusal, object, Reason::AggregateStatusFailed, &mut memo.told)?;
        if let Some(latest) = latest.filter(|_| items_stale) {
            let latest = Vec::deserialize(&latest.value["status"]["aggregatedStatus"]).unwrap_or_default();
            fetch_doubtful(attempt, collected, &latest, works)?;
        }
        return Err(Halt::End);
    }
    if verdicts_stale {
        let stored = binding.copy_verdicts().unwrap_or_default();
        attempt.notices.extend(copy_verdict::news(&stored, &staying, &mut memo.troubled));
    }
    memo.told.set_refusal(None);
    memo.turns.wrote(inputs, target, cx.now);
    attempt.step.writes.bindings += 1;
    Ok(())
}

/// Karmada may have collected a later Work than the watch has brought, and will not collect it again. So each Work whose
/// item would be overwritten is read first, unless it was `written` a moment ago.
fn check_works_are_latest(
    attempt: &mut Attempt<'_>,
    collected: &Collected,
    works: &[(&Work, bool)],
) -> Result<(), Halt> {
    for (work, written) in works {
        if !*written && item_of(work, &collected.stored) != item_of(work, &collected.items) {
            attempt.check_is_latest(work)?;
        }
    }
    Ok(())
}

/// A digest of the item that stands for `work`.
fn item_of(work: &Work, items: &[StatusItem]) -> Option<u64> {
    items.iter().find(|item| *item.cluster_name == *work.cluster).map(item_digest)
}

/// Whoever wrote the binding first may have seen later Works than the watch has brought. Those whose item would be
/// overwritten are read again, unless they were `written` a moment ago and the other writer left their item alone.
fn fetch_doubtful(
    attempt: &mut Attempt<'_>,
    collected: &Collected,
    latest: &[StatusItem],
    works: &[(&Work, bool)],
) -> Result<(), Halt> {
    for (work, written) in works {
        let item = |items: &[StatusItem]| item_of(work, items);
        if item(latest) != item(&collected.items) && !(*written && item(latest) == item(&collected.stored)) {
            attempt.fetch(None, &work.reference())?;
        }
    }
    Ok(())
}
