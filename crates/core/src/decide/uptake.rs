//! Whether a member object is the one that its Work asks for.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Object, Run, Served, Source,
    attempt::{Attempt, Halt},
    snapshot::Manifest,
};
use crate::{
    Operation, Work,
    currency::{self, Comparison, Past},
};

/// How a member object is behind its Work.
#[derive(Clone, Debug)]
pub(super) enum Behind {
    /// It was made from an earlier generation of the template: this one, if it says.
    Generation(Option<i64>),
    /// It differs in this field.
    Field(String),
}

/// How far a member object has followed its Work.
#[derive(Debug, Default)]
pub(super) struct Uptake {
    /// `None` if the member has taken the Work up. What becomes of the object after that is the member's own doing.
    pub(super) behind: Option<Behind>,
    /// [`Comparison::mutations`], if a comparison has just found the Work taken up.
    pub(super) mutations: Option<String>,
}

impl From<Behind> for Uptake {
    fn from(behind: Behind) -> Self {
        Self { behind: Some(behind), mutations: None }
    }
}

/// The last render of a Work that Karmada is taken to have written to the member.
#[derive(Clone, Copy, Default)]
pub(super) struct Memo {
    generation: i64,
    /// When this process first found it so.
    written_by: Timestamp,
    was_ever_taken_up: bool,
}

impl Memo {
    fn note_written(&mut self, work: &Work, now: Timestamp) {
        if self.generation != work.generation {
            self.generation = work.generation;
            self.written_by = now;
        }
    }

    fn note_taken_up(&mut self, work: &Work, now: Timestamp) {
        self.note_written(work, now);
        self.was_ever_taken_up = true;
    }

    fn previous_written_by(&self, work: &Work) -> Option<Timestamp> {
        (self.generation == work.generation - 1).then_some(self.written_by)
    }
}

pub(super) fn check(
    attempt: &mut Attempt<'_>,
    work: &Work,
    manifest: &Manifest,
    member: &Object,
    served: &Arc<Served>,
    memo: &mut Memo,
) -> Result<Uptake, Halt> {
    let clock = attempt.cx.clock;
    let stamp = currency::stamp(&member.value["metadata"]);
    if stamp < work.rendered() {
        return Ok(Behind::Generation(stamp).into());
    }
    let kind = &manifest.object.kind;
    let is_taken_up = work.is_known_to_be_taken_up();
    // One edit of a workload can render its Work twice in a second, and only the mutations on record can then show that
    // the member has the second render. So its first verdict records them.
    let records_mutations = work.rendered().is_some() && !work.has_verdict() && !attempt.cx.occasion.preview;
    if (is_taken_up && !records_mutations) || manifest.ordinal > 0 || work.outline.is_met_by(kind, &member.value) {
        memo.note_taken_up(work, clock);
        return Ok(Uptake::default());
    }

    let whole_work = attempt.whole(None, &work.reference())?;
    let whole_member = attempt.whole(Some(&work.cluster), &manifest.object)?;
    // The verdict is on the object as it was first read. Whatever has changed either since wakes the binding again.
    if whole_work.value["metadata"]["generation"] != work.generation || whole_member.version != member.version {
        return Ok(if is_taken_up { Uptake::default() } else { Behind::Generation(stamp).into() });
    }
    let mut desired = currency::manifest(&whole_work.value);
    let retention = manifest.plan.rules().of(Operation::Retain).source;
    if retention == Source::Script {
        let retain = || Run {
            observed: Some(whole_member.value.clone()),
            ..Run::new(kind, served, Operation::Retain, &Arc::new(desired.clone()), clock)
        };
        if let Ok(retained @ Value::Object(_)) = &attempt.run(retain)?.result {
            desired = retained;
        }
    }
    let history = work.history();
    let comparison = Comparison {
        kind,
        work: &whole_work.value,
        desired,
        member: &whole_member.value,
        may_retain: retention == Source::Webhook,
        past: Past {
            was_ever_taken_up: memo.was_ever_taken_up || work.judged_generation() > 0,
            mutations: &history.mutations,
            previous_written_by: memo.previous_written_by(work),
        },
    };
    let Some(lag) = comparison.lag(clock).filter(|_| !is_taken_up) else {
        memo.note_taken_up(work, clock);
        return Ok(Uptake { behind: None, mutations: Some(comparison.mutations()) });
    };
    if lag.is_written {
        // If this render stays in doubt, the next one can settle that.
        memo.note_written(work, clock);
    }
    attempt.read_clock |= lag.may_expire;
    // With no status subresource, a write of the template's status renders the Work again. A verdict that changed for
    // that would call for the next write.
    let may_be_an_echo = !served.has_status && member.value.get("status").is_some() && !work.suspended;
    let behind = if may_be_an_echo { Behind::Generation(stamp) } else { Behind::Field(lag.field) };
    Ok(behind.into())
}
