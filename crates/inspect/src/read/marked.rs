//! Finding the templates that name an application, whether or not they have a binding.

use std::sync::Arc;

use http::StatusCode;
use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{Kind, Name, Reference, markers::Markers};

use super::{
    connection::Connection,
    discovery::{self, is_same_at_any_version},
    objects,
};

/// What a search of every kind has found.
#[derive(Default)]
pub(crate) struct MarkedTemplates {
    /// None of these is being deleted.
    pub(crate) templates: Vec<MarkedTemplate>,
    /// The kinds that the user may not list.
    hidden_kinds: Vec<Kind>,
}

pub(crate) struct MarkedTemplate {
    pub(crate) reference: Reference,
    pub(crate) is_ignored: bool,
}

impl MarkedTemplates {
    /// Searches one `namespace`, or all if that is empty, and the cluster's scope.
    pub(crate) async fn read(
        connection: &Connection<'_>,
        application: &Arc<str>,
        namespace: &str,
    ) -> Result<Self, Error> {
        let mut found = Self::default();
        for resource in discovery::template_resources(connection).await? {
            let keep = |name: Name, metadata: &Value| {
                // A controller copies labels to what it makes, and that is seldom meant to be propagated.
                let is_owned = metadata["ownerReferences"].as_array().is_some_and(|owners| !owners.is_empty());
                let is_going = !metadata["deletionTimestamp"].is_null();
                let markers = Markers::of(metadata);
                if !is_owned && !is_going && markers.application.as_ref() == Some(application) {
                    let reference = Reference { kind: resource.kind.clone(), name };
                    found.templates.push(MarkedTemplate { reference, is_ignored: markers.is_ignored });
                }
            };
            match objects::each_metadata(&connection.client, &resource, namespace, keep).await {
                Ok(()) => {}
                Err(error) if error.is(StatusCode::FORBIDDEN) => found.hidden_kinds.push(resource.kind),
                Err(error) => return Err(connection.read_error(&error)),
            }
        }
        if !found.hidden_kinds.is_empty() {
            connection.warn("of the kinds that you may not list, a template with no binding is left out");
        }
        Ok(found)
    }

    pub(crate) fn is_hidden(&self, kind: &Kind) -> bool {
        self.hidden_kinds.iter().any(|hidden| is_same_at_any_version(hidden, kind))
    }
}
