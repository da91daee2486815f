//! From a name on the command line to a template and its binding.

use serde::Deserialize;
use serde_json::Value;
use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{Binding, Name, Reference};

use super::{bindings, connection::Connection, discovery, marked::MarkedTemplate};

/// What a name stands for.
pub(crate) enum Located {
    /// A binding, or the template that this binding schedules.
    Bound(Box<Binding>),
    /// A template that has no binding.
    Unbound(MarkedTemplate),
}

#[derive(Deserialize)]
struct OnlyMetadata {
    metadata: Value,
}

impl Located {
    pub(crate) fn template(&self) -> &Reference {
        match self {
            Self::Bound(binding) => &binding.template,
            Self::Unbound(template) => &template.reference,
        }
    }
}

/// Tries each resource that the spelling `kind` may mean. For one at cluster scope, the namespace is ignored.
pub(crate) async fn locate(connection: &Connection<'_>, kind: &str, wanted: &Name) -> Result<Located, Error> {
    let resources = discovery::resolve(connection, kind).await?;
    for resource in &resources {
        let name = if resource.namespaced { wanted.clone() } else { Name::new("", &wanted.name) };
        let object = Reference { kind: resource.kind.clone(), name };
        if let Some(binding) = bindings::of_object(connection, &object).await? {
            return Ok(Located::Bound(Box::new(binding)));
        }
        if let Some(OnlyMetadata { metadata }) = connection.find(resource, &object.name).await? {
            return Ok(Located::Unbound(MarkedTemplate::new(object, &metadata)));
        }
    }
    Err(not_found(kind, resources.first(), wanted))
}

fn not_found(kind: &str, likeliest: Option<&Resource>, wanted: &Name) -> Error {
    let Name { namespace, name } = wanted;
    let resource = likeliest.map_or_else(|| kind.to_owned(), Resource::to_string);
    if likeliest.is_some_and(|resource| !resource.namespaced) {
        return Error::new(format!("{resource} {name:?} not found"));
    }
    Error::new(format!("{resource} {name:?} not found in namespace {namespace}; choose another with --namespace"))
}
