//! Listing containers in a Pod template's status, so that the API server accepts the write.
//!
//! The server refuses a status in which a container that had terminated has not, unless the spec lets a container of
//! that name restart. On a template that does happen: another cluster's copy starts, or the copy is made again. The server
//! matches containers by name alone, so a list then changes between its usual names and `CLUSTER/NAME`.

use serde_json::{Map, Value};
use vitals_core::json;

use crate::status::read;

/// A list of containers in a Pod's status, with the list in the spec that it is about.
struct ContainerList {
    in_status: &'static str,
    in_spec: &'static str,
}

const LISTS: [ContainerList; 2] = [
    ContainerList { in_status: "containerStatuses", in_spec: "containers" },
    ContainerList { in_status: "initContainerStatuses", in_spec: "initContainers" },
];

/// One container of one copy.
pub(crate) struct ListedContainer {
    /// The object that the template shows for it, under its usual name.
    shown: Value,
    name_with_cluster: String,
}

impl ListedContainer {
    /// The container with this `status` in this cluster. `shown` must be an object.
    pub(crate) fn new(cluster: &str, status: &Value, shown: Value) -> Self {
        Self { shown, name_with_cluster: format!("{cluster}/{}", read::text(&status["name"])) }
    }
}

#[derive(Clone, Copy)]
enum Naming {
    Usual,
    WithCluster,
}

impl Naming {
    fn of(list: &[Value]) -> Self {
        let has_cluster = list.iter().any(|container| read::text(&container["name"]).contains('/'));
        if has_cluster { Self::WithCluster } else { Self::Usual }
    }

    fn other(self) -> Self {
        match self {
            Self::Usual => Self::WithCluster,
            Self::WithCluster => Self::Usual,
        }
    }

    fn list(self, containers: &[ListedContainer]) -> Vec<Value> {
        let mut list = Vec::new();
        for container in containers {
            let mut shown = container.shown.clone();
            if matches!(self, Self::WithCluster) {
                shown["name"] = container.name_with_cluster.as_str().into();
            }
            list.push(shown);
        }
        list
    }
}

/// The `status`, with the containers that `containers_in` gives for each of its lists.
pub(crate) fn add(status: &Value, template: &Value, containers_in: impl Fn(&str) -> Vec<ListedContainer>) -> Value {
    let stored = &template["status"];
    let mut status = status.as_object().cloned().unwrap_or_default();
    let mut renamed = Map::new();
    for list in &LISTS {
        let containers = containers_in(list.in_status);
        if containers.is_empty() {
            continue;
        }
        let before = read::list(&stored[list.in_status]);
        let naming = Naming::of(before);
        let after = naming.list(&containers);
        if is_refused(before, &after, &template["spec"], list) {
            renamed.insert(list.in_status.to_owned(), naming.other().list(&containers).into());
        }
        status.insert(list.in_status.to_owned(), after.into());
    }
    // What is stored already needs no write, so nothing is refused.
    if !json::same(&status.clone().into(), stored) {
        status.extend(renamed);
    }
    status.into()
}

/// Whether any of Kubernetes 1.25 to 1.35 would refuse this change of a list.
fn is_refused(before: &[Value], after: &[Value], spec: &Value, list: &ContainerList) -> bool {
    let has_terminated = |container: &Value| container["state"]["terminated"].is_object();
    let runs_again = |old: &Value| after.iter().any(|new| new["name"] == old["name"] && !has_terminated(new));
    before.iter().any(|old| has_terminated(old) && runs_again(old) && !may_restart(old, spec, list))
}

/// Old servers go by the Pod's policy. New ones look the container up in the spec, and go by its own.
fn may_restart(terminated: &Value, spec: &Value, list: &ContainerList) -> bool {
    let has_failed = terminated["state"]["terminated"]["exitCode"].as_i64().is_some_and(|code| code != 0);
    let allows = |policy: &Value| match policy.as_str() {
        None | Some("Always") => true,
        Some("OnFailure") => has_failed,
        Some(_) => false,
    };
    let container = read::list(&spec[list.in_spec]).iter().find(|container| container["name"] == terminated["name"]);
    allows(&spec["restartPolicy"]) && container.is_some_and(|container| allows(&container["restartPolicy"]))
}
