//! Which rules a preview runs.

use std::{collections::BTreeMap, sync::Arc};

use vitals_controller::evaluate::Rules;
use vitals_core::{Kind, Operation, Settings, decide::Plan, record::KindRecord};

/// One kind's rules, and which of their results to compute.
pub(crate) struct KindPlan {
    pub(crate) rules: Arc<Rules>,
    /// If the rules are an edit, the ones that they replace.
    pub(crate) before_edit: Option<Arc<Rules>>,
    pub(crate) plan: Arc<Plan>,
}

impl KindPlan {
    /// Computes the results of `operations`, and the template's status too, since each operation bears on it. `entry`
    /// is what the controller has on record for the kind.
    pub(crate) fn new(rules: Arc<Rules>, entry: &KindRecord, settings: &Settings, operations: &[Operation]) -> Self {
        let operations = [operations, &[Operation::AggregateStatus]].concat();
        let plan = Plan::new(rules.summary.clone(), entry, settings).running(&operations);
        Self { rules, before_edit: None, plan: Arc::new(plan) }
    }

    /// Computes verdicts too, whether or not a policy asks for them.
    pub(crate) fn with_verdicts(self) -> Self {
        Self { plan: Arc::new(self.plan.with_verdicts()), ..self }
    }
}

/// The plans of one preview. Objects of a kind that has none are passed over.
pub(crate) struct Plans {
    /// The controller's flags.
    pub(crate) settings: Arc<Settings>,
    pub(crate) by_kind: BTreeMap<Kind, KindPlan>,
}

impl Plans {
    pub(super) fn reads_members(&self, kind: &Kind) -> bool {
        self.by_kind.get(kind).is_some_and(|planned| planned.plan.reads_members())
    }

    pub(crate) fn aggregates(&self, kind: &Kind) -> bool {
        self.by_kind.get(kind).is_some_and(|planned| planned.plan.aggregates())
    }

    pub(super) fn is_edit(&self, kind: &Kind) -> bool {
        self.by_kind.get(kind).is_some_and(|planned| planned.before_edit.is_some())
    }

    /// The preview of an edit needs the templates only to aggregate their status. Any other preview needs them in any
    /// case, to check whether each copy was rendered from its template as that is now.
    pub(super) fn reads_templates(&self, kind: &Kind) -> bool {
        self.by_kind.get(kind).is_some_and(|planned| planned.plan.aggregates() || planned.before_edit.is_none())
    }
}
