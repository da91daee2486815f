//! What can be wrong with a pod.

use jiff::Timestamp;

use super::OutageCause;

/// What is wrong with a pod. The sort of sign decides how it is timed.
#[derive(Clone, Debug)]
pub(super) enum Sign {
    /// A container cannot pull its image, or cannot be configured.
    Stuck(OutageCause),
    Unschedulable(OutageCause),
    Crash(Crash),
    /// The pod has ended for good, as a Job's pod does.
    Failed(OutageCause),
}

/// A container that has crashed, and may be up again for now.
#[derive(Clone, Debug)]
pub(super) struct Crash {
    pub(super) cause: OutageCause,
    /// How often the container has crashed.
    pub(super) count: i64,
    pub(super) is_down: bool,
    /// When the container started again, by the member's clock.
    pub(super) up_since: Option<Timestamp>,
}

impl Sign {
    pub(super) fn cause(&self) -> &OutageCause {
        match self {
            Self::Stuck(cause) | Self::Unschedulable(cause) | Self::Failed(cause) => cause,
            Self::Crash(crash) => &crash.cause,
        }
    }

    /// The cause, unless it is that of a container which has crashed and is up again.
    pub(super) fn ongoing_cause(&self) -> Option<&OutageCause> {
        match self {
            Self::Crash(crash) if !crash.is_down => None,
            _ => Some(self.cause()),
        }
    }
}
