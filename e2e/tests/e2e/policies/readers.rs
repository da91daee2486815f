//! kubectl and Helm, pointed at the control plane, say of a template what they would say of its worst copy.

use std::fs;

use super::*;
use crate::outcome::Outcome;

/// The wait that is to pass has long, and the one that is to fail is short.
const AMPLE: &str = "--timeout=90s";
const BRIEF: &str = "--timeout=1s";

fn run(fleet: &Fleet, program: &str, line: &str) -> Output {
    let mut command = fleet.command(tool(program));
    Output::of(command.args(line.split(' ')).env("KUBECONFIG", fleet.control_plane().admin_kubeconfig()))
}

#[track_caller]
fn assert_fails(output: &Output, reason: &str) {
    assert!(output.code == 1 && output.stderr.contains(reason), "{reason}: {output:?}");
}

fn with_conditions(mut status: Value, holding: &str, reasons: [&str; 2]) -> Value {
    let condition = |(kind, reason)| {
        let time = "2026-01-01T00:00:00Z";
        json!({"type": kind, "status": holding, "reason": reason, "lastUpdateTime": time, "lastTransitionTime": time})
    };
    status["conditions"] = ["Available", "Progressing"].into_iter().zip(reasons).map(condition).collect();
    status
}

fn available(replicas: i64) -> Value {
    with_conditions(rolled_out(replicas), "True", ["MinimumReplicasAvailable", "NewReplicaSetAvailable"])
}

fn stalled(replicas: i64) -> Value {
    let counts = json!({"observedGeneration": 1, "replicas": replicas, "updatedReplicas": replicas, "unavailableReplicas": replicas});
    with_conditions(counts, "False", ["MinimumReplicasUnavailable", "ProgressDeadlineExceeded"])
}

/// Karmada's `workStatus` reflects a Deployment's counts and generations, and drops its conditions.
fn reflect_counts(deployment: &Workload) {
    for placement in deployment.placements() {
        let mut status = placement.member.status();
        status.as_object_mut().unwrap().remove("conditions");
        (status["generation"], status["resourceTemplateGeneration"]) = (json!(1), json!(1));
        let health = if status["availableReplicas"] == status["replicas"] { HEALTHY } else { UNHEALTHY };
        placement.report_as_karmada(health, &status);
    }
}

#[test]
fn beside_karmada_kubectl_wait_passes_only_while_both_members_are_sound() {
    let fleet = fleet_with_policies();
    let site = certificate(&fleet, "site");
    let web = fleet.schedule(&pods(DEPLOYMENT, "web", 3), Replicas::Divided([1, 2]), available);
    let karmada = |running: i64| {
        site.reflect_as_karmada(HEALTHY);
        reflect_counts(&web);
        web.collect_as_karmada();
        web.template.update_status(|status| {
            let conditions = status["conditions"].take();
            *status = rolled_out(3);
            (status["readyReplicas"], status["availableReplicas"]) = (json!(running), json!(running));
            (status["unavailableReplicas"], status["conditions"]) = (json!(3 - running), conditions);
        });
    };
    karmada(3);
    fleet.enact(Policy::for_everything("everything"));
    let _vitals = fleet.vitals().start();
    let waits = [(&site, "certificates.certs.example.com/site", "Ready"), (&web, "deployment/web", "Available")];
    let wait = |object, condition, timeout| {
        run(&fleet, "kubectl", &format!("wait {object} --for=condition={condition} {timeout}"))
    };
    for (_, object, condition) in waits {
        wait(object, condition, AMPLE).succeeded();
    }

    site.member(MEMBER2).set_status(expired());
    web.member(MEMBER2).set_status(stalled(2));
    karmada(1);
    for (workload, object, condition) in waits {
        workload.template.wait_for_condition(condition, "False");
        assert_fails(&wait(object, condition, BRIEF), "timed out");
        let message = wait_for_state(&workload.binding, DEGRADED);
        assert!(message.contains("member2: Degraded") && !message.contains(MEMBER1), "{message}");
    }
    fleet.assert_settled();
    assert_eq!(web.template.at("/status/readyReplicas"), 1, "the sums are Karmada's");
}

#[test]
fn in_place_of_binding_status_rollout_status_and_helm_follow_the_worst_copy_divided_or_duplicated() {
    let fleet = fleet_with_policies();
    let charts = tempfile::tempdir().unwrap();
    let releases =
        [("divided", Replicas::Divided([1, 2])), ("duplicated", Replicas::Duplicated)].map(|(name, replicas)| {
            // With Helm's marks on it already, a release adopts the template and leaves its generation alone.
            let mut template = pods(DEPLOYMENT, name, 3);
            template["metadata"]["labels"] = json!({"app.kubernetes.io/managed-by": "Helm"});
            template["metadata"]["annotations"] =
                json!({"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": "default"});
            let chart = charts.path().join(name);
            fs::create_dir_all(chart.join("templates")).unwrap();
            fs::write(chart.join("Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n")).unwrap();
            fs::write(chart.join("templates/deployment.yaml"), template.to_string()).unwrap();
            let deployment = fleet.schedule(&template, replicas, available);
            reflect_counts(&deployment);
            (name, chart, deployment)
        });
    fleet.enact(Policy::for_everything("everything"));
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").start();

    for (name, chart, deployment) in &releases {
        let rollout = || run(&fleet, "kubectl", &format!("rollout status deployment/{name} {AMPLE}"));
        let upgrade = |wait: &str| run(&fleet, "helm", &format!("upgrade --install {name} {} {wait}", chart.display()));
        let helm = || upgrade(&format!("--wait {AMPLE}"));
        rollout().succeeded();
        helm().succeeded();
        assert_eq!(deployment.template.at("/status/replicas"), 3, "{name}");
        // This is Helm 3's wait. It looks for ReplicaSets, which a control plane does not have.
        assert_fails(&upgrade(&format!("--wait=legacy {BRIEF}")), "context deadline exceeded");

        let member = deployment.member(MEMBER2);
        member.set_status(stalled(member.at("/spec/replicas").as_i64().unwrap()));
        reflect_counts(deployment);
        deployment.template.wait_for_condition("Progressing", "False");
        assert_fails(&rollout(), "exceeded its progress deadline");
        assert_fails(&helm(), "Failed");
    }
    fleet.assert_settled();
}

#[test]
fn the_merge_says_only_what_members_said_and_is_then_not_stale() {
    let fleet = fleet_with_policies();
    let web = fleet.schedule(&pods(DEPLOYMENT, "web", 3), Replicas::Duplicated, available);
    reflect_counts(&web);
    let job = fleet.propagate(&crate::job_status::job("once"), [Value::Null]);
    job.placements()[0].report_as_karmada(HEALTHY, &json!({"active": "two"}));
    let task = propagate_own_kind(&fleet, "Pod", &task_spec(), [task_status(true), task_status(false)]);
    let mut storage = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    storage["volumeName"] = "data".into();
    let bound = |size| json!({"phase": "Bound", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}});
    let claim = propagate_own_kind(&fleet, "PersistentVolumeClaim", &storage, [bound("2Gi"), bound("1Gi")]);
    let disk = json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}});
    let phase = json!({"phase": "Bound"});
    let volume = propagate_own_kind(&fleet, "PersistentVolume", &disk, [phase.clone(), phase]);
    let store = fleet.propagate(&pods(Kind::new("apps/v1", "StatefulSet"), "data", 1), [rolled_out(1), rolled_out(1)]);
    // Karmada reflects no `observedGeneration` of a StatefulSet.
    let mut reflected = rolled_out(1);
    reflected.as_object_mut().unwrap().remove("observedGeneration");
    reflected["generation"] = 1.into();
    reflected["resourceTemplateGeneration"] = 1.into();
    for placement in store.placements() {
        placement.report_as_karmada(HEALTHY, &reflected);
    }
    fleet.enact(Policy::for_everything("everything"));
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").start();

    assert_mentions(&job.template.wait_for_event("AggregateStatusFailed"), &[MEMBER1, "active is not a whole number"]);
    task.template.wait_for("/status/phase", "Running");
    claim.template.wait_for("/status/phase", "Bound");
    volume.template.wait_for("/status/phase", "Bound");
    let columns = |object: &str| {
        let line = run(&fleet, "kubectl", &format!("get {object} --no-headers")).succeeded();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_mentions(&columns("pod/data"), &["1/1 Running 2"]);
    assert_mentions(&columns("pvc/data"), &["Bound data 1Gi RWO"]);

    // A rolling update in one member.
    web.template.wait_for_condition("Available", "True");
    let history = web.template.history();
    web.member(MEMBER2).update_status(|status| {
        status["replicas"] = 4.into();
        status["updatedReplicas"] = 1.into();
        status["conditions"][1]["reason"] = "ReplicaSetUpdated".into();
    });
    reflect_counts(&web);
    web.template.wait_for("/status/conditions/1/reason", "ReplicaSetUpdated");
    run(&fleet, "kubectl", &format!("wait deployment/web --for=condition=Available {AMPLE}")).succeeded();
    assert_eq!(history.values("/status/conditions/0/status"), ["True"]);

    // The template asks for 5, and the scheduler leaves each member at 3.
    web.edit(|spec| spec["replicas"] = 5.into());
    for placement in web.placements() {
        let mut status = available(3);
        status["observedGeneration"] = placement.member.at("/metadata/generation");
        placement.member.set_status(status);
    }
    reflect_counts(&web);
    web.template.wait_for("/status/updatedReplicas", 3);
    fleet.assert_settled();
    assert_eq!(web.template.at("/status/readyReplicas"), 3);
    assert_fails(&run(&fleet, "kubectl", &format!("rollout status deployment/web {BRIEF}")), "timed out");

    let stale = fleet.cli(["status", "-A", "--stale"]).stdout;
    assert!(!stale.contains("/data"), "{stale}");
    assert_mentions(&fleet.cli(["status", "-A"]).stdout, &["/data"]);
}

/// An object named `data`, with its members' statuses reflected as Karmada does.
fn propagate_own_kind(fleet: &Fleet, kind: &str, spec: &Value, statuses: [Value; 2]) -> Workload {
    let mut template = Kind::new("v1", kind).named("data");
    template["spec"] = spec.clone();
    let workload = fleet.propagate(&template, statuses);
    workload.reflect_as_karmada(HEALTHY);
    workload
}

fn task_spec() -> Value {
    json!({"restartPolicy": "Never", "containers": [{"name": "work", "image": "work"}]})
}

fn task_status(succeeded: bool) -> Value {
    let state = if succeeded { json!({"terminated": {"exitCode": 0}}) } else { json!({"running": {}}) };
    json!({
        "phase": if succeeded { "Succeeded" } else { "Running" },
        "conditions": [{"type": "Ready", "status": if succeeded { "False" } else { "True" }}],
        "containerStatuses": [{"name": "work", "image": "work", "ready": !succeeded, "restartCount": 2, "state": state}],
    })
}
