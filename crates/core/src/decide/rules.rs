//! As much of a kind's rules as decisions need, since they cannot run them.

use std::{sync::Arc, time::Duration};

use crate::{Kind, Operation, Reference, RuleSource, json::digest_of, outage::Waits};

const STALE_AFTER: Duration = Duration::from_mins(2);

/// What sort of thing a rule is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// A customization's script.
    Script,
    /// An interpreter webhook.
    Webhook,
    /// A rule that ships with Vitals.
    Builtin,
    /// A policy: its health rule, or the merge.
    Policy,
    /// No rule.
    #[default]
    Default,
}

/// The configuration object that a rule comes from.
#[derive(Clone, Debug)]
pub struct Author {
    /// The object, and its UID.
    pub subject: (Reference, Box<str>),
    /// Its generation.
    pub generation: i64,
    /// If an annotation confirms this generation, what the record calls that confirmation.
    pub confirmation: Option<String>,
    /// The token that an annotation confirms.
    pub token: Option<String>,
}

/// One rule.
#[derive(Clone, Debug, Default)]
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

/// What the policies ask for a kind. Whether its status is merged shows in the rule for aggregation.
#[derive(Clone, Debug, Default)]
pub struct PolicySummary {
    /// The policy that gives the verdict, with a digest of all the settings.
    pub rule: RuleSummary,
    /// Every policy that has a say.
    pub authors: Vec<Author>,
    /// If the verdict is to set Karmada's health, the policies that would answer for a failover, and a digest of their part.
    pub failover: Option<(Vec<Author>, Arc<str>)>,
    /// How long a member may be unseen before its sound verdicts are Unknown, if a policy says.
    pub stale_after: Option<Duration>,
    /// How long a sign must last before it is a failure.
    pub waits: Waits,
}

/// One kind's rules at one moment.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct RuleSet {
    /// The kind.
    pub kind: Kind,
    /// Whether Karmada has a health hook of its own for it. Without one it fails nothing over.
    pub karmada_judges: bool,
    /// Whether Vitals has a built-in health rule for it, in force or not.
    pub has_builtin_health: bool,
    /// Whether Karmada has a hook for aggregation.
    pub karmada_aggregates: bool,
    /// Whether a user's rule counts its replicas, or sets them.
    pub scripts_replicas: bool,
    /// Whether one sets them.
    pub scripts_revision: bool,
    /// What the policies ask, if any takes the kind on.
    pub policy: Option<PolicySummary>,
    /// What users have written of the rule that sets Karmada's health. `None` for a webhook, whose code is elsewhere.
    pub health_source: Option<Arc<RuleSource>>,
    /// The confirmations by generation on every object that has a rule for the kind, in force or not.
    pub confirmations: Vec<String>,
    by_operation: [RuleSummary; 4],
}

impl RuleSet {
    /// The operations that bear on status.
    pub const OPERATIONS: [Operation; 4] =
        [Operation::InterpretStatus, Operation::InterpretHealth, Operation::AggregateStatus, Operation::Retain];

    /// What the record calls the verdicts of a policy.
    pub const VERDICT: &str = "StatusPolicy";
    /// What it calls the merge.
    pub const MERGE: &str = "Merge";

    /// The set that has the rule `summary` gives for each of [`Self::OPERATIONS`], and no policy.
    pub fn new(kind: Kind, summary: impl Fn(Operation) -> RuleSummary) -> Self {
        Self {
            kind,
            karmada_judges: false,
            has_builtin_health: false,
            karmada_aggregates: false,
            scripts_replicas: false,
            scripts_revision: false,
            policy: None,
            health_source: None,
            confirmations: Vec::new(),
            by_operation: Self::OPERATIONS.map(summary),
        }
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
        let policy = self.policy.as_ref().map(|policy| &policy.rule.digest);
        digest_of(&(self.by_operation.each_ref().map(|rule| &rule.digest), policy, self.merges(), self.karmada_judges))
    }

    /// The policies' waits, or else the default ones.
    pub fn waits(&self) -> Waits {
        self.policy.as_ref().map(|policy| policy.waits).unwrap_or_default()
    }

    /// How long a member may be unseen before its sound verdicts are Unknown. `None` if no verdict is kept.
    pub fn stale_after(&self) -> Option<Duration> {
        self.policy.as_ref().map(|policy| policy.stale_after.unwrap_or(STALE_AFTER))
    }

    /// Whether the template's status is the merge of its copies'.
    pub fn merges(&self) -> bool {
        self.of(Operation::AggregateStatus).source == Source::Policy
    }

    /// Everything whose change starts a sweep: its name in the record, and its digest.
    pub fn parts(&self) -> [(&'static str, Option<Arc<str>>); 5] {
        let [reflect, health, aggregate] =
            Operation::STATUS.map(|operation| (operation.name(), self.of(operation).digest.clone()));
        let verdict = self.policy.as_ref().and_then(|policy| policy.rule.digest.clone());
        [reflect, health, aggregate, (Self::VERDICT, verdict), (Self::MERGE, self.merges().then(|| "on".into()))]
    }

    /// The policies' part in a failover, if their verdict sets Karmada's health. A script's or a webhook's word stands.
    pub fn failover(&self) -> Option<&(Vec<Author>, Arc<str>)> {
        self.policy.as_ref()?.failover.as_ref().filter(|_| self.of(Operation::InterpretHealth).author.is_none())
    }

    /// The objects that the rule which sets Karmada's health comes from. A built-in rule has none.
    pub fn health_authors(&self) -> &[Author] {
        self.failover().map_or(self.of(Operation::InterpretHealth).author.as_slice(), |(authors, _)| authors)
    }
}
