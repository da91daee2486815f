//! Which bindings `status` shows.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use http::StatusCode;
use serde_json::Value;
use vitals_client::{self as client, Client, Resource};
use vitals_controller::Error;
use vitals_core::{Binding, Kind, Name, Reference};

use crate::{
    SpeltName,
    read::{
        bindings::BindingSource,
        connection::Connection,
        discovery::{self, is_same_at_any_version, is_same_template},
        locate::{Located, locate},
        marked::{MarkedTemplate, MarkedTemplates},
        objects,
    },
};

/// Which templates to look at, and how closely.
#[derive(Debug)]
pub struct Selection {
    /// Their namespace, if not the context's.
    pub namespace: Option<String>,
    /// Whether to take every namespace instead, and the cluster-scoped templates.
    pub all_namespaces: bool,
    /// Their kinds, spelt as for kubectl; empty for all.
    pub kinds: Vec<String>,
    /// Their names, in place of kinds.
    pub named: Vec<SpeltName>,
    /// A selector for their labels; empty for all.
    pub labels: String,
    /// An application that they belong to.
    pub application: Option<Arc<str>>,
    /// A cluster that they are scheduled to. Only its verdicts are given.
    pub cluster: Option<String>,
    /// Whether to leave out those that are Healthy or ignored.
    pub only_unhealthy: bool,
    /// How much is shown of each.
    pub detail: Detail,
}

/// How much is shown of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Its verdicts, for which those of a live controller will do.
    Verdicts,
    /// Also what is stale, which takes a read of its members.
    StoredResults,
}

/// A selection, with its words looked up on the API server.
pub(super) struct Filter<'a> {
    pub(super) selection: &'a Selection,
    pub(super) sources: Vec<BindingSource>,
    /// The namespace of the namespaced templates; empty for all.
    pub(super) listed_namespace: String,
    /// What the selection's kinds may mean.
    resources: Vec<Resource>,
    /// What its names stand for.
    named: Vec<Located>,
}

impl<'a> Filter<'a> {
    pub(super) async fn new(connection: &Connection<'_>, selection: &'a Selection) -> Result<Self, Error> {
        let namespace = connection.namespace(selection.namespace.as_deref());
        let mut resources = Vec::new();
        for kind in &selection.kinds {
            resources.extend(discovery::resolve(connection, kind).await?);
        }
        let mut named = Vec::new();
        for object in &selection.named {
            named.push(locate(connection, &object.kind, &Name::new(namespace, &object.name)).await?);
        }

        let listed_namespace = if selection.all_namespaces { "" } else { namespace };
        let asks_for_cluster_scope = resources.iter().any(|resource| !resource.namespaced)
            || named.iter().any(|located| located.template().name.namespace.is_empty());
        let sources = if selection.all_namespaces || asks_for_cluster_scope {
            vec![BindingSource::at_cluster_scope(), BindingSource::in_namespace(listed_namespace)]
        } else if selection.application.is_some() {
            BindingSource::of_application(namespace)
        } else {
            vec![BindingSource::in_namespace(namespace)]
        };
        Ok(Self { selection, sources, listed_namespace: listed_namespace.into(), resources, named })
    }

    /// Whether the binding is selected, as far as it tells that by itself.
    pub(super) fn lets_through(&self, binding: &Binding) -> bool {
        let is_in = |wanted: &String| binding.clusters.iter().any(|cluster| **cluster == **wanted);
        self.has_kind_and_name(&binding.template) && self.selection.cluster.as_ref().is_none_or(is_in)
    }

    fn has_kind(&self, kind: &Kind) -> bool {
        self.resources.is_empty() || self.resources.iter().any(|resource| is_same_at_any_version(&resource.kind, kind))
    }

    fn has_kind_and_name(&self, template: &Reference) -> bool {
        let is_named = self.named.iter().any(|named| is_same_template(named.template(), template));
        self.has_kind(&template.kind) && (self.named.is_empty() || is_named)
    }

    /// The templates that the selection's names stand for. One that had a binding at first has no markers here.
    pub(super) fn named(&self) -> impl Iterator<Item = MarkedTemplate> {
        self.named.iter().map(|located| match located {
            Located::Bound(binding) => MarkedTemplate::new(binding.template.clone(), &Value::Null),
            Located::Unbound(template) => template.clone(),
        })
    }

    /// The selected templates that name the `application`.
    pub(super) async fn marked(
        &self,
        connection: &Connection<'_>,
        application: &Arc<str>,
    ) -> Result<Vec<MarkedTemplate>, Error> {
        let is_searched = |kind: &Kind| self.has_kind(kind);
        let mut marked = MarkedTemplates::read(connection, application, &self.listed_namespace, is_searched).await?;
        marked.templates.retain(|template| self.has_kind_and_name(&template.reference));
        Ok(marked.templates)
    }

    /// Those of the `templates`' kinds that have the labels, or `None` if the selection asks for none. A binding does
    /// not have its template's labels, so each kind is listed.
    pub(super) async fn labelled(
        &self,
        connection: &Connection<'_>,
        templates: impl Iterator<Item = &Reference>,
    ) -> Result<Option<HashSet<Reference>>, Error> {
        if self.selection.labels.is_empty() {
            return Ok(None);
        }
        let kinds: BTreeSet<&Kind> = templates.map(|template| &template.kind).collect();
        let mut labelled = HashSet::new();
        for kind in kinds {
            match self.labelled_names(&connection.client, kind).await {
                Ok(names) => labelled.extend(names.into_iter().map(|name| Reference { kind: kind.clone(), name })),
                Err(client::Error::NoSuchKind(_)) => {}
                Err(error) if error.is(StatusCode::FORBIDDEN) => {
                    connection.warn(&format!("{kind} is left out: {error}"));
                }
                Err(error) => return Err(connection.selector_error(&error)),
            }
        }
        Ok(Some(labelled))
    }

    async fn labelled_names(&self, client: &Client, kind: &Kind) -> Result<Vec<Name>, client::Error> {
        let resource = client.discover(kind).await?;
        objects::names(client, &resource, &self.listed_namespace, &self.selection.labels).await
    }
}
