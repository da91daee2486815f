//! The index, the rollouts and the queue, which change together. No I/O happens here, and the time is given.
//!
//! ```text
//! the control plane's watches --> control_plane --> configuration --> rollouts --+
//!                                       |                                        +--> queue --> begin ... end
//! watches of other objects ---------> index -------------------------------------'
//! ```
//!
//! One lock covers the three, so that a hold is decided before any reconcile sees the rule or the member that it is
//! for.
//!
//! The public methods of [`Fleet`] are all that it takes to run a controller, and the simulation drives it by those. A
//! driver sets [`Fleet::now`], makes a change, and carries out the [`Actions`] that [`Fleet::flush`] returns. In a real
//! process `SharedFleet` does that around each use of the lock.

mod actions;
mod activity;
mod configuration;
mod control_plane;
mod figures;
mod jobs;
mod pod_requests;
mod shared;
mod state;

pub use self::{
    actions::Actions,
    configuration::RuleKind,
    control_plane::ControlPlaneWatch,
    jobs::{Next, Ready, RunningJob},
    state::{Fleet, FleetOptions},
};
pub(crate) use self::{
    activity::{Activity, activity},
    configuration::PolicyStatus,
    figures::figures,
    shared::SharedFleet,
};
