//! Which templates a wait is for.

use http::StatusCode;
use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{Name, Reference};

use crate::{
    SpeltName,
    read::{
        connection::Connection,
        discovery,
        locate::{Located, locate},
        objects,
    },
};

/// The templates to wait for: those that are named, and those that have the labels.
#[derive(Debug)]
pub struct WaitFor {
    /// Templates, or their bindings.
    pub named: Vec<SpeltName>,
    /// A label selector. An empty one selects nothing.
    pub labels: String,
    /// The only kind to look for those labels on, spelt as for kubectl.
    pub labelled_kind: Option<String>,
    /// The namespace of the labelled templates and of the names that have none, if it is not the context's.
    pub namespace: Option<String>,
}

/// One template that is waited for.
pub(super) struct Target {
    pub(super) resource: Resource,
    pub(super) name: Name,
}

impl Target {
    pub(super) fn reference(&self) -> Reference {
        Reference { kind: self.resource.kind.clone(), name: self.name.clone() }
    }
}

impl WaitFor {
    /// The templates, by name and kind. There is at least one.
    pub(super) async fn targets(&self, connection: &Connection<'_>) -> Result<Vec<Target>, Error> {
        let namespace = connection.namespace(self.namespace.as_deref());
        let mut targets = Vec::new();
        for object in &self.named {
            targets.push(named_target(connection, object, namespace).await?);
        }
        if !self.labels.is_empty() {
            targets.extend(self.labelled_targets(connection, namespace).await?);
        }
        if targets.is_empty() {
            return Err(Error::new(format!("no template in namespace {namespace} matches {:?}", self.labels)));
        }
        targets.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| a.resource.kind.cmp(&b.resource.kind)));
        targets.dedup_by_key(|target| target.reference());
        Ok(targets)
    }

    /// Labels are matched on the templates, so that one with no binding yet is among them.
    async fn labelled_targets(&self, connection: &Connection<'_>, namespace: &str) -> Result<Vec<Target>, Error> {
        let resources = match &self.labelled_kind {
            Some(kind) => discovery::resolve(connection, kind).await?,
            None => discovery::template_resources(connection).await?,
        };
        let mut targets = Vec::new();
        for resource in resources {
            match objects::names(&connection.client, &resource, namespace, &self.labels).await {
                Ok(names) => targets.extend(names.into_iter().map(|name| Target { resource: resource.clone(), name })),
                Err(error) if error.is(StatusCode::FORBIDDEN) && self.labelled_kind.is_none() => {
                    connection.warn("the kinds that you may not list are not waited for");
                }
                Err(error) => return Err(connection.selector_error(&error)),
            }
        }
        Ok(targets)
    }
}

async fn named_target(
    connection: &Connection<'_>,
    object: &SpeltName,
    default_namespace: &str,
) -> Result<Target, Error> {
    let name = Name::new(object.namespace.as_deref().unwrap_or(default_namespace), &object.name);
    let template = match locate(connection, &object.kind, &name).await? {
        Located::Bound(binding) => binding.template,
        Located::Unbound(template) => template,
    };
    let resource = connection.client.discover(&template.kind).await.map_err(|error| connection.read_error(&error))?;
    Ok(Target { resource, name: template.name })
}
