//! A member object that has been read, with all that its rules need to know.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{
    ManifestStatus, Work,
    decide::{io::Object, snapshot::Manifest},
    evaluation::{Evaluation, Question, Served, WhichRules},
};

pub(super) struct MemberObject<'a> {
    pub(super) work: &'a Work,
    pub(super) manifest: &'a Manifest,
    /// What the Work has stored for it.
    pub(super) stored: &'a ManifestStatus,
    /// How the member serves its kind.
    pub(super) served: &'a Arc<Served>,
    pub(super) object: Object,
}

impl MemberObject<'_> {
    /// A `question` about the object, to the rules in force.
    pub(super) fn ask(&self, question: Question, now: Timestamp) -> Evaluation {
        Evaluation {
            kind: self.manifest.object.kind.clone(),
            served: self.served.clone(),
            question,
            object: self.object.value.clone(),
            now,
            rules: WhichRules::InForce,
        }
    }
}
