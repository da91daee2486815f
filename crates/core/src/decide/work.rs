//! The Work stage: from each member object to its Work's `manifestStatuses`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    Failure, Notice, Progress, Reason, Reply, Run, Sight, Target, Write,
    attempt::{Attempt, Halt},
    dispute::Turns,
    memo::Told,
    remaining,
    snapshot::Manifest,
    step::Step,
    write::patch,
};
use crate::{
    Health, Operation, Reference, Report, Version, Work,
    json::{self, Path, digest_of},
    settle::Moving,
};

/// How long an object may be absent before that is believed: its Work may be ahead of the member's watch, or it may be
/// about to be created again.
const ABSENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Memo {
    /// A digest of the Work's UID.
    pub(super) work: u64,
    pub(super) held: bool,
    pub(super) told: Told,
    known: Option<Inputs>,
    recheck: Option<Instant>,
    /// A digest of the stored reports when Vitals last wrote them or agreed with them.
    agreed: Option<u64>,
    /// A digest of the rules that it has been swept with.
    swept: u64,
    absent_since: Option<Instant>,
    turns: Turns,
}

/// Digests of what a Work's reports depend on, and of what it has stored.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Inputs {
    members: u64,
    stored: u64,
    /// Of the rules for reflection and for health.
    stamps: [u64; 2],
}

/// One member object, as a preview leaves it.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Judged {
    /// Its cluster.
    pub cluster: Arc<str>,
    /// Its kind and name.
    pub object: Reference,
    /// What its Work has now.
    pub stored: Report,
    /// What the rules give, if the member could be read.
    pub computed: Option<Report>,
    /// Whether the member does not have it.
    pub missing: bool,
    /// Whether its health rule failed.
    pub health_failed: bool,
    /// Whether it is Healthy under a binding with application failover, so that a hold counts it.
    pub at_stake: bool,
    /// Whether a hold keeps its change of health back.
    pub held: bool,
}

/// One Work on its way through the stage.
pub(super) struct Stage<'a, 'b> {
    pub(super) attempt: &'b mut Attempt<'a>,
    pub(super) memo: &'b mut Memo,
    pub(super) work: &'a Arc<Work>,
    pub(super) manifests: &'a [Manifest],
    /// The Work as it is stored afterwards, if it has changed.
    pub(super) result: &'b mut Option<Work>,
    pub(super) judged: &'b mut Vec<Judged>,
}

/// What one manifest should have stored, and the version of the member object that says so, if there is one.
struct Wanted<'a> {
    status: &'a Value,
    health: Option<Health>,
    seen: Option<&'a Version>,
    health_failed: bool,
}

impl<'a> Stage<'a, '_> {
    pub(super) fn decide(&mut self) -> Result<(), Halt> {
        let (cx, work, manifests) = (self.attempt.cx, self.work, self.manifests);
        let rules = sum(manifests.iter().map(|manifest| manifest.plan.rules().digest()));
        let unswept = cx.occasion.unswept && self.memo.swept != rules;
        let stamps = |manifest: &Manifest| manifest.plan.stamps(unswept);
        if manifests.iter().all(|manifest| stamps(manifest)[..2] == [None, None]) {
            *self.memo = Memo { work: self.memo.work, swept: self.memo.swept, ..Memo::default() };
            return Ok(());
        }
        let Some(members) = self.survey() else { return Ok(()) };
        let inputs = |work: &Work| Inputs {
            members,
            stored: digest_of(&work.manifest_statuses()),
            stamps: [0, 1].map(|index| sum(manifests.iter().map(|manifest| digest_of(&stamps(manifest)[index])))),
        };
        let now = inputs(work);
        let known = self.memo.known.filter(|known| (known.members, known.stored) == (now.members, now.stored));
        let known = known.filter(|_| self.attempt.awaits(self.memo.recheck));
        // An edit runs only its own operation.
        let due = [0, 1].map(|index| known.is_none_or(|known| known.stamps[index] != now.stamps[index]));
        if due == [false; 2] {
            return Ok(());
        }

        (self.memo.known, self.memo.held) = (None, false);
        let (mut problems, mut wanted) = (Vec::new(), Vec::new());
        for manifest in manifests {
            let due = [0, 1].map(|index| stamps(manifest)[index].filter(|_| due[index]));
            wanted.extend(self.judge(manifest, due, &mut problems)?.map(|each| (manifest, each)));
        }
        let [reflected, judged] = due;
        for (reason, evaluated) in [
            (Reason::ReflectStatusFailed, reflected),
            (Reason::StatusDoesNotSettle, reflected),
            (Reason::InterpretHealthFailed, judged),
        ] {
            if evaluated {
                let notice = problems.iter().find(|notice| notice.reason == reason).cloned();
                self.attempt.tell(&mut self.memo.told, reason, notice);
            }
        }
        self.store(&wanted, now)?;
        let missing = wanted.iter().find(|(_, wanted)| wanted.seen.is_none());
        let missing = missing.map(|(manifest, _)| Notice::missing(&manifest.object));
        self.attempt.tell(&mut self.memo.told, Reason::MemberObjectMissing, missing);

        self.memo.recheck = self.attempt.next_recheck().or(self.memo.recheck.filter(|_| known.is_some()));
        if self.attempt.step.progress == Progress::Done {
            (self.memo.known, self.memo.swept) = (Some(inputs(self.result.as_ref().unwrap_or(work))), rules);
        }
        Ok(())
    }

    /// A digest of what the watches show, unless they show nothing. Not synced or not reachable is not absent.
    fn survey(&mut self) -> Option<u64> {
        let (mut digests, mut unserved, mut absent) = (Vec::new(), None, false);
        for manifest @ Manifest { sight, object, .. } in self.manifests {
            match sight {
                Sight::Present(_, digest, _) => digests.push(*digest),
                Sight::Absent => {
                    digests.push(0);
                    absent = true;
                }
                _ => {
                    let listing = matches!(sight, Sight::Listing(_));
                    self.attempt.step += Step::at(if listing { Progress::Waiting } else { Progress::Blocked });
                    if matches!(sight, Sight::Unserved) {
                        unserved = Some(Notice::unserved(&format!("member {}", self.work.cluster), &object.kind));
                    }
                    self.preview(manifest, None, false);
                }
            }
        }
        self.memo.absent_since = absent.then(|| self.memo.absent_since.unwrap_or(self.attempt.cx.now));
        self.attempt.tell(&mut self.memo.told, Reason::VersionNotServed, unserved);
        (!digests.is_empty()).then(|| digest_of(&digests))
    }

    /// Runs the operations that are `due`, each given by its stamp. Whatever they do not decide stays as it is stored.
    fn judge(
        &mut self,
        manifest: &'a Manifest,
        [reflect, health]: [Option<u64>; 2],
        problems: &mut Vec<Notice>,
    ) -> Result<Option<Wanted<'a>>, Halt> {
        let (stored, cx, rules) = (manifest.stored(self.work), self.attempt.cx, manifest.plan.rules());
        let member = match manifest.sight {
            Sight::Present(..) => self.attempt.recall(Some(&self.work.cluster), &manifest.object)?,
            Sight::Absent => return Ok(self.absent(manifest)),
            _ => return Ok(None),
        };
        let mut wanted =
            Wanted { status: &stored.status, health: stored.health, seen: Some(&member.version), health_failed: false };
        let run = |operation, at| Run::new(&rules.kind, operation, &member.value, at);

        if let Some(stamp) = reflect {
            let rule = rules.of(Operation::InterpretStatus);
            let first = self.attempt.run(|| run(Operation::InterpretStatus, cx.clock))?;
            match &first.result {
                Ok(status) if first.read_clock => {
                    let moving = Moving::probe(status, cx.clock, 1, |_, at| {
                        if at == cx.clock {
                            Ok(first)
                        } else {
                            self.attempt.run(|| run(Operation::InterpretStatus, at))
                        }
                    })?;
                    problems.extend(Notice::moving(rule, stamp, moving.paths()));
                    if !moving.explains(&stored.status, status) {
                        wanted.status = status;
                    }
                }
                Ok(status) => wanted.status = status,
                Err(failure) => {
                    problems.push(Notice::failed(Reason::ReflectStatusFailed, rule, failure));
                    self.attempt.step += failure.into();
                }
            }
        }
        if health.is_some() {
            let result = &self.attempt.run(|| run(Operation::InterpretHealth, cx.clock))?.result;
            wanted.health = Some(match result {
                Ok(Value::Bool(true)) => Health::Healthy,
                Ok(_) => Health::Unhealthy,
                Err(Failure::Unanswered(_)) => stored.health.unwrap_or(Health::Unknown),
                Err(_) => Health::Unknown,
            });
            if let Err(failure) = result {
                wanted.health_failed = true;
                problems.push(Notice::failed(
                    Reason::InterpretHealthFailed,
                    rules.of(Operation::InterpretHealth),
                    failure,
                ));
                self.attempt.step += failure.into();
            }
        }

        let turns = cx.fails_over && (stored.health, wanted.health) == (Some(Health::Healthy), Some(Health::Unhealthy));
        // An object that changed after the edit is judged as Karmada would judge it. A status that differs from the
        // Work's shows such a change too, even one that happened while nobody was watching.
        let held = turns
            && manifest.plan.hold.as_ref().is_some_and(|hold| hold.covers(&self.work.cluster, &member.version))
            && (manifest.plan.reflection_changed || !shows_change(&stored.status, wanted.status));
        self.preview(manifest, Some(&wanted), held);
        if held && !cx.occasion.preview {
            (wanted.health, self.memo.held) = (stored.health, true);
            self.attempt.step += Step::at(Progress::Blocked);
        }
        Ok(Some(wanted))
    }

    /// Absent is not healthy: the last health and counts go, once the object has stayed away.
    fn absent(&mut self, manifest: &Manifest) -> Option<Wanted<'a>> {
        let (stored, cx) = (manifest.stored(self.work), self.attempt.cx);
        let wanted = Wanted { status: &Value::Null, health: Some(Health::Unhealthy), seen: None, health_failed: false };
        let believed = cx.occasion.preview || self.memo.told.has(&[Reason::MemberObjectMissing]);
        let left = self.memo.absent_since.and_then(|since| remaining(since, ABSENCE, cx.now));
        if let Some(left) =
            left.filter(|_| !believed && (stored.health, &stored.status) != (wanted.health, wanted.status))
        {
            self.attempt.step += Step::wait(left);
            return None;
        }
        self.preview(manifest, Some(&wanted), false);
        Some(wanted)
    }

    fn preview(&mut self, manifest: &Manifest, wanted: Option<&Wanted<'_>>, held: bool) {
        if self.attempt.cx.occasion.preview {
            let (stored, missing) = (manifest.stored(self.work).clone(), matches!(manifest.sight, Sight::Absent));
            self.judged.push(Judged {
                cluster: self.work.cluster.clone(),
                object: manifest.object.clone(),
                computed: wanted.map(Wanted::report),
                at_stake: self.attempt.cx.fails_over && stored.health == Some(Health::Healthy) && !missing,
                health_failed: wanted.is_some_and(|wanted| wanted.health_failed),
                stored,
                missing,
                held,
            });
        }
    }

    /// Writes what is `wanted`, if it is not stored and it is Vitals' turn.
    fn store(&mut self, wanted: &[(&'a Manifest, Wanted<'a>)], inputs: Inputs) -> Result<(), Halt> {
        let (cx, work) = (self.attempt.cx, self.work);
        let digest = |status: &Value, health: Option<Health>| digest_of(&(json::digest(status), health));
        let target = sum(wanted.iter().map(|(_, wanted)| digest(wanted.status, wanted.health)));
        let stored = wanted.iter().map(|(manifest, _)| manifest.stored(work));
        let stored = sum(stored.map(|report| digest(&report.status, report.health)));
        // An edit ends a dispute even if its result is the same: Karmada may accept the new script.
        let disputed = digest_of(&(target, inputs.stamps));
        let Some((first, _)) = wanted.first() else { return Ok(()) };
        if target == stored {
            self.memo.turns.current(disputed);
            self.memo.told.current();
            self.memo.agreed = Some(stored);
            return Ok(());
        }
        let updated = || {
            let update = |work: Work, (manifest, wanted): &(&Manifest, Wanted<'_>)| {
                work.with_report(manifest.ordinal, &wanted.report())
            };
            wanted.iter().fold(Work::clone(work), update)
        };
        if cx.occasion.preview {
            *self.result = Some(updated());
            return Ok(());
        }

        let turn = self.memo.turns.stale(disputed, stored, cx.grace(cx.settings.work_status), cx.now);
        self.attempt.take(&turn, &mut self.memo.told)?;
        // A watch can be silent for a while before anything shows it, and whoever wrote last may have seen more.
        let overrules = self.memo.agreed.map_or(!cx.settings.work_status, |agreed| agreed != stored);
        for (manifest, wanted) in wanted.iter().filter(|(_, wanted)| overrules || wanted.seen.is_none()) {
            match (self.attempt.fetch(Some(&work.cluster), &manifest.object)?, wanted.seen) {
                (Reply::Object(latest), Some(seen)) if latest.version == *seen => {}
                (Reply::Gone, None) => {}
                _ => return Err(self.attempt.failed()),
            }
        }
        let write = || {
            let work = updated();
            let patch = patch(&work.version, &[("/status/manifestStatuses", Some(work.manifest_statuses()))]);
            Write { target: Target::Work(work), kind: first.object.kind.clone(), patch, dry_run: false }
        };
        match self.attempt.write(write)? {
            Ok(written) => *self.result = Some(updated().at(written.version.clone())),
            Err(refusal) => {
                let object = (&work.reference(), &work.version);
                self.attempt.recover(refusal, object, Reason::ReflectStatusFailed, &mut self.memo.told)?;
                return Err(Halt::End);
            }
        }
        (self.memo.told.refusal, self.memo.agreed) = (None, Some(target));
        self.memo.turns.wrote(disputed, target, cx.now);
        self.attempt.step.writes.works += 1;
        Ok(())
    }
}

impl Wanted<'_> {
    fn report(&self) -> Report {
        Report { status: self.status.clone(), health: self.health }
    }
}

fn sum(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, |sum, digest| sum.rotate_left(1).wrapping_add(digest))
}

/// Whether a member object has changed, as far as its reflected status tells. A generation that the stored status
/// lacks tells nothing: Karmada reflects fewer of them than the built-in rules do.
pub(super) fn shows_change(stored: &Value, reflected: &Value) -> bool {
    let newly_reflected =
        |path: &Path| path.get(stored).is_none() && path.to_string().to_lowercase().ends_with("generation");
    !json::differences(stored, reflected).iter().all(newly_reflected)
}
