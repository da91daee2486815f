//! The Vitals processes that run against a fleet, and whether they have work left.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;

use crate::{
    net::{self, Address},
    process::Process,
};

/// A process that is frozen accepts the connection and never answers.
const ANSWER_WITHIN: Duration = Duration::from_millis(500);

/// The replicas of one role share a Lease.
#[derive(PartialEq, Eq)]
pub(crate) enum Role {
    Central,
    Agent { cluster: String },
}

/// A `vitals run` or a `vitals agent`.
pub(crate) struct Replica {
    pub(crate) role: Role,
    pub(crate) process: Process,
    pub(crate) probes: Address,
}

/// What a replica says at `/idlez`.
enum Activity {
    /// It leads, and has nothing queued, in flight or due.
    Idle,
    Standby,
    /// It has work, or cannot be asked.
    Busy,
}

impl Replica {
    fn activity(&self) -> Activity {
        let request = http::Request::get(format!("http://{}/idlez", self.probes));
        match net::send_within(ANSWER_WITHIN, request, String::new()).unwrap_or_default().body.as_str() {
            "idle" => Activity::Idle,
            "standby" => Activity::Standby,
            _ => Activity::Busy,
        }
    }
}

/// The replicas that a test has started. The test owns each, and ends it by dropping it.
#[derive(Default)]
pub(crate) struct Roster(Mutex<Vec<Weak<Replica>>>);

impl Roster {
    pub(crate) fn add(&self, replica: Replica) -> Arc<Replica> {
        let replica = Arc::new(replica);
        self.0.lock().push(Arc::downgrade(&replica));
        replica
    }

    /// Whether each replica that runs is an idle leader, or a standby to one. A standby with no leader is about to lead.
    pub(crate) fn is_idle(&self) -> bool {
        let mut running: Vec<_> = self.0.lock().iter().filter_map(Weak::upgrade).collect();
        running.retain(|replica| replica.process.exit_status().is_none());
        let mut leaders = Vec::new();
        for replica in &running {
            match replica.activity() {
                Activity::Idle => leaders.push(&replica.role),
                Activity::Standby => {}
                Activity::Busy => return false,
            }
        }
        running.iter().all(|replica| leaders.contains(&&replica.role))
    }
}
