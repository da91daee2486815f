//! One run of a rule: what a decision asks of it, and what it answers.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::{CopyVerdict, Kind, Operation, PlacementState, RuleSource, StatusItem, Verdict, json};

/// How a server serves a kind.
#[derive(Debug, Hash)]
pub struct Served {
    /// As kubectl names it, such as `deployments.apps`.
    pub resource: String,
    /// Whether it has a status subresource.
    pub has_status: bool,
    /// How often the server was asked about the kind. Its schema may have changed each time.
    pub discoveries: u64,
}

/// One run of a rule.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The kind whose rule it is.
    pub kind: Kind,
    /// How the object's server serves that kind.
    pub served: Arc<Served>,
    /// What is asked.
    pub question: Question,
    /// The member object, the manifest or the template that it is asked of.
    pub object: Arc<Value>,
    /// The time that the rule sees.
    pub now: Timestamp,
    /// Which rules answer.
    pub rules: WhichRules,
}

/// What a rule is asked, and what the result of its [`Answer`] then is.
#[derive(Clone, Debug)]
pub enum Question {
    /// The status to reflect of a member object, or null for none.
    Reflect,
    /// Whether a member object is healthy.
    Health,
    /// The verdict on a member object. The result is whether the object's own controller has observed its
    /// generation, or null if it reports none.
    Verdict {
        /// What a script or a webhook has said of the health, or its error. A verdict never contradicts that.
        users_health: Option<Result<bool, String>>,
    },
    /// A template's status, or null for none.
    Aggregate(Aggregation),
    /// The manifest that Karmada would apply to a member.
    Retain {
        /// The object that the member has.
        observed: Arc<Value>,
    },
    /// Whether the kind's Retain rule may keep a member's status.
    RetainsStatus,
}

impl Question {
    /// The operation whose rule is asked.
    pub fn operation(&self) -> Operation {
        match self {
            Self::Reflect => Operation::InterpretStatus,
            Self::Health | Self::Verdict { .. } => Operation::InterpretHealth,
            Self::Aggregate(_) => Operation::AggregateStatus,
            Self::Retain { .. } | Self::RetainsStatus => Operation::Retain,
        }
    }
}

/// What a template's status is aggregated from.
#[derive(Clone, Debug)]
pub struct Aggregation {
    /// One item for each cluster.
    pub items: Arc<[StatusItem]>,
    /// Whether those clusters are the last.
    pub placement_state: PlacementState,
    /// For a merge, one verdict for each item.
    pub verdicts: Arc<[CopyVerdict]>,
    /// For a merge, whether each cluster runs a share of the replicas.
    pub divided: bool,
}

/// Which of a kind's rules answer.
#[derive(Clone, Debug)]
pub enum WhichRules {
    /// The ones in force.
    InForce,
    /// The ones that an edit would replace, for a caller that previews one. For any other, the ones in force.
    BeforeEdit,
    /// This health rule, which was accepted before the one in force was held.
    Accepted(Arc<RuleSource>),
}

/// What one run of a rule gave.
#[derive(Clone, Debug)]
pub struct Answer {
    /// See [`Question`].
    pub result: Result<Value, Failure>,
    /// Whether the rule looked at the clock.
    pub read_clock: bool,
    /// Whether an aggregation is known to give the same once its result is written.
    pub repeats: bool,
    /// The status to write instead if the API server finds this one invalid.
    pub second_choice: Option<Value>,
    /// The verdict, if one was asked for.
    pub verdict: Option<Verdict>,
}

impl Answer {
    /// Whether its result is `status`.
    pub(crate) fn gives(&self, status: &Value) -> bool {
        self.result.as_ref().is_ok_and(|result| json::same(result, status))
    }
}

impl From<Result<Value, Failure>> for Answer {
    fn from(result: Result<Value, Failure>) -> Self {
        Self { result, read_clock: false, repeats: false, second_choice: None, verdict: None }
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
