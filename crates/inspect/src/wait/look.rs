//! One look at the awaited templates.

use serde_json::Value;
use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{Name, Reference};

use super::{
    gate::{self, AwaitedTemplate, GateInput},
    last_edit,
    targets::Target,
};
use crate::{
    assess::{Assessor, Basis, ExplainedBinding, Histories},
    read::{bindings, connection::Connection},
};

/// What one look shows.
pub(super) enum Look {
    /// The templates, by name and kind.
    Seen(Vec<AwaitedTemplate>),
    /// This one is gone, or is being deleted.
    Deleted(Reference),
}

/// What lasts from one look to the next.
pub(super) struct Observation<'a> {
    connection: &'a Connection<'a>,
    targets: Vec<Target>,
    histories: Histories,
}

impl<'a> Observation<'a> {
    /// There must be at least one target, since a look at none would find them all ready.
    pub(super) fn new(connection: &'a Connection<'a>, targets: Vec<Target>) -> Self {
        Self { connection, targets, histories: Histories::default() }
    }

    pub(super) async fn look(&mut self, assessor: &Assessor<'_>) -> Result<Look, Error> {
        let mut seen = Vec::new();
        let mut bindings = Vec::new();
        for target in &self.targets {
            let reference = target.reference();
            let template = self.get(&target.resource, &target.name).await?;
            let Some(template) = template.filter(|template| template["metadata"]["deletionTimestamp"].is_null()) else {
                return Ok(Look::Deleted(reference));
            };
            match bindings::of_object(self.connection, &reference).await? {
                Some(binding) if binding.schedules(&template) => bindings.push(binding),
                _ => seen.push(gate::unbound(&reference, &template)),
            }
        }

        let mut all_explained = Vec::new();
        assessor.assess(bindings, Some(&mut self.histories), |explained| all_explained.push(explained)).await?;
        for explained in all_explained {
            seen.push(self.pass_through_gate(explained).await?);
        }
        self.histories.end_look();
        seen.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.kind.cmp(&b.kind)));
        Ok(Look::Seen(seen))
    }

    async fn pass_through_gate(&self, explained: ExplainedBinding) -> Result<AwaitedTemplate, Error> {
        let ExplainedBinding { binding, template, explanation, basis, .. } = explained;
        let latest_binding = self.get(&Resource::known(binding.reference().kind), &binding.name).await?;
        let latest_binding = latest_binding.unwrap_or_default();
        let input = GateInput { template: &template, binding: &binding, latest_binding: &latest_binding };
        let mut assessment = explanation.assessment;
        if basis == Basis::BindingAlone {
            let checked = last_edit::check(&self.connection.client, input, &mut assessment).await;
            checked.map_err(|error| self.connection.read_error(&error))?;
        }
        Ok(gate::decide(input, assessment))
    }

    async fn get(&self, resource: &Resource, name: &Name) -> Result<Option<Value>, Error> {
        let found = self.connection.client.find(&resource.object_path(name)).await;
        found.map_err(|error| self.connection.read_error(&error))
    }
}
