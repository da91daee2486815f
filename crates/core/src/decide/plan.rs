//! For one kind, the rules in force and which of their results are Vitals' to write.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    Kind, Operation, Reference,
    json::digest_of,
    record::{Entry, Hold, SWEEPING, Threshold},
};

/// The flags that decisions depend on. The leader notes them beside the record, for the commands that explain it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Settings {
    /// Whether Karmada's `workStatus` controller is off.
    pub work_status: bool,
    /// Whether its `bindingStatus` controller is off.
    pub binding_status: bool,
    /// The label selector for the members to watch; empty for all.
    pub cluster_selector: String,
    /// Whether this process runs only the Work stage.
    #[serde(skip)]
    pub agent: bool,
    /// How long Karmada gets first, on a stage that it still owns.
    #[serde(skip)]
    pub grace: Duration,
    /// When a sweep is held; `None` for never.
    #[serde(skip)]
    pub threshold: Option<Threshold>,
}

impl Settings {
    /// The part that is noted.
    #[must_use]
    pub fn noted(&self) -> Self {
        Self { agent: false, grace: Duration::ZERO, threshold: None, ..self.clone() }
    }
}

/// What sort of thing a rule is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A customization's script.
    Script,
    /// An interpreter webhook.
    Webhook,
    /// A rule that ships with Vitals.
    Builtin,
    /// No rule.
    #[default]
    Default,
}

/// The configuration object that a rule comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Author {
    /// The object, and its UID.
    pub subject: (Reference, Box<str>),
    /// Its generation.
    pub generation: i64,
    /// The command that confirms this generation, unless that has been done.
    pub confirmation: Option<String>,
}

impl Author {
    /// An author with these facts.
    pub fn new(subject: (Reference, Box<str>), generation: i64, confirmation: Option<String>) -> Self {
        Self { subject, generation, confirmation }
    }
}

/// As much of a rule as decisions need, since they cannot run it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RuleSummary {
    /// What sort of thing it is.
    pub source: Source,
    /// What messages call it.
    pub name: String,
    /// Changes when a user changes the rule.
    pub digest: Option<Arc<str>>,
    /// Where a user's rule comes from.
    pub author: Option<Author>,
}

/// One kind's rules at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleSet {
    /// The kind.
    pub kind: Kind,
    /// Whether Karmada has a health hook of its own for it. Without one it fails nothing over.
    pub karmada_judges: bool,
    by_operation: [RuleSummary; 4],
}

impl RuleSet {
    /// The operations that bear on status.
    pub const OPERATIONS: [Operation; 4] =
        [Operation::InterpretStatus, Operation::InterpretHealth, Operation::AggregateStatus, Operation::Retain];

    /// The set that has the rule `summary` gives for each of [`Self::OPERATIONS`].
    pub fn new(kind: Kind, karmada_judges: bool, summary: impl Fn(Operation) -> RuleSummary) -> Self {
        Self { kind, karmada_judges, by_operation: Self::OPERATIONS.map(summary) }
    }

    /// The rule for a status operation, or else for Retain.
    pub fn of(&self, operation: Operation) -> &RuleSummary {
        let [reflect, health, aggregate, retain] = &self.by_operation;
        match operation {
            Operation::InterpretStatus => reflect,
            Operation::InterpretHealth => health,
            Operation::AggregateStatus => aggregate,
            _ => retain,
        }
    }

    /// Changes when any of the rules does.
    pub fn digest(&self) -> u64 {
        digest_of(&self.by_operation.each_ref().map(|rule| &rule.digest))
    }
}

/// Whether the result of an operation is Vitals' to write. The number is a stamp, which changes when the rule does.
#[derive(Clone, Copy, Debug)]
enum Duty {
    Never,
    /// Only on the objects that a change of rule has yet to reach.
    Once(u64),
    Always(u64),
}

/// A kind's rules, with who writes each result and the hold on them. One value, so that no reconcile can see a new
/// rule without its hold.
#[derive(Clone, Debug)]
pub struct Plan {
    rules: Arc<RuleSet>,
    duties: [Duty; 3],
    pub(super) hold: Option<Hold>,
    pub(super) reflection_changed: bool,
}

impl Plan {
    /// Vitals writes a result if it replaces that stage, if a script gives it, or until a change of rule is swept.
    pub fn new(rules: Arc<RuleSet>, entry: &Entry, settings: &Settings) -> Self {
        let sweeping =
            |operation: Operation| entry.rules.get(operation.name()).is_some_and(|swept| **swept == *SWEEPING);
        let duties = Operation::STATUS.map(|operation| {
            let (rule, aggregates) = (rules.of(operation), operation == Operation::AggregateStatus);
            let replaced = if aggregates { settings.binding_status } else { settings.work_status };
            match digest_of(&rule.digest) {
                _ if aggregates && (settings.agent || rule.source == Source::Default) => Duty::Never,
                stamp if replaced || rule.source == Source::Script => Duty::Always(stamp),
                stamp if sweeping(operation) => Duty::Once(stamp),
                _ => Duty::Never,
            }
        });
        let hold = entry.hold.clone().filter(|hold| rules.suspect().is_some_and(|rule| rule.digest == hold.digest));
        Self { duties, hold, reflection_changed: sweeping(Operation::InterpretStatus), rules }
    }

    /// The plan with exactly these operations to run, whoever writes their results.
    #[must_use]
    pub fn running(&self, operations: &[Operation]) -> Self {
        let duties = Operation::STATUS.map(|operation| {
            let rule = self.rules.of(operation);
            let idle = operation == Operation::AggregateStatus && rule.source == Source::Default;
            if operations.contains(&operation) && !idle { Duty::Always(digest_of(&rule.digest)) } else { Duty::Never }
        });
        Self { duties, ..self.clone() }
    }

    /// The rules.
    pub fn rules(&self) -> &Arc<RuleSet> {
        &self.rules
    }

    /// Whether any object's reconcile may need its member objects.
    pub fn reads_members(&self) -> bool {
        self.stamps(true)[..2].iter().any(Option::is_some)
    }

    /// Whether any may need its template.
    pub fn aggregates(&self) -> bool {
        self.stamps(true)[2].is_some()
    }

    /// For reflection, health and aggregation, the stamp of the rule if its result is Vitals' to write.
    pub(super) fn stamps(&self, unswept: bool) -> [Option<u64>; 3] {
        self.duties.map(|duty| match duty {
            Duty::Always(stamp) => Some(stamp),
            Duty::Once(stamp) => unswept.then_some(stamp),
            Duty::Never => None,
        })
    }
}
