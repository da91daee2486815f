//! For one kind, the rules in force and which of their results are Vitals' to write.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use super::{RuleSet, Source};
use crate::{
    Name, Operation, RuleId, RuleSource,
    json::digest_of,
    record::{Entry, SWEEPING, Threshold},
};

/// The flags that decisions depend on. The leader notes them beside the record, for the commands that explain it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// Whether Karmada's `workStatus` controller is off.
    pub work_status: bool,
    /// Whether its `bindingStatus` controller is off.
    pub binding_status: bool,
    /// The label selector for the members to watch; empty for all.
    pub cluster_selector: String,
    /// Tells this build of Vitals from any other whose rules may differ.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub release: String,
    /// The `ConfigMap` that holds the record of kinds.
    #[serde(skip)]
    pub record: Name,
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
        // Beside Karmada no rule is named for a release, and a leader with default flags has nothing to note.
        let replaces = self.work_status || self.binding_status;
        Self {
            work_status: self.work_status,
            binding_status: self.binding_status,
            cluster_selector: self.cluster_selector.clone(),
            release: if replaces { self.release.clone() } else { String::new() },
            ..Self::default()
        }
    }

    /// Whether Karmada's `bindingStatus` is known to run. An agent cannot know, and judges for either case.
    pub fn is_beside_karmada(&self) -> bool {
        !self.binding_status && !self.agent
    }

    /// Names the one of `rules` that sets Karmada's health under these flags.
    pub fn health_rule(&self, rules: &RuleSet) -> RuleId {
        if let Some(digest) = &rules.of(Operation::InterpretHealth).digest {
            RuleId::new(digest)
        } else if let Some((_, digest)) = rules.failover() {
            RuleId::of_verdict(digest, &self.release)
        } else if self.work_status {
            RuleId::of_builtin(&self.release)
        } else {
            RuleId::default()
        }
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
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Plan {
    rules: Arc<RuleSet>,
    duties: [Duty; 4],
    /// The rule that sets Karmada's health.
    pub(super) health_rule: RuleId,
    /// The last such rule that was accepted; `None` if this process holds nothing.
    pub(super) accepted: Option<RuleId>,
    /// What it takes to run that one, if it can be run.
    pub(super) accepted_source: Option<Arc<RuleSource>>,
    /// Whether a merged status is to be taken back.
    pub(super) unmerges: bool,
    /// Whether verdicts are wanted. If not, a duty to them is to remove those that are stored.
    pub(super) judges: bool,
    /// Whether some of a Work's report is being swept, and is Karmada's to write from then on.
    pub(super) hands_report_back: bool,
    is_held: bool,
    /// Whether this is an upgrade, and a rule that was held has been withdrawn before it was accepted.
    is_upgrade_after_withdrawal: bool,
    is_agent: bool,
}

/// For each result that is Vitals' to write, the stamp of its rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stamps {
    pub(super) reflect: Option<u64>,
    pub(super) health: Option<u64>,
    pub(super) verdict: Option<u64>,
    pub(super) aggregate: Option<u64>,
}

impl Stamps {
    /// Whether any of a Work's report is.
    pub(super) fn report(self) -> bool {
        self.reflect.is_some() || self.health.is_some()
    }
}

impl Plan {
    /// Vitals writes a result if it replaces that stage, if a script or a policy gives it, or until a change of rule
    /// is swept.
    pub fn new(rules: Arc<RuleSet>, entry: &Entry, settings: &Settings) -> Self {
        let sweeping = |part: &str| entry.rules.get(part).is_some_and(|swept| **swept == *SWEEPING);
        let (unmerges, judges) = (sweeping(RuleSet::MERGE) && !rules.merges(), rules.policy.is_some());
        let health_rule = settings.health_rule(&rules);
        let accepted = entry.accepted();
        let is_held = entry.hold.as_ref().is_some_and(|hold| hold.rule == health_rule);
        let is_upgrade = health_rule != accepted && health_rule.is_same_but_for_release(&accepted);
        // The hold has to know what an edit does to each copy, even where Karmada would be the one to judge.
        let counts_health = is_held && !health_rule.is_verdict() && !is_upgrade;
        let is_handed_back = |operation: Operation| {
            let is_karmadas =
                !settings.work_status && !matches!(rules.of(operation).source, Source::Script | Source::Policy);
            is_karmadas && sweeping(operation.name())
        };
        let hands_report_back =
            is_handed_back(Operation::InterpretStatus) || is_handed_back(Operation::InterpretHealth);
        let [reflect, health, aggregate] = Operation::STATUS.map(|operation| {
            let (rule, aggregates) = (rules.of(operation), operation == Operation::AggregateStatus);
            let replaced = if aggregates { settings.binding_status } else { settings.work_status };
            let idle = aggregates && rule.source == Source::Default;
            match digest_of(&(&rule.digest, rule.source == Source::Policy)) {
                _ if aggregates && settings.agent => Duty::Never,
                stamp if !idle && (replaced || matches!(rule.source, Source::Script | Source::Policy)) => {
                    Duty::Always(stamp)
                }
                stamp if counts_health && operation == Operation::InterpretHealth => Duty::Always(stamp),
                stamp if (sweeping(operation.name()) && !idle) || (aggregates && unmerges) => Duty::Once(stamp),
                _ => Duty::Never,
            }
        });
        let verdict = match verdict_stamp(&rules) {
            stamp if judges => Duty::Always(stamp),
            stamp if sweeping(RuleSet::VERDICT) => Duty::Once(stamp),
            _ => Duty::Never,
        };
        let accepted_source = if accepted == RuleId::default() {
            // Vitals' own rule can stand in for Karmada's, but cannot vouch for itself.
            (rules.has_builtin_health && !health_rule.is_same_but_for_release(&accepted)).then(Arc::default)
        } else {
            entry.accepted_source.clone().filter(|_| !accepted.is_of_another_release(&settings.release))
        };
        Self {
            duties: [reflect, health, verdict, aggregate],
            accepted_source,
            accepted: (is_held || settings.threshold.is_some()).then_some(accepted),
            health_rule,
            unmerges,
            judges,
            hands_report_back,
            is_held,
            is_upgrade_after_withdrawal: is_held
                && is_upgrade
                && entry.hold.as_ref().is_some_and(|hold| hold.after_withdrawal),
            is_agent: settings.agent,
            rules,
        }
    }

    /// If the rule that sets Karmada's health is not accepted yet, a digest of that change of rule.
    pub fn held_change(&self) -> Option<u64> {
        let accepted = self.accepted.as_ref().filter(|accepted| self.is_held || **accepted != self.health_rule)?;
        Some(digest_of(&(accepted, &self.health_rule)))
    }

    /// Whether the accepted rule is back after one that was held, whose results may still be on some Works.
    pub(crate) fn is_return(&self) -> bool {
        self.is_held && self.accepted.as_ref() == Some(&self.health_rule)
    }

    /// Whether a withdrawn rule's results may still be on Works that name no rule.
    pub(crate) fn may_have_leftovers(&self) -> bool {
        self.is_return() || self.is_upgrade_after_withdrawal
    }

    /// The plan with exactly these operations to run, whoever writes their results, and with `verdicts` or without,
    /// whether or not a policy asks for them.
    #[must_use]
    pub fn running(&self, operations: &[Operation], verdicts: bool) -> Self {
        let duty = |wanted: bool| if wanted { Duty::Always(0) } else { Duty::Never };
        let [reflect, health, aggregate] = Operation::STATUS.map(|operation| operations.contains(&operation));
        let health = health || (self.held_change().is_some() && !self.health_rule.is_verdict());
        let aggregate =
            aggregate && (self.unmerges || self.rules.of(Operation::AggregateStatus).source != Source::Default);
        Self {
            duties: [reflect, health, verdicts, aggregate].map(duty),
            judges: self.judges || verdicts,
            ..self.clone()
        }
    }

    /// The rules.
    pub fn rules(&self) -> &Arc<RuleSet> {
        &self.rules
    }

    /// Whether any object's reconcile may need its member objects.
    pub fn reads_members(&self) -> bool {
        let stamps = self.stamps(true);
        stamps.report() || stamps.verdict.is_some()
    }

    /// Whether any may need its template.
    pub fn aggregates(&self) -> bool {
        self.stamps(true).aggregate.is_some()
    }

    /// Whether its templates are watched. Verdicts are checked against them wherever the shipped role may read them.
    pub fn reads_templates(&self) -> bool {
        self.aggregates() || (self.judges && self.rules.karmada_aggregates && !self.is_agent)
    }

    pub(super) fn stamps(&self, unswept: bool) -> Stamps {
        let [reflect, health, verdict, aggregate] = self.duties.map(|duty| match duty {
            Duty::Always(stamp) => Some(stamp),
            Duty::Once(stamp) => unswept.then_some(stamp),
            Duty::Never => None,
        });
        Stamps { reflect, health, verdict, aggregate }
    }
}

/// A verdict depends on the policies, and on what a script or a webhook says.
fn verdict_stamp(rules: &RuleSet) -> u64 {
    digest_of(&(rules.policy.as_ref().map(|policy| &policy.rule.digest), &rules.of(Operation::InterpretHealth).digest))
}
