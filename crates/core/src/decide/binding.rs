//! The binding stage: from the Works to the binding's `aggregatedStatus` and `FullyApplied`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Deserialize;

use super::{
    Plan, Reason, Target, Write,
    attempt::{Attempt, Halt},
    dispute::Turns,
    memo::Told,
    reconcile::Context,
    remaining,
    step::Step,
    write::patch,
};
use crate::{
    Binding, Collected, Health, Outlook, StatusItem, Work,
    json::{self, digest_of},
};

/// How long a binding waits for a Work that is about to be created, applied or judged. Most are there by then, and
/// the binding never shows a passing Unknown.
const GATHERING: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct Memo {
    pub(super) told: Told,
    incomplete_since: Option<Instant>,
    turns: Turns,
}

/// What the Works say once their stage is over. The binding and the template both start from it.
pub(super) struct Placed {
    pub(super) collected: Collected,
    /// The collected items, and one with no status for each scheduled cluster that has no Work: no rule may take
    /// some of the clusters for all.
    pub(super) items: Arc<[StatusItem]>,
    pub(super) outlook: Outlook,
    /// A digest of the two.
    pub(super) digest: u64,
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
    (binding, plan): (&Binding, &Plan),
    works: &[Arc<Work>],
    memo: &mut Memo,
) -> Result<Placed, Step> {
    let ours = cx.settings.binding_status || plan.stamps(cx.occasion.unswept).iter().any(Option::is_some);
    let Some(collected) = (ours && !binding.terminating).then(|| binding.collect(works)).flatten() else {
        *memo = Memo::default();
        return Err(Step::default());
    };
    memo.incomplete_since = collected.incomplete.then(|| memo.incomplete_since.unwrap_or(cx.now));
    let left = memo.incomplete_since.and_then(|since| remaining(since, GATHERING, cx.now));
    if let Some(left) = left.filter(|_| !cx.occasion.awaited && !cx.occasion.preview) {
        return Err(Step::wait(left));
    }

    let items = binding.for_every_cluster(&collected.items);
    let (staying, leaving): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| binding.is_scheduled_to(&item.cluster_name));
    let evictable = binding.fails_over && plan.rules().karmada_judges;
    let may_move =
        binding.awaits_scheduler() || (evictable && staying.iter().any(|item| item.health == Some(Health::Unhealthy)));
    let outlook = Outlook::new(may_move, leaving.into_iter().map(|item| item.cluster_name.clone()).collect());
    Ok(Placed { digest: digest_of(&(items_digest(&items), &outlook)), collected, items, outlook })
}

pub(super) fn decide(
    attempt: &mut Attempt<'_>,
    (binding, plan): (&Binding, &Plan),
    Placed { collected, digest, .. }: &Placed,
    works: &[(&Work, bool)],
    memo: &mut Memo,
) -> Result<(), Halt> {
    let cx = attempt.cx;
    // Beside Karmada, the condition is not Vitals' to correct: v1.10 and v1.18 differ on it during an eviction.
    let stale = if cx.settings.binding_status {
        collected.items_changed || collected.condition_changed
    } else {
        collected.items_changed && plan.stamps(cx.occasion.unswept)[..2].iter().any(Option::is_some)
    };
    let inputs = digest_of(&(digest, &binding.clusters));
    if !stale || cx.occasion.preview {
        memo.turns.current(inputs);
        memo.told.current();
        return Ok(());
    }
    let stored = digest_of(&(items_digest(&collected.stored), collected.condition_changed));
    let turn = memo.turns.stale(inputs, stored, cx.grace(cx.settings.binding_status), cx.now);
    attempt.take(&turn, &mut memo.told)?;

    let write = || {
        let binding = binding.with(collected, cx.clock);
        let patch = patch(&binding.version, &[("/status", Some(binding.status()))]);
        Write { kind: binding.template.kind.clone(), target: Target::Binding(binding), patch, dry_run: false }
    };
    if let Err(refusal) = attempt.write(write)? {
        let object = (&binding.reference(), &binding.version);
        if let Some(latest) = attempt.recover(refusal, object, Reason::AggregateStatusFailed, &mut memo.told)? {
            let latest = Vec::deserialize(&latest.value["status"]["aggregatedStatus"]).unwrap_or_default();
            fetch_doubtful(attempt, collected, &latest, works)?;
        }
        return Err(Halt::End);
    }
    memo.told.refusal = None;
    memo.turns.wrote(inputs, digest_of(&(items_digest(&collected.items), false)), cx.now);
    attempt.step.writes.bindings += 1;
    Ok(())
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
        let item =
            |items: &[StatusItem]| items.iter().find(|item| *item.cluster_name == *work.cluster).map(item_digest);
        if item(latest) != item(&collected.items) && !(*written && item(latest) == item(&collected.stored)) {
            attempt.fetch(None, &work.reference())?;
        }
    }
    Ok(())
}
