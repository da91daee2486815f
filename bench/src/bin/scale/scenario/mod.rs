//! What is done to the fleet, and what is measured.

mod check;
mod command;
mod crowded;
pub(crate) mod fair;
pub(crate) mod fleet;
pub(crate) mod large;
mod live;
pub(crate) mod oncall;
pub(crate) mod outage;
pub(crate) mod policies;
mod report;
mod run;
mod setup;
pub(crate) mod slow;
mod stage;
pub(crate) mod status;
pub(crate) mod unseen;
mod writes;

pub(crate) use setup::Setup;
