//! One look at the awaited templates.

use std::collections::{BTreeSet, HashMap, HashSet};

use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{Reference, markers::IGNORE_ANNOTATION};

use super::{
    find::{ELSEWHERE, Finder, Found},
    gate::{self, AwaitedTemplate, GateInput},
    last_edit,
    stage::{InStage, Stage},
    targets::{ChosenBy, Target},
    watches::Watches,
};
use crate::{
    assess::{Assessor, Basis, ExplainedBinding, Histories},
    read::{connection::Connection, discovery::is_same_template},
};

/// What one look shows.
pub(super) enum Look {
    /// The templates, by name and kind. There is at least one.
    Seen(Vec<AwaitedTemplate>),
    /// No later look could pass, for this reason.
    CannotPass(Error),
}

/// What lasts from one look to the next.
pub(super) struct Observation<'a> {
    connection: &'a Connection<'a>,
    targets: Vec<Target>,
    stage: Option<Stage>,
    /// For each template, the clusters of the stage in which it must have a copy.
    expected: HashMap<Reference, BTreeSet<String>>,
    finder: Finder<'a>,
    histories: Histories,
}

impl<'a> Observation<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, targets: Vec<Target>, stage: Option<Stage>) -> Self {
        let finder = Finder::new(connection, stage.is_some());
        Self { connection, targets, stage, expected: HashMap::new(), finder, histories: Histories::default() }
    }

    /// The rules are read for each look, since they may be edited.
    pub(super) async fn look(&mut self, watches: &Watches) -> Result<Look, Error> {
        let assessor = Assessor::with_rules_in_force(self.connection).await?;
        let mut seen = Vec::new();
        let mut bindings = Vec::new();
        let mut ignored = HashSet::new();
        for target in &self.targets {
            match self.finder.find(target, watches).await? {
                Found::Bound(binding) => bindings.push(*binding),
                Found::Decided(template) => seen.push(*template),
                Found::Ignored => {
                    self.warn_of_passing_over(&target.reference(), &format!("it has {IGNORE_ANNOTATION}"));
                    ignored.insert(target.reference());
                }
                Found::PassedOver(reason) => self.warn_of_passing_over(&target.reference(), reason),
                Found::Gone(how) => return Ok(Look::CannotPass(Error::new(format!("{} {how}", target.reference())))),
            }
        }
        self.finder.note_ignored(ignored);
        if seen.is_empty() && bindings.is_empty() {
            let message = "nothing is left to wait for, since every template is passed over";
            return Ok(Look::CannotPass(Error::new(message)));
        }

        let terminating = bindings.iter().filter(|binding| binding.terminating);
        let terminating: Vec<Reference> = terminating.map(|binding| binding.template.clone()).collect();
        let mut all_explained = Vec::new();
        assessor.assess(bindings, Some(&mut self.histories), |explained| all_explained.push(explained)).await?;
        self.histories.end_look();
        let mut elsewhere = Vec::new();
        for explained in all_explained {
            match self.pass_through_gate(explained).await? {
                Gated::Awaited(template) => seen.push(template),
                Gated::Elsewhere(template) => elsewhere.push(template),
            }
        }
        // A stage that has nothing in it does not pass.
        if seen.is_empty() {
            seen = elsewhere;
        } else {
            for template in elsewhere {
                self.warn_of_passing_over(&template.reference(), ELSEWHERE);
            }
        }
        seen.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.kind.cmp(&b.kind)));
        self.finder.note_unfinished_jobs(&seen, &terminating);
        Ok(Look::Seen(seen))
    }

    fn warn_of_passing_over(&self, template: &Reference, reason: &str) {
        self.connection.warn(&format!("{template} is not waited for, since {reason}"));
    }

    async fn pass_through_gate(&mut self, explained: ExplainedBinding) -> Result<Gated, Error> {
        let ExplainedBinding { binding, template, explanation, basis, .. } = explained;
        let target = self.targets.iter().find(|target| is_same_template(&target.reference(), &binding.template));
        let chosen_by = target.map_or(ChosenBy::Name, |target| target.chosen_by);
        let is_hidden = target.is_some_and(|target| target.is_hidden);
        let resource = Resource::known(binding.reference().kind);
        let latest_binding = self.connection.find(&resource, &binding.name).await?.unwrap_or_default();
        let input = GateInput { template: &template, is_hidden, binding: &binding, latest_binding: &latest_binding };

        let mut assessment = explanation.assessment;
        if basis == Basis::BindingAlone && !is_hidden {
            let checked = last_edit::check(&self.connection.client, input, &mut assessment).await;
            checked.map_err(|error| self.connection.read_error(&error))?;
        }
        let Some(stage) = &self.stage else { return Ok(Gated::Awaited(gate::decide(input, assessment, None))) };

        // Until the scheduler has done, nobody knows whether the template will be in the stage.
        let is_placed = assessment.unhealthy_placement().is_none()
            && (assessment.placement.is_some() || !assessment.verdicts.is_empty());
        let expected = self.expected.entry(binding.template.clone());
        let expected = expected.or_insert_with(|| stage.expected_at_first(chosen_by == ChosenBy::Name));
        expected.extend(stage.among(binding.evictions()));
        let in_stage = stage.narrow(&mut assessment, expected);
        let absence = match &in_stage {
            InStage::Everywhere => None,
            InStage::NotIn(clusters) => Some(format!("not scheduled to {}", clusters.join(", "))),
            InStage::Elsewhere => Some("not scheduled to any of the chosen clusters".to_owned()),
        };
        let decided = gate::decide(input, assessment, absence);
        let may_be_left_out = in_stage == InStage::Elsewhere && is_placed && chosen_by != ChosenBy::Name;
        // A template that is not placed yet is in no cluster, which says nothing of where it will run.
        if is_placed || matches!(in_stage, InStage::NotIn(_)) {
            self.finder.note_in_stage(binding.template.clone(), in_stage);
        }
        Ok(if may_be_left_out { Gated::Elsewhere(decided) } else { Gated::Awaited(decided) })
    }
}

/// A template that has a binding, after the gate.
enum Gated {
    Awaited(AwaitedTemplate),
    /// It is no part of the stage.
    Elsewhere(AwaitedTemplate),
}
