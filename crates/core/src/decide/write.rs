//! The write policy: one field, under a version guard, and what it means when that fails.

use std::fmt::Write as _;

use serde_json::Value;

use super::{
    Notice, Object, Reason, Refusal, Reply, Request, Write,
    attempt::{Attempt, Halt},
    memo::Told,
    step::{Retry, Step},
};
use crate::{Reference, Version};

const CONFLICT: u16 = 409;
const TOO_MANY_REQUESTS: u16 = 429;
pub(super) const INVALID: u16 = 422;
/// A server error is told once this many reconciles in a row have failed before it.
const QUIET_FAILURES: u32 = 2;

/// A JSON Patch of these operations, paths and JSON values. A merge patch can neither keep a null nor remove keys
/// that it does not know of. The version also pins the object's UID.
pub(super) fn patch<'a>(version: &Version, changes: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>) -> String {
    let version = Value::from(version.as_str());
    let mut patch = format!(r#"[{{"op":"replace","path":"/metadata/resourceVersion","value":{version}}}"#);
    for (operation, path, value) in changes {
        let value = if operation == "remove" { "null" } else { value };
        _ = write!(patch, r#",{{"op":"{operation}","path":"{path}","value":{value}}}"#);
    }
    patch + "]"
}

impl<'a> Attempt<'a> {
    pub(super) fn write(&mut self, write: impl FnOnce() -> Write) -> Result<Result<&'a Object, &'a Refusal>, Halt> {
        match self.ask(|| Request::Write(write()))? {
            Reply::Object(object) => Ok(Ok(object)),
            Reply::Refused(refusal) => Ok(Err(refusal)),
            _ => Err(self.failed()),
        }
    }

    /// Asks for the retry that a failed write to `object` at `version` calls for, and tells of one that lasts. Returns
    /// the object if another writer came first.
    pub(super) fn recover(
        &mut self,
        refusal: &Refusal,
        (object, version): (&Reference, &Version),
        reason: Reason,
        told: &mut Told,
    ) -> Result<Option<&'a Object>, Halt> {
        let lasting = match refusal.code {
            None | Some(TOO_MANY_REQUESTS) => false,
            Some(500..) => self.cx.failures >= QUIET_FAILURES,
            // A patch for an outdated object can also fail as invalid or as not found.
            Some(code) => {
                let (moved, latest) = match self.fetch(None, object)? {
                    Reply::Object(latest) => (latest.version != *version, Some(latest)),
                    reply => (matches!(reply, Reply::Gone), None),
                };
                if moved || code == CONFLICT {
                    self.step += Step::retry(Retry::Conflict);
                    return Ok(latest);
                }
                true
            }
        };
        if lasting && !told.set_refusal(Some(reason)) {
            self.notices.push(Notice::refused(reason, &refusal.message));
        }
        self.step += Step::retry(Retry::Failed);
        Ok(None)
    }
}
