//! Whether a member has taken up its Work: whether the object there is the one that the Work asks for.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::member::MemberObject;
use crate::{
    Work, annotations,
    currency::{self, MemberAndWork, Past},
    decide::{io::Reader, pass::Pass, step::Stop},
    evaluation::{Evaluation, Question},
    generation,
    rules::Provider,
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
    /// A digest of what the member mutates, if a comparison has just found the Work taken up.
    pub(super) mutations: Option<String>,
}

impl From<Behind> for Uptake {
    fn from(behind: Behind) -> Self {
        Self { behind: Some(behind), mutations: None }
    }
}

/// The last generation of a Work that Karmada is taken to have written to the member.
#[derive(Clone, Copy, Default)]
pub(in crate::decide) struct UptakeMemo {
    generation: i64,
    /// When this process first found it written.
    written_by: Timestamp,
    was_ever_taken_up: bool,
}

impl UptakeMemo {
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

/// Finds how far the `member` object has followed its Work. The two are compared only if nothing cheaper tells, or if
/// the caller `needs_mutations`.
pub(super) async fn check(
    pass: &mut Pass<'_, impl Reader>,
    member: &MemberObject<'_>,
    needs_mutations: bool,
    memo: &mut UptakeMemo,
) -> Result<Uptake, Stop> {
    if is_of_earlier_template(member) {
        return Ok(Behind::Generation(template_generation(member)).into());
    }
    let is_known = member.work.is_known_to_be_taken_up() && !needs_mutations;
    // Only a Work's first manifest has an outline, and only that one is compared.
    let kind = &member.manifest.object.kind;
    if is_known || member.manifest.ordinal > 0 || member.work.outline.is_met_by(kind, &member.object.value) {
        memo.note_taken_up(member.work, pass.cx.clock);
        return Ok(Uptake::default());
    }
    compare(pass, member, memo).await
}

/// The generation of the template that the object was made from, if it says.
fn template_generation(member: &MemberObject<'_>) -> Option<i64> {
    annotations::template_generation(&member.object.value["metadata"])
}

fn is_of_earlier_template(member: &MemberObject<'_>) -> bool {
    template_generation(member) < member.work.template_generation()
}

/// Compares the whole object with the whole manifest.
async fn compare(
    pass: &mut Pass<'_, impl Reader>,
    member: &MemberObject<'_>,
    memo: &mut UptakeMemo,
) -> Result<Uptake, Stop> {
    let work = member.work;
    let clock = pass.cx.clock;
    let is_taken_up = work.is_known_to_be_taken_up();
    let by_generation = Behind::Generation(template_generation(member));
    let whole_work = pass.io.get_whole(None, &work.reference()).await?.value;
    let whole_member = pass.io.get_whole(Some(&work.cluster), &member.manifest.object).await?;
    // The verdict is on the object as it was first read. Whatever has changed either since wakes the binding again.
    if generation::of(&whole_work) != Some(work.generation) || whole_member.version != member.object.version {
        return Ok(if is_taken_up { Uptake::default() } else { by_generation.into() });
    }

    let manifest = currency::first_manifest(&whole_work);
    let retained = retained(pass, member, manifest, &whole_member.value).await?;
    let history = work.history();
    let objects = MemberAndWork {
        kind: &member.manifest.object.kind,
        work: &whole_work,
        desired: retained.as_ref().unwrap_or(manifest),
        member: &whole_member.value,
        may_retain: member.manifest.plan.rules().retain.provider == Provider::Webhook,
    };
    let comparison = objects.compare();
    let before_render = Past {
        was_ever_taken_up: memo.was_ever_taken_up || work.judged_generation() > 0,
        mutations: &history.mutations,
        previous_written_by: memo.previous_written_by(work),
    };
    let lag = if is_taken_up { None } else { comparison.lag(before_render, clock) };
    let Some(lag) = lag else {
        memo.note_taken_up(work, clock);
        return Ok(Uptake { behind: None, mutations: Some(comparison.mutations) });
    };
    if lag.is_written {
        // If this generation stays in doubt, the next one can settle that.
        memo.note_written(work, clock);
    }
    pass.read_clock |= lag.may_expire;
    // With no status subresource, a write of the template's status renders the Work again. A verdict that changed for
    // that would call for the next write.
    let may_be_an_echo = !member.served.has_status && member.object.value.get("status").is_some() && !work.suspended;
    let behind = if may_be_an_echo { by_generation } else { Behind::Field(lag.field) };
    Ok(behind.into())
}

/// The `manifest` as the kind's Retain script would have Karmada apply it, if there is such a script and it works.
async fn retained(
    pass: &mut Pass<'_, impl Reader>,
    member: &MemberObject<'_>,
    manifest: &Value,
    observed: &Arc<Value>,
) -> Result<Option<Value>, Stop> {
    if member.manifest.plan.rules().retain.provider != Provider::Script {
        return Ok(None);
    }
    let question = Question::Retain { observed: observed.clone() };
    let evaluation = Evaluation { object: Arc::new(manifest.clone()), ..member.ask(question, pass.cx.clock) };
    let answer = pass.evaluate(evaluation).await?;
    Ok(answer.result.ok().filter(Value::is_object))
}
