//! One look at the awaited templates.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    time::Duration,
};

use serde_json::Value;
use tokio::time::sleep;
use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{
    Binding, Name, Reference,
    markers::{IGNORE_ANNOTATION, Markers},
};

use super::{
    gate::{self, AwaitedTemplate, GateInput},
    last_edit,
    stage::{InStage, Stage},
    targets::{ChosenBy, Target},
    watches::Watches,
};
use crate::{
    assess::{Assessor, Basis, ExplainedBinding, Histories},
    read::{bindings, connection::Connection, discovery::is_same_template},
};

/// How long the watch of a deleted Job gets to bring its last status.
const TIME_FOR_LAST_STATUS: Duration = Duration::from_secs(1);

/// What one look shows.
pub(super) enum Look {
    /// The templates, by name and kind. There is at least one.
    Seen(Vec<AwaitedTemplate>),
    /// No later look could pass, for this reason.
    CannotPass(Error),
}

/// What the control plane has of one target.
enum Found {
    Bound(Box<Binding>),
    Unbound(Box<AwaitedTemplate>),
    Ignored,
    /// It no longer belongs to the application.
    Dropped,
    /// It is a Job that has ended and is gone.
    Ended(Box<AwaitedTemplate>),
    /// It is gone, or is being deleted.
    Deleted,
}

/// What lasts from one look to the next.
pub(super) struct Observation<'a> {
    connection: &'a Connection<'a>,
    targets: Vec<Target>,
    stage: Option<Stage>,
    /// For each template, the clusters of the stage in which it must have a copy.
    expected: HashMap<Reference, BTreeSet<String>>,
    /// The templates that have been seen with all those copies.
    in_stage: HashSet<Reference>,
    histories: Histories,
}

impl<'a> Observation<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, targets: Vec<Target>, stage: Option<Stage>) -> Self {
        Self {
            connection,
            targets,
            stage,
            expected: HashMap::new(),
            in_stage: HashSet::new(),
            histories: Histories::default(),
        }
    }

    /// The rules are read for each look, since they may be edited.
    pub(super) async fn look(&mut self, watches: &Watches) -> Result<Look, Error> {
        let assessor = Assessor::with_rules_in_force(self.connection).await?;
        let mut seen = Vec::new();
        let mut bindings = Vec::new();
        for target in &self.targets {
            match self.find(target, watches).await? {
                Found::Bound(binding) => bindings.push(*binding),
                Found::Unbound(template) => seen.push(*template),
                // A Job's success passes a stage only if it was seen in that stage.
                Found::Ended(job) if job.failed || self.was_in_stage(target) => seen.push(*job),
                Found::Ended(_) if target.chosen_by != ChosenBy::Name => {}
                Found::Dropped => {}
                Found::Ignored => {
                    let template = target.reference();
                    self.connection.warn(&format!("{template} is not waited for, since it has {IGNORE_ANNOTATION}"));
                }
                Found::Ended(_) | Found::Deleted => {
                    return Ok(Look::CannotPass(Error::new(format!("{} was deleted", target.reference()))));
                }
            }
        }
        if seen.is_empty() && bindings.is_empty() {
            let message = format!("nothing is left to wait for: each template has {IGNORE_ANNOTATION}, or is gone");
            return Ok(Look::CannotPass(Error::new(message)));
        }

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
            for AwaitedTemplate { kind, name, .. } in elsewhere {
                let template = Reference { kind, name };
                self.connection
                    .warn(&format!("{template} is not waited for, since it is in none of the chosen clusters"));
            }
        }
        seen.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.kind.cmp(&b.kind)));
        Ok(Look::Seen(seen))
    }

    fn was_in_stage(&self, target: &Target) -> bool {
        self.stage.is_none() || self.in_stage.iter().any(|template| is_same_template(template, &target.reference()))
    }

    async fn find(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
        let found = if target.is_hidden {
            self.find_binding(target).await?
        } else {
            self.find_template(target, watches).await?
        };
        Ok(match found {
            Found::Unbound(_) | Found::Deleted if target.chosen_by == ChosenBy::Binding => Found::Dropped,
            found => found,
        })
    }

    async fn find_binding(&self, target: &Target) -> Result<Found, Error> {
        Ok(match bindings::of_object(self.connection, &target.reference()).await? {
            Some(binding) if binding.stored_markers().is_ignored => Found::Ignored,
            Some(binding) => Found::Bound(Box::new(binding)),
            None => Found::Deleted,
        })
    }

    async fn find_template(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
        let reference = target.reference();
        let template = self.get(&target.resource, &target.name).await?;
        if gate::is_job(&reference.kind) && !template.is_null() {
            watches.note_job(&target.name, &template);
        }
        if target.chosen_by != ChosenBy::Name && Markers::of(&template["metadata"]).is_ignored {
            return Ok(Found::Ignored);
        }
        if template.is_null() || !template["metadata"]["deletionTimestamp"].is_null() {
            return Ok(once_deleted(&reference, watches).await);
        }
        Ok(match bindings::of_object(self.connection, &reference).await? {
            Some(binding) if binding.schedules(&template) => Found::Bound(Box::new(binding)),
            _ => Found::Unbound(Box::new(gate::unbound(&reference, &template))),
        })
    }

    async fn pass_through_gate(&mut self, explained: ExplainedBinding) -> Result<Gated, Error> {
        let ExplainedBinding { binding, template, explanation, basis, .. } = explained;
        let target = self.targets.iter().find(|target| is_same_template(&target.reference(), &binding.template));
        let chosen_by = target.map_or(ChosenBy::Name, |target| target.chosen_by);
        let is_hidden = target.is_some_and(|target| target.is_hidden);
        let latest_binding = self.get(&Resource::known(binding.reference().kind), &binding.name).await?;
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
        if in_stage == InStage::Everywhere {
            self.in_stage.insert(binding.template.clone());
        }
        let absence = match &in_stage {
            InStage::Everywhere => None,
            InStage::NotIn(clusters) => Some(format!("not scheduled to {}", clusters.join(", "))),
            InStage::Elsewhere => Some("not scheduled to any of the chosen clusters".to_owned()),
        };
        let decided = gate::decide(input, assessment, absence);
        let may_be_left_out = in_stage == InStage::Elsewhere && is_placed && chosen_by != ChosenBy::Name;
        Ok(if may_be_left_out { Gated::Elsewhere(decided) } else { Gated::Awaited(decided) })
    }

    /// Null if there is no such object.
    async fn get(&self, resource: &Resource, name: &Name) -> Result<Value, Error> {
        let found = self.connection.client.find(&resource.object_path(name)).await;
        Ok(found.map_err(|error| self.connection.read_error(&error))?.unwrap_or_default())
    }
}

/// A template that has a binding, after the gate.
enum Gated {
    Awaited(AwaitedTemplate),
    /// It is no part of the stage.
    Elsewhere(AwaitedTemplate),
}

/// A Job that has ended before it was deleted counts as that end.
async fn once_deleted(template: &Reference, watches: &Watches) -> Found {
    if !gate::is_job(&template.kind) {
        return Found::Deleted;
    }
    let as_ended = || gate::deleted_job(template, &watches.last_job_status(&template.name));
    if as_ended().is_none() {
        sleep(TIME_FOR_LAST_STATUS).await;
    }
    as_ended().map_or(Found::Deleted, |ended| Found::Ended(Box::new(ended)))
}
