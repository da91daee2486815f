//! Decisions about one template, from its member object to its own status.

mod scene;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};

use self::scene::{Scene, binding};
use super::*;
use crate::{Binding, Health, Kind, ManifestStatus, Settings, notice::Reason, rules::Provider};

const SECOND: Duration = Duration::from_secs(1);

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
    scene.watched_member = Value::Null;
    assert_eq!(scene.after(SECOND).requeue_after, Some(5 * SECOND));
    scene.after(5 * SECOND);
    assert_eq!((scene.report().health, &*scene.reasons), (Some(Health::Healthy), &[][..]), "the watch only lags");

    scene.live_member = Value::Null;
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
    (scene.live_member, scene.work) = (json!({"status": ready(0)}), scene.work.with_manifest_status(0, &failed).into());
    assert!(scene.after(SECOND).requeue_after.is_some());
    assert_eq!(scene.report(), failed);

    scene.live_member = scene.watched_member.clone();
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
