//! Listing containers in a Pod template's status, so that the API server accepts the write.
//!
//! It refuses a status in which a container that had terminated has not, unless the spec lets a container of that name
//! restart. On a template that does happen: another cluster's copy starts, or the copy is made again. The server matches
//! containers by name alone, so a list then changes between its usual names and `CLUSTER/NAME`.

use serde_json::{Map, Value};
use vitals_core::json;

use super::read;

/// Each list in the status, with the list in the spec that it is about.
const LISTS: [(&str, &str); 2] = [("containerStatuses", "containers"), ("initContainerStatuses", "initContainers")];

/// One container of one copy.
pub(crate) struct Entry {
    /// What the template shows of it, under its usual name.
    shown: Value,
    qualified_name: String,
}

impl Entry {
    /// An entry that is `shown` for a `container`'s status in this cluster. `shown` is an object.
    pub(crate) fn new(cluster: &str, container: &Value, shown: Value) -> Self {
        Self { shown, qualified_name: format!("{cluster}/{}", read::text(&container["name"])) }
    }
}

/// The `status`, with the `entries` for each list of containers.
pub(crate) fn add(status: &Value, template: &Value, entries: impl Fn(&str) -> Vec<Entry>) -> Value {
    let stored = &template["status"];
    let mut as_named_before = status.as_object().cloned().unwrap_or_default();
    let mut renamed = Map::new();
    for (list, declared) in LISTS {
        let entries = entries(list);
        if entries.is_empty() {
            continue;
        }
        let before = read::list(&stored[list]);
        let is_qualified = before.iter().any(|container| read::text(&container["name"]).contains('/'));
        let after = named(&entries, is_qualified);
        if is_refused(before, &after, &template["spec"], declared) {
            renamed.insert(list.to_owned(), named(&entries, !is_qualified).into());
        }
        as_named_before.insert(list.to_owned(), after.into());
    }
    // What is stored already needs no write, so nothing is refused.
    if !json::same(&as_named_before.clone().into(), stored) {
        as_named_before.extend(renamed);
    }
    as_named_before.into()
}

fn named(entries: &[Entry], qualified: bool) -> Vec<Value> {
    let name = |entry: &Entry| {
        let mut shown = entry.shown.clone();
        if qualified {
            shown["name"] = entry.qualified_name.as_str().into();
        }
        shown
    };
    entries.iter().map(name).collect()
}

/// Whether any of Kubernetes 1.25 to 1.35 would refuse this change of a list.
fn is_refused(before: &[Value], after: &[Value], spec: &Value, declared: &str) -> bool {
    let has_terminated = |container: &Value| container["state"]["terminated"].is_object();
    let runs_again = |old: &Value| after.iter().any(|new| new["name"] == old["name"] && !has_terminated(new));
    before.iter().any(|old| has_terminated(old) && runs_again(old) && !may_restart(old, spec, declared))
}

/// Old servers go by the Pod's policy. New ones look the container up in the spec, and go by its own.
fn may_restart(terminated: &Value, spec: &Value, declared: &str) -> bool {
    let allows = |policy: &Value| match policy.as_str() {
        None | Some("Always") => true,
        Some("OnFailure") => terminated["state"]["terminated"]["exitCode"].as_i64().is_some_and(|code| code != 0),
        Some(_) => false,
    };
    let container = read::list(&spec[declared]).iter().find(|container| container["name"] == terminated["name"]);
    allows(&spec["restartPolicy"]) && container.is_some_and(|container| allows(&container["restartPolicy"]))
}
