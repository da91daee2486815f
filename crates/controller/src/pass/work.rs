//! The Work stage: from each member object to its Work's `manifestStatuses`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures::future::join_all;
use serde_json::Value;
use vitals_core::{
    Health, Operation, Reference, Report, Work,
    json::{self, Path, digest_of},
    pace::remaining,
};

use super::{
    Pass, Retry, Step,
    memo::{Judged, WorkMemo},
    teller::Teller,
    write::{Stage, Write},
};
use crate::{
    client::{Resource, Seen},
    evaluate::{Failure, Judgement},
    events::{Reason, Subject},
    fleet::{Cached, Found, Plan, Progress, Tally},
    queue::Lane,
};

/// How long a sweep waits for one member's list before it goes on with the others.
const LIST_PATIENCE: Duration = Duration::from_secs(3);

/// One manifest of a Work, with its member object.
struct Manifest<'a> {
    ordinal: usize,
    object: &'a Reference,
    member: Cached,
    plan: Arc<Plan>,
    fails_over: bool,
}

fn report_digest(report: &Report) -> u64 {
    digest_of(&(json::digest(&report.status), report.health))
}

/// Whether a member object has changed, as far as its reflected status tells. A generation that the stored status
/// lacks tells nothing: Karmada reflects fewer of them than the built-in rules do.
fn shows_change(stored: &Value, reflected: &Value) -> bool {
    let newly_reflected =
        |path: &Path| path.get(stored).is_none() && path.to_string().to_lowercase().ends_with("generation");
    !json::differences(stored, reflected).iter().all(newly_reflected)
}

impl Pass<'_> {
    /// A reason for a sweep to wait, so that the binding is written once: a hold's count, or a member's list.
    pub(super) fn postponed(&self) -> Option<Step> {
        if self.job.lane == Lane::Live {
            return None;
        }
        let fleet = self.controller.fleet.lock();
        let (binding, works) = fleet.group(&self.job.key);
        if binding.is_some_and(|binding| binding.fails_over && fleet.is_counting(&binding.template.kind)) {
            return Some(Step::wait(LIST_PATIENCE));
        }
        let objects = works.iter().flat_map(|work| work.member_objects().map(|(_, object)| (&work.cluster, object)));
        let read = objects.filter(|(_, object)| fleet.plan(&object.kind).is_some_and(|plan| plan.reads_members()));
        let waits = read.filter_map(|(cluster, object)| match fleet.find(Some(cluster), object) {
            Found::NotYet(since) => remaining(since, LIST_PATIENCE, Instant::now()),
            _ => None,
        });
        waits.max().map(Step::wait)
    }

    pub(super) async fn works(&self, memos: &mut Vec<WorkMemo>) -> Step {
        let (binding, works) = self.controller.fleet.lock().group(&self.job.key);
        let fails_over = binding.is_some_and(|binding| binding.fails_over);
        let earlier = std::mem::take(memos);
        let mut step = Step::default();
        for (work_step, work_memos) in
            join_all(works.into_iter().map(|work| self.work(work, fails_over, &earlier))).await
        {
            step += work_step;
            memos.extend(work_memos);
        }
        memos.shrink_to_fit();
        step
    }

    async fn work(&self, stored: Arc<Work>, fails_over: bool, earlier: &[WorkMemo]) -> (Step, Vec<WorkMemo>) {
        let (mut step, mut memos, mut work) = (Step::default(), Vec::new(), stored.clone());
        for (ordinal, object) in stored.member_objects() {
            let (plan, found) = {
                let fleet = self.controller.fleet.lock();
                (fleet.plan(&object.kind), fleet.find(Some(&work.cluster), object))
            };
            let Some(plan) = plan.filter(|plan| plan.reads_members()) else { continue };
            let manifest = digest_of(&(&work.uid, ordinal));
            let memo = earlier.iter().find(|memo| memo.manifest == manifest).cloned();
            let mut memo = memo.unwrap_or_else(|| WorkMemo { manifest, ..WorkMemo::default() });
            step += match found {
                Found::Object { object: member, .. } if member.came_from(&work.name) => {
                    let manifest = Manifest { ordinal, object, member, plan, fails_over };
                    self.manifest(&mut work, &manifest, &mut memo).await.unwrap_or_else(|step| step)
                }
                Found::Object { .. } | Found::Absent => continue,
                Found::NotYet(_) => Step::at(Progress::Waiting),
                Found::Unavailable { .. } => Step::at(Progress::Blocked),
            };
            memos.push(memo);
        }
        (step, memos)
    }

    async fn manifest(&self, work: &mut Arc<Work>, manifest: &Manifest<'_>, memo: &mut WorkMemo) -> Result<Step, Step> {
        let Manifest { ordinal, object, member, plan, .. } = manifest;
        let judged = |work: &Work| Judged {
            member: member.digest,
            stored: digest_of(&work.manifest_statuses()),
            reflect: plan.reflect,
            health: plan.health,
        };
        let operations = operations_due(memo.judged, judged(work));
        if operations.is_empty() {
            return Ok(Step::default());
        }
        memo.judged = None;
        let subject =
            Subject { object: Reference { kind: Work::kind(), name: work.name.clone() }, uid: work.uid.clone() };
        let teller = Teller { pass: self, kind: &object.kind, subjects: vec![subject] };
        let stored = work.report(*ordinal).unwrap_or_default();
        let mut judgement = match member.parse(&object.kind) {
            Ok(member) => self.controller.evaluator.judge(&plan.rules, &operations, &member, &stored).await?,
            Err(cause) => Judgement {
                report: stored.clone(),
                reflect_failure: Some(Failure::Final(cause)),
                ..Judgement::default()
            },
        };
        let mut step = tell(&teller, memo, plan, &operations, &judgement);

        let wanted = &mut judgement.report;
        memo.held = manifest.fails_over
            && (stored.health, wanted.health) == (Some(Health::Healthy), Some(Health::Unhealthy))
            && {
                let differs = shows_change(&stored.status, &wanted.status);
                self.controller.fleet.lock().holds(&object.kind, &work.cluster, &member.version, differs)
            };
        if memo.held {
            wanted.health = stored.health;
            step += Step::at(Progress::Blocked);
        }

        let (wanted_digest, stored_digest) = (report_digest(wanted), report_digest(&stored));
        // An edit ends a dispute even if its result is the same: Karmada may accept the new script.
        let inputs = digest_of(&(wanted_digest, plan.reflect, plan.health));
        if wanted_digest == stored_digest {
            memo.turns.current(inputs);
            teller.current(&mut memo.told);
        } else {
            let grace = self.grace(self.controller.options.replace.work_status);
            let turn = memo.turns.stale(inputs, stored_digest, grace, Instant::now());
            teller.unless_ours(&mut memo.told, &turn).map_or(Ok(()), Err)?;
            *work = Arc::new(self.write_work(work.with_report(*ordinal, wanted), plan, &teller, memo).await?);
            memo.turns.wrote(inputs, wanted_digest, Instant::now());
            step.tally.works += 1;
        }
        memo.judged = (step.progress == Progress::Done).then(|| judged(work));
        Ok(step)
    }

    async fn write_work(
        &self,
        mut work: Work,
        plan: &Plan,
        teller: &Teller<'_>,
        memo: &mut WorkMemo,
    ) -> Result<Work, Step> {
        let write = Write {
            stage: Stage::Work,
            resource: &Resource::known(Work::kind()),
            name: &work.name,
            version: &work.version,
            value: Some(work.manifest_statuses()),
            second_choice: None,
            rules: &plan.rules,
            dry_run: false,
        };
        let reply = self.send(&write, teller, &mut memo.told).await?;
        work.version = Seen::in_reply(&reply).map_err(|_| Step::retry(Retry::Failed))?.version;
        self.keep_work(work.clone(), None);
        Ok(work)
    }
}

/// The operations to run, given what the stored report is `known` to be right for. An edit runs only its own.
fn operations_due(known: Option<Judged>, now: Judged) -> Vec<Operation> {
    let known = known.filter(|known| (known.member, known.stored) == (now.member, now.stored));
    let stamps = [
        (Operation::InterpretStatus, now.reflect, known.and_then(|known| known.reflect)),
        (Operation::InterpretHealth, now.health, known.and_then(|known| known.health)),
    ];
    stamps
        .into_iter()
        .filter(|(_, now, known)| now.is_some() && now != known)
        .map(|(operation, ..)| operation)
        .collect()
}

/// Reports what went wrong in the `operations` that were run, and asks for a retry where one may help.
fn tell(
    teller: &Teller<'_>,
    memo: &mut WorkMemo,
    plan: &Plan,
    operations: &[Operation],
    judgement: &Judgement,
) -> Step {
    let mut step = Step::default();
    for (operation, reason, failure) in [
        (Operation::InterpretStatus, Reason::ReflectStatusFailed, &judgement.reflect_failure),
        (Operation::InterpretHealth, Reason::InterpretHealthFailed, &judgement.health_failure),
    ] {
        if operations.contains(&operation) || failure.is_some() {
            teller.set(&mut memo.told, reason, failure.as_ref().map(ToString::to_string));
        }
        step += failure.as_ref().map(Step::from).unwrap_or_default();
    }
    if let Some(stamp) = plan.reflect.filter(|_| operations.contains(&Operation::InterpretStatus)) {
        teller.moving(&mut memo.told, plan.rules.of(Operation::InterpretStatus), stamp, &judgement.moving);
    }
    step
}

impl From<&Failure> for Step {
    fn from(failure: &Failure) -> Self {
        if failure.may_pass() {
            Self::retry(Retry::Failed)
        } else {
            Self::counting(Tally { failures: 1, ..Tally::default() })
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn generations_that_karmada_left_out_are_no_change_of_the_member() {
        let stored = json!({"readyReplicas": 2, "generation": 1});
        assert!(!shows_change(&stored, &json!({"readyReplicas": 2, "generation": 1, "observedGeneration": 1})));
        assert!(shows_change(&stored, &json!({"readyReplicas": 2, "generation": 2})));
        assert!(shows_change(&stored, &json!({"generation": 1})));
    }
}
