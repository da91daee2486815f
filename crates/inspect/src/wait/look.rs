//! One look at the awaited templates.

use std::{
    collections::{BTreeSet, HashMap},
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
    stage::{Attendance, Stage},
    targets::{Choice, Target},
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
    Hopeless(Error),
}

/// What the control plane has of one target.
enum Found {
    Bound(Box<Binding>),
    /// It takes no assessment to say how it fares.
    Decided(Box<AwaitedTemplate>),
    Ignored,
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
    histories: Histories,
}

impl<'a> Observation<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, targets: Vec<Target>, stage: Option<Stage>) -> Self {
        Self { connection, targets, stage, expected: HashMap::new(), histories: Histories::default() }
    }

    /// The rules are read for each look, since they may be edited.
    pub(super) async fn look(&mut self, watches: &Watches) -> Result<Look, Error> {
        let assessor = Assessor::with_rules_in_force(self.connection).await?;
        let mut seen = Vec::new();
        let mut bindings = Vec::new();
        for target in &self.targets {
            match self.find(target, watches).await? {
                Found::Bound(binding) => bindings.push(*binding),
                Found::Decided(template) => seen.push(*template),
                Found::Ignored => {
                    let template = target.reference();
                    self.connection.warn(&format!("{template} is not waited for, since it has {IGNORE_ANNOTATION}"));
                }
                Found::Deleted => return Ok(Look::Hopeless(Error::new(format!("{} was deleted", target.reference())))),
            }
        }
        if seen.is_empty() && bindings.is_empty() {
            let advice = "name one as KIND/NAME to wait for it all the same";
            return Ok(Look::Hopeless(Error::new(format!("every template has {IGNORE_ANNOTATION}; {advice}"))));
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
        }
        seen.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.kind.cmp(&b.kind)));
        Ok(Look::Seen(seen))
    }

    async fn find(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
        let reference = target.reference();
        if target.choice == Choice::ByBindingAlone {
            return Ok(match bindings::of_object(self.connection, &reference).await? {
                Some(binding) if binding.stored_markers().is_ignored => Found::Ignored,
                Some(binding) => Found::Bound(Box::new(binding)),
                None => Found::Deleted,
            });
        }

        let template = self.get(&target.resource, &target.name).await?;
        if gate::is_job(&reference.kind) && !template.is_null() {
            watches.note_job(&target.name, &template);
        }
        if target.choice != Choice::ByName && Markers::of(&template["metadata"]).is_ignored {
            return Ok(Found::Ignored);
        }
        if template.is_null() || !template["metadata"]["deletionTimestamp"].is_null() {
            return Ok(once_deleted(&reference, watches).await);
        }
        Ok(match bindings::of_object(self.connection, &reference).await? {
            Some(binding) if binding.schedules(&template) => Found::Bound(Box::new(binding)),
            _ => Found::Decided(Box::new(gate::unbound(&reference, &template))),
        })
    }

    async fn pass_through_gate(&mut self, explained: ExplainedBinding) -> Result<Gated, Error> {
        let ExplainedBinding { binding, template, explanation, basis, .. } = explained;
        let target = self.targets.iter().find(|target| is_same_template(&target.reference(), &binding.template));
        let choice = target.map_or(Choice::ByName, |target| target.choice);
        let latest_binding = self.get(&Resource::known(binding.reference().kind), &binding.name).await?;
        let is_hidden = choice == Choice::ByBindingAlone;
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
        let expected = expected.or_insert_with(|| stage.expected_at_first(choice == Choice::ByName));
        let attendance = stage.narrow(&mut assessment, expected);
        let lack = match &attendance {
            Attendance::Complete => None,
            Attendance::Lacks(clusters) => Some(format!("not scheduled to {}", clusters.join(", "))),
            Attendance::Elsewhere => Some("not scheduled to any of the chosen clusters".to_owned()),
        };
        let decided = gate::decide(input, assessment, lack);
        let may_be_left_out = attendance == Attendance::Elsewhere && is_placed && choice != Choice::ByName;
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
    as_ended().map_or(Found::Deleted, |ended| Found::Decided(Box::new(ended)))
}
