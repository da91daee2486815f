//! What an edit of the rules would do to the live fleet.

mod prediction;
mod summary;

use std::{collections::BTreeSet, sync::Arc};

pub use prediction::{
    Change, Delta, Effect, Held, KindPrediction, PlacementChange, Prediction, Problem, RuleChange, Transition,
    VerdictChange,
};
use serde_json::Value;
use summary::Summary;
use vitals_client::{Resource, Scope};
use vitals_controller::{Error, evaluate::Rules, kinds};
use vitals_core::{
    Kind, Operation,
    mass_failover::Threshold,
    record::{KindRecord, Notes, Record, SWEEPING},
    rollout::HealthChange,
    rules::RuleSet,
};
use vitals_interpreter::{Customization, Policy, Registry, Rule};

use super::{
    Inspection, Session,
    advice::shortfalls,
    configuration::Configuration,
    forecast::{Question, Questions},
    groups::Group,
    unreadable,
};

impl Inspection<'_> {
    /// Predicts the sweeps that follow when `objects`, which are customizations, webhook configurations and policies,
    /// replace those of the same names. `hold` is the controller's setting.
    pub fn diff(&self, objects: &[Value], hold: Option<Threshold>) -> Result<Prediction, Error> {
        Ok(Prediction {
            kinds: self.effects(objects, &[], hold)?.into_iter().map(|effect| effect.prediction).collect(),
        })
    }

    /// The same with the verdicts, and with the rules of these kinds and names `deleted` first.
    pub fn effects(
        &self,
        objects: &[Value],
        deleted: &[(&str, &str)],
        hold: Option<Threshold>,
    ) -> Result<Vec<Effect>, Error> {
        self.run(async |session| {
            let live = Configuration::read(&session.client, |warning| session.warn(warning)).await?;
            let mut edited = live.clone();
            for (kind, name) in deleted {
                if !session.resolve(kind).await?.iter().any(|resource| edited.delete(resource.kind.name(), name)) {
                    return Err(Error::new(format!(
                        "{kind}/{name} is no policy, customization or webhook configuration in force"
                    )));
                }
            }
            for object in objects {
                edited.apply(object);
            }
            let (before, after) = (live.registry(), edited.registry());
            let record = session.record().await;

            let bindings = session.all_bindings().await?;
            let works = session.works(&bindings, true).await.map_err(|error| unreadable(&session.client, &error))?;
            let mut groups = Group::all(bindings, works, true);
            let in_use: BTreeSet<_> = groups.iter().flat_map(Group::kinds).cloned().collect();
            for object in objects {
                session.warn_of_idle_scripts(object, &live, &after, &in_use);
            }
            let questions = questions(&in_use, [&before, &after], &record);
            for shortfall in questions.values().filter(|question| edits_policy(question)).flat_map(shortfalls) {
                session.warn(&shortfall);
            }
            groups.retain(|group| group.kinds().any(|kind| questions.contains_key(kind)));

            let selected = session.selected(&record.1).await;
            let mut summaries: Vec<_> =
                questions.values().map(|question| Summary::new(question, selected.as_ref())).collect();
            session
                .forecast(&groups, &questions, |each| summaries.iter_mut().for_each(|summary| summary.add(each)))
                .await;
            let kinds = summaries.into_iter().map(|summary| summary.finish(hold, |warning| session.warn(warning)));
            Ok(kinds.collect())
        })
    }
}

fn questions(in_use: &BTreeSet<Kind>, [before, after]: [&Registry; 2], record: &(Record, Notes)) -> Questions {
    let targets = before.customizations().chain(after.customizations()).map(|scripts| &scripts.target);
    in_use
        .iter()
        .chain(targets)
        .filter_map(|kind| Some((kind.clone(), question(kind, before, after, record)?)))
        .collect()
}

/// What `diff` says of the one kind among `objects`, with no server.
pub fn predict(
    objects: &super::Given<'_>,
    registries: [&Registry; 2],
    record: &(Record, Notes),
    hold: Option<Threshold>,
) -> (KindPrediction, bool) {
    let questions = questions(&BTreeSet::new(), registries, record);
    let ((_, question), unsure) = (questions.first_key_value().unwrap(), std::cell::Cell::new(false));
    let mut summary = Summary::new(question, None);
    objects.forecast(&questions, |forecast| summary.add(forecast));
    (summary.finish(hold, |_| unsure.set(true)).prediction, unsure.get())
}

/// What the edit makes the controller evaluate for a kind, if anything.
fn question(kind: &Kind, before: &Registry, after: &Registry, record: &(Record, Notes)) -> Option<Question> {
    let settings = record.1.leader.clone().unwrap_or_default();
    let former = Rules::new(before, kind, settings.is_beside_karmada());
    let rules = Rules::new(after, kind, settings.is_beside_karmada()).summary;
    // With nothing on record, the rule in force is the one that a controller will have accepted.
    let stored = record.0.get(kind).cloned().unwrap_or_else(|| {
        HealthChange { entry: &KindRecord::default(), rules: &former.summary, settings: &settings }.accepted()
    });
    let entry = HealthChange { entry: &stored, rules: &rules, settings: &settings }.reviewed(&[]);
    let released = entry.hold.is_none() && stored.hold.as_ref().is_some_and(|hold| hold.rule == entry.accepted());
    let scripted = rules.of(Operation::InterpretHealth).author.is_some();
    let changed = |operation: &Operation| {
        former.summary.of(*operation).digest != rules.of(*operation).digest
            || (released && scripted && *operation == Operation::InterpretHealth)
            || (former.summary.merges() != rules.merges() && *operation == Operation::AggregateStatus)
    };
    let operations: Vec<_> = RuleSet::OPERATIONS.into_iter().filter(changed).collect();
    let mut record = record.clone();
    record.0.insert(kind.clone(), entry);
    if former.summary.merges() && !rules.merges() {
        record.0.entry(kind.clone()).or_default().rules.insert(RuleSet::MERGE.into(), SWEEPING.into());
    }
    let judged = former.coverage.is_some();
    let question = Question { former: Some(former.into()), ..Question::new(after, kind, &record, &operations) };
    // When a policy goes, Karmada's health is still read from the binding, where its verdict had set it.
    let question = if judged { question.with_verdicts() } else { question };
    (!operations.is_empty() || released || edits_policy(&question)).then_some(question)
}

/// Whether the edit changes what the policies ask for the kind.
fn edits_policy(Question { rules, former, .. }: &Question) -> bool {
    let digest = |rules: &Rules| rules.coverage.as_ref().map(|coverage| coverage.digest.clone());
    former.as_ref().is_some_and(|former| digest(former) != digest(rules))
}

impl Session<'_> {
    /// The members that a hold is for, if not all: beside Karmada, it covers only those that the leader watches.
    async fn selected(&self, notes: &Notes) -> Option<BTreeSet<Arc<str>>> {
        let leader = notes.leader.as_ref().filter(|leader| leader.is_beside_karmada())?;
        let labels = Some(leader.cluster_selector.clone()).filter(|labels| !labels.is_empty())?;
        let (clusters, scope, mut selected) =
            (Resource::known(kinds::cluster()), Scope { labels, ..Scope::default() }, BTreeSet::new());
        self.client.list(&clusters, &scope, |seen| _ = selected.insert(seen.name.name)).await.ok()?;
        Some(selected)
    }

    /// Says why a customization or a policy will do less than its author expects.
    fn warn_of_idle_scripts(&self, object: &Value, live: &Configuration, after: &Registry, in_use: &BTreeSet<Kind>) {
        if object["kind"] == Policy::KIND {
            if let Some(idle) =
                Policy::parse(object).ok().filter(|policy| !in_use.iter().any(|kind| policy.covers(kind)))
            {
                self.warn(&format!("policy {} targets no kind that is propagated", idle.origin.name));
            }
            return;
        }
        let Ok(Customization { origin, target, scripts }) = Customization::parse(object) else { return };
        let name = &origin.name;
        if !in_use.contains(&target) {
            let namesake = in_use.iter().find(|kind| kind.name().eq_ignore_ascii_case(target.name()));
            let hint = namesake.map(|kind| format!("; did you mean {kind}?")).unwrap_or_default();
            self.warn(&format!("customization {name} targets {target}, of which nothing is propagated{hint}"));
        }
        for operation in
            scripts.iter().map(|script| script.operation).filter(|operation| RuleSet::OPERATIONS.contains(operation))
        {
            if let Rule::Script(first) = after.rule(&target, operation)
                && first.origin.name != *name
            {
                self.warn(&format!(
                    "the {} script of customization {name} is not used, since {} has one too and comes first by name",
                    operation.key(),
                    first.origin.name,
                ));
            }
        }
        for operation in live.kept_by_kubectl(object) {
            self.warn(&format!(
                "this shows customization {name} without its {} script, which `kubectl apply` did not add and so \
                 does not remove; use `kubectl replace`",
                operation.key(),
            ));
        }
    }
}
