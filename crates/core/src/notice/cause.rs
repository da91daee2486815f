//! The causes under which the commands file a problem.

use std::fmt;

use serde::Serialize;

/// Why a stored result is not what a user expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Cause {
    /// No policy propagates the template.
    NotPropagated,
    /// Its binding has no clusters.
    NotScheduled,
    /// A Work is not applied.
    NotApplied,
    /// A member object or a template is not there.
    Missing,
    /// A customization targets another `apiVersion` of the kind, or a server no longer serves this one.
    OtherApiVersion,
    /// A script fails.
    ScriptError,
    /// A webhook gives no usable answer.
    WebhookError,
    /// A rule has changed, and nothing has evaluated the object since.
    StaleSinceEdit,
    /// Vitals has seen the edit, and has yet to get to this object.
    SweepPending,
    /// The change waits for a confirmation.
    Held,
    /// The rule is the same, and the stored result has not caught up with its inputs.
    Behind,
    /// The template's status cannot be written.
    NotWritten,
    /// The template's CRD has no status subresource.
    NoStatusSubresource,
    /// The API server drops fields of the result.
    FieldsPruned,
    /// Fields of the result move by themselves.
    DoesNotSettle,
    /// A member does not answer.
    MemberUnreachable,
    /// A member cannot be read from outside.
    PullMember,
    /// The user may not read something that the answer depends on.
    Unreadable,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
