//! Finding out that Vitals writes no more.
//!
//! ```text
//!   the writes go on --> no write for LULL --> no write for REST --> at rest
//!          |                    |                      |                ^
//!          '--------------------+----------------------+-- idle --------'
//! ```

use std::{
    thread,
    time::{Duration, Instant},
};

use crate::{
    fleet::Fleet,
    proxy::{Request, Requests, listing},
};

/// A pause of this length means that Vitals has done what the test last asked. It outlasts Karmada's grace.
const LULL: Duration = Duration::from_millis(1500);
/// How long the writes may take to reach that pause.
const DRAIN: Duration = Duration::from_secs(20);
/// How long the fleet is then watched.
const REST: Duration = Duration::from_millis(2500);
/// How long an event gets to travel from a proxy to Vitals' queue. It is also the pause between two looks.
const TRANSIT: Duration = Duration::from_millis(200);

/// When a check for rest ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    /// As soon as Vitals is idle, and at the latest when the time is up.
    Idle,
    TimeIsUp,
}

/// Waits for the writes in progress to end, and checks that no more follow.
#[track_caller]
pub(crate) fn check(fleet: &Fleet, until: Until) {
    let start = Instant::now();
    let settled = loop {
        if is_idle_for_a_moment(fleet, until) {
            return;
        }
        let writes = writes(fleet);
        let last_write = writes.last().map_or(start, |last| last.at.max(start));
        if last_write.elapsed() >= LULL {
            break writes.len();
        }
        let latest = &writes[writes.len().saturating_sub(10)..];
        assert!(start.elapsed() < DRAIN, "the writes do not stop; the last were:{}", listing(latest));
    };

    let lull_ended = Instant::now();
    while lull_ended.elapsed() < REST {
        let is_idle = is_idle_for_a_moment(fleet, until);
        let late = &writes(fleet)[settled..];
        assert!(late.is_empty(), "written at rest:{}", listing(late));
        if is_idle {
            return;
        }
    }
}

/// Lets a moment pass, and tells whether Vitals was idle throughout.
///
/// Vitals knows only of the changes that have reached it. So its word counts if its watches have been sent every
/// change, its own writes included, and the last of those events has had time to arrive.
fn is_idle_for_a_moment(fleet: &Fleet, until: Until) -> bool {
    let before = Traffic::of(fleet);
    let was_idle = until == Until::Idle && fleet.roster().is_idle();
    thread::sleep(TRANSIT);
    was_idle
        && fleet.servers().iter().all(|server| server.proxy().watches_are_current(server))
        && fleet.roster().is_idle()
        && Traffic::of(fleet) == before
}

/// How much has passed through the proxies so far.
#[derive(PartialEq, Eq)]
struct Traffic {
    writes: usize,
    deliveries: usize,
}

impl Traffic {
    fn of(fleet: &Fleet) -> Self {
        let deliveries = fleet.servers().iter().map(|server| server.proxy().deliveries()).sum();
        Self { writes: writes(fleet).len(), deliveries }
    }
}

fn writes(fleet: &Fleet) -> Vec<Request> {
    fleet.control_plane().proxy().requests(Requests::writes())
}
