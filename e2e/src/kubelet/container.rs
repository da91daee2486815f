//! The stages that a container goes through, with no I/O.
//!
//! ```text
//!   Creating --> Running <--> Ready --> Exited --> BackOff --> Running, once more
//!      |            +---------------------^
//!      +--> PullFailed <--> PullBackOff
//!      +--> Misconfigured
//! ```

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::Behaviour;

/// A real kubelet waits 10 s at first, and twice as long each time.
pub(super) const BACK_OFF: Duration = Duration::from_secs(1);
/// How long a stage lasts that a real kubelet shows only in passing.
const MOMENT: Duration = Duration::from_millis(400);
/// How often a failing readiness probe is reported.
const PROBE_PERIOD: Duration = Duration::from_secs(2);
const READY_SPELL: Duration = Duration::from_secs(2);
/// The restarts after which [`Behaviour::Retry`] waits.
const RETRIES: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Creating,
    PullFailed,
    PullBackOff,
    Misconfigured,
    Running,
    Ready,
    Exited(Exit),
    BackOff,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Completed,
    Error,
    OutOfMemory,
    Evicted,
    /// The pod is being deleted.
    Stopped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RestartPolicy {
    Always,
    OnFailure,
    Never,
}

/// A run that has ended. Its times are by the node's clock.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) exit: Exit,
    pub(super) started: Timestamp,
    pub(super) finished: Timestamp,
}

pub(super) struct Container {
    pub(super) stage: Stage,
    pub(super) restarts: u32,
    /// When the latest run began.
    pub(super) started: Timestamp,
    /// When it last turned Ready, or ceased to be.
    pub(super) readiness_changed: Timestamp,
    pub(super) last_run: Option<Run>,
    pub(super) run_before_last: Option<Run>,
    policy: RestartPolicy,
    entered: Instant,
}

impl Container {
    pub(super) fn new(policy: RestartPolicy, now: Timestamp) -> Self {
        Self {
            stage: Stage::Creating,
            restarts: 0,
            started: now,
            readiness_changed: now,
            last_run: None,
            run_before_last: None,
            policy,
            entered: Instant::now(),
        }
    }

    /// Whether it will never run again.
    pub(super) fn has_ended(&self) -> bool {
        match self.stage {
            Stage::Exited(Exit::Error | Exit::OutOfMemory) => self.policy == RestartPolicy::Never,
            Stage::Exited(_) => true,
            _ => false,
        }
    }

    /// The stage that is due now, if it is time for another.
    pub(super) fn next(&self, behaviour: Behaviour) -> Option<Stage> {
        if self.has_ended() {
            return None;
        }
        match self.stage {
            Stage::Misconfigured if behaviour == Behaviour::Misconfigured => None,
            Stage::Creating | Stage::Misconfigured => Some(first_stage(behaviour)),
            Stage::PullFailed => self.after(MOMENT, Stage::PullBackOff),
            Stage::PullBackOff if behaviour == Behaviour::FailedPull => None,
            Stage::PullBackOff => self.after(BACK_OFF, first_stage(behaviour)),
            Stage::Running | Stage::Ready => self.next_while_running(behaviour),
            Stage::Exited(_) => self.after(MOMENT, Stage::BackOff),
            Stage::BackOff if behaviour == Behaviour::Retry && self.restarts >= RETRIES => None,
            Stage::BackOff => self.after(BACK_OFF, Stage::Running),
        }
    }

    pub(super) fn enter(&mut self, stage: Stage, now: Timestamp) {
        if stage == Stage::Running && !matches!(self.stage, Stage::Running | Stage::Ready) {
            self.started = now;
        }
        if self.stage == Stage::BackOff && stage == Stage::Running {
            self.restarts += 1;
        }
        if self.stage == Stage::Ready || stage == Stage::Ready {
            self.readiness_changed = now;
        }
        if let Stage::Exited(exit) = stage {
            self.run_before_last = self.last_run;
            self.last_run = Some(Run { exit, started: self.started, finished: now });
        }
        self.stage = stage;
        self.entered = Instant::now();
    }

    fn next_while_running(&self, behaviour: Behaviour) -> Option<Stage> {
        let is_ready = self.stage == Stage::Ready;
        match behaviour {
            Behaviour::Crash | Behaviour::Retry => self.after(MOMENT, Stage::Exited(Exit::Error)),
            Behaviour::OutOfMemory => self.after(MOMENT, Stage::Exited(Exit::OutOfMemory)),
            Behaviour::Flap if is_ready => self.after(READY_SPELL, Stage::Exited(Exit::Error)),
            Behaviour::Unready if is_ready => Some(Stage::Running),
            Behaviour::Unready => self.after(PROBE_PERIOD, Stage::Running),
            Behaviour::Slow => None,
            _ if !is_ready => Some(Stage::Ready),
            _ if self.policy == RestartPolicy::Always => None,
            _ => self.after(MOMENT, Stage::Exited(Exit::Completed)),
        }
    }

    fn after(&self, wait: Duration, stage: Stage) -> Option<Stage> {
        (self.entered.elapsed() >= wait).then_some(stage)
    }
}

/// Where an attempt to start the container leads.
fn first_stage(behaviour: Behaviour) -> Stage {
    match behaviour {
        Behaviour::MissingImage | Behaviour::FailedPull => Stage::PullFailed,
        Behaviour::Misconfigured => Stage::Misconfigured,
        _ => Stage::Running,
    }
}
