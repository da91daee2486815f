//! What an edit would make the controller evaluate again for one kind.

use std::sync::Arc;

use vitals_controller::evaluate::Rules;
use vitals_core::{
    Kind, Operation, Settings,
    record::{KindRecord, SWEEPING},
    rollout::HealthChange,
    rules::RuleSet,
};
use vitals_interpreter::Registry;

use super::report::{Delta, RuleChange};
use crate::{OnRecord, preview::KindPlan};

/// The rules of every kind, on both sides of an edit.
pub struct Registries {
    /// The rules in force.
    pub before: Registry,
    /// The rules once the edit is made.
    pub after: Registry,
}

/// An edit, as far as it bears on one kind.
pub(super) struct KindEdit {
    before: Arc<Rules>,
    pub(super) after: Arc<Rules>,
    /// The operations whose stored results the edit puts in doubt.
    operations: Vec<Operation>,
    /// What the controller would put on record for the kind, on seeing the edit.
    pub(super) entry: KindRecord,
    pub(super) settings: Arc<Settings>,
}

impl KindEdit {
    /// `None` if the controller would evaluate nothing of `kind` again.
    pub(super) fn of(kind: &Kind, registries: &Registries, on_record: &OnRecord) -> Option<Self> {
        let settings = &on_record.settings;
        let before = Arc::new(Rules::new(&registries.before, kind, settings.is_beside_karmada()));
        let after = Arc::new(Rules::new(&registries.after, kind, settings.is_beside_karmada()));
        let stored = match on_record.kinds.get(kind) {
            Some(stored) => stored.clone(),
            // With nothing on record, the rule in force is the one that a controller will have accepted.
            None => HealthChange { entry: &KindRecord::default(), rules: &before.summary, settings }.accepted(),
        };
        let mut entry = HealthChange { entry: &stored, rules: &after.summary, settings }.reviewed(&[]);
        let confirms_held_rule =
            entry.hold.is_none() && stored.hold.as_ref().is_some_and(|hold| hold.rule == entry.accepted());
        let merged_before = before.summary.merges();
        let merges_after = after.summary.merges();
        if merged_before && !merges_after {
            entry.rules.insert(RuleSet::MERGE.into(), SWEEPING.into());
        }

        let is_in_doubt = |operation: &Operation| match operation {
            _ if before.summary.of(*operation).digest != after.summary.of(*operation).digest => true,
            Operation::InterpretHealth => confirms_held_rule && after.summary.health.author.is_some(),
            Operation::AggregateStatus => merged_before != merges_after,
            _ => false,
        };
        let operations = RuleSet::OPERATIONS.into_iter().filter(is_in_doubt).collect();
        let edit = Self { before, after, operations, entry, settings: settings.clone() };
        let has_effect = !edit.operations.is_empty() || confirms_held_rule || edit.changes_policy();
        has_effect.then_some(edit)
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.after.summary.kind
    }

    pub(super) fn plan(&self) -> KindPlan {
        let mut plan = KindPlan::new(self.after.clone(), &self.entry, &self.settings, &self.operations);
        plan.before_edit = Some(self.before.clone());
        // When a policy goes, Karmada's health is still read from the binding, where its verdict had set it.
        if self.before.coverage.is_some() { plan.with_verdicts() } else { plan }
    }

    /// Whether the edit puts the stored results of this operation in doubt.
    pub(super) fn changes(&self, operation: Operation) -> bool {
        self.operations.contains(&operation)
    }

    /// Whether the edit changes what the policies ask for the kind.
    pub(super) fn changes_policy(&self) -> bool {
        let before = self.before.coverage.as_ref().map(|coverage| &coverage.digest);
        let after = self.after.coverage.as_ref().map(|coverage| &coverage.digest);
        before != after
    }

    /// Whether the edit bears on the verdicts that are stored under a policy.
    pub(super) fn changes_verdicts(&self) -> bool {
        self.changes_policy() || (self.after.coverage.is_some() && self.changes(Operation::InterpretHealth))
    }

    /// The rules that change: the policy, and then each operation's.
    pub(super) fn rule_changes(&self) -> Vec<RuleChange> {
        let before = &self.before.summary;
        let after = &self.after.summary;
        let mut changes = Vec::new();
        if self.changes_policy() {
            let source = Delta { from: policy_name(before), to: policy_name(after) };
            changes.push(RuleChange { operation: RuleSet::VERDICT, source });
        }
        for &operation in &self.operations {
            let source = Delta { from: before.of(operation).name.clone(), to: after.of(operation).name.clone() };
            changes.push(RuleChange { operation: operation.name(), source });
        }
        changes
    }
}

fn policy_name(rules: &RuleSet) -> String {
    rules.policy.as_ref().map_or("none", |policy| &policy.rule.name).to_owned()
}
