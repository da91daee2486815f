//! How every status is written: in its turn, under a version guard, and with a retry that suits a failure.

use serde_json::Value;

use super::{
    dispute::Turn,
    io::{Object, ReadError, Refusal, Writer},
    pass::Pass,
    problems::Problems,
    step::Stop,
};
use crate::{
    Reference, Version, Work,
    notice::{Notice, Reason},
};

const CONFLICT: u16 = 409;
const TOO_MANY_REQUESTS: u16 = 429;
/// A server error is told once this many reconciles in a row have failed before it.
const QUIET_FAILURES: u32 = 2;

/// A JSON Patch. A merge patch can neither keep a null nor remove keys that it does not know of.
pub(super) struct Patch {
    operations: Vec<String>,
}

impl Patch {
    /// A patch that fails unless the object has this `version`, which also pins its UID.
    pub(super) fn guarded_by(version: &Version) -> Self {
        let version = Value::from(version.as_str());
        let guard = format!(r#"{{"op":"replace","path":"/metadata/resourceVersion","value":{version}}}"#);
        Self { operations: vec![guard] }
    }

    /// Sets `path` to a value that is JSON text already.
    pub(super) fn add(&mut self, path: &str, json: &str) {
        self.operations.push(format!(r#"{{"op":"add","path":"{path}","value":{json}}}"#));
    }

    pub(super) fn remove(&mut self, path: &str) {
        self.operations.push(format!(r#"{{"op":"remove","path":"{path}"}}"#));
    }

    pub(super) fn into_json(self) -> String {
        format!("[{}]", self.operations.join(","))
    }
}

/// Stops the stage, unless it is Vitals' turn to write.
pub(super) fn take_turn(pass: &mut Pass<'_, impl Writer>, turn: Turn, problems: &mut Problems) -> Result<(), Stop> {
    let dispute = matches!(turn, Turn::Yield(_)).then(Notice::disputed);
    pass.report(problems, Reason::ResultsDisagree, dispute);
    match turn {
        Turn::Write => Ok(()),
        Turn::Wait(pause) => Err(Stop::WaitFor(pause)),
        Turn::Yield(pause) => Err(Stop::YieldFor(pause)),
    }
}

/// Reads a Work again, and has the stage retried if it has changed.
pub(super) async fn check_work_is_latest(io: &impl Writer, work: &Work) -> Result<(), Stop> {
    let latest = io.get_latest(None, &work.reference()).await?;
    if latest.version == work.version { Ok(()) } else { Err(Stop::Failed) }
}

/// A write that has failed.
pub(super) struct FailedWrite<'a> {
    pub(super) object: &'a Reference,
    /// The version that guarded it.
    pub(super) version: &'a Version,
    pub(super) refusal: &'a Refusal,
    /// The reason of its Event, should the failure last.
    pub(super) reason: Reason,
}

/// What a failed write calls for.
pub(super) struct Recovery {
    pub(super) stop: Stop,
    /// The object as it is now, if another writer came first.
    pub(super) latest: Option<Object>,
}

impl FailedWrite<'_> {
    /// Finds whether the write met a conflict, and tells of any other failure that lasts.
    pub(super) async fn recover(&self, pass: &mut Pass<'_, impl Writer>, problems: &mut Problems) -> Recovery {
        let is_lasting = match self.refusal.code {
            None | Some(TOO_MANY_REQUESTS) => false,
            Some(500..) => pass.cx.failures >= QUIET_FAILURES,
            Some(code) => {
                // A patch for an outdated object can also fail as invalid or as not found.
                let latest = pass.io.get_latest(None, self.object).await;
                let has_changed = match &latest {
                    Ok(latest) => latest.version != *self.version,
                    Err(error) => *error == ReadError::Gone,
                };
                if has_changed || code == CONFLICT {
                    return Recovery { stop: Stop::Conflict, latest: latest.ok() };
                }
                true
            }
        };
        if is_lasting && problems.set_refusal(self.reason) {
            pass.notices.push(Notice::refused(self.reason, &self.refusal.message));
        }
        Recovery { stop: Stop::Failed, latest: None }
    }
}
