//! Reading bindings of both kinds.

use http::StatusCode;
use vitals_client::{self as client, Scope};
use vitals_controller::Error;
use vitals_core::{Binding, BindingScope, Kind, Name, Reference};

use super::{
    connection::Connection,
    discovery::{is_same_at_any_version, is_same_template},
};

/// Which bindings to list or to watch.
#[derive(Clone)]
pub(crate) struct BindingSource {
    pub(crate) kind: Kind,
    pub(crate) scope: Scope,
    /// Whether someone who may not list these goes without them, as a namespace's viewer does.
    is_optional: bool,
}

impl BindingSource {
    /// The `ResourceBinding`s in one namespace, or in all if that is empty.
    pub(crate) fn in_namespace(namespace: &str) -> Self {
        let scope = Scope { namespace: namespace.into(), ..Scope::default() };
        Self { kind: BindingScope::Namespaced.kind(), scope, is_optional: false }
    }

    pub(crate) fn at_cluster_scope() -> Self {
        Self { kind: BindingScope::Cluster.kind(), scope: Scope::default(), is_optional: false }
    }

    /// Those that an application in `namespace` can have. A release may hold objects at cluster scope.
    pub(crate) fn of_application(namespace: &str) -> Vec<Self> {
        vec![Self { is_optional: true, ..Self::at_cluster_scope() }, Self::in_namespace(namespace)]
    }

    /// Whether a failed read of these leaves the result as whole as the user may have it.
    pub(crate) fn can_do_without(&self, error: &client::Error) -> bool {
        self.is_optional && error.is(StatusCode::FORBIDDEN)
    }
}

/// Hands each binding of the `sources` to `take`. One page at a time is in memory.
pub(crate) async fn each(
    connection: &Connection<'_>,
    sources: &[BindingSource],
    mut take: impl FnMut(Binding),
) -> Result<(), Error> {
    for source in sources {
        let kind = source.kind.clone();
        match connection.list_parsed(kind, &source.scope, Binding::parse, |binding, _| take(binding)).await {
            Ok(()) => {}
            Err(error) if source.can_do_without(&error) => {
                connection.warn("templates at cluster scope are left out, since you may not list their bindings");
            }
            Err(error) => return Err(connection.read_error(&error)),
        }
    }
    Ok(())
}

/// The `ClusterResourceBinding`s, and the `ResourceBinding`s of every namespace.
pub(crate) async fn all(connection: &Connection<'_>) -> Result<Vec<Binding>, Error> {
    let mut bindings = Vec::new();
    let sources = [BindingSource::at_cluster_scope(), BindingSource::in_namespace("")];
    each(connection, &sources, |binding| bindings.push(binding)).await?;
    Ok(bindings)
}

/// The binding that `object` is, or the one that schedules it at any version of its kind.
pub(crate) async fn of_object(connection: &Connection<'_>, object: &Reference) -> Result<Option<Binding>, Error> {
    let Name { namespace, name } = &object.name;
    let binding_kind = BindingScope::of(&object.name).kind();
    let whole_namespace = Scope { namespace: namespace.to_string(), ..Scope::default() };
    if is_same_at_any_version(&object.kind, &binding_kind) {
        let by_name = Scope { name: name.to_string(), ..whole_namespace };
        return Ok(list(connection, binding_kind, &by_name).await?.pop());
    }

    let schedules_object = |binding: &Binding| is_same_template(&binding.template, object);
    // Karmada's usual name is tried first, which spares a list of the whole namespace.
    let by_usual_name = Scope { name: usual_name(object), ..whole_namespace.clone() };
    for scope in [by_usual_name, whole_namespace] {
        let bindings = list(connection, binding_kind.clone(), &scope).await?;
        if let Some(binding) = bindings.into_iter().find(schedules_object) {
            return Ok(Some(binding));
        }
    }
    Ok(None)
}

/// What Karmada calls a template's binding, with dots for the characters that a field selector cannot hold.
pub(crate) fn usual_name(template: &Reference) -> String {
    format!("{}-{}", template.name.name, template.kind.name()).to_lowercase().replace([':', ',', '=', '\\'], ".")
}

async fn list(connection: &Connection<'_>, kind: Kind, scope: &Scope) -> Result<Vec<Binding>, Error> {
    let mut bindings = Vec::new();
    let listed = connection.list_parsed(kind, scope, Binding::parse, |binding, _| bindings.push(binding)).await;
    listed.map_err(|error| connection.read_error(&error))?;
    Ok(bindings)
}
