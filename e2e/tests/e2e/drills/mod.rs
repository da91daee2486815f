//! Outages as they happen, with Kubernetes' own controllers in the members and a policy that asks for failover.
//!
//! Starting the controllers is dear, so a test runs several scenarios side by side, each on a workload of its own.
//! A pod stays as it is until its scenario says otherwise, and a wait is checked only for being too short. Only the
//! restart must fall within a wait, which is a long one.

mod app;
mod clocks;
mod commands;
mod crashes;
mod drill;
mod manifests;
mod other_kinds;
mod placement;
mod reading;
mod release;
mod rollouts;
mod routine;
mod verdict;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_e2e::*;

use self::{app::*, drill::*, manifests::*, verdict::*};
use crate::{
    policies::fleet_with_policies,
    scene::{DEPLOYMENT, HEALTHY, UNHEALTHY, UNKNOWN, assert_mentions},
};
