//! Whether a process may write with no further change to its inputs. `/idlez` tells this to tests, so that they need
//! not sleep to know that nothing more will happen. Whatever can start a write must show here, with two exceptions: the
//! first seconds of a watch that has broken, which the tests' proxies see, and the poll for a policy CRD that is missing.

use std::time::Duration;

use jiff::Timestamp;

use super::{shared::SharedFleet, state::Fleet};

/// A timer that is due within this counts as work. That covers Karmada's grace, the first retries and the wait for an
/// absent object, and leaves out the timers that come round for ever, such as that of a rule that reads the clock.
const DUE_SOON: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// The process leads, and has nothing queued, in flight or due.
    Idle,
    /// Its watches are current, and it does not lead.
    Standby,
    /// It has work, which this names.
    Busy(&'static str),
}

pub(crate) fn activity(shared: &SharedFleet) -> Activity {
    let of_the_fleet = shared.with(|fleet| first_work_left(fleet));
    if shared.events.is_busy() {
        Activity::Busy("an Event is being sent")
    } else if !shared.saving_record.is_empty() {
        Activity::Busy("the record of kinds is being saved")
    } else {
        of_the_fleet
    }
}

fn first_work_left(fleet: &Fleet) -> Activity {
    if !fleet.is_control_plane_current()
        || fleet.wanted_collections().any(|collection| fleet.index.is_catching_up(&collection))
    {
        return Activity::Busy("a watch is not current");
    }
    let Some(queue) = &fleet.queue else { return Activity::Standby };
    if queue.is_busy() {
        Activity::Busy("a reconcile is queued or running")
    } else if queue.next_timer().is_some_and(|due| due <= fleet.now + DUE_SOON) {
        Activity::Busy("a reconcile is due")
    } else if fleet.pods.is_busy() {
        Activity::Busy("pods are being read")
    } else if fleet.has_holds() {
        Activity::Busy("a hold is polled for its confirmation")
    } else if fleet.index.members.awaits_an_agent() {
        Activity::Busy("a member is polled for its agent")
    } else if !fleet.settings.is_agent && !fleet.policy_statuses_to_write(Timestamp::now()).is_empty() {
        Activity::Busy("a policy's status is to be written")
    } else {
        Activity::Idle
    }
}
