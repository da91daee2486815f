//! The binding stage: from the Works to the binding's `aggregatedStatus` and `FullyApplied`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use vitals_core::{
    Binding, Collected, StatusItem, Work,
    json::{self, digest_of},
    pace::remaining,
};

use super::{
    Pass, Retry, Step,
    memo::BindingMemo,
    teller::Teller,
    write::{Stage, Write},
};
use crate::{
    client::{Resource, Seen},
    events::Subject,
    fleet::{Plan, Tally},
};

/// How long a binding waits for a Work that is about to be created, applied or judged. Most are there by then, and
/// the binding never shows a passing Unknown.
const GATHERING: Duration = Duration::from_secs(1);

/// What the template stage starts from.
pub(super) struct Placed {
    pub(super) binding: Arc<Binding>,
    pub(super) works: Vec<Arc<Work>>,
    pub(super) plan: Arc<Plan>,
    pub(super) items: Arc<[StatusItem]>,
    /// The items that the binding had stored, if they were different.
    pub(super) previous: Option<Arc<[StatusItem]>>,
}

pub(super) fn items_digest(items: &[StatusItem]) -> u64 {
    let digest = |item: &StatusItem| {
        let status = item.status.as_ref().map(json::digest);
        digest_of(&(&item.cluster_name, item.applied, &item.applied_message, item.health, status))
    };
    digest_of(&items.iter().map(digest).collect::<Vec<_>>())
}

pub(super) fn subject(binding: &Binding) -> Subject {
    Subject { object: binding.reference(), uid: binding.uid.clone() }
}

impl Pass<'_> {
    /// Collects what the Works say now, unless the pass ends here.
    pub(super) fn collect(&self, memo: &mut BindingMemo, in_sweep: bool) -> Result<(Collected, Placed), Step> {
        let replaced = self.controller.options.replace.binding_status;
        let (binding, works) = self.controller.fleet.lock().group(&self.job.key);
        let found = binding.filter(|binding| !binding.terminating).and_then(|binding| {
            let plan = self.controller.fleet.lock().plan(&binding.template.kind)?;
            let concerned = replaced || plan.reads_members() || plan.aggregate.is_some();
            Some((concerned.then(|| binding.collect(&works))??, binding, plan))
        });
        let Some((collected, binding, plan)) = found else {
            *memo = BindingMemo::default();
            return Err(Step::default());
        };

        let now = Instant::now();
        memo.incomplete_since = collected.incomplete.then(|| memo.incomplete_since.unwrap_or(now));
        if let Some(left) =
            memo.incomplete_since.filter(|_| !in_sweep).and_then(|since| remaining(since, GATHERING, now))
        {
            return Err(Step::wait(left));
        }
        let items = collected.items.as_slice().into();
        let previous = collected.items_changed.then(|| collected.stored.as_slice().into());
        Ok((collected, Placed { binding, works, plan, items, previous }))
    }

    pub(super) async fn binding(&self, collected: &Collected, placed: &Placed, memo: &mut BindingMemo) -> Step {
        let Placed { binding, plan, .. } = placed;
        // Beside Karmada, the condition is not Vitals' to correct: v1.10 and v1.18 differ on it during an eviction.
        let stale = if self.controller.options.replace.binding_status {
            collected.items_changed || collected.condition_changed
        } else {
            collected.items_changed && plan.reads_members()
        };
        let teller = Teller { pass: self, kind: &binding.template.kind, subjects: vec![subject(binding)] };
        let inputs = digest_of(&(items_digest(&collected.items), &binding.clusters));
        if stale {
            self.write_binding(binding, collected, inputs, plan, &teller, memo).await.unwrap_or_else(|step| step)
        } else {
            memo.turns.current(inputs);
            teller.current(&mut memo.told);
            Step::default()
        }
    }

    async fn write_binding(
        &self,
        binding: &Binding,
        collected: &Collected,
        inputs: u64,
        plan: &Plan,
        teller: &Teller<'_>,
        memo: &mut BindingMemo,
    ) -> Result<Step, Step> {
        let grace = self.grace(self.controller.options.replace.binding_status);
        let stored = digest_of(&(items_digest(&collected.stored), collected.condition_changed));
        let turn = memo.turns.stale(inputs, stored, grace, Instant::now());
        teller.unless_ours(&mut memo.told, &turn).map_or(Ok(()), Err)?;

        let mut binding = binding.with(collected, Timestamp::now());
        let write = Write {
            stage: Stage::Binding,
            resource: &Resource::known(binding.reference().kind),
            name: &binding.name,
            version: &binding.version,
            value: Some(binding.status()),
            second_choice: None,
            rules: &plan.rules,
            dry_run: false,
        };
        let reply = self.send(&write, teller, &mut memo.told).await?;
        binding.version = Seen::in_reply(&reply).map_err(|_| Step::retry(Retry::Failed))?.version;
        self.keep_binding(binding, None);
        memo.turns.wrote(inputs, digest_of(&(items_digest(&collected.items), false)), Instant::now());
        Ok(Step::counting(Tally { bindings: 1, ..Tally::default() }))
    }
}
