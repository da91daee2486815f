//! The ways in which a pod can misbehave, and the image tags that ask for them.

/// What a pod's container does. Those that wait go on when [`Kubelet::behave`](super::Kubelet::behave) makes them
/// [`Self::Sound`], so that a test does not race a timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Turns Ready, and in a Job then succeeds. It is the behaviour of any tag that is not named below.
    Sound,
    /// `slow`: runs with no error, and waits to turn Ready.
    Slow,
    /// `unready`: runs, and fails its readiness probe.
    Unready,
    /// `missing`: the image is not found, however often it is pulled.
    MissingImage,
    /// `blip`: the first pull fails, and the second waits.
    FailedPull,
    /// `misconfigured`: it needs a Secret that does not exist.
    Misconfigured,
    /// `crash`: exits with code 1 before it is Ready.
    Crash,
    /// `oom`: is killed for its use of memory before it is Ready.
    OutOfMemory,
    /// `flap`: is Ready for two seconds, and then exits with code 1.
    Flap,
    /// `retry`: exits with code 1 three times, and the fourth run waits.
    Retry,
}

impl Behaviour {
    pub(super) fn of_image(image: &str) -> Self {
        match image.rsplit(':').next().unwrap_or_default() {
            "slow" => Self::Slow,
            "unready" => Self::Unready,
            "missing" => Self::MissingImage,
            "blip" => Self::FailedPull,
            "misconfigured" => Self::Misconfigured,
            "crash" => Self::Crash,
            "oom" => Self::OutOfMemory,
            "flap" => Self::Flap,
            "retry" => Self::Retry,
            _ => Self::Sound,
        }
    }
}
