//! Previews of a fleet that is given in memory, with no server and no runtime.

use std::{collections::HashMap, sync::Arc};

use futures::executor::block_on;
use jiff::Timestamp;
use serde_json::Value;
use vitals_client::{RawObject, Resource};
use vitals_controller::{
    evaluate::{Declared, Local, Rules},
    pods::Listed,
};
use vitals_core::{
    Binding, Kind, Name, Work,
    decide::{Object, ReadError, Superseded},
    evaluation::{Answer, Evaluation},
    outage::{PodRead, Query},
    schema::{Schema, Violation},
};

use super::{
    inputs::Inputs,
    outcome::PreviewOutcome,
    plan::Plans,
    run::{Backend, preview},
    unit::ReconcileUnit,
};
use crate::read::{
    members::{Inaccessible, Member, Members},
    objects::KindObjects,
    templates::Templates,
};

/// All that a fleet has of one kind.
pub struct InMemoryFleet<'a> {
    /// The kind of the templates and of the member objects.
    pub kind: &'a Kind,
    /// Its schema. Without one, a template's status is taken to be writable, and no verdict may count on the kind
    /// having a status.
    pub schema: Option<Schema>,
    /// The templates.
    pub templates: Vec<RawObject<'a>>,
    /// Their bindings.
    pub bindings: Vec<Binding>,
    /// The Works, with or without a binding.
    pub works: Vec<Work>,
    /// The members.
    pub members: Vec<InMemoryMember<'a>>,
    /// The pods and Events of all the members.
    pub pods: &'a Listed,
    /// What runs the rules. It cannot call a webhook.
    pub evaluator: &'a Local,
}

/// One member of such a fleet.
pub struct InMemoryMember<'a> {
    /// The name of its Cluster.
    pub cluster: Arc<str>,
    /// Its objects; `None` if it cannot be reached.
    pub objects: Option<Vec<RawObject<'a>>>,
}

impl InMemoryFleet<'_> {
    /// Hands `take` each unit's result in turn.
    pub(crate) fn preview(self, plans: &Plans, mut take: impl FnMut(&PreviewOutcome<'_>)) {
        let inputs = Inputs { plans, templates: self.templates_for(plans), members: self.all_members() };
        let declared = Declared { schema: self.schema, native: false };
        let backend = InMemoryBackend { declared, pods: self.pods, evaluator: self.evaluator };
        for unit in ReconcileUnit::all(self.bindings, self.works) {
            take(&block_on(preview(&unit, &inputs, &backend)));
        }
    }

    fn templates_for(&self, plans: &Plans) -> Templates {
        let mut templates = Templates::new();
        if plans.aggregates(self.kind) {
            let has_status = self.schema.as_ref().is_none_or(Schema::has_status_subresource);
            let resource = Resource { has_status, ..Resource::known(self.kind.clone()) };
            templates.insert(self.kind.clone(), Ok(served_as(&resource, &self.templates)));
        }
        templates
    }

    fn all_members(&self) -> Members {
        let has_status = self.schema.as_ref().is_some_and(Schema::has_status_subresource);
        let resource = Resource { has_status, ..Resource::known(self.kind.clone()) };
        let mut members = Members::default();
        for InMemoryMember { cluster, objects } in &self.members {
            let member = match objects {
                Some(objects) => {
                    let kinds = HashMap::from([(self.kind.clone(), Ok(served_as(&resource, objects)))]);
                    Ok(Member { kinds, pods: None })
                }
                None => Err(Inaccessible::Unreachable(String::new())),
            };
            members.0.insert(cluster.clone(), member);
        }
        members
    }
}

fn served_as(resource: &Resource, raw_objects: &[RawObject<'_>]) -> KindObjects {
    let mut objects = KindObjects::new(resource);
    for raw in raw_objects {
        objects.insert(raw);
    }
    objects
}

struct InMemoryBackend<'a> {
    declared: Declared,
    pods: &'a Listed,
    evaluator: &'a Local,
}

impl Backend for InMemoryBackend<'_> {
    /// The Works are given without their manifests.
    async fn whole_work(&self, _: &Name) -> Result<Object, ReadError> {
        Err(ReadError::Gone)
    }

    async fn pods(&self, _: &str, query: &Query) -> PodRead {
        self.pods.evidence(query, Some(Timestamp::now()))
    }

    async fn evaluate(&self, rules: &Arc<Rules>, evaluation: Evaluation) -> Result<Answer, Superseded> {
        Ok(self.evaluator.run(rules, &evaluation, &self.declared))
    }

    /// No server has shown how it spells empty values, so the schema alone says what is kept.
    async fn kept_status(&self, _: &Kind, status: &Value, _: &Value) -> Value {
        match &self.declared.schema {
            Some(schema) => schema.stored_status(status),
            None => status.clone(),
        }
    }

    /// No server is there to refuse anything.
    fn sure_violations(&self, _: &Kind, _: &Value, _: &Value) -> Vec<Violation> {
        Vec::new()
    }
}
