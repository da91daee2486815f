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
const ELSEWHERE: &str = "it is in none of the chosen clusters";

/// What one look shows.
pub(super) enum Look {
    /// The templates, by name and kind. There is at least one.
    Seen(Vec<AwaitedTemplate>),
    /// No later look could pass, for this reason.
    CannotPass(Error),
}

/// What the control plane has of one target.
enum Found {
    /// It has a binding, so its copies are judged.
    Bound(Box<Binding>),
    /// Nothing is left to judge: it has no binding yet, or is a Job that has ended, and is deleted or unbound.
    Decided(Box<AwaitedTemplate>),
    /// It has opted out.
    Ignored,
    /// It is not waited for, for this reason.
    PassedOver(&'static str),
    /// It is gone in this way, and so can never pass.
    Gone(&'static str),
}

/// What lasts from one look to the next.
pub(super) struct Observation<'a> {
    connection: &'a Connection<'a>,
    targets: Vec<Target>,
    stage: Option<Stage>,
    /// For each template, the clusters of the stage in which it must have a copy.
    expected: HashMap<Reference, BTreeSet<String>>,
    /// Where each template stood to the stage, when that could last be told.
    last_seen: HashMap<Reference, InStage>,
    /// The templates that had opted out at the last look. One that is then deleted can no longer say so.
    ignored: HashSet<Reference>,
    /// The Jobs that were waited for at the last look, and did not pass it.
    unfinished_jobs: Vec<Reference>,
    histories: Histories,
}

impl<'a> Observation<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, targets: Vec<Target>, stage: Option<Stage>) -> Self {
        Self {
            connection,
            targets,
            stage,
            expected: HashMap::new(),
            last_seen: HashMap::new(),
            ignored: HashSet::new(),
            unfinished_jobs: Vec::new(),
            histories: Histories::default(),
        }
    }

    /// The rules are read for each look, since they may be edited.
    pub(super) async fn look(&mut self, watches: &Watches) -> Result<Look, Error> {
        let assessor = Assessor::with_rules_in_force(self.connection).await?;
        let mut seen = Vec::new();
        let mut bindings = Vec::new();
        let mut ignored = HashSet::new();
        for target in &self.targets {
            match self.find(target, watches).await? {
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
        self.ignored = ignored;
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
            for AwaitedTemplate { kind, name, .. } in elsewhere {
                self.warn_of_passing_over(&Reference { kind, name }, ELSEWHERE);
            }
        }
        seen.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.kind.cmp(&b.kind)));
        self.note_unfinished_jobs(&seen, &terminating);
        Ok(Look::Seen(seen))
    }

    /// A Job whose binding is `terminating` loses its copies however it has ended, so that does not make it unfinished.
    fn note_unfinished_jobs(&mut self, seen: &[AwaitedTemplate], terminating: &[Reference]) {
        self.unfinished_jobs = seen
            .iter()
            .filter(|template| gate::is_job(&template.kind) && !template.passes_this_look())
            .map(|job| Reference { kind: job.kind.clone(), name: job.name.clone() })
            .filter(|job| !terminating.contains(job) || self.is_unfinished_job(job))
            .collect();
    }

    fn is_unfinished_job(&self, template: &Reference) -> bool {
        self.unfinished_jobs.iter().any(|job| is_same_template(job, template))
    }

    fn warn_of_passing_over(&self, template: &Reference, reason: &str) {
        self.connection.warn(&format!("{template} is not waited for, since {reason}"));
    }

    async fn find(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
        if target.is_hidden { self.find_binding(target).await } else { self.find_template(target, watches).await }
    }

    async fn find_binding(&self, target: &Target) -> Result<Found, Error> {
        Ok(match bindings::of_object(self.connection, &target.reference()).await? {
            Some(binding) if binding.stored_markers().is_ignored => Found::Ignored,
            Some(binding) => Found::Bound(Box::new(binding)),
            None if self.ignored.contains(&target.reference()) => Found::Ignored,
            None => self.without_binding(target, Found::Gone("has lost its binding, or was deleted")),
        })
    }

    async fn find_template(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
        let reference = target.reference();
        // A deleted template goes before its binding does. The binding is read first, so that such a template is never
        // taken for an unbound one. An ignored or deleted template needs no binding, so a failed read counts only below.
        let binding = bindings::of_object(self.connection, &reference).await;
        let template = self.get(&target.resource, &target.name).await?;
        if gate::is_job(&reference.kind) && !template.is_null() {
            watches.note_job(&target.name, &template);
        }
        let is_ignored = if template.is_null() {
            self.ignored.contains(&reference)
        } else {
            Markers::of(&template["metadata"]).is_ignored
        };
        if is_ignored && target.chosen_by != ChosenBy::Name {
            return Ok(Found::Ignored);
        }
        if template.is_null() || !template["metadata"]["deletionTimestamp"].is_null() {
            return Ok(match deleted_job(&reference, watches).await {
                Some(job) => self.count_ended_job(target, job),
                None => self.without_binding(target, Found::Gone("was deleted")),
            });
        }
        Ok(match binding? {
            Some(binding) if binding.schedules(&template) => Found::Bound(Box::new(binding)),
            _ => self.count_unbound(target, &template),
        })
    }

    /// A template that exists, and has no binding.
    fn count_unbound(&self, target: &Target, template: &Value) -> Found {
        let reference = target.reference();
        if target.chosen_by == ChosenBy::Binding
            && gate::is_job(&reference.kind)
            && let Some(job) = gate::ended_job(&reference, &template["status"], "has lost its binding")
        {
            return self.count_ended_job(target, job);
        }
        let mut unbound = gate::unbound(&reference, template);
        if target.chosen_by == ChosenBy::Binding {
            unbound.obstacle = Some("it lost its binding before it was seen to succeed".into());
        }
        self.without_binding(target, Found::Decided(Box::new(unbound)))
    }

    /// Passes over a dependency that has lost its binding, and gives `otherwise` for any other target. An unfinished Job
    /// is not passed over, since its TTL or a retry may have taken its binding just after it failed.
    fn without_binding(&self, target: &Target, otherwise: Found) -> Found {
        if target.chosen_by == ChosenBy::Binding && !self.is_unfinished_job(&target.reference()) {
            Found::PassedOver("it no longer belongs to the application")
        } else {
            otherwise
        }
    }

    /// A Job's status is about all its clusters, so its success passes a stage only if it was last seen there.
    fn count_ended_job(&self, target: &Target, job: AwaitedTemplate) -> Found {
        let last_seen = self.last_seen.iter().find(|(template, _)| is_same_template(template, &target.reference()));
        let has_failed = job.failed;
        let found = match last_seen.map(|(_, in_stage)| in_stage) {
            Some(InStage::Everywhere) => Found::Decided(Box::new(job)),
            Some(InStage::Elsewhere) if target.chosen_by != ChosenBy::Name => Found::PassedOver(ELSEWHERE),
            _ if has_failed || self.stage.is_none() => Found::Decided(Box::new(job)),
            _ => Found::Gone("has no copy left, and was not seen to succeed in the chosen clusters"),
        };
        if has_failed { found } else { self.without_binding(target, found) }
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
        let absence = match &in_stage {
            InStage::Everywhere => None,
            InStage::NotIn(clusters) => Some(format!("not scheduled to {}", clusters.join(", "))),
            InStage::Elsewhere => Some("not scheduled to any of the chosen clusters".to_owned()),
        };
        let decided = gate::decide(input, assessment, absence);
        let may_be_left_out = in_stage == InStage::Elsewhere && is_placed && chosen_by != ChosenBy::Name;
        // A template that is not placed yet is in no cluster, which says nothing of where it will run.
        if is_placed || matches!(in_stage, InStage::NotIn(_)) {
            self.last_seen.insert(binding.template.clone(), in_stage);
        }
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

/// How a deleted template has ended, if it is a Job that did end.
async fn deleted_job(template: &Reference, watches: &Watches) -> Option<AwaitedTemplate> {
    if !gate::is_job(&template.kind) {
        return None;
    }
    let as_ended = || gate::ended_job(template, &watches.last_job_status(&template.name), "has been deleted");
    if as_ended().is_none() {
        sleep(TIME_FOR_LAST_STATUS).await;
    }
    as_ended()
}
