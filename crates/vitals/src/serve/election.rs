//! The flags of leader election.

use std::time::Duration;

use clap::{ArgAction, error::ErrorKind};
use vitals_controller::Election;

use crate::flags::parse::{boolean, duration};

#[derive(clap::Args)]
#[command(next_help_heading = "Leader election")]
pub(super) struct ElectionFlags {
    /// Write only while holding a Lease, so that several replicas can run
    #[arg(long = "leader-elect", value_name = "BOOL", value_parser = boolean, default_value = "true")]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    enabled: bool,
    /// How long a standby waits before it takes a Lease that is not renewed
    #[arg(long = "leader-elect-lease-duration", value_name = "DURATION", value_parser = duration, default_value = "15s")]
    lease_duration: Duration,
    /// How long the leader goes on writing without a renewal
    #[arg(long = "leader-elect-renew-deadline", value_name = "DURATION", value_parser = duration, default_value = "10s")]
    renew_deadline: Duration,
    /// The pause between attempts to take or renew the Lease
    #[arg(long = "leader-elect-retry-period", value_name = "DURATION", value_parser = duration, default_value = "2s")]
    retry_period: Duration,
}

impl ElectionFlags {
    /// The timing of the election, or none if it is turned off. Times that contradict each other are a usage error.
    pub(super) fn election(&self) -> Result<Option<Election>, clap::Error> {
        let &Self { enabled, lease_duration, renew_deadline, retry_period } = self;
        if !enabled {
            return Ok(None);
        }
        if retry_period.is_zero() || retry_period >= renew_deadline || renew_deadline >= lease_duration {
            let message = "--leader-elect-retry-period must be above zero and below --leader-elect-renew-deadline, \
                           and that below --leader-elect-lease-duration\n";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        Ok(Some(Election { lease_duration, renew_deadline, retry_period }))
    }
}
