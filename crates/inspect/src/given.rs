//! A fleet that is given in memory, in place of one that is read from servers.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::OnceCell;
use vitals_client::{RawObject, Resource};
use vitals_controller::{
    evaluate::{Declared, Local},
    index::Cached,
    pods,
};
use vitals_core::{
    Binding, Kind, Reference, Work,
    decide::{DryRun, Object, ReadError, Reader, Superseded},
    evaluation::{Answer, Evaluation, Served},
    outage::{PodRead, Query},
    schema::Schema,
};

use super::{
    forecast::{Forecast, Questions, Reading},
    groups::Group,
    members::{Gap, Member, Members},
    objects::Objects,
    templates::Templates,
};

/// The objects of one kind.
pub struct Given<'a> {
    pub kind: &'a Kind,
    /// With none, each Work stands alone.
    pub bindings: Vec<Binding>,
    pub works: Vec<Work>,
    pub templates: Vec<RawObject<'a>>,
    /// By cluster, its objects; `None` for one that cannot be reached.
    pub members: Vec<(Arc<str>, Option<Vec<RawObject<'a>>>)>,
    /// Without it a template's status is taken to be writable, and no verdict may count on the kind having a status.
    pub schema: Option<Schema>,
    pub rules: &'a Local,
    /// The pods and Events of all the members.
    pub pods: &'a pods::Listed,
}

fn objects(seen: &[RawObject<'_>]) -> Objects {
    seen.iter().map(|seen| (seen.name.clone(), Cached::new(seen))).collect()
}

impl Given<'_> {
    /// Hands over each group's forecast in turn.
    pub(super) fn forecast(&self, questions: &Questions, mut take: impl FnMut(&Forecast<'_>)) {
        let subresource = self.schema.as_ref().map(Schema::has_status_subresource);
        let resource = Resource { has_status: subresource.unwrap_or(true), ..Resource::known(self.kind.clone()) };
        let served = Arc::new(Served {
            resource: resource.to_string(),
            has_status: subresource.unwrap_or(false),
            discoveries: 0,
        });
        let member = |(cluster, seen): &(Arc<str>, Option<Vec<RawObject<'_>>>)| {
            let read =
                seen.as_ref().map(|seen| HashMap::from([(self.kind.clone(), Ok((objects(seen), served.clone())))]));
            (cluster.clone(), read.map(|kinds| Member { kinds, pods: None }).ok_or(Gap::Unreachable(String::new())))
        };
        let aggregated = questions.get(self.kind).is_some_and(|question| question.plan.aggregates());
        let templates = Templates::new(objects(&self.templates), resource, OnceCell::new());
        let templates = aggregated.then_some((self.kind, Ok(templates))).into_iter().collect();
        let reading = Reading { questions, templates, members: Members(self.members.iter().map(member).collect()) };
        let declared = Declared { schema: self.schema.clone(), native: false };
        let io = GivenIo { given: self, reading: &reading, declared };
        for group in Group::all(self.bindings.clone(), self.works.clone(), self.bindings.is_empty()) {
            let prediction = futures::executor::block_on(reading.preview(&group, Timestamp::now()).run(&io));
            take(&reading.forecast(&group, prediction));
        }
    }
}

/// Answers a preview from what is given.
struct GivenIo<'a> {
    given: &'a Given<'a>,
    reading: &'a Reading<'a>,
    declared: Declared,
}

impl Reader for GivenIo<'_> {
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.reading.object(cluster, object)
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.reading.object(cluster, object)
    }

    async fn pods(&self, _: &Arc<str>, query: Query) -> PodRead {
        self.given.pods.evidence(&query, Some(Timestamp::now()))
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        Ok(self.given.rules.run(self.reading.rules_for(&evaluation)?, &evaluation, &self.declared))
    }
}

impl DryRun for GivenIo<'_> {
    /// No server has shown how it spells empty values, so the schema alone says what is kept.
    async fn kept_status(&self, _: &Kind, status: &Value, _: &Value) -> Value {
        self.given.schema.as_ref().map_or_else(|| status.clone(), |schema| schema.stored_status(status))
    }
}
