//! One pod on a node, and the requests that keep the API server told of it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Behaviour,
    container::{Container, Exit, RestartPolicy, Stage},
    report::{self, Report, Warning},
};
use crate::{api::Refusal, server::Server};

pub(super) struct Pod {
    server: Server,
    /// As it was when it was bound.
    object: Value,
    container: Container,
    admitted: Timestamp,
    events: BTreeMap<Warning, Posted>,
}

/// An Event. A warning that recurs raises its count.
struct Posted {
    name: String,
    count: u32,
}

impl Pod {
    pub(super) fn admit(server: &Server, object: Value, now: Timestamp) -> Self {
        let policy = match object["spec"]["restartPolicy"].as_str() {
            Some("Never") => RestartPolicy::Never,
            Some("OnFailure") => RestartPolicy::OnFailure,
            _ => RestartPolicy::Always,
        };
        let container = Container::new(policy, now);
        Self { server: server.clone(), object, container, admitted: now, events: BTreeMap::new() }
    }

    pub(super) fn name(&self) -> &str {
        self.metadata("name")
    }

    pub(super) fn image(&self) -> &str {
        report::image(&self.object)
    }

    /// Moves the container on by a stage, if one is due.
    pub(super) fn sync(&mut self, behaviour: Behaviour, now: Timestamp) {
        let Some(stage) = self.container.next(behaviour) else { return };
        if self.container.stage == Stage::Creating {
            self.write_status();
        }
        self.enter(stage, behaviour, now);
    }

    pub(super) fn evict(&mut self, now: Timestamp) {
        self.enter(Stage::Exited(Exit::Evicted), Behaviour::Sound, now);
    }

    /// Stops a pod that is being deleted, and ends its grace period.
    pub(super) fn remove(mut self, now: Timestamp) {
        let had_ended = self.object["status"]["phase"] == "Succeeded" || self.object["status"]["phase"] == "Failed";
        if !had_ended && !self.container.has_ended() {
            self.container.enter(Stage::Exited(Exit::Stopped), now);
            self.write_status();
        }
        let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": self.metadata("uid")}});
        self.send("DELETE", &format!("pods/{}", self.name()), &options);
    }

    fn enter(&mut self, stage: Stage, behaviour: Behaviour, now: Timestamp) {
        self.container.enter(stage, now);
        self.write_status();
        for warning in self.report().warnings(behaviour) {
            self.post(warning, now);
        }
    }

    fn write_status(&self) {
        let patch = json!({"metadata": {"uid": self.metadata("uid")}, "status": self.report().status()});
        self.send("PATCH", &format!("pods/{}/status", self.name()), &patch);
    }

    fn post(&mut self, warning: Warning, now: Timestamp) {
        let now = report::time(now);
        if let Some(posted) = self.events.get_mut(&warning) {
            posted.count += 1;
            let path = format!("events/{}", posted.name);
            let recurrence = json!({"count": posted.count, "lastTimestamp": now});
            self.send("PATCH", &path, &recurrence);
            return;
        }
        let name = format!("{}.{:016x}", self.name(), fastrand::u64(..));
        let event = json!({
            "metadata": {"name": name},
            "involvedObject": {
                "apiVersion": "v1",
                "kind": "Pod",
                "namespace": self.metadata("namespace"),
                "name": self.name(),
                "uid": self.metadata("uid"),
            },
            "type": "Warning",
            "reason": warning.reason,
            "message": warning.message,
            "source": {"component": "kubelet", "host": self.object["spec"]["nodeName"]},
            "count": 1,
            "firstTimestamp": now,
            "lastTimestamp": now,
        });
        self.send("POST", "events", &event);
        self.events.insert(warning, Posted { name, count: 1 });
    }

    /// `path` is within the pod's namespace.
    fn send(&self, method: &str, path: &str, body: &Value) {
        let path = format!("/api/v1/namespaces/{}/{path}", self.metadata("namespace"));
        match self.server.request(method, &path, body) {
            // The pod has gone, or another has taken its name.
            Ok(_) | Err(Refusal { code: 404 | 409, .. }) => {}
            Err(Refusal { code: 422, message }) if message.contains("metadata.uid") => {}
            Err(refusal) => panic!("{refusal}"),
        }
    }

    fn report(&self) -> Report<'_> {
        Report { pod: &self.object, container: &self.container, admitted: self.admitted }
    }

    fn metadata(&self, field: &str) -> &str {
        self.object["metadata"][field].as_str().unwrap_or_default()
    }
}
