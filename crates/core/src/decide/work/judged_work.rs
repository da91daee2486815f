//! What the Work stage hands to the binding stage.

use std::sync::Arc;

use super::second_opinion::SecondOpinion;
use crate::{Verdict, Work};

/// One Work after its stage.
pub(in crate::decide) struct JudgedWork {
    /// The Work as it is stored now.
    pub(in crate::decide) work: Arc<Work>,
    /// Whether the stage has just written it.
    pub(in crate::decide) was_written: bool,
    /// Whether this process is the one to judge it.
    pub(in crate::decide) is_ours: bool,
    /// Whether this process is, but has not got as far as that, as when it cannot see the member.
    pub(in crate::decide) is_unjudged: bool,
    /// Only while the health rule is held.
    pub(in crate::decide) second_opinion: Option<Box<SecondOpinion>>,
    /// A verdict that is worse than the Work's, and that the API server does not take.
    pub(in crate::decide) refused_verdict: Option<Box<Verdict>>,
}

impl JudgedWork {
    /// A Work that this process has left alone.
    pub(in crate::decide) fn untouched(work: Arc<Work>) -> Self {
        Self {
            work,
            was_written: false,
            is_ours: false,
            is_unjudged: false,
            second_opinion: None,
            refused_verdict: None,
        }
    }
}
