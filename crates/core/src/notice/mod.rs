//! Everything that Vitals has to say about a status, worded once for Events, logs and `vitals explain`.

mod cause;
mod reason;

use std::{fmt, sync::Arc};

pub use self::{cause::Cause, reason::Reason};
use crate::{
    InvolvedObject, Kind, Reference, State, Verdict,
    evaluation::Failure,
    json::{Path, digest_of},
    mass_failover::Count,
    rules::{Provider, RuleSummary},
    schema,
};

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
    /// Whether it is known to be a transition. Otherwise an earlier process may have told it already.
    pub is_transition: bool,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cure.is_empty() { f.write_str(&self.message) } else { write!(f, "{}; {}", self.message, self.cure) }
    }
}

impl Notice {
    /// Something that keeps a status from being right, with what to do about it.
    fn problem(reason: Reason, cause: Cause, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause: Some(cause), cure: cure.into(), ..Self::news(reason, message.into()) }
    }

    /// Something that has happened, and that leaves every status right.
    fn news(reason: Reason, message: String) -> Self {
        Self { reason, cause: None, identity: digest_of(&message), message, cure: String::new() }
    }

    /// Whether it tells of something that keeps a status from being right.
    pub(crate) fn is_problem(&self) -> bool {
        self.cause.is_some()
    }

    /// The Event that tells this about `object`. It is not known to be a transition.
    pub fn about(self, object: InvolvedObject, kind: &Kind) -> Event {
        Event { notice: self, object, kind: kind.clone(), cluster: None, is_transition: false }
    }

    /// A sweep has finished. `sweep_identity` tells it from any other, since the counts in its `summary` may not.
    pub(crate) fn reevaluated(summary: String, sweep_identity: u64) -> Self {
        Self { identity: sweep_identity, ..Self::news(Reason::Reevaluated, summary) }
    }

    /// A member cannot be read, because of this `trouble`.
    pub fn unreachable(trouble: &str) -> Self {
        let message = format!("the member cannot be read, so its last health and status are kept: {trouble}");
        let cure = "check the Cluster's apiEndpoint and Secret, and the network";
        Self::problem(Reason::MemberUnreachable, Cause::MemberUnreachable, message, cure)
    }

    /// A member that is left to an agent, for the reason `why`, has none.
    pub fn no_agent(cluster: &str, why: &str) -> Self {
        let message = format!("{cluster} {why} and no agent holds its Lease, so no edit reaches its results");
        let cure = format!("run `vitals agent --cluster-name={cluster}` in it");
        Self::problem(Reason::AgentMissing, Cause::PullMember, message, cure)
    }

    /// A change of health waits for the command `confirmation`.
    pub(crate) fn held(rule: &str, kind: &Kind, count: Count, confirmation: &str) -> Self {
        let message =
            format!("{rule} would turn {}, so those changes are held", count.in_words(&format!(" of {kind}")));
        let cure = format!("correct it, or confirm with: {confirmation}");
        Self::problem(Reason::ReevaluationHeld, Cause::Held, message, cure)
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
        Self::news(reason, format!("{}{place}{cause}", verdict.state))
    }

    /// A rule has given no result.
    pub(crate) fn failed(reason: Reason, rule: &RuleSummary, failure: &Failure) -> Self {
        let cause = if rule.provider == Provider::Webhook { Cause::WebhookError } else { Cause::ScriptError };
        let cure = match rule.provider {
            Provider::Webhook => "check the webhook's log, and that it can be reached",
            Provider::Script => "correct the script; `vitals interpret` runs it on one object",
            Provider::Policy => "correct the policy; `vitals judge -f` runs it on one object",
            Provider::Builtin | Provider::Default => "correct the object, or give its kind a customization",
        };
        Self::problem(reason, cause, failure.to_string(), cure)
    }

    /// The API server does not let a status be read or written. `message` has the cure, if one is known.
    pub(crate) fn refused(reason: Reason, message: &str) -> Self {
        Self::problem(reason, Cause::NotWritten, message, "")
    }

    /// A user's rule gives other values at these `paths` each time that it runs. That is told once for the rule,
    /// however the fields vary.
    pub(crate) fn moving(rule: &RuleSummary, rule_digest: u64, paths: &[Path]) -> Option<Self> {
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
            identity: rule_digest,
            ..Self::problem(Reason::StatusDoesNotSettle, Cause::DoesNotSettle, message, cure)
        })
    }

    /// The breaker slows the writes of a status. That is told once for its rule.
    pub(crate) fn looping(rule_digest: u64) -> Self {
        let message = "each write of this status is followed by a change that calls for another, so its writes are \
                       being slowed";
        let cure = "look for a field that the script copies from something that reacts to it";
        Self {
            identity: rule_digest,
            ..Self::problem(Reason::StatusDoesNotSettle, Cause::DoesNotSettle, message, cure)
        }
    }

    /// Vitals yields a status to another writer.
    pub(crate) fn disputed() -> Self {
        let message = "another writer keeps replacing this status with a different result for the same inputs, so \
                       Vitals yields on it";
        let cure = "check that --replace names only controllers that Karmada has turned off, and that this Karmada \
                    accepts the scripts (`vitals lint`)";
        Self::problem(Reason::ResultsDisagree, Cause::NotWritten, message, cure)
    }

    /// The API server drops the fields at these `paths`, if there are any.
    pub(crate) fn pruned(resource: &str, kind: &Kind, paths: &[Path]) -> Option<Self> {
        if paths.is_empty() {
            return None;
        }
        let message = format!("{resource} has no field {} in its schema, so the API server drops it", fields(paths));
        let cure = if schema::is_typed(kind) {
            "leave it out of the script, since the schema of this kind is Kubernetes' own"
        } else {
            "add the field to the CRD on the control plane, or leave it out of the script"
        };
        Some(Self::problem(Reason::StatusFieldsPruned, Cause::FieldsPruned, message, cure))
    }

    /// A template's status is not written, since that would erase the members' own.
    pub(crate) fn unretained(resource: &str) -> Self {
        let message = format!(
            "{resource} has no status subresource, so a write makes Karmada apply it to the members again, which \
             with no Retain would erase their status"
        );
        let cure =
            "add the subresource to the CRD, or a retention script with `desiredObj.status = observedObj.status`";
        Self::problem(Reason::AggregateStatusFailed, Cause::NoStatusSubresource, message, cure)
    }

    /// The member does not have the `object` of an applied Work.
    pub(crate) fn missing(object: &Reference) -> Self {
        let message = format!("the Work is applied, but the member has no object that came from it ({object})");
        let cure = "find out what deleted or replaced it; any change to the template makes Karmada apply it again";
        Self::problem(Reason::MemberObjectMissing, Cause::Missing, message, cure)
    }

    /// A member object does not parse.
    pub(crate) fn unreadable(object: &Reference) -> Self {
        let message = format!("the member's {object} nests more than 127 levels deep, so Vitals cannot read it");
        Self::problem(Reason::InterpretHealthFailed, Cause::Unreadable, message, "find out what writes such a field")
    }

    /// A template does not parse.
    pub(crate) fn unreadable_template() -> Self {
        let message = "the template nests more than 127 levels deep, so Vitals cannot read it, and its status stays";
        Self::problem(Reason::AggregateStatusFailed, Cause::Unreadable, message, "find out what writes such a field")
    }

    /// A `server` has the kind, but not at this version.
    pub(crate) fn unserved(server: &str, kind: &Kind) -> Self {
        let message = format!("{server} does not serve {kind}, so the last status stays");
        let cure = "serve that version again, or move the template and its policy to one that is served";
        Self::problem(Reason::VersionNotServed, Cause::OtherApiVersion, message, cure)
    }
}

/// The first few of these fields of `status`, for a message.
fn fields(paths: &[Path]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(|path| format!("status{path}")).collect();
    let more = paths.len() - shown.len();
    if more == 0 { shown.join(", ") } else { format!("{} and {more} more", shown.join(", ")) }
}
