//! Finding a target's binding, and what the target counts as if it has none, has opted out or is deleted.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde_json::Value;
use tokio::time::sleep;
use vitals_controller::Error;
use vitals_core::{Binding, Reference, markers::Markers};

use super::{
    gate::{self, AwaitedTemplate},
    stage::InStage,
    targets::{ChosenBy, Target},
    watches::Watches,
};
use crate::read::{bindings, connection::Connection, discovery::is_same_template};

/// How long the watch of a deleted Job gets to bring its last status.
const TIME_FOR_LAST_STATUS: Duration = Duration::from_secs(1);
pub(super) const ELSEWHERE: &str = "it is in none of the chosen clusters";

/// What the control plane has of one target.
pub(super) enum Found {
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

/// Finds targets. It keeps what earlier looks have shown, since a template that is gone can tell nothing.
pub(super) struct Finder<'a> {
    connection: &'a Connection<'a>,
    /// Whether the wait is for chosen clusters only.
    has_stage: bool,
    /// Whether each template was in the chosen clusters, at the last look that could tell.
    last_seen: HashMap<Reference, InStage>,
    /// The templates that had opted out at the last look.
    ignored: HashSet<Reference>,
    /// The Jobs that were waited for at the last look, and did not pass it.
    unfinished_jobs: Vec<Reference>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, has_stage: bool) -> Self {
        Self { connection, has_stage, last_seen: HashMap::new(), ignored: HashSet::new(), unfinished_jobs: Vec::new() }
    }

    pub(super) async fn find(&self, target: &Target, watches: &Watches) -> Result<Found, Error> {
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
        let template: Value = self.connection.find(&target.resource, &target.name).await?.unwrap_or_default();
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
        let mut unbound = gate::unbound(&reference, template);
        if target.chosen_by != ChosenBy::Binding {
            return Found::Decided(Box::new(unbound));
        }
        if gate::is_job(&reference.kind)
            && let Some(job) = gate::ended_job(&reference, &template["status"], "has lost its binding")
        {
            return self.count_ended_job(target, job);
        }
        unbound.obstacle = Some("it lost its binding before it was seen to succeed".into());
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
            _ if has_failed || !self.has_stage => Found::Decided(Box::new(job)),
            _ => Found::Gone("has no copy left, and was not seen to succeed in the chosen clusters"),
        };
        if has_failed { found } else { self.without_binding(target, found) }
    }

    fn is_unfinished_job(&self, template: &Reference) -> bool {
        self.unfinished_jobs.iter().any(|job| is_same_template(job, template))
    }

    pub(super) fn note_in_stage(&mut self, template: Reference, in_stage: InStage) {
        self.last_seen.insert(template, in_stage);
    }

    pub(super) fn note_ignored(&mut self, templates: HashSet<Reference>) {
        self.ignored = templates;
    }

    /// A Job whose binding is `terminating` loses its copies however it has ended, so that does not make it unfinished.
    pub(super) fn note_unfinished_jobs(&mut self, seen: &[AwaitedTemplate], terminating: &[Reference]) {
        self.unfinished_jobs = seen
            .iter()
            .filter(|template| gate::is_job(&template.kind) && !template.passes_this_look())
            .map(AwaitedTemplate::reference)
            .filter(|job| !terminating.contains(job) || self.is_unfinished_job(job))
            .collect();
    }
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
