//! What must hold at the end of every test.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::{
    fleet::{Fleet, execution_namespace},
    kinds::{BINDING, CLUSTER_BINDING, WORK},
    object::{condition, entries},
    proxy::{Request, Requests, Verb},
    wait::retry,
    workload::{binding_key, identifier},
};

/// A pause of this length means that Vitals has done what the test last asked. It outlasts Karmada's grace.
const LULL: Duration = Duration::from_millis(1500);
/// How long the writes may take to reach that pause.
const DRAIN: Duration = Duration::from_secs(20);
/// How long the fleet is then watched.
const REST: Duration = Duration::from_millis(2500);

impl Fleet {
    /// Every write that Vitals has attempted on the control plane, Events included and Leases aside.
    pub fn writes(&self) -> Vec<Request> {
        self.control_plane().proxy().requests(Requests::writes())
    }

    /// How many writes Vitals has attempted to one resource, such as `works`.
    pub fn writes_to(&self, resource: &str) -> usize {
        self.control_plane().proxy().requests(Requests::writes().to(resource)).len()
    }

    /// Waits for the writes in progress to end, and checks that no more follow. Also checks that no write so far went
    /// to a member, changed anything but a status, or lacked a version guard.
    #[track_caller]
    pub fn assert_at_rest(&self) {
        let start = Instant::now();
        let settled = retry(DRAIN, || {
            let writes = self.writes();
            if writes.last().map_or(start, |last| last.at.max(start)).elapsed() >= LULL {
                Ok(writes.len())
            } else {
                Err(format!("the writes do not stop; the last were:{}", listing(writes.iter().rev().take(10))))
            }
        });
        thread::sleep(REST);
        let writes = self.writes();
        assert!(writes.len() == settled, "written at rest:{}", listing(&writes[settled..]));

        let unsafe_writes: Vec<_> =
            writes.iter().filter(|write| !is_bookkeeping(write) && !is_guarded_status(write)).collect();
        assert!(unsafe_writes.is_empty(), "not a status under a version guard:{}", listing(unsafe_writes));
        for member in self.members() {
            let writes = member.proxy().requests(Requests::all().matching(Request::is_write));
            assert!(writes.is_empty(), "written to {}:{}", member.name(), listing(&writes));
        }
    }

    /// Checks that every Work's status describes its manifest, and that every binding's status is what its Works give.
    /// It is for tests in which something, Vitals or the test, does all the work of `bindingStatus`.
    #[track_caller]
    pub fn assert_consistent(&self) {
        let mut works = self.control_plane().list(WORK);
        works.sort_by_key(|work| work["metadata"]["namespace"].to_string());
        for work in &works {
            check_work(work);
        }
        for binding in [BINDING, CLUSTER_BINDING].into_iter().flat_map(|kind| self.control_plane().list(kind)) {
            let label = binding_key(&binding, "permanent-id");
            let own = works.iter().filter(|work| {
                work["metadata"]["labels"][&label] == binding["metadata"]["labels"][&label]
                    && work["metadata"]["deletionTimestamp"].is_null()
            });
            check_binding(&binding, &own.collect::<Vec<_>>());
        }
    }

    /// [`Self::assert_at_rest`], then [`Self::assert_consistent`].
    #[track_caller]
    pub fn assert_settled(&self) {
        self.assert_at_rest();
        self.assert_consistent();
    }
}

fn listing<'a>(requests: impl IntoIterator<Item = &'a Request>) -> String {
    requests.into_iter().flat_map(|request| ["\n  ".to_owned(), request.to_string()]).collect()
}

fn is_bookkeeping(write: &Request) -> bool {
    let is_record = write.body["metadata"]["name"].as_str().is_some_and(|name| name.ends_with("-kinds"));
    let is_own_status = write.resource == "statuspolicies" && write.subresource == "status";
    is_own_status || write.resource == "events" || (write.resource == "configmaps" && is_record)
}

fn is_guarded_status(write: &Request) -> bool {
    let paths =
        || entries(&write.body).iter().map(|step| (step["op"] == "test", step["path"].as_str().unwrap_or_default()));
    let is_guard = |path| ["/metadata/resourceVersion", "/metadata/uid"].contains(&path);
    write.verb == Verb::Patch
        && paths().any(|(_, path)| path == "/metadata/resourceVersion")
        && paths().all(|(test, path)| test || is_guard(path) || path == "/status" || path.starts_with("/status/"))
}

#[track_caller]
fn check_work(work: &Value) {
    let manifests = entries(&work["spec"]["workload"]["manifests"]);
    for entry in entries(&work["status"]["manifestStatuses"]) {
        let described =
            manifests.iter().enumerate().any(|(at, manifest)| entry["identifier"] == identifier(manifest, at));
        assert!(described, "a status names no manifest of {work}");
        assert!(
            ["Healthy", "Unhealthy", "Unknown"].iter().any(|health| entry["health"] == *health),
            "no health in {work}"
        );
    }
}

#[track_caller]
fn check_binding(binding: &Value, works: &[&Value]) {
    let (name, items) = (&binding["metadata"]["name"], entries(&binding["status"]["aggregatedStatus"]));
    assert_eq!(items.len(), works.len(), "binding {name} has one item for each Work");
    for (item, work) in items.iter().zip(works) {
        let cluster = item["clusterName"].as_str().unwrap_or_default();
        assert_eq!(work["metadata"]["namespace"], execution_namespace(cluster), "binding {name} is in cluster order");
        let applied = condition(work, "Applied")["status"] == "True";
        let entry = if applied { &work["status"]["manifestStatuses"][0] } else { &Value::Null };
        assert_eq!(item["applied"] == true, applied, "applied, of {name} in {cluster}");
        assert_eq!(item["health"], entry["health"].as_str().unwrap_or("Unknown"), "health of {name} in {cluster}");
        assert_eq!(item["status"], entry["status"], "status of {name} in {cluster}");
    }
    assert_eq!(condition(binding, "Scheduled")["status"], "True", "binding {name} keeps the scheduler's condition");
    if condition(binding, "FullyApplied")["status"] == "True" {
        let applied = |cluster: &Value| {
            items.iter().any(|item| item["clusterName"] == cluster["name"] && item["applied"] == true)
        };
        assert!(entries(&binding["spec"]["clusters"]).iter().all(applied), "binding {name} is not fully applied");
    }
}
