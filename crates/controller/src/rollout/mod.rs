//! The rules in force for each kind, and the sweeps and holds that their changes start. `vitals_core::rollout` decides
//! those for one kind.
//!
//! ```text
//! registry of rules --> rollouts: one for each kind --> keys to sweep, and Events
//!                          |             |
//!                       objects       record: what must outlive this process, in a ConfigMap
//! ```

mod objects;
pub mod record;
mod rollouts;

pub(crate) use rollouts::{KindEffects, Rollouts, SweepPart};
