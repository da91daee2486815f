//! Everything that Vitals has to say about a status, worded once for Events, logs and `vitals explain`.

use std::{fmt, sync::Arc};

use serde::Serialize;

use crate::{
    InvolvedObject, Kind, Reference, State, Verdict,
    evaluation::Failure,
    json::{Path, digest_of},
    mass_failover::Count,
    rules::{Provider, RuleSummary},
};

/// An Event's reason. These names are part of Vitals' interface; docs/reference/monitoring.md says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is documented for users")]
pub enum Reason {
    ReflectStatusFailed,
    InterpretHealthFailed,
    AggregateStatusFailed,
    StatusFieldsPruned,
    StatusDoesNotSettle,
    ResultsDisagree,
    MemberObjectMissing,
    VersionNotServed,
    Reevaluated,
    ReevaluationHeld,
    MemberUnreachable,
    AgentMissing,
    PlacementDegraded,
    PlacementMissing,
    PlacementRecovered,
}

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

/// Something to tell. It prints as an Event's message.
#[derive(Clone, Debug)]
pub struct Notice {
    /// The reason of its Event.
    pub reason: Reason,
    /// What `explain` files it under, if it is a problem.
    pub cause: Option<Cause>,
    /// What is the case.
    pub message: String,
    /// What to do; empty for nothing.
    pub cure: String,
    /// Notices with one reason and identity are the same Event, whatever their text.
    pub identity: u64,
}

/// A notice about one object.
#[derive(Clone, Debug)]
pub struct Event {
    /// What it says.
    pub notice: Notice,
    /// The object that it is about.
    pub object: InvolvedObject,
    /// The kind against whose allowance of Events it counts.
    pub kind: Kind,
    /// The member, if it is about a Work.
    pub cluster: Option<Arc<str>>,
    /// Whether it is known to be a transition. Otherwise an earlier process may have told it.
    pub is_transition: bool,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cure.is_empty() { f.write_str(&self.message) } else { write!(f, "{}; {}", self.message, self.cure) }
    }
}

impl Notice {
    pub(crate) fn new(reason: Reason, cause: Option<Cause>, message: String, cure: impl Into<String>) -> Self {
        Self { reason, cause, identity: digest_of(&message), message, cure: cure.into() }
    }

    /// Whether it tells of something that keeps a status from being right.
    pub(crate) fn is_problem(&self) -> bool {
        self.cause.is_some()
    }

    /// The Event that tells this about `object`. It is not known to be a transition.
    pub fn about(self, object: InvolvedObject, kind: &Kind) -> Event {
        Event { notice: self, object, kind: kind.clone(), cluster: None, is_transition: false }
    }

    /// A member cannot be read.
    pub fn unreachable(trouble: &str) -> Self {
        let message = format!("the member cannot be read, so its last health and status are kept: {trouble}");
        let cure = "check the Cluster's apiEndpoint and Secret, and the network";
        Self::new(Reason::MemberUnreachable, Some(Cause::MemberUnreachable), message, cure)
    }

    /// A member that is left to an agent, for the reason `why`, has none.
    pub fn no_agent(cluster: &str, why: &str) -> Self {
        let message = format!("{cluster} {why} and no agent holds its Lease, so no edit reaches its results");
        let cure = format!("run `vitals agent --cluster-name={cluster}` in it");
        Self::new(Reason::AgentMissing, Some(Cause::PullMember), message, cure)
    }

    /// A change of health waits for the command `confirmation`.
    pub(crate) fn held(rule: &str, kind: &Kind, count: Count, confirmation: &str) -> Self {
        let message =
            format!("{rule} would turn {}, so those changes are held", count.in_words(&format!(" of {kind}")));
        let cure = format!("correct it, or confirm with: {confirmation}");
        Self::new(Reason::ReevaluationHeld, Some(Cause::Held), message, cure)
    }

    /// A copy has failed, gone missing or recovered; with no `cluster`, the placement as a whole has.
    pub(crate) fn turned(cluster: &str, verdict: &Verdict) -> Self {
        let reason = match verdict.state {
            State::Degraded => Reason::PlacementDegraded,
            State::Missing => Reason::PlacementMissing,
            _ => Reason::PlacementRecovered,
        };
        let cause = if verdict.message.is_empty() { String::new() } else { format!(": {}", verdict.message) };
        let place = if cluster.is_empty() { String::new() } else { format!(" in {cluster}") };
        Self::new(reason, None, format!("{}{place}{cause}", verdict.state), "")
    }

    pub(crate) fn failed(reason: Reason, rule: &RuleSummary, failure: &Failure) -> Self {
        let (cause, cure) = match rule.provider {
            Provider::Webhook => (Cause::WebhookError, "check the webhook's log, and that it can be reached"),
            Provider::Script => (Cause::ScriptError, "correct the script; `vitals interpret` runs it on one object"),
            Provider::Policy => (Cause::ScriptError, "correct the policy; `vitals judge -f` runs it on one object"),
            _ => (Cause::ScriptError, "correct the object, or give its kind a customization"),
        };
        Self::new(reason, Some(cause), failure.to_string(), cure)
    }

    /// The API server does not let a status be read or written. `message` has the cure, if one is known.
    pub(crate) fn refused(reason: Reason, message: &str) -> Self {
        Self::new(reason, Some(Cause::NotWritten), message.into(), "")
    }

    /// Told once for the rule with this `digest`, however the fields vary.
    pub(crate) fn moving(rule: &RuleSummary, digest: u64, paths: &[Path]) -> Option<Self> {
        if rule.author.is_none() || paths.is_empty() {
            return None;
        }
        let message = format!(
            "{} gives another value for {} each time it runs, so that is written only along with a real change",
            rule.name,
            fields(paths),
        );
        let cure = "compute it from the members alone: not from the clock, the stored status or metadata.generation";
        Some(Self {
            identity: digest,
            ..Self::new(Reason::StatusDoesNotSettle, Some(Cause::DoesNotSettle), message, cure)
        })
    }

    pub(crate) fn looping(rule_digest: u64) -> Self {
        let message = "each write of this status is followed by a change that calls for another, so its writes are \
                       being slowed";
        let cure = "look for a field that the script copies from something that reacts to it";
        Self {
            identity: rule_digest,
            ..Self::new(Reason::StatusDoesNotSettle, Some(Cause::DoesNotSettle), message.into(), cure)
        }
    }

    pub(crate) fn disputed() -> Self {
        let message = "another writer keeps replacing this status with a different result for the same inputs, so \
                       Vitals yields on it";
        let cure = "check that --replace names only controllers that Karmada has turned off, and that this Karmada \
                    accepts the scripts (`vitals lint`)";
        Self::new(Reason::ResultsDisagree, Some(Cause::NotWritten), message.into(), cure)
    }

    pub(crate) fn pruned(resource: &str, kind: &Kind, paths: &[Path]) -> Option<Self> {
        if paths.is_empty() {
            return None;
        }
        let message = format!("{resource} has no field {} in its schema, so the API server drops it", fields(paths));
        let cure = if crate::schema::is_typed(kind) {
            "leave it out of the script, since the schema of this kind is Kubernetes' own"
        } else {
            "add the field to the CRD on the control plane, or leave it out of the script"
        };
        Some(Self::new(Reason::StatusFieldsPruned, Some(Cause::FieldsPruned), message, cure))
    }

    pub(crate) fn unretained(resource: &str) -> Self {
        let message = format!(
            "{resource} has no status subresource, so a write makes Karmada apply it to the members again, which \
             with no Retain would erase their status"
        );
        let cure =
            "add the subresource to the CRD, or a retention script with `desiredObj.status = observedObj.status`";
        Self::new(Reason::AggregateStatusFailed, Some(Cause::NoStatusSubresource), message, cure)
    }

    pub(crate) fn missing(object: &Reference) -> Self {
        let message = format!("the Work is applied, but the member has no object that came from it ({object})");
        let cure = "find out what deleted or replaced it; any change to the template makes Karmada apply it again";
        Self::new(Reason::MemberObjectMissing, Some(Cause::Missing), message, cure)
    }

    pub(crate) fn unreadable(object: &Reference) -> Self {
        let message = format!("the member's {object} nests more than 127 levels deep, so Vitals cannot read it");
        Self::new(Reason::InterpretHealthFailed, Some(Cause::Unreadable), message, "find out what writes such a field")
    }

    pub(crate) fn unserved(server: &str, kind: &Kind) -> Self {
        let message = format!("{server} does not serve {kind}, so the last status stays");
        let cure = "serve that version again, or move the template and its policy to one that is served";
        Self::new(Reason::VersionNotServed, Some(Cause::OtherApiVersion), message, cure)
    }
}

/// The first few of some fields under `status`.
fn fields(paths: &[Path]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(|path| format!("status{path}")).collect();
    let more = paths.len() - shown.len();
    if more == 0 { shown.join(", ") } else { format!("{} and {more} more", shown.join(", ")) }
}
