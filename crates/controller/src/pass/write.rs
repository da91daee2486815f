//! Status writes: one field, under a version guard, behind the leader's fence.

use bytes::Bytes;
use futures::future::try_join_all;
use http::StatusCode;
use serde_json::value::RawValue;
use vitals_core::{Binding, Name, Version, Work};

use super::{Pass, Retry, Step, memo::Told, teller::Teller};
use crate::{
    client::{self, Body, Reply, Resource, Seen},
    evaluate::Rules,
    events::{Notice, Reason},
    queue::Lane,
};

/// Which stage's object is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Work,
    Binding,
    Template,
}

pub(super) struct Write<'a> {
    pub(super) stage: Stage,
    pub(super) resource: &'a Resource,
    pub(super) name: &'a Name,
    /// The version that the value was computed from. It also pins the object's UID.
    pub(super) version: &'a Version,
    /// The JSON to store; `None` removes the status.
    pub(super) value: Option<&'a str>,
    /// What to store instead if the server finds that invalid.
    pub(super) second_choice: Option<&'a str>,
    /// The rules that gave the value.
    pub(super) rules: &'a Rules,
    pub(super) dry_run: bool,
}

impl Write<'_> {
    /// A JSON Patch, because a merge patch can neither keep a null nor remove keys that it does not know of.
    fn patch(&self, value: Option<&str>) -> Body {
        let version = serde_json::Value::from(self.version.as_str());
        let path = if self.stage == Stage::Work { "/status/manifestStatuses" } else { "/status" };
        let change = match value {
            Some(value) => format!(r#"{{"op":"add","path":"{path}","value":{value}}}"#),
            None => format!(r#"{{"op":"remove","path":"{path}"}}"#),
        };
        Body::JsonPatch(format!(
            r#"[{{"op":"replace","path":"/metadata/resourceVersion","value":{version}}},{change}]"#
        ))
    }

    fn subresource(&self) -> &'static str {
        if self.resource.has_status { "/status" } else { "" }
    }

    /// The refusal, with its cure where that is known.
    fn explain(&self, error: &client::Error) -> String {
        if error.is(StatusCode::FORBIDDEN) {
            let rule = self.resource.rule(self.subresource(), "patch");
            format!("Vitals may not write this status; add {rule} to its ClusterRole: {error}")
        } else {
            format!("the API server refuses this status: {error}")
        }
    }
}

impl Pass<'_> {
    /// Sends a write, and tells of a refusal. The reply is the whole object for a template, and otherwise its metadata.
    pub(super) async fn send(&self, write: &Write<'_>, teller: &Teller<'_>, told: &mut Told) -> Result<Bytes, Step> {
        let controller = self.controller;
        let dry_run = if write.dry_run { "&dryRun=All" } else { "" };
        let path = format!("{}{}?fieldManager=vitals{dry_run}", write.resource.object(write.name), write.subresource());
        let (object, reply) = match write.stage {
            Stage::Work => ("work", Reply::Metadata),
            Stage::Binding => ("binding", Reply::Metadata),
            Stage::Template => ("template", Reply::Whole),
        };
        let permit = write.rules.unless_superseded(controller.writers[self.job.lane as usize].acquire()).await?;
        let mut result = controller.write(&path, write.patch(write.value), reply).await;
        if write.second_choice.is_some()
            && result.as_ref().is_err_and(|error| error.is(StatusCode::UNPROCESSABLE_ENTITY))
        {
            result = controller.write(&path, write.patch(write.second_choice), reply).await;
        }
        drop(permit);
        if !write.dry_run {
            let conflict = |error: &client::Error| if error.is(StatusCode::CONFLICT) { "conflict" } else { "error" };
            controller.metrics.write(object, result.as_ref().map_or_else(conflict, |_| "ok"));
        }
        let error = match result {
            Ok(reply) => {
                told.refusal = None;
                return Ok(reply);
            }
            Err(error) => error,
        };
        tracing::debug!(object, name = %write.name, "a write failed: {error}");
        if error.is_passing() {
            return Err(Step::retry(Retry::Failed));
        }
        // A patch for an outdated object can also fail as invalid or as not found.
        if self.refresh(write).await.unwrap_or(false) || error.is(StatusCode::CONFLICT) {
            return Err(Step::retry(Retry::Conflict));
        }
        let reason =
            if write.stage == Stage::Work { Reason::ReflectStatusFailed } else { Reason::AggregateStatusFailed };
        teller.refused(told, &Notice::new(reason, write.explain(&error)));
        Err(Step::retry(Retry::Failed))
    }

    /// Fetches the object, since its watch may lag, and tells whether it has moved on from the write's version.
    async fn refresh(&self, write: &Write<'_>) -> Result<bool, client::Error> {
        let body = match self.controller.control_plane.read(&write.resource.object(write.name)).await {
            Err(error) if error.is(StatusCode::NOT_FOUND) => return Ok(true),
            body => body?,
        };
        let seen = Seen::in_reply(&body)?;
        match write.stage {
            Stage::Work => self.keep_work(Work::parse(seen.json)?, Some(self.job.lane)),
            Stage::Binding => {
                self.refresh_works().await?;
                self.keep_binding(Binding::parse(seen.json)?, Some(self.job.lane));
            }
            Stage::Template => self.controller.fleet.lock().refresh_template(&write.resource.kind, &seen),
        }
        Ok(seen.version != *write.version)
    }

    /// Fetches the binding's Works. Whoever wrote the binding first may have seen later ones than the watch has brought.
    async fn refresh_works(&self) -> Result<(), client::Error> {
        let (_, works) = self.controller.fleet.lock().group(&self.job.key);
        let fetches = works.iter().map(|work| async {
            let path = Resource::known(Work::kind()).object(&work.name);
            if let Some(text) = self.controller.control_plane.find::<Box<RawValue>>(&path).await? {
                self.keep_work(Work::parse(text.get())?, Some(self.job.lane));
            }
            Ok(())
        });
        try_join_all(fetches).await.map(drop)
    }

    /// Stores a Work that was written or fetched, unless the watch has already brought something later.
    pub(super) fn keep_work(&self, work: Work, lane: Option<Lane>) {
        let mut fleet = self.controller.fleet.lock();
        if fleet.work_version(&work.name).is_some_and(|known| *known < work.version) {
            fleet.set_work(&work.name.clone(), Some(work), lane);
        }
    }

    /// Does the same for a binding.
    pub(super) fn keep_binding(&self, binding: Binding, lane: Option<Lane>) {
        let mut fleet = self.controller.fleet.lock();
        if fleet.binding_version(&binding.name).is_some_and(|known| *known < binding.version) {
            fleet.set_binding(&binding.name.clone(), Some(binding), lane);
        }
    }
}
