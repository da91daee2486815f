//! Finding the templates that name an application, whether or not they have a binding.

use std::sync::Arc;

use futures::{StreamExt, stream};
use http::StatusCode;
use serde_json::Value;
use vitals_client::{self as client, Client, Resource};
use vitals_controller::Error;
use vitals_core::{Kind, Name, Reference, markers::Markers};

use super::{
    connection::Connection,
    discovery::{self, is_same_at_any_version, is_same_template},
    objects,
};

const KINDS_AT_ONCE: usize = 8;

/// A template, as far as its metadata tells.
#[derive(Clone)]
pub(crate) struct MarkedTemplate {
    pub(crate) reference: Reference,
    pub(crate) markers: Markers,
    /// Whether another object owns it.
    pub(crate) is_owned: bool,
}

impl MarkedTemplate {
    pub(crate) fn new(reference: Reference, metadata: &Value) -> Self {
        let is_owned = metadata["ownerReferences"].as_array().is_some_and(|owners| !owners.is_empty());
        Self { reference, markers: Markers::of(metadata), is_owned }
    }
}

/// What a search of the kinds has found.
#[derive(Default)]
pub(crate) struct MarkedTemplates {
    /// None of these is being deleted.
    pub(crate) templates: Vec<MarkedTemplate>,
    /// The kinds that the user may not list.
    hidden_kinds: Vec<Kind>,
    /// The kinds that could not be listed for any other reason.
    pub(crate) failed_kinds: Vec<Kind>,
}

impl MarkedTemplates {
    /// Searches one `namespace`, or all if that is empty, and the cluster's scope. A kind that cannot be listed is a
    /// warning, since it may have nothing to do with the application.
    pub(crate) async fn read(
        connection: &Connection<'_>,
        application: &Arc<str>,
        namespace: &str,
        is_searched: impl Fn(&Kind) -> bool,
    ) -> Result<Self, Error> {
        let mut resources = discovery::template_resources(connection).await?.resources;
        resources.retain(|resource| is_searched(&resource.kind));
        let searches = resources.iter().map(|resource| search(&connection.client, resource, application, namespace));
        let results: Vec<_> = stream::iter(searches).buffered(KINDS_AT_ONCE).collect().await;

        let mut found = Self::default();
        for (Resource { kind, .. }, result) in resources.into_iter().zip(results) {
            match result {
                Ok(templates) => found.templates.extend(templates),
                Err(error) if error.is(StatusCode::FORBIDDEN) => found.hidden_kinds.push(kind),
                Err(error) => {
                    connection.warn(&format!("{kind} is left out: {error}"));
                    found.failed_kinds.push(kind);
                }
            }
        }
        if !found.hidden_kinds.is_empty() {
            connection.warn("of the kinds that you may not list, a template with no binding is left out");
        }
        Ok(found)
    }

    pub(crate) fn get(&self, template: &Reference) -> Option<&MarkedTemplate> {
        self.templates.iter().find(|marked| is_same_template(&marked.reference, template))
    }

    pub(crate) fn is_hidden(&self, kind: &Kind) -> bool {
        self.hidden_kinds.iter().any(|hidden| is_same_at_any_version(hidden, kind))
    }
}

async fn search(
    client: &Client,
    resource: &Resource,
    application: &Arc<str>,
    namespace: &str,
) -> Result<Vec<MarkedTemplate>, client::Error> {
    let mut found = Vec::new();
    let keep = |name: Name, metadata: &Value| {
        let template = MarkedTemplate::new(Reference { kind: resource.kind.clone(), name }, metadata);
        let is_being_deleted = !metadata["deletionTimestamp"].is_null();
        if !is_being_deleted && template.markers.application.as_ref() == Some(application) {
            found.push(template);
        }
    };
    objects::each_metadata(client, resource, namespace, keep).await?;
    Ok(found)
}
