//! The template stage: from the binding's items to the template's `status`.

mod stage;

use std::time::Instant;

use jiff::Timestamp;
use serde_json::Value;
use stage::Stage;

use super::{
    Answer, Notice, Object, Presence, Progress, Reason, Snapshot, Source,
    attempt::{Attempt, Halt},
    binding::Placed,
    breaker::{Breaker, LastWrite},
    dispute::Turns,
    memo::{Swept, Told},
    step::Step,
};
use crate::{Kind, Operation, Version, json::digest_of, schema};

#[derive(Clone, Default)]
pub(super) struct Memo {
    pub(super) told: Told,
    /// A digest of the inputs for which nothing is left to do.
    settled: Option<u64>,
    recheck: Option<Instant>,
    swept: Swept,
    baseline: Option<Baseline>,
    /// A real change is yet to be written over the stored status with this digest.
    owed: Option<u64>,
    written: Option<LastWrite>,
    /// Whether the server is known to store a result as it is sent. Until then it is asked first, with a dry run.
    verbatim: bool,
    /// The count of discoveries when the above were learnt.
    discoveries: u64,
    turns: Turns,
    breaker: Breaker,
}

/// What the rule gave when the stored status was last as good as it can be. While it gives the same with the clock
/// put back, no input has really changed, whatever fields move by themselves or are pruned.
#[derive(Clone, Copy)]
struct Baseline {
    stored: u64,
    result: u64,
    at: Timestamp,
}

/// A template, as a preview leaves it.
#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Aggregated {
    /// Its status now.
    pub stored: Value,
    /// The result as the API server would store it, unless the rule fails.
    pub computed: Option<Value>,
    /// Whether that calls for a write.
    pub stale: bool,
    /// Whether the write is withheld, since it would erase the members' status.
    pub unretained: bool,
    /// Whether the former rules, or the items that the binding has stored, give another result.
    pub moved: bool,
    /// Whether they give the stored status, so that the template is only as stale as its binding.
    pub follows_items: bool,
    /// Whether they fail.
    pub failed_before: bool,
}

pub(super) fn decide<'a>(
    attempt: &mut Attempt<'a>,
    snapshot: &'a Snapshot,
    placed: &'a Placed,
    already_read: Option<&'a Object>,
    memo: &mut Memo,
    preview: &mut Option<Aggregated>,
) -> Result<(), Halt> {
    let Some((binding, plan, presence)) = &snapshot.binding else { return Ok(()) };
    let rules = digest_of(&(plan.rules().digest(), attempt.cx.occasion.epoch));
    let unswept = memo.swept.awaits(rules) && attempt.cx.occasion.unswept;
    let (stamp, unmerges) = (plan.stamps(unswept).aggregate, plan.unmerges && (unswept || attempt.cx.occasion.preview));
    let unserved = stamp.is_some() && matches!(presence, Presence::Unserved(_));
    let unserved = unserved.then(|| Notice::unserved("the control plane", &binding.template.kind));
    attempt.tell(&mut memo.told, Reason::VersionNotServed, unserved);
    let (stamp, version, served) = match (stamp, presence) {
        (Some(stamp), Presence::Present(version, _, served)) => (stamp, version, served),
        (None, _) | (_, Presence::Absent | Presence::Unwatched) => {
            *memo = Memo { swept: memo.swept, ..Memo::default() };
            return Ok(());
        }
        (_, Presence::Listing(_)) => return Err(attempt.end(Step::at(Progress::Waiting))),
        (_, Presence::Forbidden(message)) => {
            let reason = Reason::AggregateStatusFailed;
            attempt.tell(&mut memo.told, reason, Some(Notice::refused(reason, message)));
            memo.settled = None;
            return Err(attempt.end(Step::at(Progress::Blocked)));
        }
        (_, Presence::Unserved(_) | Presence::Unreachable(_)) => return Err(attempt.end(Step::at(Progress::Blocked))),
    };
    // A changed CRD may now keep or allow what it did not before.
    let rediscovered = std::mem::replace(&mut memo.discoveries, served.discoveries) != served.discoveries;
    if rediscovered && memo.told.has(&[Reason::StatusFieldsPruned, Reason::AggregateStatusFailed]) {
        (memo.settled, memo.baseline) = (None, None);
    }
    let retain = &plan.rules().of(Operation::Retain).digest;
    let inputs = |version: &Version| digest_of(&(version, &binding.template_uid, placed.digest, stamp, retain));
    if memo.settled == Some(inputs(version)) && attempt.awaits(memo.recheck) {
        return Ok(());
    }
    memo.settled = None;
    let template = match already_read {
        Some(template) => template,
        None => attempt.recall(None, &binding.template)?,
    };
    if !binding.schedules(&template.value) {
        *memo = Memo::default();
        return Ok(());
    }

    let preview = preview.insert(Aggregated::default());
    let mut stage = Stage {
        attempt,
        memo,
        preview,
        snapshot,
        binding,
        plan,
        placed,
        served,
        stamp,
        unmerges,
        template,
        echo: None,
    };
    let result = stage.reconcile();
    let version = &stage.template.version;
    // Vitals' own rules read the clock only to date a transition, so time alone changes nothing of theirs.
    attempt.read_clock &= plan.rules().of(Operation::AggregateStatus).source == Source::Script;
    memo.recheck = attempt.next_recheck();
    if attempt.step.is_settled() {
        (memo.settled, memo.swept) = (Some(inputs(version)), Swept::by(rules));
    }
    result
}

static NO_STATUS: Answer = Answer::new(Ok(Value::Null), false);

/// The template without what a merge has written. Of Kubernetes' own kinds the next rule writes the rest again, and a
/// Job's conditions cannot be taken back.
fn unmerged(kind: &Kind, template: &Value) -> Value {
    let mut status = if schema::is_typed(kind) { template["status"].clone() } else { Value::Null };
    if let Some(fields) = status.as_object_mut().filter(|_| kind.name() != "Job") {
        fields.remove("conditions");
    }
    let mut unmerged = template.as_object().cloned().unwrap_or_default();
    unmerged.insert("status".into(), status);
    unmerged.into()
}
