//! What decisions know of a kind's rules. They cannot run a rule, and ask their caller to.

use std::{sync::Arc, time::Duration};

use crate::{InvolvedObject, Kind, Operation, RuleSource, json::digest_of, outage::Waits};

const STALE_AFTER: Duration = Duration::from_mins(2);

/// What provides a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provider {
    /// A customization's script.
    Script,
    /// An interpreter webhook.
    Webhook,
    /// A rule that ships with Vitals.
    Builtin,
    /// A policy: its health rule, or the merge.
    Policy,
    /// Nothing does, so the operation has its default result.
    #[default]
    Default,
}

/// The customization, webhook configuration or policy that a rule comes from.
#[derive(Clone, Debug)]
pub struct Author {
    /// The object.
    pub object: InvolvedObject,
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
    /// What provides it.
    pub provider: Provider,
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
    /// Set if the verdict is to set Karmada's health.
    pub failover: Option<FailoverRule>,
    /// How long a member may be unseen before its sound verdicts are Unknown, if a policy says.
    pub stale_after: Option<Duration>,
    /// How long a sign must last before it is a failure.
    pub waits: Waits,
}

/// The part of the policies that can start a failover.
#[derive(Clone, Debug)]
pub struct FailoverRule {
    /// The policy with the health rule, and the one that turns failover on.
    pub authors: Vec<Author>,
    /// Changes when the health rule or its waits do.
    pub digest: Arc<str>,
}

/// Something whose change starts a sweep.
pub(crate) struct SweptPart {
    /// What the record calls it.
    pub(crate) name: &'static str,
    /// `None` if no user has written it.
    pub(crate) digest: Option<Arc<str>>,
}

/// One kind's rules at one moment.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct RuleSet {
    /// The kind.
    pub kind: Kind,
    /// The rule for `InterpretStatus`.
    pub reflect: RuleSummary,
    /// The rule for `InterpretHealth`.
    pub health: RuleSummary,
    /// The rule for `AggregateStatus`.
    pub aggregate: RuleSummary,
    /// The rule for `Retain`.
    pub retain: RuleSummary,
    /// What the policies ask, if any takes the kind on.
    pub policy: Option<PolicySummary>,
    /// Whether Karmada has a health hook of its own for the kind. Without one it fails nothing over.
    pub karmada_judges: bool,
    /// Whether Karmada has a hook for aggregation.
    pub karmada_aggregates: bool,
    /// Whether Vitals has a built-in health rule for the kind, in force or not.
    pub has_builtin_health: bool,
    /// Whether a user's rule counts the kind's replicas, or sets them.
    pub scripts_replicas: bool,
    /// Whether a user's rule sets the replicas.
    pub scripts_revision: bool,
    /// What users have written of the rule that sets Karmada's health. `None` for a webhook, whose code is elsewhere.
    pub health_source: Option<Arc<RuleSource>>,
    /// The confirmations by generation on every object that has a rule for the kind, in force or not.
    pub confirmations: Vec<String>,
}

impl RuleSet {
    /// The operations that bear on status.
    pub const OPERATIONS: [Operation; 4] =
        [Operation::InterpretStatus, Operation::InterpretHealth, Operation::AggregateStatus, Operation::Retain];

    /// What the record calls the verdicts of a policy.
    pub const VERDICT: &str = "StatusPolicy";
    /// What the record calls the merge.
    pub const MERGE: &str = "Merge";

    /// The rule for one of [`Self::OPERATIONS`].
    pub fn of(&self, operation: Operation) -> &RuleSummary {
        match operation {
            Operation::InterpretStatus => &self.reflect,
            Operation::InterpretHealth => &self.health,
            Operation::AggregateStatus => &self.aggregate,
            _ => &self.retain,
        }
    }

    /// Changes when any of the rules does.
    pub fn digest(&self) -> u64 {
        let operations = Self::OPERATIONS.map(|operation| &self.of(operation).digest);
        let policy = self.policy.as_ref().map(|policy| &policy.rule.digest);
        digest_of(&(operations, policy, self.merges(), self.karmada_judges))
    }

    /// The policies' waits, or else the default ones.
    pub fn waits(&self) -> Waits {
        self.policy.as_ref().map(|policy| policy.waits).unwrap_or_default()
    }

    /// How long a member may be unseen before its sound verdicts are Unknown. `None` if no verdict is kept.
    pub(crate) fn stale_after(&self) -> Option<Duration> {
        self.policy.as_ref().map(|policy| policy.stale_after.unwrap_or(STALE_AFTER))
    }

    /// Whether the template's status is the merge of its copies'.
    pub fn merges(&self) -> bool {
        self.aggregate.provider == Provider::Policy
    }

    /// Everything whose change starts a sweep.
    pub(crate) fn parts(&self) -> [SweptPart; 5] {
        let script =
            |operation: Operation| SweptPart { name: operation.name(), digest: self.of(operation).digest.clone() };
        let policy = self.policy.as_ref().and_then(|policy| policy.rule.digest.clone());
        [
            script(Operation::InterpretStatus),
            script(Operation::InterpretHealth),
            script(Operation::AggregateStatus),
            SweptPart { name: Self::VERDICT, digest: policy },
            SweptPart { name: Self::MERGE, digest: self.merges().then(|| "on".into()) },
        ]
    }

    /// The policies' part in a failover, if their verdict sets Karmada's health. A script or a webhook goes first.
    pub fn failover(&self) -> Option<&FailoverRule> {
        if self.health.author.is_some() {
            return None;
        }
        self.policy.as_ref()?.failover.as_ref()
    }

    /// The generation of each of [`Self::health_authors`].
    pub(crate) fn health_author_generations(&self) -> Vec<i64> {
        self.health_authors().iter().map(|author| author.generation).collect()
    }

    /// The objects that the rule which sets Karmada's health comes from. A built-in rule has none.
    pub fn health_authors(&self) -> &[Author] {
        match self.failover() {
            Some(failover) => &failover.authors,
            None => self.health.author.as_slice(),
        }
    }
}
