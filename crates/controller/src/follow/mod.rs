//! The watches, and the tasks that start and stop them.

mod agents;
mod control_plane;
mod demand;

pub(crate) use agents::namespaces_with_agents;
pub(crate) use control_plane::Feed;
pub(crate) use demand::MANAGED;
