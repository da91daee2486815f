//! The watches, and the tasks that start and stop them.

mod agents;
mod control_plane;
mod demand;

pub(crate) use agents::look_for_agents;
pub(crate) use control_plane::{feed, feeds};
pub use demand::MANAGED;
pub(crate) use demand::on_demand;
