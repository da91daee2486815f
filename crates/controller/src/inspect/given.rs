//! A fleet that is given in memory, in place of one that is read from servers.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::OnceCell;
use vitals_core::{
    Binding, Kind, Work,
    decide::{Reply, Served},
    schema::Schema,
};

use super::{
    forecast::{Forecast, Questions, Reading},
    groups::Group,
    members::{Gap, Members},
    objects::Objects,
    templates::Templates,
};
use crate::{
    client::{Resource, Seen},
    evaluate::{Declared, Local},
    index::Cached,
};

/// The objects of one kind, which has a status subresource.
pub(crate) struct Given<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) works: Vec<Work>,
    pub(crate) templates: Vec<&'a Value>,
    /// By cluster, its objects; `None` for one that cannot be reached.
    pub(crate) members: Vec<(Arc<str>, Option<Vec<&'a Value>>)>,
    pub(crate) schema: Option<Schema>,
    pub(crate) rules: &'a Local,
}

fn objects(values: &[&Value]) -> Objects {
    let cached =
        |value: &&Value| Seen::parse(&value.to_string()).ok().map(|seen| (seen.name.clone(), Cached::new(&seen)));
    values.iter().filter_map(cached).collect()
}

impl Given<'_> {
    /// Hands over each binding's forecast in turn.
    pub(super) fn forecast(&self, questions: &Questions, mut take: impl FnMut(&Forecast<'_>)) {
        let (resource, schema) = (Resource::known(self.kind.clone()), OnceCell::new_with(Some(self.schema.clone())));
        let served = Served::new(resource.to_string(), true, 0);
        let member = |(cluster, values): &(Arc<str>, Option<Vec<&Value>>)| {
            let read = values
                .as_ref()
                .map(|values| HashMap::from([(self.kind.clone(), Ok((objects(values), served.clone())))]));
            (cluster.clone(), read.ok_or(Gap::Unreachable(String::new())))
        };
        let templates = [(self.kind, Ok(Templates::new(objects(&self.templates), resource, schema)))].into();
        let reading = Reading { questions, templates, members: Members(self.members.iter().map(member).collect()) };
        let declared = Declared { schema: self.schema.clone(), native: false };
        for group in Group::all(self.bindings.clone(), self.works.clone(), false) {
            let mut preview = reading.preview(&group, Timestamp::now());
            while let Some((ticket, request)) = preview.poll() {
                preview.reply(
                    ticket,
                    reading
                        .reply(request)
                        .unwrap_or_else(|(rules, run)| Reply::Answer(self.rules.run(rules, &run, &declared))),
                );
            }
            take(&reading.forecast(&group, preview.finish()));
        }
    }
}
