//! Assessing bindings by running the rules on their member objects.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use vitals_controller::evaluate::Rules;
use vitals_core::{Binding, Kind, Operation, revision::CopyRevisions};
use vitals_interpreter::Registry;

use super::{
    assessment::Assessment,
    copy_verdicts::copy_verdicts,
    diagnosis::Diagnosis,
    explanation::{Basis, ExplainedBinding},
    history::Histories,
    staleness::Staleness,
    upkeep::Upkeep,
};
use crate::{
    Finding, advice,
    preview::{KindPlan, LivePreview, Plans, PreviewOutcome, ReconcileUnit},
    read::{
        connection::Connection,
        pods::WaitStart,
        record::{self, OnRecord},
        templates,
        works::ListedWorks,
    },
};

/// Hands each of the `bindings` to `take`, in the order of their names.
pub(super) async fn assess(
    connection: &Connection<'_>,
    registry: &Registry,
    bindings: Vec<Binding>,
    listed: ListedWorks,
    mut histories: Option<&mut Histories>,
    mut take: impl FnMut(ExplainedBinding),
) {
    let on_record = record::read(connection).await;
    let kinds = set_up_kinds(connection, registry, &on_record, &bindings).await;
    let plans = plans_for(&kinds, &on_record);

    let mut works = listed.works;
    let mut wait_start = WaitStart::AsReported;
    if let Some(histories) = &mut histories {
        works = works.into_iter().map(|work| histories.restore(work)).collect();
        wait_start = histories.wait_start();
    }
    let upkeep = Upkeep::of_works(connection, &works, &on_record.settings).await;
    let explainer = Explainer { connection, registry, on_record, kinds, upkeep };

    let mut units = ReconcileUnit::all(bindings, works);
    units.retain(|unit| unit.binding.is_some());
    let preview = LivePreview { connection, plans: &plans, units: &units, whole_works: &listed.whole, wait_start };
    let explain = |outcome: &PreviewOutcome<'_>| {
        if let Some(histories) = &mut histories {
            histories.remember(outcome);
        }
        if let Some(explained) = explainer.explain(outcome) {
            take(explained);
        }
    };
    preview.run(explain).await;
}

/// What is the same for all the templates of one kind.
struct KindSetUp {
    rules: Arc<Rules>,
    misaimed_customizations: Vec<Finding>,
    policy_shortfalls: Vec<String>,
}

async fn set_up_kinds(
    connection: &Connection<'_>,
    registry: &Registry,
    on_record: &OnRecord,
    bindings: &[Binding],
) -> BTreeMap<Kind, KindSetUp> {
    let settings = &on_record.settings;
    let in_use: BTreeSet<&Kind> = bindings.iter().map(|binding| &binding.template.kind).collect();
    let mut kinds = BTreeMap::new();
    for kind in in_use {
        let rules = Arc::new(Rules::new(registry, kind, settings.is_beside_karmada()));
        let misaimed_customizations = advice::misaimed_customizations(&connection.client, registry, kind).await;
        let policy_shortfalls = advice::policy_shortfalls(&rules, settings);
        kinds.insert(kind.clone(), KindSetUp { rules, misaimed_customizations, policy_shortfalls });
    }
    kinds
}

/// Every result is computed, whoever writes it.
fn plans_for(kinds: &BTreeMap<Kind, KindSetUp>, on_record: &OnRecord) -> Plans {
    let mut plans = Plans { settings: on_record.settings.clone(), by_kind: BTreeMap::new() };
    for (kind, set_up) in kinds {
        let entry = on_record.kinds.get(kind).cloned().unwrap_or_default();
        let plan = KindPlan::new(set_up.rules.clone(), &entry, &on_record.settings, &Operation::STATUS);
        plans.by_kind.insert(kind.clone(), plan.with_verdicts());
    }
    plans
}

/// All that it takes, beside a binding's preview, to explain the binding.
struct Explainer<'a> {
    connection: &'a Connection<'a>,
    registry: &'a Registry,
    on_record: OnRecord,
    kinds: BTreeMap<Kind, KindSetUp>,
    upkeep: Upkeep,
}

impl Explainer<'_> {
    fn explain(&self, outcome: &PreviewOutcome<'_>) -> Option<ExplainedBinding> {
        let binding = outcome.unit.binding.as_ref()?;
        let kind = &binding.template.kind;
        let set_up = self.kinds.get(kind)?;
        let rules = &set_up.rules.summary;
        let template = templates::scheduled_by(binding, &outcome.inputs.templates);

        let staleness = Staleness {
            rules,
            registry: self.registry,
            settings: &self.on_record.settings,
            entry: self.on_record.kinds.get(kind),
        };
        let mut explanation = Diagnosis::explain(binding, outcome, staleness);
        for finding in &set_up.misaimed_customizations {
            explanation.add(finding.clone());
        }
        if let Some(finding) = advice::unmaintained_status(rules, &template) {
            explanation.add(finding);
        }

        let placement = outcome.prediction.verdicts.placement.clone();
        let mut assessment = Assessment::new(binding, copy_verdicts(binding, outcome, &template), placement);
        assessment.notes.clone_from(&set_up.policy_shortfalls);
        let is_unreachable = |cluster: &str| outcome.inputs.members.is_unreachable(cluster, kind);
        self.upkeep.review(self.connection, &mut assessment, is_unreachable);
        explanation.assessment = assessment;

        explanation.revisions.clone_from(&outcome.prediction.revisions);
        explanation.revisions.retain(|_, copy| *copy != CopyRevisions::default());
        let markers = outcome.prediction.markers.clone();
        explanation.ignored = markers.is_ignored;

        let refusal = outcome.refusal.clone();
        let binding = binding.clone();
        Some(ExplainedBinding { binding, template, markers, explanation, basis: Basis::Preview, refusal })
    }
}
