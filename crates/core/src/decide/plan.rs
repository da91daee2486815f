//! For one kind, the rules in force and which of their results are Vitals' to write.

use std::sync::Arc;

use crate::{
    Operation, RuleId, RuleSource, Settings,
    json::digest_of,
    record::{KindRecord, SWEEPING},
    rules::{Provider, RuleSet},
};

/// Whether Vitals writes one result. The number is a digest that changes when the result's rule does.
#[derive(Clone, Copy, Debug)]
enum Ownership {
    /// Karmada writes it, or nobody does.
    Never,
    /// Only on the objects that a change of rule has yet to reach.
    DuringSweep(u64),
    Always(u64),
}

impl Ownership {
    fn during_sweep(self) -> Option<u64> {
        match self {
            Self::Never => None,
            Self::DuringSweep(digest) | Self::Always(digest) => Some(digest),
        }
    }

    fn always(self) -> Option<u64> {
        match self {
            Self::Never | Self::DuringSweep(_) => None,
            Self::Always(digest) => Some(digest),
        }
    }
}

/// The results that are Vitals' to write, each with the digest of its rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Owned {
    pub(super) reflect: Option<u64>,
    pub(super) health: Option<u64>,
    /// Where the plan wants no verdicts, to own them is to remove those that are stored.
    pub(super) verdict: Option<u64>,
    pub(super) aggregate: Option<u64>,
}

impl Owned {
    /// Whether Vitals writes any of a Work's `manifestStatuses`.
    pub(super) fn manifest_status(self) -> bool {
        self.reflect.is_some() || self.health.is_some()
    }

    /// Whether Vitals writes anything of a Work.
    pub(super) fn work(self) -> bool {
        self.manifest_status() || self.verdict.is_some()
    }

    pub(super) fn anything(self) -> bool {
        self.work() || self.aggregate.is_some()
    }
}

/// A kind's rules, with who writes each result and the hold on them. They are one value, so that no reconcile can see a
/// new rule without its hold.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Plan {
    rules: Arc<RuleSet>,
    reflect: Ownership,
    health: Ownership,
    verdict: Ownership,
    aggregate: Ownership,
    /// Whether verdicts are wanted.
    pub(super) judges: bool,
    /// Whether a merged status is to be taken back.
    pub(super) unmerges: bool,
    /// Whether some of a Work's `manifestStatuses` is being swept, and is Karmada's to write from then on.
    pub(super) hands_works_back: bool,
    /// The rule that sets Karmada's health.
    pub(super) health_rule: RuleId,
    /// The last such rule that was accepted; `None` if this process holds nothing.
    pub(super) accepted: Option<RuleId>,
    /// What it takes to run the accepted rule, if it can be run.
    pub(super) accepted_source: Option<Arc<RuleSource>>,
    is_held: bool,
    /// Whether an upgrade is held, and a rule that was held before it has been withdrawn.
    is_upgrade_after_withdrawal: bool,
    is_agent: bool,
}

/// What a plan is made from.
struct Planner<'a> {
    rules: &'a RuleSet,
    entry: &'a KindRecord,
    settings: &'a Settings,
}

impl Planner<'_> {
    fn is_sweeping(&self, part: &str) -> bool {
        self.entry.rules.get(part).is_some_and(|digest| **digest == *SWEEPING)
    }

    /// Whether Karmada would not write the result of `operation`, or not keep it up to date with the rule.
    fn is_left_to_vitals(&self, operation: Operation) -> bool {
        self.settings.replaces(operation)
            || matches!(self.rules.of(operation).provider, Provider::Script | Provider::Policy)
    }

    fn digest(&self, operation: Operation) -> u64 {
        let rule = self.rules.of(operation);
        digest_of(&(&rule.digest, rule.provider == Provider::Policy))
    }

    fn ownership(&self, operation: Operation) -> Ownership {
        if self.is_left_to_vitals(operation) {
            Ownership::Always(self.digest(operation))
        } else if self.is_sweeping(operation.name()) {
            Ownership::DuringSweep(self.digest(operation))
        } else {
            Ownership::Never
        }
    }

    fn unmerges(&self) -> bool {
        self.is_sweeping(RuleSet::MERGE) && !self.rules.merges()
    }

    fn aggregate_ownership(&self) -> Ownership {
        if self.settings.is_agent {
            return Ownership::Never;
        }
        let has_rule = self.rules.aggregate.provider != Provider::Default;
        let by_rule = if has_rule { self.ownership(Operation::AggregateStatus) } else { Ownership::Never };
        match by_rule {
            Ownership::Never if self.unmerges() => Ownership::DuringSweep(self.digest(Operation::AggregateStatus)),
            _ => by_rule,
        }
    }

    fn verdict_ownership(&self) -> Ownership {
        // A verdict depends on the policies, and on what a script or a webhook says.
        let policy = self.rules.policy.as_ref().map(|policy| &policy.rule.digest);
        let digest = digest_of(&(policy, &self.rules.health.digest));
        if policy.is_some() {
            Ownership::Always(digest)
        } else if self.is_sweeping(RuleSet::VERDICT) {
            Ownership::DuringSweep(digest)
        } else {
            Ownership::Never
        }
    }

    fn is_handed_back(&self, operation: Operation) -> bool {
        self.is_sweeping(operation.name()) && !self.is_left_to_vitals(operation)
    }

    fn accepted_source(&self, in_force: &RuleId) -> Option<Arc<RuleSource>> {
        let accepted = self.entry.accepted();
        if accepted == RuleId::default() {
            // Vitals' own rule can stand in for Karmada's, but cannot vouch for itself.
            let can_stand_in = self.rules.has_builtin_health && !in_force.is_same_but_for_release(&accepted);
            can_stand_in.then(Arc::default)
        } else if accepted.is_of_another_release(&self.settings.release) {
            None
        } else {
            self.entry.accepted_source.clone()
        }
    }
}

impl Plan {
    /// Vitals writes a result if it replaces that stage, if a script or a policy gives it, or until a change of rule
    /// is swept.
    pub fn new(rules: Arc<RuleSet>, entry: &KindRecord, settings: &Settings) -> Self {
        let planner = Planner { rules: &rules, entry, settings };
        let health_rule = settings.health_rule(&rules);
        let accepted = entry.accepted();
        let hold = entry.hold.as_ref().filter(|hold| hold.rule == health_rule);
        let is_upgrade = health_rule != accepted && health_rule.is_same_but_for_release(&accepted);
        // The hold has to know what an edit does to each copy, even where Karmada would be the one to judge.
        let health = if hold.is_some() && !health_rule.is_verdict() && !is_upgrade {
            Ownership::Always(planner.digest(Operation::InterpretHealth))
        } else {
            planner.ownership(Operation::InterpretHealth)
        };
        Self {
            reflect: planner.ownership(Operation::InterpretStatus),
            health,
            verdict: planner.verdict_ownership(),
            aggregate: planner.aggregate_ownership(),
            judges: rules.policy.is_some(),
            unmerges: planner.unmerges(),
            hands_works_back: planner.is_handed_back(Operation::InterpretStatus)
                || planner.is_handed_back(Operation::InterpretHealth),
            accepted_source: planner.accepted_source(&health_rule),
            accepted: (hold.is_some() || settings.threshold.is_some()).then_some(accepted),
            health_rule,
            is_held: hold.is_some(),
            is_upgrade_after_withdrawal: is_upgrade && hold.is_some_and(|hold| hold.after_withdrawal),
            is_agent: settings.is_agent,
            rules,
        }
    }

    /// The plan with exactly these operations to run, whoever writes their results. Verdicts are given if a policy
    /// asks for them.
    #[must_use]
    pub fn running(&self, operations: &[Operation]) -> Self {
        let owned_if = |is_wanted| if is_wanted { Ownership::Always(0) } else { Ownership::Never };
        let hold_needs_health = self.held_change().is_some() && !self.health_rule.is_verdict();
        let can_aggregate = self.unmerges || self.rules.aggregate.provider != Provider::Default;
        Self {
            reflect: owned_if(operations.contains(&Operation::InterpretStatus)),
            health: owned_if(operations.contains(&Operation::InterpretHealth) || hold_needs_health),
            verdict: owned_if(self.judges),
            aggregate: owned_if(operations.contains(&Operation::AggregateStatus) && can_aggregate),
            ..self.clone()
        }
    }

    /// The plan with verdicts, whether or not a policy asks for them.
    #[must_use]
    pub fn with_verdicts(&self) -> Self {
        Self { verdict: Ownership::Always(0), judges: true, ..self.clone() }
    }

    /// The rules.
    pub(crate) fn rules(&self) -> &Arc<RuleSet> {
        &self.rules
    }

    /// What Vitals writes of an object that no sweep has to reach.
    pub(super) fn owned(&self) -> Owned {
        self.owned_by(Ownership::always)
    }

    /// What Vitals writes of an object that a sweep has yet to reach.
    pub(super) fn owned_during_sweep(&self) -> Owned {
        self.owned_by(Ownership::during_sweep)
    }

    /// What Vitals writes of an object, depending on whether a sweep has yet to reach it.
    pub(super) fn owned_now(&self, is_sweep_due: bool) -> Owned {
        if is_sweep_due { self.owned_during_sweep() } else { self.owned() }
    }

    fn owned_by(&self, digest: fn(Ownership) -> Option<u64>) -> Owned {
        Owned {
            reflect: digest(self.reflect),
            health: digest(self.health),
            verdict: digest(self.verdict),
            aggregate: digest(self.aggregate),
        }
    }

    /// Whether any reconcile may need the kind's member objects.
    pub fn reads_members(&self) -> bool {
        self.owned_during_sweep().work()
    }

    /// Whether any reconcile may write a template's status.
    pub fn aggregates(&self) -> bool {
        self.owned_during_sweep().aggregate.is_some()
    }

    /// Whether the kind's templates are watched. Verdicts are checked against them wherever the shipped role may read
    /// them.
    pub fn reads_templates(&self) -> bool {
        self.aggregates() || (self.judges && self.rules.karmada_aggregates && !self.is_agent)
    }

    /// If the rule that sets Karmada's health is not accepted yet, a digest of that change of rule.
    pub(crate) fn held_change(&self) -> Option<u64> {
        let accepted = self.accepted.as_ref()?;
        let is_held = self.is_held || *accepted != self.health_rule;
        is_held.then(|| digest_of(&(accepted, &self.health_rule)))
    }

    /// Whether the accepted rule is back after one that was held, whose results may still be on some Works.
    pub(super) fn is_rollback(&self) -> bool {
        self.is_held && self.accepted.as_ref() == Some(&self.health_rule)
    }

    /// Whether a withdrawn rule's results may still be on Works that name no rule.
    pub(crate) fn may_have_leftovers(&self) -> bool {
        self.is_rollback() || self.is_upgrade_after_withdrawal
    }
}
