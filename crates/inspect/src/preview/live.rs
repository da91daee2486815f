//! Previews of a live fleet.

use std::{collections::BTreeMap, sync::Arc};

use futures::{StreamExt, stream};
use serde_json::Value;
use vitals_controller::evaluate::Rules;
use vitals_core::{
    Kind, Name,
    decide::{Object, ReadError, Superseded},
    evaluation::{Answer, Evaluation},
    outage::{PodRead, Query},
    schema::Violation,
};

use super::{
    dry_run::LazySchema,
    inputs::Inputs,
    outcome::PreviewOutcome,
    plan::Plans,
    run::{Backend, preview},
    unit::{MemberObject, ReconcileUnit},
};
use crate::read::{
    connection::Connection,
    members::{self, Members},
    objects::Wanted,
    pods::WaitStart,
    templates::{self, Templates},
    works::WholeWorks,
};

const UNITS_AT_ONCE: usize = 16;

/// The preview of some units whose bindings and Works have been read.
pub(crate) struct LivePreview<'a> {
    pub(crate) connection: &'a Connection<'a>,
    pub(crate) plans: &'a Plans,
    pub(crate) units: &'a [ReconcileUnit],
    pub(crate) whole_works: &'a WholeWorks,
    pub(crate) wait_start: WaitStart,
}

impl LivePreview<'_> {
    /// Reads the templates and member objects that the plans need, and hands `take` each unit's result in their order.
    pub(crate) async fn run(&self, mut take: impl FnMut(&PreviewOutcome<'_>)) {
        let templates = self.read_templates().await;
        let members = self.read_members(&templates).await;
        let schemas = templates.keys().map(|kind| (kind.clone(), LazySchema::new(kind.clone()))).collect();
        let inputs = Inputs { plans: self.plans, templates, members };
        let backend = LiveBackend { preview: self, members: &inputs.members, schemas };

        let previews = self.units.iter().map(|unit| preview(unit, &inputs, &backend));
        let mut results = stream::iter(previews).buffered(UNITS_AT_ONCE);
        let mut done = 0;
        while let Some(outcome) = results.next().await {
            take(&outcome);
            done += 1;
            self.connection.inspection.observer.evaluated(done, self.units.len());
        }
    }

    async fn read_templates(&self) -> Templates {
        let mut wanted = Wanted::default();
        for template in self.units.iter().filter_map(ReconcileUnit::template) {
            if self.plans.reads_templates(&template.kind) {
                wanted.insert(template);
            }
        }
        self.connection.inspection.observer.reading("templates");
        templates::read(&self.connection.client, wanted).await
    }

    async fn read_members(&self, templates: &Templates) -> Members {
        // With no status subresource, a write of the status raises the template's generation, and Karmada applies the
        // template again. Aggregation needs a member object to learn which reflected fields then change.
        let lacks_subresource = |kind| matches!(templates.get(kind), Some(Ok(objects)) if !objects.served.has_status);
        let mut wanted = BTreeMap::<Arc<str>, Wanted>::new();
        for MemberObject { work, object } in self.units.iter().flat_map(ReconcileUnit::member_objects) {
            if self.plans.reads_members(&object.kind) || lacks_subresource(&object.kind) {
                wanted.entry(work.cluster.clone()).or_default().insert(object);
            }
        }
        members::read(self.connection, wanted).await
    }
}

/// Asks the servers for what was not read beforehand.
struct LiveBackend<'a> {
    preview: &'a LivePreview<'a>,
    members: &'a Members,
    schemas: BTreeMap<Kind, LazySchema>,
}

impl Backend for LiveBackend<'_> {
    async fn whole_work(&self, name: &Name) -> Result<Object, ReadError> {
        self.preview.whole_works.get(&self.preview.connection.client, name).await
    }

    async fn pods(&self, cluster: &str, query: &Query) -> PodRead {
        match self.members.pods(cluster) {
            Some(pods) => pods.of_copy(query, self.preview.wait_start).await,
            None => PodRead::None,
        }
    }

    async fn evaluate(&self, rules: &Arc<Rules>, evaluation: Evaluation) -> Result<Answer, Superseded> {
        self.preview.connection.evaluator.run(rules, evaluation).await
    }

    async fn kept_status(&self, kind: &Kind, status: &Value, stored: &Value) -> Value {
        match self.schemas.get(kind) {
            Some(schema) => schema.kept_status(self.preview.connection, status, stored).await,
            None => status.clone(),
        }
    }

    fn sure_violations(&self, kind: &Kind, status: &Value, stored: &Value) -> Vec<Violation> {
        self.schemas.get(kind).map(|schema| schema.sure_violations(status, stored)).unwrap_or_default()
    }
}
