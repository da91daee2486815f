//! Which bindings `status` shows.

use std::collections::{BTreeSet, HashSet};

use http::StatusCode;
use vitals_client::{self as client, Client};
use vitals_controller::Error;
use vitals_core::{Binding, Kind, Name, Reference};

use crate::read::{
    bindings,
    connection::Connection,
    discovery::{self, is_same_at_any_version},
    objects,
};

/// Which templates to look at.
#[derive(Debug)]
pub struct Selection {
    /// Their namespace, if not the context's.
    pub namespace: Option<String>,
    /// Whether to take every namespace instead, and the cluster-scoped templates.
    pub all_namespaces: bool,
    /// Their kind, spelt as for kubectl.
    pub kind: Option<String>,
    /// A selector for their labels; empty for all.
    pub labels: String,
    /// A cluster that they are scheduled to. Only its verdicts are given.
    pub cluster: Option<String>,
}

impl Selection {
    /// Reads the bindings of the selected templates.
    pub(super) async fn bindings(&self, connection: &Connection<'_>) -> Result<Vec<Binding>, Error> {
        let mut resources = Vec::new();
        if let Some(kind) = &self.kind {
            resources = discovery::resolve(connection, kind).await?;
        }
        let namespace = connection.namespace(self.namespace.as_deref());
        let lists_everywhere = self.all_namespaces || resources.iter().any(|resource| !resource.namespaced);
        let mut bindings = if lists_everywhere {
            bindings::all(connection).await?
        } else {
            bindings::in_namespace(connection, namespace).await?
        };

        if self.kind.is_some() {
            let is_meant = |kind: &Kind| resources.iter().any(|resource| is_same_at_any_version(&resource.kind, kind));
            bindings.retain(|binding| is_meant(&binding.template.kind));
        }
        if !self.all_namespaces {
            let is_in_scope = |name: &Name| name.namespace.is_empty() || *name.namespace == *namespace;
            bindings.retain(|binding| is_in_scope(&binding.template.name));
        }
        if let Some(wanted) = &self.cluster {
            bindings.retain(|binding| binding.clusters.iter().any(|cluster| **cluster == **wanted));
        }
        if !self.labels.is_empty() {
            let listed_namespace = if lists_everywhere { "" } else { namespace };
            let labelled = self.labelled_templates(connection, listed_namespace, &bindings).await?;
            bindings.retain(|binding| labelled.contains(&binding.template));
        }
        Ok(bindings)
    }

    /// A binding does not have its template's labels, so each kind among the `bindings` is listed.
    async fn labelled_templates(
        &self,
        connection: &Connection<'_>,
        namespace: &str,
        bindings: &[Binding],
    ) -> Result<HashSet<Reference>, Error> {
        let kinds: BTreeSet<&Kind> = bindings.iter().map(|binding| &binding.template.kind).collect();
        let mut labelled = HashSet::new();
        for kind in kinds {
            match self.labelled_names(&connection.client, kind, namespace).await {
                Ok(names) => labelled.extend(names.into_iter().map(|name| Reference { kind: kind.clone(), name })),
                Err(client::Error::NoSuchKind(_)) => {}
                Err(error) if error.is(StatusCode::FORBIDDEN) => {
                    connection.warn(&format!("{kind} is left out: {error}"));
                }
                Err(error) => return Err(connection.selector_error(&error)),
            }
        }
        Ok(labelled)
    }

    async fn labelled_names(&self, client: &Client, kind: &Kind, namespace: &str) -> Result<Vec<Name>, client::Error> {
        let resource = client.discover(kind).await?;
        objects::names(client, &resource, namespace, &self.labels).await
    }
}
