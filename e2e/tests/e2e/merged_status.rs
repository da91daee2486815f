//! The merge of Kubernetes' own kinds, held against the API server's validation and spelling.

use std::time::SystemTime;

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_core::{Standing, State, StatusItem, Verdict, json};
use vitals_e2e::{Fleet, Kind};
use vitals_interpreter::{Call, Merging, merge};

const STEPS: usize = 15;

fn templates() -> Vec<Value> {
    let pod = json!({"containers": [{"name": "work", "image": "work"}]});
    let selector = json!({"matchLabels": {"app": "work"}});
    let pods = json!({"selector": selector, "template": {"metadata": {"labels": {"app": "work"}}, "spec": pod}});
    let mut job = json!({"template": {"spec": pod}});
    job["template"]["spec"]["restartPolicy"] = "Never".into();
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "merged"});
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let specs = [
        ("apps/v1", "Deployment", &pods),
        ("apps/v1", "ReplicaSet", &pods),
        ("apps/v1", "StatefulSet", &pods),
        ("apps/v1", "DaemonSet", &pods),
        ("batch/v1", "Job", &job),
        ("batch/v1", "CronJob", &json!({"schedule": "@daily", "jobTemplate": {"spec": job}})),
        ("v1", "Service", &json!({"type": "LoadBalancer", "ports": [{"port": 80}]})),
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

/// A copy in any state, with something for each of the kinds to read in its status.
fn copy(cluster: &str, random: &mut Rng) -> (StatusItem, Standing) {
    const COUNTS: &str = "replicas updatedReplicas readyReplicas availableReplicas unavailableReplicas currentReplicas \
        desiredReplicas desiredNumberScheduled numberAvailable currentHealthy disruptionsAllowed";
    let mut status: Value = COUNTS.split(' ').map(|field| (field, random.u8(..3))).collect();
    status["phase"] = random.choice(["Bound", "Pending"]).into();
    status["lastScheduleTime"] = "2026-01-01T00:00:00Z".into();
    status["loadBalancer"] = json!({"ingress": [{"ip": "192.0.2.1", "ipMode": "VIP"}]});
    let status = (random.u8(..5) > 0).then_some(status);
    let state = if random.bool() { State::Healthy } else { *random.choice(State::ALL).unwrap() };
    let item = StatusItem { cluster_name: cluster.into(), status, applied: true, ..StatusItem::default() };
    (item, Standing::new(cluster, Verdict::new(state, "", "so it says"), random.u8(..5) > 0))
}

#[test]
fn the_api_server_stores_each_merged_status_as_it_is() {
    let fleet = Fleet::lease();
    let mut random = Rng::with_seed(12);
    for template in templates() {
        let object = fleet.control_plane().apply(&template);
        for _ in 0..STEPS {
            let clusters = ["east", "west"].into_iter().take(random.usize(..=4));
            let (items, standings): (Vec<_>, Vec<_>) = clusters.map(|cluster| copy(cluster, &mut random)).unzip();
            let stored = object.get();
            let mut merging = Merging::new(&stored, &items, &standings);
            merging.divided = random.bool();
            let status = merge(&merging, &mut Call::at(SystemTime::now().try_into().unwrap()));
            object.set_status(status.clone());
            assert!(json::same(&object.status(), &status), "{}: {status} became {}", template["kind"], object.status());
        }
    }
}
