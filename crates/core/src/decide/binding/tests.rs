//! Failures of placement, and what Karmada is told of copies that have failed.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Placing, Stay, failover, placement_of};
use crate::{
    Binding, CopyVerdict, Health, State, TemplateVerdicts, Verdict, Work, condition,
    decide::work::JudgedWork,
    markers::Markers,
    outage::{History, Waits},
    verdict_conditions::{on_binding, on_work},
};

const CLUSTERS: [&str; 3] = ["a", "b", "c"];

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + seconds).unwrap()
}

fn scheduled(mut spec: Value, status: &Value) -> Binding {
    spec["resource"] = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    Binding::parse(&json!({"metadata": {"name": "web", "generation": 1}, "spec": spec, "status": status}).to_string())
        .unwrap()
}

fn work(cluster: &str, applied: &Value, verdict: Option<&Verdict>) -> Work {
    let annotations = json!({"clusterresourcebinding.karmada.io/name": "web"});
    let metadata = json!({"namespace": format!("karmada-es-{cluster}"), "annotations": annotations});
    let spec = json!({"workload": {"manifests": [{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}]}});
    let work =
        Work::parse(&json!({"metadata": metadata, "spec": spec, "status": {"conditions": [applied]}}).to_string())
            .unwrap();
    work.with_conditions(verdict.map(|verdict| on_work::verdict_conditions(verdict, 0)).unwrap_or_default())
}

fn judged(work: Work) -> JudgedWork {
    JudgedWork::untouched(Arc::new(work))
}

/// A Work in each of the first clusters, whose copy is as its word says.
fn copies(words: &[&str]) -> Vec<JudgedWork> {
    let copy = |(cluster, word): (&str, &&str)| {
        let (state, reason, serving) = match *word {
            "down" => (State::Degraded, "OOMKilled", false),
            "missing" => (State::Missing, "", false),
            "limping alike" | "limping alike by one pod" => (State::Degraded, "OOMKilled", true),
            "limping" => (State::Degraded, "Unschedulable", true),
            "with no wait" | "failing" | "stalling" => (State::Progressing, "", false),
            _ => (State::Healthy, "", true),
        };
        let verdict = Verdict { serving, ..Verdict::new(state, reason, "") };
        let wait = json!({"since": at(0), "over": false});
        let history = match *word {
            "failing" => json!({"noPod": wait}),
            "stalling" => json!({"stalled": wait}),
            "limping alike by one pod" => json!({"wasHealthy": true}),
            _ => json!({}),
        };
        let work = work(cluster, &json!({"type": "Applied", "status": "True"}), Some(&verdict));
        judged(work.with_history(&History::parse(&history.to_string())))
    };
    CLUSTERS.into_iter().zip(words).map(copy).collect()
}

/// What Karmada is told of the first copy.
fn first_of(words: &[&str], mut spec: Value) -> (Health, Option<Stay>) {
    if spec["clusters"].is_null() {
        spec["clusters"] = CLUSTERS.iter().take(words.len()).map(|name| json!({"name": name})).collect();
    }
    let told =
        failover::advise(&scheduled(spec, &json!({})), &Markers::default(), &copies(words), |_| true, &[]).remove(0);
    (told.health, told.stay)
}

#[test]
fn only_a_copy_that_is_down_is_moved_and_only_while_another_is_not_failing() {
    let moves = (Health::Unhealthy, None);
    let stays = |why| (Health::Unknown, Some(why));
    for (words, expected) in [
        (&["down"][..], moves),
        (&["missing", "well"], moves),
        (&["down", "down", "well"], moves),
        (&["down", "with no wait"], moves),
        (&["down", "limping"], moves),
        (&["down", "limping alike by one pod"], moves),
        (&["down", "stalling"], stays(Stay::OthersFailing)),
        (&["limping"], stays(Stay::Serving)),
        (&["down", "missing"], stays(Stay::AllFail)),
        (&["down", "limping alike"], stays(Stay::AllFail)),
        (&["down", "down", "failing"], stays(Stay::OthersFailing)),
        (&["failing", "down"], (Health::Unknown, None)),
    ] {
        assert_eq!(first_of(words, json!({})), expected, "{words:?}");
    }
}

#[test]
fn a_template_that_has_opted_out_is_not_moved_and_its_sound_copy_is_still_healthy() {
    let binding = scheduled(json!({"clusters": [{"name": "a"}, {"name": "b"}]}), &json!({}));
    let ignored = Markers { application: None, is_ignored: true };
    let advice = failover::advise(&binding, &ignored, &copies(&["down", "well"]), |_| true, &[]);
    let told: Vec<_> = advice.iter().map(|advice| (advice.health, advice.stay)).collect();
    assert_eq!(told, [(Health::Unknown, Some(Stay::Ignored)), (Health::Healthy, None)]);
}

#[test]
fn a_cluster_that_it_is_evicted_from_has_failed_and_one_with_no_replicas_does_not_count() {
    for mode in ["Directly", "Gracefully"] {
        let spec =
            json!({"clusters": [{"name": "a"}], "gracefulEvictionTasks": [{"fromCluster": "b", "purgeMode": mode}]});
        assert_eq!(first_of(&["down"], spec.clone()).1, Some(Stay::AllFail));
        assert_eq!(first_of(&["down", "well"], spec).1, Some(Stay::AllFail));
    }
    let shares = json!([{"name": "a", "replicas": 1}, {"name": "b", "replicas": 1}, {"name": "c"}]);
    assert_eq!(first_of(&["down", "down", "well"], json!({"replicas": 2, "clusters": shares})).1, Some(Stay::AllFail));
}

/// The verdict that `judge` gives at each of these `times`, with each one stored for the next.
fn over_time(mut binding: Binding, works: &[JudgedWork], times: &[i64], cluster: Option<&str>) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for time in times {
        let mut placing = Placing::new(&binding, works, Waits::default(), at(*time));
        let mut copy_verdicts = TemplateVerdicts::default();
        if let Some(cluster) = cluster {
            copy_verdicts.copies.push(CopyVerdict {
                cluster: cluster.into(),
                verdict: placing.refused_work(&works[0].work, "denied"),
                current: false,
            });
        } else {
            copy_verdicts.placement = placing.verdict(None);
        }
        verdicts.extend(copy_verdicts.all().map(|(_, verdict)| verdict.clone()));
        let mut conditions = on_binding::conditions(&copy_verdicts, 1);
        condition::date(&mut conditions, &binding.conditions, at(*time));
        binding = binding.with_conditions(conditions);
    }
    verdicts
}

fn facts(verdicts: &[Verdict]) -> Vec<(State, bool)> {
    verdicts.iter().map(|verdict| (verdict.state, verdict.serving)).collect()
}

fn refused(has_succeeded: bool) -> Value {
    let refusal = json!({"type": "Scheduled", "status": "False", "message": "no fit", "lastTransitionTime": at(0)});
    json!({"conditions": [refusal], "lastScheduledTime": has_succeeded.then(|| at(-900))})
}

#[test]
fn a_refusal_by_the_scheduler_is_degraded_after_two_minutes_and_serves_if_the_copies_do() {
    for (words, serving) in [(&["well"][..], true), (&["down"], false), (&[], false)] {
        let clusters: Value = words.iter().map(|_| json!({"name": "a"})).collect();
        let binding = scheduled(json!({"replicas": 2, "clusters": clusters}), &refused(!words.is_empty()));
        let verdicts = over_time(binding, &copies(words), &[0, 119, 120, 121], None);
        let [early, late] = [State::Progressing, State::Degraded].map(|state| (state, serving));
        assert_eq!(facts(&verdicts), [early, early, late, late]);
        assert_eq!(verdicts[3].message, "the scheduler cannot place it: no fit");
    }
}

#[test]
fn a_refusal_counts_neither_for_a_dependency_nor_once_the_edit_that_was_refused_is_taken_back() {
    let mut status = refused(true);
    let divided = json!({"replicaScheduling": {"replicaSchedulingType": "Divided"}});
    let verdict = |spec: Value, status: &Value| placement_of(&scheduled(spec, status), None, at(0));
    let asking =
        |replicas| json!({"replicas": replicas, "clusters": [{"name": "a", "replicas": 4}], "placement": divided});
    assert!(verdict(asking(4), &status).is_some());
    status["schedulerObservedGeneration"] = json!(1);
    assert!(verdict(asking(100), &status).is_some());
    assert_eq!(verdict(asking(4), &status), None);
    assert_eq!(verdict(json!({"requiredBy": [{"clusters": [{"name": "a"}]}]}), &status), None);
}

#[test]
fn a_template_that_has_lost_its_clusters_is_down_after_a_minute_unless_it_wants_no_replica() {
    let verdicts = over_time(scheduled(json!({"replicas": 2}), &refused(true)), &[], &[0, 59, 60], None);
    assert_eq!(facts(&verdicts), [(State::Progressing, false), (State::Progressing, false), (State::Degraded, false)]);
    assert_eq!((&*verdicts[2].reason, &*verdicts[2].message), ("NoCluster", "it is in no cluster: no fit"));

    let idle = scheduled(json!({}), &json!({"lastScheduledTime": at(0)}));
    assert_eq!(facts(&over_time(idle, &[], &[600], None)), [(State::Healthy, true)]);
    assert_eq!(over_time(scheduled(json!({}), &json!({})), &[], &[600], None), [], "the scheduler has yet to see it");
}

#[test]
fn a_refused_work_is_as_bad_as_the_copy_that_its_cluster_has_and_counts_against_a_move() {
    let refused = json!({"type": "Applied", "status": "False"});
    let binding = scheduled(json!({"clusters": [{"name": "a"}, {"name": "b"}]}), &json!({}));
    let down = Verdict::new(State::Degraded, "OOMKilled", "it crashes");
    let with = |own: &Verdict| [judged(work("a", &refused, Some(own))), copies(&["well", "down"]).remove(1)];

    let limping = Verdict { serving: true, ..down.clone() };
    assert_eq!(facts(&over_time(binding.clone(), &with(&limping), &[0], Some("a"))), [(State::Progressing, true)]);
    let verdicts = over_time(binding.clone(), &with(&down), &[0], Some("a"));
    assert!(verdicts[0].is_down());
    assert_eq!(verdicts[0].message, "it crashes; Karmada cannot apply the Work: denied");
    let stays: Vec<_> = failover::advise(&binding, &Markers::default(), &with(&down), |_| true, &[])
        .iter()
        .map(|advice| advice.stay)
        .collect();
    assert_eq!(stays, [Some(Stay::Refused), Some(Stay::AllFail)]);
    let missing = Verdict::new(State::Missing, "", "it is gone");
    assert_eq!(facts(&over_time(binding, &with(&missing), &[0], Some("a"))), [(State::Missing, false)]);
}

#[test]
fn a_refused_work_is_degraded_after_two_minutes_whatever_an_agents_clock_says() {
    let applied = json!({"type": "Applied", "status": "False", "lastTransitionTime": at(-3600)});
    let works = [judged(work("a", &applied, Some(&Verdict::new(State::Healthy, "", ""))))];
    let binding = scheduled(json!({"clusters": [{"name": "a"}]}), &json!({}));
    let verdicts = over_time(binding, &works, &[0, 119, 120], Some("a"));
    assert_eq!(facts(&verdicts), [(State::Progressing, true), (State::Progressing, true), (State::Degraded, true)]);
}
