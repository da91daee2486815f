//! A container's stage in a real kubelet's words: the pod's status, and its Warning Events.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Behaviour,
    container::{BACK_OFF, Container, Exit, Run, Stage},
};
use crate::document::condition;

/// What a crashing container leaves as its termination message. It stands for a secret, which no verdict may quote.
pub const TERMINATION_MESSAGE: &str = "cannot log in with the password swordfish";

const NO_SECRET: &str = r#"secret "database" not found"#;
const LOW_ON_MEMORY: &str = "The node was low on resource: memory.";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Warning {
    pub(super) reason: &'static str,
    pub(super) message: String,
}

/// A pod and its one container.
pub(super) struct Report<'a> {
    pub(super) pod: &'a Value,
    pub(super) container: &'a Container,
    /// When the node took the pod on.
    pub(super) admitted: Timestamp,
}

impl Report<'_> {
    pub(super) fn status(&self) -> Value {
        let container = self.container;
        let has_exited = matches!(container.stage, Stage::Exited(_));
        let earlier_run = if has_exited { container.run_before_last } else { container.last_run };
        let mut status = json!({
            "phase": self.phase(),
            "startTime": time(self.admitted),
            "conditions": [
                condition(self.pod, "PodScheduled"),
                {"type": "Initialized", "status": "True", "lastTransitionTime": time(self.admitted)},
                self.readiness("ContainersReady"),
                self.readiness("Ready"),
            ],
            "containerStatuses": [{
                "name": self.container_name(),
                "image": self.image(),
                "imageID": "",
                "ready": container.stage == Stage::Ready,
                "started": matches!(container.stage, Stage::Running | Stage::Ready),
                "restartCount": container.restarts,
                "state": self.state(),
                "lastState": terminated(earlier_run),
            }],
        });
        if container.stage == Stage::Exited(Exit::Evicted) {
            status["reason"] = json!("Evicted");
            status["message"] = json!(LOW_ON_MEMORY);
        }
        status
    }

    /// What a kubelet posts as the container enters its stage.
    pub(super) fn warnings(&self, behaviour: Behaviour) -> Vec<Warning> {
        let warning = |reason, message: &str| Warning { reason, message: message.to_owned() };
        match self.container.stage {
            Stage::PullFailed => vec![
                warning("Failed", &format!("Failed to pull image {:?}: {}", self.image(), self.pull_error())),
                warning("Failed", "Error: ErrImagePull"),
            ],
            Stage::PullBackOff => vec![warning("Failed", "Error: ImagePullBackOff")],
            Stage::Misconfigured => vec![warning("Failed", &format!("Error: {NO_SECRET}"))],
            Stage::Running if behaviour == Behaviour::Unready => {
                vec![warning("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")]
            }
            Stage::BackOff => {
                let container = self.container_name();
                let pod = self.full_name();
                vec![warning("BackOff", &format!("Back-off restarting failed container {container} in pod {pod}"))]
            }
            Stage::Exited(Exit::Evicted) => vec![warning("Evicted", LOW_ON_MEMORY)],
            _ => Vec::new(),
        }
    }

    fn phase(&self) -> &'static str {
        match self.container.stage {
            Stage::Creating | Stage::PullFailed | Stage::PullBackOff | Stage::Misconfigured => "Pending",
            Stage::Exited(Exit::Completed) => "Succeeded",
            _ if self.container.has_ended() => "Failed",
            _ => "Running",
        }
    }

    fn readiness(&self, name: &str) -> Value {
        let since = time(self.container.readiness_changed);
        let mut condition = json!({"type": name, "status": "False", "lastTransitionTime": since});
        match self.phase() {
            _ if self.container.stage == Stage::Ready => condition["status"] = json!("True"),
            "Succeeded" => condition["reason"] = json!("PodCompleted"),
            "Failed" => condition["reason"] = json!("PodFailed"),
            _ => {
                condition["reason"] = json!("ContainersNotReady");
                condition["message"] = json!(format!("containers with unready status: [{}]", self.container_name()));
            }
        }
        condition
    }

    fn state(&self) -> Value {
        let waiting = |reason: &str, message: &str| json!({"waiting": {"reason": reason, "message": message}});
        match self.container.stage {
            Stage::Creating => waiting("ContainerCreating", ""),
            Stage::PullFailed => waiting("ErrImagePull", &self.pull_error()),
            Stage::PullBackOff => {
                let message = format!("Back-off pulling image {:?}: ErrImagePull: {}", self.image(), self.pull_error());
                waiting("ImagePullBackOff", &message)
            }
            Stage::Misconfigured => waiting("CreateContainerConfigError", NO_SECRET),
            Stage::Running | Stage::Ready => json!({"running": {"startedAt": time(self.container.started)}}),
            Stage::Exited(_) => terminated(self.container.last_run),
            Stage::BackOff => {
                let container = self.container_name();
                let pod = self.full_name();
                let message = format!("back-off {BACK_OFF:?} restarting failed container={container} pod={pod}");
                waiting("CrashLoopBackOff", &message)
            }
        }
    }

    /// As containerd words it.
    fn pull_error(&self) -> String {
        let image = self.image();
        format!(
            "rpc error: code = NotFound desc = failed to pull and unpack image {image:?}: \
             failed to resolve reference {image:?}: {image}: not found"
        )
    }

    fn full_name(&self) -> String {
        let field = |name: &str| self.pod["metadata"][name].as_str().unwrap_or_default();
        format!("{}_{}({})", field("name"), field("namespace"), field("uid"))
    }

    fn container_name(&self) -> &str {
        self.pod["spec"]["containers"][0]["name"].as_str().unwrap_or_default()
    }

    fn image(&self) -> &str {
        image(self.pod)
    }
}

pub(super) fn image(pod: &Value) -> &str {
    pod["spec"]["containers"][0]["image"].as_str().unwrap_or_default()
}

/// In whole seconds, as Kubernetes keeps times.
pub(super) fn time(at: Timestamp) -> String {
    format!("{at:.0}")
}

fn terminated(run: Option<Run>) -> Value {
    let Some(run) = run else { return json!({}) };
    let mut ending = match run.exit {
        Exit::Completed => json!({"exitCode": 0, "reason": "Completed"}),
        Exit::Error => json!({"exitCode": 1, "reason": "Error", "message": TERMINATION_MESSAGE}),
        Exit::OutOfMemory => json!({"exitCode": 137, "reason": "OOMKilled"}),
        Exit::Evicted => json!({"exitCode": 137, "reason": "Error"}),
        Exit::Stopped => json!({"exitCode": 143, "reason": "Error"}),
    };
    ending["startedAt"] = json!(time(run.started));
    ending["finishedAt"] = json!(time(run.finished));
    json!({"terminated": ending})
}
