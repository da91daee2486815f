//! Reading bindings of both kinds.

use vitals_client::Scope;
use vitals_controller::Error;
use vitals_core::{Binding, BindingScope, Kind, Name, Reference};

use super::{connection::Connection, discovery::is_same_at_any_version};

/// The `ClusterResourceBinding`s, and the `ResourceBinding`s of every namespace.
pub(crate) async fn all(connection: &Connection<'_>) -> Result<Vec<Binding>, Error> {
    let mut bindings = list(connection, BindingScope::Cluster.kind(), &Scope::default()).await?;
    bindings.extend(list(connection, BindingScope::Namespaced.kind(), &Scope::default()).await?);
    Ok(bindings)
}

/// The `ResourceBinding`s in one namespace.
pub(crate) async fn in_namespace(connection: &Connection<'_>, namespace: &str) -> Result<Vec<Binding>, Error> {
    list(connection, BindingScope::Namespaced.kind(), &Scope { namespace: namespace.into(), ..Scope::default() }).await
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

    let schedules_object = |binding: &Binding| {
        binding.template.name == object.name && is_same_at_any_version(&binding.template.kind, &object.kind)
    };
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
fn usual_name(template: &Reference) -> String {
    format!("{}-{}", template.name.name, template.kind.name()).to_lowercase().replace([':', ',', '=', '\\'], ".")
}

async fn list(connection: &Connection<'_>, kind: Kind, scope: &Scope) -> Result<Vec<Binding>, Error> {
    let mut bindings = Vec::new();
    let listed = connection.list_parsed(kind, scope, Binding::parse, |binding, _| bindings.push(binding)).await;
    listed.map_err(|error| connection.read_error(&error))?;
    Ok(bindings)
}
