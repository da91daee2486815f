//! The templates of the drills. An image's tag sets the [`Behaviour`] of its pods.

use super::*;
use crate::scene::pods;

pub(super) const STATEFUL_SET: Kind = Kind::new("apps/v1", "StatefulSet");

pub(super) const CONTAINER: &str = "server";
pub(super) const MEMORY_LIMIT: &str = "64Mi";

pub(super) fn image(tag: &str) -> String {
    format!("registry.example.com/shop:{tag}")
}

pub(super) fn deployment(name: &str, replicas: i64, tag: &str) -> Value {
    replicated(DEPLOYMENT, name, replicas, tag)
}

pub(super) fn stateful_set(name: &str, replicas: i64, tag: &str) -> Value {
    replicated(STATEFUL_SET, name, replicas, tag)
}

pub(super) fn daemon_set(name: &str, tag: &str) -> Value {
    let mut daemon_set = replicated(Kind::new("apps/v1", "DaemonSet"), name, 0, tag);
    daemon_set["spec"].as_object_mut().unwrap().remove("replicas");
    daemon_set
}

pub(super) fn job(name: &str, restart_policy: &str, tag: &str) -> Value {
    let mut job = Kind::new("batch/v1", "Job").named(name);
    job["spec"]["template"]["spec"] = json!({"restartPolicy": restart_policy, "containers": containers(tag)});
    job
}

fn replicated(kind: Kind, name: &str, replicas: i64, tag: &str) -> Value {
    let mut workload = pods(kind, name, replicas);
    workload["spec"]["template"]["spec"]["containers"] = containers(tag);
    workload
}

fn containers(tag: &str) -> Value {
    json!([{"name": CONTAINER, "image": image(tag), "resources": {"limits": {"memory": MEMORY_LIMIT}}}])
}

pub(super) fn quota(namespace: &str, resource: &str, most: u32) -> Value {
    let mut quota = Kind::new("v1", "ResourceQuota").named("team");
    quota["metadata"]["namespace"] = json!(namespace);
    quota["spec"]["hard"] = json!({resource: most.to_string()});
    quota
}
