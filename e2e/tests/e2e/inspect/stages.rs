//! `wait` as the gate of one stage, and what else it lets pass.

use super::*;
use crate::policies::{expired, wait_for_state};

fn code(fleet: &Fleet, line: &str) -> i32 {
    fleet.cli(line.split(' ').chain(["--timeout=0"])).code
}

#[test]
fn a_stage_passes_while_the_next_is_held_and_explain_says_what_runs_where() {
    let fleet = fleet_with_policies();
    fleet.cluster(MEMBER1).update(|cluster| cluster["metadata"]["labels"] = json!({"stage": "canary"}));
    let mut template = of_app(CERTIFICATE.named("web"), "shop");
    template["spec"] = json!({"image": "web:1"});
    let web = fleet.propagate(&template, [issued(), issued()]);
    let local = fleet.propagate(&of_app(CERTIFICATE.named("local"), "shop"), [issued()]);
    fleet.enact(Policy::new("all", &[CERTIFICATE]));
    let _vitals = fleet.vitals().start();
    wait_for_state(&web.binding, "Healthy");
    web.member(MEMBER1).set_status(expired());
    wait_for_state(&web.binding, "Degraded");
    web.member(MEMBER1).set_status(issued());
    wait_for_state(&web.binding, "Healthy");
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 0, "one template is no part of that stage");
    let eviction =
        json!({"fromCluster": MEMBER2, "purgeMode": "Directly", "reason": "ApplicationFailure", "producer": "test"});
    local.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([eviction]));
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 1, "it has failed out of that stage");
    local.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([]));
    assert_eq!(code(&fleet, "wait certificate/local --cluster member2"), 1);
    assert_eq!(code(&fleet, "wait certificates -l app.kubernetes.io/instance --cluster member1,member2"), 0);
    for line in
        ["wait --app shop --cluster member3", "wait --app shop --cluster-selector a=b", "wait --app shop --cluster="]
    {
        assert_eq!(code(&fleet, line), 2, "{line}");
    }

    web.work(MEMBER2).update(|work| {
        work["spec"]["suspendDispatching"] = json!(true);
        let overrides = json!([{"policyName": "mirror", "overriders": {}}]).to_string();
        work["metadata"]["annotations"]["policy.karmada.io/applied-overrides"] = json!(overrides);
    });
    web.template.update(|template| template["spec"]["image"] = json!("web:2"));
    web.render_works();
    let canary = start(&fleet, "wait --app shop --cluster-selector stage=canary", "member1: Progressing");
    web.member(MEMBER1).update(|copy| {
        copy["spec"]["image"] = json!("web:2");
        copy["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] = json!("2");
    });
    web.member(MEMBER1).update_status(|status| status["conditions"][0]["observedGeneration"] = json!(2));
    ends(&canary, 0, &["2 templates are Healthy in 1 cluster"]);
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 1, "a held copy is Suspended, and not by its spec");

    wait_for_state(&web.binding, "Suspended");
    let explain = "explain certificate/web -o json";
    let by_admin = parsed(&run(&fleet, explain))["revisions"].clone();
    let [first, second] = [1, 2].map(|number| json!({"generation": number, "images": [format!("web:{number}")]}));
    let held = json!({
        "wanted": second, "running": first, "overrides": ["mirror"], "dispatchSuspended": true,
    });
    assert_eq!(by_admin[MEMBER2], held);
    assert_eq!(
        (&by_admin[MEMBER1]["running"], &by_admin[MEMBER1]["lastFailure"]["reason"]),
        (&second, &json!("Expired"))
    );
    assert_eq!(by_admin[MEMBER1]["previous"]["images"], first["images"]);
    let viewer = fleet.viewer("default");
    let view = |line: &str| Output::of(fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", &viewer));
    let revisions = |explained: String| parsed(&explained)["revisions"].clone();
    eventually("a viewer to see the same", || revisions(view(explain).succeeded()) == revisions(run(&fleet, explain)));
    assert_mentions(&view("wait --app shop --cluster member1").succeeded(), &["2 templates are Healthy"]);
    assert_eq!(view("wait --app shop --timeout 0").code, 1);
    fleet.assert_at_rest();
}

#[test]
fn a_stable_spell_outlasts_the_timeout_and_a_failure_within_it_ends_the_wait() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&CERTIFICATE.named("web"), [issued(), issued()]);
    let began = std::time::Instant::now();
    run(&fleet, "wait certificate/web --timeout 0 --stable-for 2s");
    assert!(began.elapsed().as_secs() >= 2);

    let waiting = start(&fleet, "wait certificate/web --stable-for 1h", "it has yet to stay so for 1h");
    web.member(MEMBER2).set_status(expired());
    ends(&waiting, 1, &["is Degraded", "certificate expired"]);
    assert_eq!(waiting.log().matches("yet to stay").count(), 1, "{}", waiting.log());
}

#[test]
fn an_object_passes_if_it_is_suspended_as_it_asks_and_not_if_it_has_paused_by_itself() {
    let fleet = Fleet::lease();
    let paused = || [json!({"phase": "Paused"})];
    let mut asking = WIDGET.named("asking");
    asking["spec"] = json!({"suspend": true});
    fleet.propagate(&asking, paused());
    fleet.propagate(&WIDGET.named("canary"), paused());
    assert_mentions(&run(&fleet, "wait widget/asking"), &["is Suspended in 1 cluster"]);
    let waited = fleet.cli(["wait", "widget/canary", "--timeout=0"]);
    assert!(waited.code == 1 && waited.stderr.contains("Suspended"), "{waited:?}");
}

/// The status of a Job that has succeeded, and of one that has failed.
fn job_endings() -> [Value; 2] {
    let time = "2026-01-01T00:00:00Z";
    let ended = |types: [&str; 2]| {
        let conditions = types.map(|name| json!({"type": name, "status": "True", "lastTransitionTime": time}));
        json!({"startTime": time, "conditions": conditions})
    };
    let mut succeeded = ended(["SuccessCriteriaMet", "Complete"]);
    succeeded["completionTime"] = json!(time);
    [succeeded, ended(["FailureTarget", "Failed"])]
}

fn job_with_ttl(name: &str) -> Value {
    let mut template = Kind::new("batch/v1", "Job").named(name);
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate:1"}]});
    template["spec"] = json!({"ttlSecondsAfterFinished": 0, "template": {"spec": pod}});
    template
}

/// Gives a Job that is waited for its last status, and deletes it at once.
fn end_job(fleet: &Fleet, job: &Workload, name: &'static str, status: Value) {
    let its_watch = || Requests::verb(Verb::Watch).to("jobs").matching(move |watch| watch.uri.contains(name));
    eventually("the Job to be watched", || !fleet.control_plane().proxy().requests(its_watch()).is_empty());
    job.template.set_status(status);
    job.template.delete();
}

#[test]
fn a_job_that_is_deleted_as_soon_as_it_has_ended_counts_as_that_end() {
    let fleet = Fleet::lease();
    let [succeeded, failed] = job_endings();
    for (name, status, exit_code, words) in [
        ("succeeds", succeeded, 0, "it succeeded, and has been deleted"),
        ("fails", failed, 1, "it failed, and has been deleted"),
        ("runs", json!({"startTime": "2026-01-01T00:00:00Z"}), 2, "was deleted"),
    ] {
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        let waiting = start(&fleet, &format!("wait job/{name}"), "Progressing");
        end_job(&fleet, &job, name, status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn a_job_that_is_deleted_passes_the_application_that_requires_it_only_by_success() {
    let fleet = Fleet::lease();
    let [succeeded, failed] = job_endings();
    for (name, status, exit_code, words) in [
        ("succeeds", succeeded, 0, "it succeeded, and has been deleted"),
        ("fails", failed, 1, "it failed, and has been deleted"),
        ("runs", json!({"startTime": "2026-01-01T00:00:00Z"}), 2, "runs was deleted"),
    ] {
        let web = fleet.propagate(&of_app(CERTIFICATE.named(name), name), [issued()]);
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        job.require_by(&web);
        let waiting = start(&fleet, &format!("wait --app {name}"), "Progressing");
        end_job(&fleet, &job, name, status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn a_required_job_that_loses_its_binding_is_waited_for_until_it_has_ended() {
    let fleet = Fleet::lease();
    let [succeeded, failed] = job_endings();
    for (name, status, exit_code, words) in [
        ("succeeds", succeeded, 0, "it succeeded, and has lost its binding"),
        ("fails", failed, 1, "it failed, and has lost its binding"),
    ] {
        let web = fleet.propagate(&of_app(CERTIFICATE.named(name), name), [issued()]);
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        job.require_by(&web);
        let waiting = start(&fleet, &format!("wait --app {name}"), "Progressing");
        job.binding.delete();
        says(&waiting, "it lost its binding before it was seen to succeed");
        job.template.set_status(status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn an_unreadable_job_that_was_deleted_before_the_wait_is_passed_over_once_its_binding_has_gone() {
    let fleet = fleet_with_policies();
    let web = fleet.propagate(&of_app(CERTIFICATE.named("web"), "shop"), [issued()]);
    let job = fleet.propagate(&of_app(job_with_ttl("hook"), "shop"), [Value::Null]);
    fleet.enact(Policy::new("all", &[CERTIFICATE, Kind::new("batch/v1", "Job")]));
    let _vitals = fleet.vitals().start();
    wait_for_state(&web.binding, "Healthy");
    wait_for_state(&job.binding, "Progressing");
    job.binding.update(|binding| binding["metadata"]["finalizers"] = json!(["example.com/lingers"]));
    job.binding.delete();
    job.template.delete();
    let _fault = fleet.control_plane().proxy().inject(Requests::all().to("jobs"), Fault::Status(403));
    let waiting = start(&fleet, "wait --app shop", "job.batch/hook");
    job.binding.update(|binding| binding["metadata"]["finalizers"] = json!([]));
    ends(&waiting, 0, &["no longer belongs to the application"]);
}

#[test]
fn a_deleted_job_passes_a_stage_only_if_it_was_last_seen_there() {
    let fleet = Fleet::lease();
    let [succeeded, _] = job_endings();
    let begin = |name| {
        let job = fleet.propagate(&of_app(job_with_ttl(name), name), [Value::Null, Value::Null]);
        (job, start(&fleet, &format!("wait --app {name} --cluster member1"), "Progressing"))
    };
    let (job, waiting) = begin("stays");
    end_job(&fleet, &job, "stays", succeeded.clone());
    ends(&waiting, 0, &["it succeeded, and has been deleted"]);

    let (job, waiting) = begin("leaves");
    job.binding.update(|binding| binding["spec"]["clusters"] = json!([{"name": MEMBER2}]));
    job.work(MEMBER1).delete();
    says(&waiting, "not scheduled to member1");
    end_job(&fleet, &job, "leaves", succeeded);
    ends(&waiting, 2, &["was not seen to succeed in the chosen clusters"]);
}

#[test]
fn twelve_objects_that_fare_alike_take_a_line_for_each_change_and_one_for_each_note() {
    let fleet = Fleet::lease();
    let sound = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    fleet.copy(&fleet.propagate(&of_app(WIDGET.named("original"), "shop"), [sound.clone(), sound]), 11);
    let waited = fleet.cli(["wait", "--app=shop"]);
    assert_eq!(waited.stderr.matches("no more can be told").count(), 1, "{waited:?}");
    let log = waited.succeeded();
    assert_eq!(log.lines().count(), 2, "{log}");
    assert_mentions(&log, &["original-11", "in member1, member2: Healthy", "12 templates are Healthy in 2 clusters"]);
}
