//! The six states that a verdict can give.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Health;

/// How an object fares. States order from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum State {
    /// It has failed.
    Degraded,
    /// It is applied, but the member does not have it.
    Missing,
    /// It is on its way, or behind its generation.
    Progressing,
    /// There is no signal, its rule failed, or it has been out of reach for too long.
    Unknown,
    /// It is paused, as asked.
    Suspended,
    /// It has done what its spec asks.
    Healthy,
}

impl State {
    /// Every state, worst first.
    pub const ALL: &[Self] =
        &[Self::Degraded, Self::Missing, Self::Progressing, Self::Unknown, Self::Suspended, Self::Healthy];

    /// Its spelling in conditions, metrics and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Degraded => "Degraded",
            Self::Missing => "Missing",
            Self::Progressing => "Progressing",
            Self::Unknown => "Unknown",
            Self::Suspended => "Suspended",
            Self::Healthy => "Healthy",
        }
    }

    /// The state with this spelling.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|state| state.name() == name)
    }

    /// Whether the object is as it was asked to be: Healthy or Suspended.
    pub fn is_sound(self) -> bool {
        matches!(self, Self::Healthy | Self::Suspended)
    }

    /// Whether the object has failed: it is Degraded or Missing.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Degraded | Self::Missing)
    }

    /// Karmada's health for the state. Only Unhealthy starts a failover and only Healthy ends an eviction, so a
    /// rollout is neither.
    pub fn health(self) -> Health {
        match self {
            Self::Degraded | Self::Missing => Health::Unhealthy,
            Self::Progressing | Self::Unknown => Health::Unknown,
            Self::Suspended | Self::Healthy => Health::Healthy,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
