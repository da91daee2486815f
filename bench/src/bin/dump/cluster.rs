//! What `kubectl get all,events` shows of one application.

use serde_json::{Value, json};

const PODS: usize = 3;
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// A Deployment, its `ReplicaSet` and its pods, with an Event for each pod.
pub(crate) fn application(number: usize, fails: bool) -> Vec<Value> {
    let name = format!("application-{number}");
    let namespace = format!("team-{}", number % 200);
    let ready = if fails { 0 } else { PODS };
    let workload = |kind: &str, name: &str| {
        json!({
            "apiVersion": "apps/v1", "kind": kind, "metadata": metadata(&namespace, name),
            "spec": {"replicas": PODS, "template": {"spec": pod_spec(name)}},
            "status": {
                "observedGeneration": 1, "replicas": PODS, "updatedReplicas": PODS,
                "readyReplicas": ready, "availableReplicas": ready,
            },
        })
    };
    let mut deployment = workload("Deployment", &name);
    let set_name = format!("{name}-5d8f7c9b64");
    deployment["status"]["conditions"] = json!([{
        "type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable",
        "message": format!("ReplicaSet \"{set_name}\" has successfully progressed."),
    }]);
    let mut replica_set = workload("ReplicaSet", &set_name);
    replica_set["metadata"]["ownerReferences"] = json!([reference(&deployment)]);
    let owners = json!([reference(&replica_set)]);

    let mut objects = vec![deployment, replica_set];
    for ordinal in 0..PODS {
        let pod_name = format!("{set_name}-{ordinal:05}");
        let mut pod = json!({
            "apiVersion": "v1", "kind": "Pod", "metadata": metadata(&namespace, &pod_name),
            "spec": pod_spec(&name), "status": pod_status(fails),
        });
        pod["metadata"]["ownerReferences"] = owners.clone();
        let event = json!({
            "apiVersion": "v1", "kind": "Event", "metadata": metadata(&namespace, &format!("{pod_name}.17a2b3c4d5e6f708")),
            "involvedObject": reference(&pod), "lastTimestamp": LONG_AGO, "source": {"component": "kubelet"},
            "type": if fails { "Warning" } else { "Normal" },
            "reason": if fails { "Unhealthy" } else { "Started" },
            "message": if fails { "Liveness probe failed: connection refused" } else { "Started container app" },
        });
        objects.extend([pod, event]);
    }
    objects
}

fn metadata(namespace: &str, name: &str) -> Value {
    json!({
        "namespace": namespace, "name": name, "uid": format!("uid-of-{name}"), "generation": 1,
        "creationTimestamp": LONG_AGO, "resourceVersion": "123456789",
        "labels": {"app.kubernetes.io/name": name, "pod-template-hash": "5d8f7c9b64"},
        "annotations": {"deployment.kubernetes.io/revision": "1"},
    })
}

fn reference(object: &Value) -> Value {
    let metadata = &object["metadata"];
    json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": metadata["name"], "uid": metadata["uid"]})
}

fn pod_spec(name: &str) -> Value {
    let variable =
        |number| json!({"name": format!("SETTING_{number}"), "value": format!("{name}.example.com:{number}")});
    let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 10, "failureThreshold": 3});
    json!({
        "containers": [{
            "name": "app", "image": format!("registry.example.com/{name}:1.2.3"),
            "env": (0..20).map(variable).collect::<Value>(),
            "livenessProbe": probe, "readinessProbe": probe,
            "resources": {"limits": {"memory": "512Mi"}, "requests": {"cpu": "100m", "memory": "256Mi"}},
        }],
        "restartPolicy": "Always", "serviceAccountName": name, "terminationGracePeriodSeconds": 30,
    })
}

fn pod_status(fails: bool) -> Value {
    let ready = if fails { "False" } else { "True" };
    let condition = |name: &str, status: &str| json!({"type": name, "status": status, "lastTransitionTime": LONG_AGO});
    let container = if fails {
        json!({
            "name": "app", "ready": false, "restartCount": 9,
            "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 137}},
        })
    } else {
        json!({"name": "app", "ready": true, "restartCount": 0, "state": {"running": {"startedAt": LONG_AGO}}})
    };
    json!({
        "phase": "Running", "startTime": LONG_AGO, "containerStatuses": [container],
        "conditions": [
            condition("Initialized", "True"), condition("Ready", ready),
            condition("ContainersReady", ready), condition("PodScheduled", "True"),
        ],
    })
}
