//! What applying some customizations would do to the live fleet.

mod prediction;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

pub use prediction::{
    Change, Delta, Held, KindPrediction, PlacementChange, Prediction, Problem, RuleChange, Transition,
};
use serde_json::Value;
use tally::Tally;
use vitals_core::{
    Kind, Operation,
    record::{Entry, Threshold},
};
use vitals_interpreter::{Customization, Registry, Rule};

use super::{
    Inspection, Session,
    configuration::Configuration,
    forecast::{Question, Questions},
    groups::Group,
};
use crate::{
    Error,
    evaluate::{OPERATIONS, Rules},
};

impl Inspection<'_> {
    /// Predicts the sweeps that follow when `objects`, which are customizations and webhook configurations, replace
    /// those of the same names. `hold` is the controller's setting.
    pub fn diff(&self, objects: &[Value], hold: Option<Threshold>) -> Result<Prediction, Error> {
        self.run(async |session| {
            let live = Configuration::read(&session.client).await?;
            let mut edited = live.clone();
            for object in objects {
                edited.apply(object);
            }
            let (before, after) = (live.registry(), edited.registry());
            let record = session.record().await;
            let entry = |kind: &Kind| record.as_ref()?.get(kind);

            let mut groups = session.groups(session.all_bindings().await?, true).await?;
            let in_use: BTreeSet<_> = groups.iter().flat_map(Group::kinds).cloned().collect();
            for object in objects {
                session.warn_of_idle_scripts(object, &live, &after, &in_use);
            }
            let targets = before.customizations().chain(after.customizations()).map(|scripts| &scripts.target);
            let kinds = in_use.iter().chain(targets);
            let questions: Questions =
                kinds.filter_map(|kind| Some((kind.clone(), question(kind, &before, &after, entry(kind))?))).collect();
            groups.retain(|group| group.kinds().any(|kind| questions.contains_key(kind)));

            let mut tallies: BTreeMap<_, _> =
                questions.iter().map(|(kind, question)| (kind, Tally::new(question))).collect();
            let forecast = session.forecast(&groups, &questions, |forecast| {
                for tally in tallies.values_mut() {
                    tally.add(&forecast);
                }
            });
            forecast.await?;
            let kinds = tallies.into_iter().map(|(kind, tally)| {
                // Without a record, the script in force is the one that a running controller has accepted.
                let in_force = before.rule(kind, Operation::InterpretHealth).digest().cloned();
                tally.finish(hold, entry(kind).map_or(in_force, |entry| entry.accepted_health.clone()).as_deref())
            });
            Ok(Prediction { kinds: kinds.collect() })
        })
    }
}

/// What the edit makes the controller evaluate for a kind, if anything.
fn question(kind: &Kind, before: &Registry, after: &Registry, entry: Option<&Entry>) -> Option<Question> {
    let (former, rules) = (Rules::new(before, kind), Rules::new(after, kind));
    let confirmed =
        |rules: &Rules| rules.of(Operation::InterpretHealth).origin().is_some_and(|origin| origin.confirmed);
    let released = entry.is_some_and(|entry| entry.hold.is_some()) && confirmed(&rules) && !confirmed(&former);
    let changed = |operation: &Operation| {
        former.of(*operation).digest() != rules.of(*operation).digest()
            || (released && *operation == Operation::InterpretHealth)
    };
    let operations: Vec<_> = OPERATIONS.into_iter().filter(changed).collect();
    (!operations.is_empty()).then_some(Question { rules, former: Some(former), operations })
}

impl Session<'_> {
    /// Says why a customization will do less than its author expects.
    fn warn_of_idle_scripts(&self, object: &Value, live: &Configuration, after: &Registry, in_use: &BTreeSet<Kind>) {
        let Ok(Customization { origin, target, scripts }) = Customization::parse(object) else { return };
        let name = &origin.name;
        if !in_use.contains(&target) {
            let namesake = in_use.iter().find(|kind| kind.name().eq_ignore_ascii_case(target.name()));
            let hint = namesake.map(|kind| format!("; did you mean {kind}?")).unwrap_or_default();
            self.warn(&format!("customization {name} targets {target}, of which nothing is propagated{hint}"));
        }
        for operation in
            scripts.iter().map(|script| script.operation).filter(|operation| OPERATIONS.contains(operation))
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
