//! Decisions about one application, with closures for its rules and a clock that the test moves.

mod placing;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::{Binding, Health, Kind, ManifestStatus, Operation, Work, json::digest, record::Entry};

const SECOND: Duration = Duration::from_secs(1);

/// One template in one member.
struct Scene {
    settings: Settings,
    subresource: bool,
    template: Value,
    binding: Arc<Binding>,
    work: Arc<Work>,
    /// The version that the API server has of the Work, if the watch is behind.
    later_work: Option<crate::Version>,
    /// As the watch shows it, and as the member has it. Null for none.
    member: [Value; 2],
    reflect: fn(&Value, i64) -> Value,
    refusal: Option<u16>,
    /// Writes land, and are answered with an error.
    loses_replies: bool,
    /// In a sweep of every operation, what the rules have changed to.
    sweep: Option<Source>,
    memo: Memo,
    started: Instant,
    elapsed: Duration,
    reasons: Vec<Reason>,
    /// How often a status has been sent for the template.
    sent: usize,
}

fn binding(uid: &str, clusters: &Value) -> Arc<Binding> {
    let resource = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "web", "uid": uid});
    let binding = json!({"metadata": {"name": "web"}, "spec": {"resource": resource, "clusters": clusters}});
    Binding::parse(&binding.to_string()).unwrap().into()
}

impl Scene {
    fn new(status: &Value) -> Self {
        let work = json!({
            "metadata": {"namespace": "karmada-es-east", "annotations": {"clusterresourcebinding.karmada.io/name": "web"}},
            "spec": {"workload": {"manifests": [{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "web"}}]}},
            "status": {"conditions": [{"type": "Applied", "status": "True"}]},
        });
        Self {
            settings: Settings { work_status: true, binding_status: true, ..Settings::default() },
            subresource: true,
            template: json!({"metadata": {"uid": "first", "generation": 1}}),
            binding: binding("first", &json!([{"name": "east"}])),
            work: Work::parse(&work.to_string()).unwrap().into(),
            later_work: None,
            member: [json!({"status": status}), json!({"status": status})],
            reflect: |status, _| status.clone(),
            refusal: None,
            loses_replies: false,
            sweep: None,
            memo: Memo::default(),
            started: Instant::now(),
            elapsed: Duration::ZERO,
            reasons: Vec::new(),
            sent: 0,
        }
    }

    fn set_status(&mut self, status: &Value) {
        self.member = [json!({"status": status}), json!({"status": status})];
    }

    fn report(&self) -> ManifestStatus {
        self.work.report(0).unwrap_or_default()
    }

    /// Reconciles once, this long after the last time.
    fn after(&mut self, pause: Duration) -> Outcome {
        self.elapsed += pause;
        let (source, sweeps) = (self.sweep.unwrap_or(Source::Script), self.sweep.is_some());
        let script = |_| RuleSummary {
            source,
            digest: (source == Source::Script).then(|| "1".into()),
            ..RuleSummary::default()
        };
        let mut entry = Entry::default();
        let swept = Operation::STATUS.into_iter().filter(|_| sweeps);
        entry.rules.extend(swept.map(|operation| (operation.name().into(), crate::record::SWEEPING.into())));
        let rules = RuleSet::new(Kind::new("example.com/v1", "Widget"), script);
        let plan = Arc::new(Plan::new(rules.into(), &entry, &self.settings));
        let snapshot = Snapshot::new(
            Some(self.binding.clone()),
            vec![self.work.clone()],
            |_| Some(plan.clone()),
            |work, _| {
                let object = if work.is_some() { &self.member[0] } else { &self.template };
                let present = Presence::Present(
                    stored(object).version,
                    digest(object),
                    Served::new(String::new(), self.subresource, 0),
                );
                if object.is_null() { Presence::Absent } else { present }
            },
        );
        let context = (
            self.settings.clone().into(),
            Occasion { live: !sweeps, unswept: sweeps, awaited: sweeps, ..Occasion::default() },
        );
        let clocks = (self.started + self.elapsed, Timestamp::UNIX_EPOCH + self.elapsed);
        let mut reconcile = Reconcile::new(&Key::of(&self.work), snapshot, self.memo.clone(), context, clocks);
        while let Some((ticket, request)) = reconcile.poll() {
            reconcile.reply(ticket, self.reply(request));
        }
        let outcome = reconcile.finish();
        self.memo = outcome.memo.clone();
        self.reasons.extend(outcome.events.iter().map(|event| event.notice.reason));
        outcome
    }

    fn reply(&mut self, request: Request) -> Reply {
        let found = |object: &Value| if object.is_null() { Reply::Gone } else { Reply::Object(stored(object)) };
        self.sent += usize::from(matches!(request, Request::Write(Write { target: Target::Template(..), .. })));
        match request {
            Request::Pods(..) => Reply::Pods(crate::outage::PodRead::None),
            Request::Recall(Some(_), _) | Request::Whole(Some(_), _) => found(&self.member[0]),
            Request::Fetch(Some(_), _) => found(&self.member[1]),
            Request::Fetch(None, object) if object == self.work.reference() => Reply::Object(Object::new(
                self.later_work.clone().unwrap_or(self.work.version.clone()),
                Value::Null.into(),
            )),
            Request::Recall(..) | Request::Whole(..) | Request::Fetch(..) => found(&self.template),
            Request::Run(Run { operation, object, items, now, .. }) => {
                let (status, reflects) = (&object["status"], operation == Operation::InterpretStatus);
                let result = match operation {
                    Operation::InterpretStatus => (self.reflect)(status, now.as_second()),
                    Operation::AggregateStatus => {
                        let (ready, by) = (items[0].status.as_ref().map(|status| &status["ready"]), self.sweep);
                        json!({"ready": ready, "of": items.len(), "by": by.map(|source| format!("{source:?}"))})
                    }
                    _ => (status["ready"] != 0).into(),
                };
                Reply::Answer(Answer::new(Ok(result), reflects && status["notAfter"].is_number()))
            }
            Request::Write(_) if self.refusal.is_some() => Reply::Refused(Refusal::new(self.refusal, "no".into())),
            Request::Write(Write { target, dry_run, .. }) => {
                let mut template = self.template.clone();
                match target {
                    Target::Work(work) => self.work = work.into(),
                    Target::Binding(binding) => self.binding = binding.into(),
                    Target::Template(_, _, status) => {
                        template = crate::settle::after_write(&template, &status, !self.subresource);
                    }
                }
                if !dry_run {
                    self.template = template.clone();
                }
                if self.loses_replies && !dry_run {
                    Reply::Refused(Refusal::new(Some(500), "lost".into()))
                } else {
                    found(&template)
                }
            }
        }
    }

    /// Karmada renders the Work again for the template's generation.
    fn reapply(&mut self) {
        Arc::make_mut(&mut self.work).generation = self.template["metadata"]["generation"].as_i64().unwrap();
    }
}

fn stored(object: &Value) -> Object {
    Object::new(digest(object).to_string().as_str().into(), object.clone().into())
}

fn ready(count: i64) -> Value {
    json!({"ready": count})
}

#[test]
fn real_changes_in_quick_succession_are_never_slowed_on_a_kind_with_no_subresource() {
    let mut scene = Scene { subresource: false, ..Scene::new(&ready(0)) };
    for count in 100..150 {
        scene.set_status(&ready(count));
        scene.after(SECOND / 10);
        assert_eq!(scene.template["status"]["ready"], count);
        scene.reapply();
    }
    assert_eq!(scene.reasons, []);
}

#[test]
fn a_member_that_answers_every_write_is_slowed_in_the_end_but_not_once_it_moves_by_itself() {
    let mut scene = Scene { subresource: false, ..Scene::new(&ready(0)) };
    let answered = (1000..2000).take_while(|count| {
        scene.set_status(&ready(*count));
        scene.reapply();
        scene.after(SECOND / 10).again.is_none()
    });
    assert!((100..120).contains(&answered.count()));
    assert_eq!(scene.reasons, [Reason::StatusDoesNotSettle]);
    scene.set_status(&ready(7));
    scene.after(SECOND / 10);
    assert_eq!(scene.template["status"]["ready"], 7);
}

#[test]
fn an_absent_object_is_believed_only_after_a_while_and_a_read() {
    let mut scene = Scene::new(&ready(2));
    scene.after(SECOND);
    scene.member[0] = Value::Null;
    assert_eq!(scene.after(SECOND).again, Some(5 * SECOND));
    scene.after(5 * SECOND);
    assert_eq!((scene.report().health, &*scene.reasons), (Some(Health::Healthy), &[][..]), "the watch only lags");

    scene.member[1] = Value::Null;
    scene.after(SECOND);
    assert_eq!(scene.report(), ManifestStatus { status: Value::Null, health: Some(Health::Unhealthy) });
    assert_eq!(
        (&scene.template["status"]["ready"], &*scene.reasons),
        (&Value::Null, &[Reason::MemberObjectMissing][..])
    );
}

#[test]
fn another_writer_is_not_overruled_from_a_watch_that_is_behind() {
    let mut scene = Scene::new(&ready(2));
    scene.after(SECOND);
    let failed = ManifestStatus { status: ready(0), health: Some(Health::Unhealthy) };
    (scene.member[1], scene.work) = (json!({"status": ready(0)}), scene.work.with_report(0, &failed).into());
    assert!(scene.after(SECOND).again.is_some());
    assert_eq!(scene.report(), failed);

    scene.member[1] = scene.member[0].clone();
    scene.after(SECOND);
    assert_eq!(scene.report().health, Some(Health::Healthy));
}

#[test]
fn a_sweep_does_not_overwrite_what_karmada_has_collected_from_a_later_work() {
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Source::Default), ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    let later = scene.work.with_report(0, &ManifestStatus { status: ready(0), health: Some(Health::Unhealthy) });
    let collected = scene.binding.collect_with(&[later.into()], |_, own, _| own).ok().unwrap();
    scene.binding = scene.binding.with(&collected, Timestamp::UNIX_EPOCH).into();
    scene.later_work = Some("later".into());
    assert_eq!(scene.after(SECOND).writes.bindings, 0);
}

#[test]
fn a_sweep_is_not_done_with_a_work_that_karmada_has_written_since_the_watch_brought_it() {
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Source::Default), ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    scene.memo = Memo::default();
    scene.later_work = Some("later".into());
    assert_ne!(scene.after(SECOND).progress, Progress::Done);
    scene.later_work = None;
    assert_eq!(scene.after(SECOND).progress, Progress::Done);
}

#[test]
fn a_deadline_is_followed_and_a_running_clock_is_not() {
    let mut scene = Scene::new(&json!({"notAfter": 100}));
    scene.reflect = |status, now| {
        let left = status["notAfter"].as_i64().unwrap() - now;
        json!({"expired": left < 0, "at": now, "left": left.max(0)})
    };
    let recheck = scene.after(Duration::ZERO).recheck.unwrap();
    assert!(recheck < 60 * SECOND && scene.after(recheck).recheck.is_some());
    scene.after(100 * SECOND);
    assert_eq!(scene.report().status["expired"], true);
    assert!(!scene.after(100 * SECOND).writes.any());

    scene.set_status(&json!({"notAfter": 90 * 86_400}));
    scene.after(SECOND);
    assert_eq!(scene.report().status["expired"], false);
    assert!(!scene.after(100 * SECOND).writes.any());
}

#[test]
fn a_scheduled_cluster_with_no_work_is_among_the_items() {
    let mut scene =
        Scene { binding: binding("first", &json!([{"name": "east"}, {"name": "west"}])), ..Scene::new(&ready(2)) };
    let gathering = scene.after(SECOND).again.unwrap();
    scene.after(gathering);
    assert_eq!(scene.template["status"]["of"], 2);
}

#[test]
fn a_template_that_was_created_anew_gets_its_status_once_its_binding_is_corrected() {
    let mut scene = Scene::new(&ready(2));
    scene.template["metadata"]["uid"] = "second".into();
    scene.after(SECOND);
    assert_eq!(scene.template["status"], Value::Null);
    Arc::make_mut(&mut scene.binding).template_uid = "second".into();
    scene.after(SECOND);
    assert_eq!(scene.template["status"]["ready"], 2);
}

#[test]
fn a_jobs_status_is_not_sent_until_its_bindings_write_has_succeeded() {
    let mut scene = Scene::new(&ready(2));
    scene.after(SECOND);
    let mut job = Binding::clone(&binding("first", &json!([{"name": "east"}])));
    job.template.kind = Kind::new("batch/v1", "Job");
    Arc::make_mut(&mut scene.work).manifests = vec![Some(job.template.clone())];
    scene.work = scene.work.with_report(0, &ManifestStatus { status: ready(2), health: Some(Health::Healthy) }).into();
    scene.binding = job.into();
    scene.template["status"] = Value::Null;
    scene.sent = 0;
    for code in [409, 409, 409, 409, 500] {
        scene.refusal = Some(code);
        scene.after(SECOND);
    }
    assert_eq!(scene.sent, 0);
    scene.refusal = None;
    scene.after(SECOND);
    assert_eq!(scene.template["status"]["ready"], 2);
}

#[test]
fn a_server_error_is_told_when_it_lasts_and_an_overload_is_not() {
    for (code, told) in [(500, vec![Reason::ReflectStatusFailed]), (429, Vec::new())] {
        let mut scene = Scene { refusal: Some(code), ..Scene::new(&ready(2)) };
        (0..2).for_each(|_| drop(scene.after(Duration::ZERO)));
        assert_eq!(scene.reasons, []);
        (0..3).for_each(|_| drop(scene.after(Duration::ZERO)));
        assert_eq!(scene.reasons, told);
    }
}

#[test]
fn a_write_whose_reply_was_lost_is_undone_when_the_earlier_rules_return() {
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Source::Default), ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(2));

    (scene.sweep, scene.loses_replies) = (Some(Source::Script), true);
    scene.reflect = |_, _| ready(9);
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(9));

    (scene.sweep, scene.loses_replies) = (Some(Source::Default), false);
    scene.reflect = |_, _| ready(2);
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(2));
}

#[test]
fn a_templates_write_whose_reply_was_lost_is_undone_when_the_earlier_rules_return() {
    let mut scene = Scene { settings: Settings::default(), ..Scene::new(&ready(2)) };
    for (source, loses_replies) in [(Source::Builtin, false), (Source::Script, true), (Source::Builtin, false)] {
        (scene.sweep, scene.loses_replies) = (Some(source), loses_replies);
        scene.after(SECOND);
        assert_eq!(scene.template["status"]["by"], format!("{source:?}"));
    }
}
