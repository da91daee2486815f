//! The merge of Kubernetes' own kinds, held against the API server's validation and spelling.

use std::time::SystemTime;

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_core::{CopyVerdict, Operation, State, StatusItem, Verdict, json};
use vitals_e2e::{Fleet, Kind, Object};
use vitals_interpreter::{Call, Interpreter, Limits, Merging, Registry, merge};

const STEPS: usize = 15;
const LONG_AGO: &str = "2026-01-01T00:00:00Z";

fn templates() -> Vec<Value> {
    let pod = json!({"containers": [{"name": "work", "image": "work"}]});
    let selector = json!({"matchLabels": {"app": "work"}});
    let pods = json!({"selector": selector, "template": {"metadata": {"labels": {"app": "work"}}, "spec": pod}});
    let mut job = json!({"template": {"spec": pod}});
    job["template"]["spec"]["restartPolicy"] = "Never".into();
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "merged"});
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let volume =
        json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}});
    let backend = json!({"service": {"name": "merged", "port": {"number": 80}}});
    let specs = [
        ("apps/v1", "Deployment", &pods),
        ("apps/v1", "ReplicaSet", &pods),
        ("apps/v1", "StatefulSet", &pods),
        ("apps/v1", "DaemonSet", &pods),
        ("batch/v1", "Job", &job),
        ("batch/v1", "CronJob", &json!({"schedule": "@daily", "jobTemplate": {"spec": job}})),
        ("v1", "Service", &json!({"type": "LoadBalancer", "ports": [{"port": 80}]})),
        ("networking.k8s.io/v1", "Ingress", &json!({"defaultBackend": backend})),
        ("v1", "PersistentVolume", &volume),
        ("v1", "PersistentVolumeClaim", &claim),
        ("policy/v1", "PodDisruptionBudget", &json!({"minAvailable": 1, "selector": selector})),
        ("autoscaling/v2", "HorizontalPodAutoscaler", &json!({"maxReplicas": 3, "scaleTargetRef": target})),
    ];
    let template = |(api_version, kind, spec): (&str, &str, &Value)| {
        let mut template = Kind::new(api_version, kind).named("merged");
        template["spec"] = spec.clone();
        template
    };
    specs.map(template).into()
}

fn pod(name: &str, restart_policy: &str) -> Value {
    let container = |name| json!([{"name": name, "image": "work"}]);
    let mut pod = Kind::new("v1", "Pod").named(name);
    pod["spec"] =
        json!({"restartPolicy": restart_policy, "initContainers": container("first"), "containers": container("work")});
    pod
}

fn container_statuses(name: &str, random: &mut Rng) -> Value {
    let states = [
        json!({"waiting": {"reason": "CrashLoopBackOff"}}),
        json!({"running": {"startedAt": LONG_AGO}}),
        json!({"terminated": {"exitCode": 0}}),
        json!({"terminated": {"exitCode": 1}}),
    ];
    json!([{
        "name": name, "image": "work", "imageID": "", "ready": random.bool(), "restartCount": random.u8(..3),
        "state": random.choice(states), "lastState": {},
    }])
}

/// A copy in any state, with something for each of the kinds to read in its status.
fn copy(cluster: &str, random: &mut Rng) -> (StatusItem, CopyVerdict) {
    const COUNTS: &str = "replicas updatedReplicas readyReplicas availableReplicas unavailableReplicas currentReplicas \
        desiredReplicas desiredNumberScheduled numberAvailable currentHealthy disruptionsAllowed";
    let mut status: Value = COUNTS.split(' ').map(|field| (field, random.u8(..3))).collect();
    status["phase"] = random.choice(["Bound", "Pending", "Running", "Running", "Succeeded"]).into();
    status["capacity"] = json!({"storage": random.choice(["1Gi", "2Gi"])});
    status["initContainerStatuses"] = container_statuses("first", random);
    status["containerStatuses"] = container_statuses("work", random);
    status["lastScheduleTime"] = LONG_AGO.into();
    status["loadBalancer"] = json!({"ingress": [{"hostname": format!("{cluster}.example.com")}]});
    let status = (random.u8(..5) > 0).then_some(status);
    let state = if random.bool() { State::Healthy } else { *random.choice(State::ALL).unwrap() };
    let item = StatusItem { cluster_name: cluster.into(), status, applied: true, ..StatusItem::default() };
    let reason = random.choice(["", "InsufficientPods", "FailedGetScale", "FailedGetResourceMetric"]).unwrap();
    (
        item,
        CopyVerdict {
            cluster: cluster.into(),
            verdict: Verdict::new(state, reason, "so it says"),
            current: random.u8(..5) > 0,
        },
    )
}

fn copies(random: &mut Rng) -> (Vec<StatusItem>, Vec<CopyVerdict>) {
    let clusters = ["east", "west"].into_iter().take(random.usize(..=4));
    clusters.map(|cluster| copy(cluster, random)).unzip()
}

fn call() -> Call {
    Call::at(SystemTime::now().try_into().unwrap())
}

/// Writes a status as Vitals does, only if it differs, and checks what the server has made of it.
fn assert_stored_as_it_is(object: &Object, mut status: Value) {
    if !json::same(&object.status(), &status) {
        object.set_status(status.clone());
    }
    let stored = object.status();
    // The server moves this time itself, with a volume's phase.
    if let Some(time) = stored.get("lastPhaseTransitionTime") {
        status["lastPhaseTransitionTime"] = time.clone();
    }
    assert!(json::same(&stored, &status), "{}: {status} became {stored}", object.path());
}

#[test]
fn the_api_server_stores_each_merged_status_as_it_is() {
    let fleet = Fleet::lease();
    let mut random = Rng::with_seed(12);
    let restart_policies = ["Always", "OnFailure", "Never"];
    let pods = restart_policies.map(|policy| pod(&format!("merged-{}", policy.to_lowercase()), policy));
    for template in templates().into_iter().chain(pods) {
        let object = fleet.control_plane().apply(&template);
        for _ in 0..STEPS {
            let (items, copy_verdicts) = copies(&mut random);
            let stored = object.get();
            let merging = Merging {
                template: &stored,
                items: &items,
                copy_verdicts: &copy_verdicts,
                schema: None,
                divided: random.bool(),
                beside_karmada: false,
            };
            assert_stored_as_it_is(&object, merge(&merging, &mut call()).unwrap());
        }
    }

    // With no policy, a Pod gets the containers of all its copies.
    let interpreter = Interpreter::new(Limits::default());
    let rule = Registry::default().rule(&vitals_core::Kind::new("v1", "Pod"), Operation::AggregateStatus);
    for policy in restart_policies {
        let object = fleet.control_plane().apply(&pod(&format!("aggregated-{}", policy.to_lowercase()), policy));
        for _ in 0..STEPS {
            let (items, _) = copies(&mut random);
            let status = interpreter.aggregate_status(&rule, &object.get(), &items, &mut call()).unwrap();
            assert_stored_as_it_is(&object, status);
        }
    }
}
