//! Whether a member object is the one that its Work asks for.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Object, Run, Served, Source,
    attempt::{Attempt, Halt},
    snapshot::Manifest,
};
use crate::{
    Operation, Work,
    currency::{self, Comparison},
};

/// How a member object is behind its Work.
#[derive(Clone, Debug)]
pub(super) enum Behind {
    /// It was made from an earlier generation of the template: this one, if it says.
    Generation(Option<i64>),
    /// It differs in this field.
    Field(String),
}

/// `None` if the member has taken the Work up. What becomes of the object after that is the member's own doing.
pub(super) fn behind(
    attempt: &mut Attempt<'_>,
    work: &Work,
    manifest: &Manifest,
    member: &Object,
    served: &Arc<Served>,
) -> Result<Option<Behind>, Halt> {
    let stamp = currency::stamp(&member.value["metadata"]);
    if stamp < work.rendered() {
        return Ok(Some(Behind::Generation(stamp)));
    }
    let kind = &manifest.object.kind;
    if work.is_known_to_be_taken_up() || manifest.ordinal > 0 || work.outline.is_met_by(kind, &member.value) {
        return Ok(None);
    }

    let whole_work = attempt.whole(None, &work.reference())?;
    let whole_member = attempt.whole(Some(&work.cluster), &manifest.object)?;
    // The verdict is on the object as it was first read. Whatever has changed either since wakes the binding again.
    if whole_work.value["metadata"]["generation"] != work.generation || whole_member.version != member.version {
        return Ok(Some(Behind::Generation(stamp)));
    }
    let mut desired = currency::manifest(&whole_work.value);
    let retention = manifest.plan.rules().of(Operation::Retain).source;
    if retention == Source::Script {
        let clock = attempt.cx.clock;
        let retain = || Run {
            observed: Some(whole_member.value.clone()),
            ..Run::new(kind, served, Operation::Retain, &Arc::new(desired.clone()), clock)
        };
        if let Ok(retained @ Value::Object(_)) = &attempt.run(retain)?.result {
            desired = retained;
        }
    }
    let comparison = Comparison {
        kind,
        work: &whole_work.value,
        desired,
        member: &whole_member.value,
        may_retain: retention == Source::Webhook,
    };
    let lag = comparison.lag(attempt.cx.clock);
    attempt.read_clock |= lag.as_ref().is_some_and(|lag| lag.may_expire);
    // With no status subresource, a write of the template's status renders the Work again. A verdict that changed for
    // that would call for the next write.
    let may_be_an_echo = !served.has_status && member.value.get("status").is_some() && !work.suspended;
    Ok(lag.map(|lag| if may_be_an_echo { Behind::Generation(stamp) } else { Behind::Field(lag.field) }))
}
