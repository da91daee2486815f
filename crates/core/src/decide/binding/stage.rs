//! Whether and when a binding is written, and the write.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{
    collect::{Collection, item_digest, items_digest},
    transitions::Troubled,
};
use crate::{
    Collected, StatusItem, Work,
    condition::{self, Condition},
    decide::{
        context::{Context, remaining},
        dispute::{StatusDigests, WriteHistory},
        io::{Refusal, Target, Write, WriteReply, Writer},
        pass::Pass,
        problems::Problems,
        snapshot::{Presence, WatchedBinding},
        step::Stop,
        work::JudgedWork,
        write::{FailedWrite, Patch, check_work_is_latest, take_turn},
    },
    json::digest_of,
    notice::Reason,
    verdict_conditions::{markers, on_binding, revisions},
};

/// How long a binding waits for a Work that is about to be created, rendered, applied or judged. Most are there by then,
/// and the binding never shows a passing Unknown.
const GATHERING: Duration = Duration::from_secs(1);

/// What is remembered of one binding's status.
#[derive(Clone, Default)]
pub(in crate::decide) struct BindingMemo {
    pub(in crate::decide) problems: Problems,
    troubled: Troubled,
    incomplete_since: Option<Instant>,
    history: WriteHistory,
}

impl BindingMemo {
    /// How much longer the binding and its template are to wait for what the `collection` lacks.
    pub(in crate::decide) fn gathering_left(
        &mut self,
        cx: &Context,
        watched: &WatchedBinding,
        collection: &Collection,
    ) -> Option<Duration> {
        let awaits_template = watched.plan.judges && matches!(watched.template, Presence::Listing(_));
        if !collection.is_incomplete && !awaits_template {
            self.incomplete_since = None;
            return None;
        }
        let since = *self.incomplete_since.get_or_insert(cx.now);
        if cx.is_awaited() { None } else { remaining(since, GATHERING, cx.now) }
    }
}

/// One binding on its way to the API server.
pub(in crate::decide) struct BindingStage<'a> {
    pub(in crate::decide) watched: &'a WatchedBinding,
    pub(in crate::decide) works: &'a [JudgedWork],
    pub(in crate::decide) collection: &'a Collection,
    pub(in crate::decide) memo: &'a mut BindingMemo,
}

/// What is to be replaced in the binding's status. `None` leaves a part as it is.
#[derive(Clone, Copy)]
struct BindingUpdate<'a> {
    items: Option<&'a Collected>,
    conditions: Option<&'a [Condition]>,
}

/// The parts of a binding's status that Vitals writes.
#[derive(Hash)]
struct BindingDigests {
    items: u64,
    is_fully_applied_stale: bool,
    conditions: u64,
}

impl<'a> BindingStage<'a> {
    /// Writes the binding, if it is stale and it is Vitals' turn. `Ok` means that it is up to date afterwards. The
    /// caller ends the `pass` with the result, since a Job's template waits for it.
    pub(in crate::decide) async fn run(mut self, pass: &mut Pass<'_, impl Writer>) -> Result<(), Stop> {
        let cx = pass.cx;
        let WatchedBinding { binding, plan, .. } = self.watched;
        let collected = &self.collection.collected;
        pass.step.follow_up(self.collection.next_deadline);

        let verdicts = self.collection.verdicts_to_report();
        let mut conditions = Vec::new();
        if plan.judges {
            conditions = on_binding::conditions(&verdicts, binding.generation);
            conditions.extend(markers::conditions(&self.collection.markers));
            conditions.extend(revisions::on_binding(&self.collection.revisions));
        }
        condition::date(&mut conditions, &binding.conditions, cx.clock);
        let update = self.update(cx, &conditions);
        let wanted = digest_of(&BindingDigests {
            items: items_digest(&collected.items),
            is_fully_applied_stale: false,
            conditions: condition::digest(&conditions),
        });
        let inputs = digest_of(&(wanted, &binding.clusters));
        if update.items.is_none() && update.conditions.is_none() {
            self.memo.history.note_current(inputs);
            self.memo.problems.status_is_current();
            return Ok(());
        }

        // Karmada never writes Vitals' conditions, so they do not wait for it.
        let karmada_writes_it = !cx.settings.replaces_binding_status && update.conditions.is_none();
        let grace = cx.grace(karmada_writes_it);
        let stored = digest_of(&BindingDigests {
            items: items_digest(&collected.stored),
            is_fully_applied_stale: collected.fully_applied_changed,
            conditions: condition::digest(&binding.conditions),
        });
        let turn = self.memo.history.turn(StatusDigests { inputs, stored }, grace, cx.now);
        take_turn(pass, turn, &mut self.memo.problems)?;
        if update.items.is_some() && !cx.settings.replaces_binding_status {
            // Karmada may have collected a later Work than the watch has brought, and will not collect it again.
            for work in self.works_that_would_overrule(&collected.stored) {
                check_work_is_latest(pass.io, work).await?;
            }
        }

        if let WriteReply::Refused(refusal) = self.send(pass, update).await? {
            return self.recover(pass, update, &refusal).await;
        }
        if update.conditions.is_some() {
            let stored_verdicts = binding.stored_verdicts().unwrap_or_default();
            pass.notices.extend(self.memo.troubled.transitions(&stored_verdicts, &verdicts));
        }
        self.memo.problems.clear_refusal();
        self.memo.history.note_write(StatusDigests { inputs, stored: wanted }, cx.now);
        pass.step.writes.bindings += 1;
        Ok(())
    }

    /// The parts of the status that are stale, and that are Vitals' to write.
    fn update<'b>(&self, cx: &Context, conditions: &'b [Condition]) -> BindingUpdate<'b>
    where
        'a: 'b,
    {
        let collected = &self.collection.collected;
        let owned = self.watched.plan.owned_now(cx.trigger.sweep.is_some());
        // Beside Karmada, `FullyApplied` is not Vitals' to correct: v1.10 and v1.18 differ on it during an eviction.
        let are_items_stale = if cx.settings.replaces_binding_status {
            collected.items_changed || collected.fully_applied_changed
        } else {
            collected.items_changed && owned.manifest_status()
        };
        let are_conditions_stale = owned.verdict.is_some()
            && condition::digest(conditions) != condition::digest(&self.watched.binding.conditions);
        BindingUpdate {
            items: are_items_stale.then_some(collected),
            conditions: are_conditions_stale.then_some(conditions),
        }
    }

    /// The Works whose items differ from `theirs`, which another writer may have collected from later Works than the
    /// watch has brought. A Work that was written a moment ago is the latest, unless that writer has changed its item.
    fn works_that_would_overrule(&self, theirs: &[StatusItem]) -> Vec<&Work> {
        let collected = &self.collection.collected;
        let would_overrule = |judged: &&JudgedWork| {
            let item_among = |items: &[StatusItem]| {
                items.iter().find(|item| *item.cluster_name == *judged.work.cluster).map(item_digest)
            };
            let is_known_to_be_latest = judged.was_written && item_among(theirs) == item_among(&collected.stored);
            item_among(theirs) != item_among(&collected.items) && !is_known_to_be_latest
        };
        self.works.iter().filter(would_overrule).map(|judged| &*judged.work).collect()
    }

    async fn send(&self, pass: &Pass<'_, impl Writer>, update: BindingUpdate<'_>) -> Result<WriteReply, Stop> {
        let binding = &*self.watched.binding;
        let mut updated = match update.items {
            Some(items) => items.stored_in(binding, pass.cx.clock),
            None => binding.clone(),
        };
        if let Some(conditions) = update.conditions {
            updated = updated.with_conditions(conditions.to_vec());
        }
        let mut patch = Patch::guarded_by(&binding.version);
        patch.add("/status", updated.status());
        let kind = binding.template.kind.clone();
        let write = Write { target: Target::Binding(updated), kind, patch: patch.into_json(), dry_run: false };
        Ok(pass.io.write(write).await?)
    }

    async fn recover(
        &mut self,
        pass: &mut Pass<'_, impl Writer>,
        update: BindingUpdate<'_>,
        refusal: &Refusal,
    ) -> Result<(), Stop> {
        if refusal.is_too_large() {
            self.send_without_new_statuses(pass, update).await?;
        }
        let binding = &self.watched.binding;
        let failed = FailedWrite {
            object: &binding.reference(),
            version: &binding.version,
            refusal,
            reason: Reason::AggregateStatusFailed,
        };
        let recovery = failed.recover(pass, &mut self.memo.problems).await;
        if update.items.is_some()
            && let Some(latest) = recovery.latest
        {
            // Reading a Work puts it in the index, so the retry starts from what the other writer has seen.
            let theirs = Vec::deserialize(&latest.value["status"]["aggregatedStatus"]).unwrap_or_default();
            for work in self.works_that_would_overrule(&theirs) {
                pass.io.get_latest(None, &work.reference()).await.ok();
            }
        }
        Err(recovery.stop)
    }

    /// The verdicts and the health matter more than the members' statuses, which are what takes the room.
    async fn send_without_new_statuses(
        &self,
        pass: &Pass<'_, impl Writer>,
        update: BindingUpdate<'_>,
    ) -> Result<(), Stop> {
        let collected = &self.collection.collected;
        for smaller in [collected.with_stored_statuses(), collected.without_statuses()] {
            let has_news = update.conditions.is_some() || (update.items.is_some() && smaller.items_changed);
            if !has_news {
                break;
            }
            let reply = self.send(pass, BindingUpdate { items: Some(&smaller), ..update }).await?;
            if matches!(reply, WriteReply::Accepted(_)) {
                break;
            }
        }
        Ok(())
    }
}
