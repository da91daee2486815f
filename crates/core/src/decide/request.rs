//! What a decision may ask for, and what comes back.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    Binding, CopyVerdict, Kind, Operation, PlacementState, Reference, RuleSource, StatusItem, Verdict, Version, Work,
    outage::{PodRead, Query},
};

use super::Served;

/// Something that a decision needs done before it can go on.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "few are open at once, and most are writes")]
pub enum Request {
    /// The whole of an object that the snapshot shows, in a cluster or on the control plane: [`Reply::Object`].
    Recall(Option<Arc<str>>, Reference),
    /// The same with nothing left out or left as text, whatever the rules in force can do without. It may be a Work.
    Whole(Option<Arc<str>>, Reference),
    /// The same from its server, since its watch may lag: [`Reply::Object`], [`Reply::Gone`] or [`Reply::Refused`].
    /// A member object may come with only its metadata.
    Fetch(Option<Arc<str>>, Reference),
    /// A copy's pods and Events in a cluster: [`Reply::Pods`]. The reply need not wait for the member; if it has no
    /// evidence, the reconcile is woken when there is some.
    Pods(Arc<str>, Query),
    /// A rule's result: [`Reply::Answer`].
    Run(Run),
    /// A write: [`Reply::Object`] or [`Reply::Refused`].
    Write(Write),
}

/// The reply to a [`Request`].
#[derive(Debug)]
pub enum Reply {
    /// The object that was read or written.
    Object(Object),
    /// There is no such object.
    Gone,
    /// The object is there, but nests too deeply to be read.
    Unreadable,
    /// The request failed.
    Refused(Refusal),
    /// What the rule gave.
    Answer(Answer),
    /// What has been read of a copy's pods and Events.
    Pods(PodRead),
    /// The request was dropped, as its inputs have changed. Whatever changed them has queued the object again.
    Superseded,
}

/// One run of a rule.
#[derive(Clone, Debug)]
pub struct Run {
    /// The kind whose rule it is.
    pub kind: Kind,
    /// The operation. For Retain, the answer is whether the rule may keep a member's status.
    pub operation: Operation,
    /// The member object or the template.
    pub object: Arc<Value>,
    /// For Retain, the member object. The answer is then the manifest that Karmada would apply.
    pub observed: Option<Arc<Value>>,
    /// For an aggregation, one item for each cluster.
    pub items: Arc<[StatusItem]>,
    /// For an aggregation, whether those clusters are the last.
    pub placement_state: PlacementState,
    /// For a merge, one verdict for each item.
    pub copy_verdicts: Arc<[CopyVerdict]>,
    /// For a merge, whether each cluster runs a share of the replicas.
    pub divided: bool,
    /// Whether a verdict is wanted in place of the health. Its result is whether the object's own controller has
    /// observed its generation, or null if it reports none.
    pub verdict: bool,
    /// For a verdict, what a script or a webhook has said of the health.
    pub ruled: Option<Result<bool, String>>,
    /// How the object's server serves its kind.
    pub served: Arc<Served>,
    /// The time that the rule sees.
    pub now: Timestamp,
    /// Whether this asks what the result was before the latest change, so that any rules that it replaced apply.
    pub former: bool,
    /// The health rule to run instead of the one in force.
    pub instead: Option<Arc<RuleSource>>,
}

impl Run {
    pub(super) fn new(
        kind: &Kind,
        served: &Arc<Served>,
        operation: Operation,
        object: &Arc<Value>,
        now: Timestamp,
    ) -> Self {
        Self {
            kind: kind.clone(),
            operation,
            object: object.clone(),
            observed: None,
            items: Arc::default(),
            placement_state: PlacementState::default(),
            copy_verdicts: Arc::default(),
            divided: false,
            verdict: false,
            ruled: None,
            served: served.clone(),
            now,
            former: false,
            instead: None,
        }
    }
}

/// What one run of a rule gave.
#[derive(Clone, Debug)]
pub struct Answer {
    /// A status, null for none, or a boolean.
    pub result: Result<Value, Failure>,
    /// Whether the rule looked at the clock.
    pub read_clock: bool,
    /// Whether an aggregation is known to give the same once its result is written.
    pub repeats: bool,
    /// The status to write instead if the API server finds this one invalid.
    pub second_choice: Option<Value>,
    /// The verdict, if one was wanted.
    pub verdict: Option<Verdict>,
}

impl Answer {
    /// An answer with no second choice and no verdict.
    pub const fn new(result: Result<Value, Failure>, read_clock: bool) -> Self {
        Self { result, read_clock, repeats: false, second_choice: None, verdict: None }
    }
}

/// Why a rule gave no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// It will fail again on the same input.
    #[error("{0}")]
    Final(String),
    /// A webhook gave a wrong answer, and may give a better one later.
    #[error("{0}")]
    Rejected(String),
    /// A webhook gave no answer, which says nothing about the object.
    #[error("{0}")]
    Unanswered(String),
}

/// An object as a server has it.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its version.
    pub version: Version,
    /// Its JSON; null after a write to a Work or a binding.
    pub value: Arc<Value>,
}

impl Object {
    /// The object `value` at `version`.
    pub fn new(version: Version, value: Arc<Value>) -> Self {
        Self { version, value }
    }
}

/// A request that failed.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The HTTP status, if the server answered.
    pub code: Option<u16>,
    /// The cause, with its cure where that is known.
    pub message: String,
}

impl Refusal {
    /// A refusal with this code and message.
    pub fn new(code: Option<u16>, message: String) -> Self {
        Self { code, message }
    }

    /// Whether the object would be too large to store. The API server passes on etcd's words for that as a server error.
    pub(super) fn is_too_large(&self) -> bool {
        self.code == Some(413) || self.message.contains("too large") || self.message.contains("larger than max")
    }
}

/// One status write.
#[derive(Debug)]
pub struct Write {
    /// The object, as it will be but for its version.
    pub target: Target,
    /// The kind whose rules gave the status.
    pub kind: Kind,
    /// A JSON Patch that fails unless the object still has the version that the status was computed from.
    pub patch: String,
    /// Whether only to ask what the server would store.
    pub dry_run: bool,
}

/// What is written.
#[derive(Debug)]
pub enum Target {
    /// A Work, with its new status.
    Work(Work),
    /// A binding, with its new status.
    Binding(Binding),
    /// A template as it is, and its new status.
    Template(Reference, Arc<Value>, Value),
}

impl Target {
    /// The object that is written.
    pub fn object(&self) -> Reference {
        match self {
            Self::Work(work) => work.reference(),
            Self::Binding(binding) => binding.reference(),
            Self::Template(template, ..) => template.clone(),
        }
    }
}
