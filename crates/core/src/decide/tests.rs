//! Decisions about one application, with closures for its rules and a clock that the test moves.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::FutureExt;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::{
    Binding, Health, Kind, ManifestStatus, Operation, Reference, Settings, Work,
    evaluation::{Answer, Evaluation, Question, Served},
    json::digest,
    notice::Reason,
    outage::{PodRead, Query},
    record::KindRecord,
    rules::{Provider, RuleSet, RuleSummary},
};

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
    is_template_unreadable: bool,
    /// In a sweep of every operation, what the rules have changed to.
    sweep: Option<Provider>,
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
            settings: Settings { replaces_work_status: true, replaces_binding_status: true, ..Settings::default() },
            subresource: true,
            template: json!({"metadata": {"uid": "first", "generation": 1}}),
            binding: binding("first", &json!([{"name": "east"}])),
            work: Work::parse(&work.to_string()).unwrap().into(),
            later_work: None,
            member: [json!({"status": status}), json!({"status": status})],
            reflect: |status, _| status.clone(),
            refusal: None,
            loses_replies: false,
            is_template_unreadable: false,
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
        self.work.manifest_status(0).unwrap_or_default()
    }

    /// Reconciles once, this long after the last time.
    fn after(&mut self, pause: Duration) -> Outcome {
        self.elapsed += pause;
        let sweep = self.sweep.map(|_| SweepVisit { epoch: 0, is_awaited: true });
        let reconcile = Reconcile {
            key: Key::of(&self.work).into(),
            snapshot: self.snapshot(),
            memo: self.memo.clone(),
            settings: self.settings.clone().into(),
            trigger: Trigger { is_live: sweep.is_none(), sweep },
            now: self.started + self.elapsed,
            clock: Timestamp::UNIX_EPOCH + self.elapsed,
        };
        let outcome = reconcile.run(&Servers(RefCell::new(self))).now_or_never().unwrap();
        self.memo = outcome.memo.clone();
        self.reasons.extend(outcome.events.iter().map(|event| event.notice.reason));
        outcome
    }

    fn plan(&self) -> Plan {
        let provider = self.sweep.unwrap_or(Provider::Script);
        let digest = (provider == Provider::Script).then(|| "1".into());
        let rule = RuleSummary { provider, digest, ..RuleSummary::default() };
        let rules = RuleSet {
            kind: Kind::new("example.com/v1", "Widget"),
            reflect: rule.clone(),
            health: rule.clone(),
            aggregate: rule.clone(),
            retain: rule,
            policy: None,
            karmada_judges: false,
            karmada_aggregates: false,
            has_builtin_health: false,
            scripts_replicas: false,
            scripts_revision: false,
            health_source: None,
            confirmations: Vec::new(),
        };
        let mut entry = KindRecord::default();
        if self.sweep.is_some() {
            entry.rules.extend(Operation::STATUS.map(|each| (each.name().into(), crate::record::SWEEPING.into())));
        }
        Plan::new(rules.into(), &entry, &self.settings)
    }

    fn snapshot(&self) -> Snapshot {
        let plan = Arc::new(self.plan());
        let served = Arc::new(Served { resource: String::new(), has_status: self.subresource, discoveries: 0 });
        let presence = |work: Option<&Work>, _: &Reference| {
            let object = if work.is_some() { &self.member[0] } else { &self.template };
            match found(object) {
                Ok(Object { version, .. }) => {
                    Presence::Present { version, digest: digest(object), served: served.clone() }
                }
                Err(_) => Presence::Absent,
            }
        };
        Snapshot::new(Some(self.binding.clone()), vec![self.work.clone()], |_| Some(plan.clone()), presence)
    }

    /// Karmada renders the Work again for the template's generation.
    fn reapply(&mut self) {
        Arc::make_mut(&mut self.work).generation = self.template["metadata"]["generation"].as_i64().unwrap();
    }
}

fn found(object: &Value) -> Result<Object, ReadError> {
    if object.is_null() {
        return Err(ReadError::Gone);
    }
    Ok(Object { version: digest(object).to_string().as_str().into(), value: object.clone().into() })
}

/// The scene's servers and rules, which answer at once.
struct Servers<'a>(RefCell<&'a mut Scene>);

impl Reader for Servers<'_> {
    async fn get(&self, cluster: Option<&Arc<str>>, _: &Reference) -> Result<Object, ReadError> {
        let scene = self.0.borrow();
        if cluster.is_none() && scene.is_template_unreadable {
            return Err(ReadError::Unreadable);
        }
        found(if cluster.is_some() { &scene.member[0] } else { &scene.template })
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.get(cluster, object).await
    }

    async fn pods(&self, _: &Arc<str>, _: Query) -> PodRead {
        PodRead::None
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        let scene = self.0.borrow();
        let status = &evaluation.object["status"];
        let result = match &evaluation.question {
            Question::Reflect => (scene.reflect)(status, evaluation.now.as_second()),
            Question::Aggregate(aggregation) => {
                let ready = aggregation.items[0].status.as_ref().map(|status| &status["ready"]);
                let by = scene.sweep.map(|provider| format!("{provider:?}"));
                json!({"ready": ready, "of": aggregation.items.len(), "by": by})
            }
            _ => (status["ready"] != 0).into(),
        };
        let read_clock = matches!(evaluation.question, Question::Reflect) && status["notAfter"].is_number();
        Ok(Answer { read_clock, ..Ok(result).into() })
    }
}

impl Writer for Servers<'_> {
    async fn get_latest(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        let scene = self.0.borrow();
        if *object == scene.work.reference() {
            let version = scene.later_work.clone().unwrap_or(scene.work.version.clone());
            return Ok(Object { version, value: Arc::default() });
        }
        found(if cluster.is_some() { &scene.member[1] } else { &scene.template })
    }

    async fn write(&self, write: Write) -> Result<WriteReply, Superseded> {
        let mut scene = self.0.borrow_mut();
        scene.sent += usize::from(matches!(write.target, Target::Template(_)));
        if scene.refusal.is_some() {
            return Ok(WriteReply::Refused(Refusal { code: scene.refusal, message: "no".into() }));
        }
        let mut template = scene.template.clone();
        match write.target {
            Target::Work(work) => scene.work = work.into(),
            Target::Binding(binding) => scene.binding = binding.into(),
            Target::Template(_) => {
                let patch: Value = serde_json::from_str(&write.patch).unwrap();
                let after_write = if scene.subresource {
                    crate::settle::after_status_write
                } else {
                    crate::settle::after_main_resource_write
                };
                template = after_write(&template, &patch[1]["value"]);
            }
        }
        if !write.dry_run {
            scene.template = template.clone();
            if scene.loses_replies {
                return Ok(WriteReply::Refused(Refusal { code: Some(500), message: "lost".into() }));
            }
        }
        Ok(WriteReply::Accepted(found(&template).unwrap()))
    }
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
        scene.after(SECOND / 10).requeue_after.is_none()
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
    assert_eq!(scene.after(SECOND).requeue_after, Some(5 * SECOND));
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
    (scene.member[1], scene.work) = (json!({"status": ready(0)}), scene.work.with_manifest_status(0, &failed).into());
    assert!(scene.after(SECOND).requeue_after.is_some());
    assert_eq!(scene.report(), failed);

    scene.member[1] = scene.member[0].clone();
    scene.after(SECOND);
    assert_eq!(scene.report().health, Some(Health::Healthy));
}

#[test]
fn a_sweep_does_not_overwrite_what_karmada_has_collected_from_a_later_work() {
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Provider::Default), ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    let later =
        scene.work.with_manifest_status(0, &ManifestStatus { status: ready(0), health: Some(Health::Unhealthy) });
    let collected = crate::Collected::new(&scene.binding, [&later], |_, health| health.on_work);
    scene.binding = collected.stored_in(&scene.binding, Timestamp::UNIX_EPOCH).into();
    scene.later_work = Some("later".into());
    assert_eq!(scene.after(SECOND).writes.bindings, 0);
}

#[test]
fn a_sweep_is_not_done_with_a_work_that_karmada_has_written_since_the_watch_brought_it() {
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Provider::Default), ..Scene::new(&ready(2)) };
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
    let recheck = scene.after(Duration::ZERO).recheck_after.unwrap();
    assert!(recheck < 60 * SECOND && scene.after(recheck).recheck_after.is_some());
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
    let gathering = scene.after(SECOND).requeue_after.unwrap();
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
fn a_template_that_nests_too_deeply_is_told_of_once_and_gets_its_status_when_it_can_be_read() {
    let mut scene = Scene { is_template_unreadable: true, ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    scene.after(SECOND);
    assert_eq!(scene.reasons, [Reason::AggregateStatusFailed; 2], "on the template and on its binding");
    scene.is_template_unreadable = false;
    assert!(!scene.after(SECOND).memo.has_problems());
    assert_eq!(scene.template["status"]["ready"], 2);
}

#[test]
fn a_jobs_status_is_not_sent_until_its_bindings_write_has_succeeded() {
    let mut scene = Scene::new(&ready(2));
    scene.after(SECOND);
    let mut job = Binding::clone(&binding("first", &json!([{"name": "east"}])));
    job.template.kind = Kind::new("batch/v1", "Job");
    Arc::make_mut(&mut scene.work).manifests = vec![Some(job.template.clone())];
    scene.work =
        scene.work.with_manifest_status(0, &ManifestStatus { status: ready(2), health: Some(Health::Healthy) }).into();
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
    let mut scene = Scene { settings: Settings::default(), sweep: Some(Provider::Default), ..Scene::new(&ready(2)) };
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(2));

    (scene.sweep, scene.loses_replies) = (Some(Provider::Script), true);
    scene.reflect = |_, _| ready(9);
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(9));

    (scene.sweep, scene.loses_replies) = (Some(Provider::Default), false);
    scene.reflect = |_, _| ready(2);
    scene.after(SECOND);
    assert_eq!(scene.report().status, ready(2));
}

#[test]
fn a_templates_write_whose_reply_was_lost_is_undone_when_the_earlier_rules_return() {
    let mut scene = Scene { settings: Settings::default(), ..Scene::new(&ready(2)) };
    for (source, loses_replies) in [(Provider::Builtin, false), (Provider::Script, true), (Provider::Builtin, false)] {
        (scene.sweep, scene.loses_replies) = (Some(source), loses_replies);
        scene.after(SECOND);
        assert_eq!(scene.template["status"]["by"], format!("{source:?}"));
    }
}
