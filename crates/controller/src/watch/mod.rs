//! The watches, and the tasks that start and stop them. Each gives what it finds to the fleet.
//!
//! ```text
//! control_plane   Works, bindings, Clusters and rules: from the start
//! demand          starts and stops the next two, as the fleet comes to need them
//!   credentials     a member's Secret, which gives its client
//!   objects         one kind in one member, or its templates
//! agents          a poll of the agents' Leases
//! ```

mod agents;
mod control_plane;
mod credentials;
mod demand;
mod objects;

pub(crate) use agents::look_for_agents;
pub(crate) use control_plane::{ScopedWatch, control_plane_watches};
pub(crate) use demand::on_demand;
