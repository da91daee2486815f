//! All that a decision may ask of the world.

#![expect(async_fn_in_trait, reason = "every implementation runs on one thread, so no future has to be Send")]

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Binding, Kind, Reference, Version, Work,
    evaluation::{Answer, Evaluation},
    outage::{PodRead, Query},
};

/// Reads objects and runs rules. A `cluster` of `None` is the control plane.
pub trait Reader {
    /// An object that the snapshot shows. Where no rule reads more, a member object may come with only its metadata.
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError>;

    /// The same with nothing left out. The object may also be a Work.
    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError>;

    /// A copy's pods and Events. The controller does not wait for the member: it answers that it has read nothing, and
    /// reconciles again once it has.
    async fn pods(&self, cluster: &Arc<str>, query: Query) -> PodRead;

    /// Runs a rule.
    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded>;
}

/// Also writes statuses.
pub trait Writer: Reader {
    /// An object as its server has it now, since its watch may lag. A member object may come with only its metadata.
    async fn get_latest(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError>;

    /// Sends one status.
    async fn write(&self, write: Write) -> Result<WriteReply, Superseded>;
}

/// A request was dropped, as its inputs have changed. Whatever changed them has queued the binding again.
#[derive(Clone, Copy, Debug)]
pub struct Superseded;

/// An object as a server has it.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its version.
    pub version: Version,
    /// Its JSON; null after a write to a Work or a binding.
    pub value: Arc<Value>,
}

/// Why a read gave no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// There is no such object.
    Gone,
    /// The object is there, but nests too deeply to be read.
    Unreadable,
    /// The server refused, or did not answer.
    Failed,
    /// See [`Superseded`].
    Superseded,
}

/// One status write.
#[derive(Debug)]
pub struct Write {
    /// The object.
    pub target: Target,
    /// The kind whose rules gave the status.
    pub kind: Kind,
    /// A JSON Patch that fails unless the object still has the version that the status was computed from.
    pub patch: String,
    /// Whether only to ask what the server would store.
    pub dry_run: bool,
}

/// The object that is written. A Work or a binding comes with its new status, so the reply needs only its version.
#[derive(Debug)]
pub enum Target {
    /// A Work.
    Work(Work),
    /// A binding.
    Binding(Binding),
    /// A template.
    Template(Reference),
}

impl Target {
    /// The kind and the name of the object.
    pub fn object(&self) -> Reference {
        match self {
            Self::Work(work) => work.reference(),
            Self::Binding(binding) => binding.reference(),
            Self::Template(template) => template.clone(),
        }
    }
}

/// What came of a write.
#[derive(Debug)]
pub enum WriteReply {
    /// The object, as the server has it afterwards.
    Accepted(Object),
    /// The write failed, or its reply was lost.
    Refused(Refusal),
}

/// Why a write failed.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The HTTP status, if the server answered.
    pub code: Option<u16>,
    /// The cause, with its cure where that is known.
    pub message: String,
}

impl Refusal {
    /// Whether the object would be too large to store. The API server passes on etcd's words for that as a server error.
    pub(super) fn is_too_large(&self) -> bool {
        self.code == Some(413) || self.message.contains("too large") || self.message.contains("larger than max")
    }

    /// Whether the object would not pass validation.
    pub(super) fn is_invalid(&self) -> bool {
        self.code == Some(422)
    }
}
