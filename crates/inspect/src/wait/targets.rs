//! Which templates a wait is for.

use std::sync::Arc;

use http::StatusCode;
use vitals_client::Resource;
use vitals_controller::Error;
use vitals_core::{Binding, Kind, Name, Reference};

use super::stage::ChosenClusters;
use crate::{
    SpeltName,
    applications::ApplicationTemplates,
    read::{
        bindings::{self, BindingSource},
        connection::Connection,
        discovery::{self, TemplateResources, is_same_template},
        locate::locate,
        objects,
    },
};

/// The templates to wait for: those that are named, those in files, those that have the labels, and an application's.
#[derive(Debug)]
pub struct WaitFor {
    /// Templates, or their bindings. These are waited for even if they have opted out.
    pub named: Vec<SpeltName>,
    /// The templates that files hold.
    pub in_files: Vec<SpeltName>,
    /// A label selector. An empty one selects nothing.
    pub labels: String,
    /// The only kind to look for those labels on, spelt as for kubectl.
    pub labelled_kind: Option<String>,
    /// An application.
    pub application: Option<Arc<str>>,
    /// The namespace of the labelled templates, of the application and of the names that have none, if it is not the
    /// context's.
    pub namespace: Option<String>,
    /// Where to wait for them.
    pub clusters: ChosenClusters,
}

/// One template that is waited for.
pub(super) struct Target {
    pub(super) resource: Resource,
    pub(super) name: Name,
    pub(super) chosen_by: ChosenBy,
    /// Whether the user may not read the template, so that its binding has to stand in for it.
    pub(super) is_hidden: bool,
}

/// How a template has come to be waited for. Of several ways, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChosenBy {
    Name,
    /// A file, a selector, or its own markers.
    Selection,
    /// Only its binding ties it to the application, as a dependency's does. It is waited for while it has that binding,
    /// and a Job until it has succeeded.
    Binding,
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
        for (objects, chosen_by) in [(&self.named, ChosenBy::Name), (&self.in_files, ChosenBy::Selection)] {
            for object in objects {
                let template = locate_template(connection, object, namespace).await?;
                targets.push(target_of(connection, template, chosen_by).await?);
            }
        }
        if !self.labels.is_empty() {
            targets.extend(self.labelled_targets(connection, namespace).await?);
        }
        if let Some(application) = &self.application {
            targets.extend(targets_of_application(connection, application, namespace).await?);
        }
        if targets.is_empty() {
            return Err(Error::new(format!("no template in namespace {namespace} matches {:?}", self.labels)));
        }
        targets.sort_by_cached_key(|target| {
            let kind = &target.resource.kind;
            (target.name.clone(), kind.group().to_owned(), kind.name().to_owned(), target.chosen_by)
        });
        targets.dedup_by(|later, earlier| is_same_template(&later.reference(), &earlier.reference()));
        Ok(targets)
    }

    /// Labels are matched on the templates, so that one with no binding yet is among them.
    async fn labelled_targets(&self, connection: &Connection<'_>, namespace: &str) -> Result<Vec<Target>, Error> {
        let resources = match &self.labelled_kind {
            Some(spelling) => resources_of_kind(connection, spelling, namespace).await?,
            None => namespaced_resources(connection, namespace).await?,
        };
        let mut targets = Vec::new();
        for resource in resources {
            match objects::names(&connection.client, &resource, namespace, &self.labels).await {
                Ok(names) => {
                    let target = |name| Target {
                        resource: resource.clone(),
                        name,
                        chosen_by: ChosenBy::Selection,
                        is_hidden: false,
                    };
                    targets.extend(names.into_iter().map(target));
                }
                Err(error) if error.is(StatusCode::FORBIDDEN) && self.labelled_kind.is_none() => {
                    connection.warn("the kinds that you may not list are not waited for");
                }
                Err(error) => return Err(connection.selector_error(&error)),
            }
        }
        Ok(targets)
    }
}

/// The resources to search for `KIND -l`. A kind that is named is searched even if it is at cluster scope.
async fn resources_of_kind(
    connection: &Connection<'_>,
    spelling: &str,
    namespace: &str,
) -> Result<Vec<Resource>, Error> {
    let TemplateResources { resources, unanswered } = discovery::resources_to_search(connection, spelling).await?;
    let sources = if resources.iter().all(|resource| resource.namespaced) {
        vec![BindingSource::in_namespace(namespace)]
    } else {
        BindingSource::of_application(namespace)
    };
    let has_that_name = |kind: &Kind| resources.iter().any(|known| known.kind.name() == kind.name());
    check_none_is_bound(connection, &unanswered, &sources, has_that_name).await?;
    Ok(resources)
}

/// The resources to search for `-l` with no kind.
async fn namespaced_resources(connection: &Connection<'_>, namespace: &str) -> Result<Vec<Resource>, Error> {
    let TemplateResources { resources, unanswered } = discovery::template_resources(connection).await?;
    check_none_is_bound(connection, &unanswered, &[BindingSource::in_namespace(namespace)], |_| true).await?;
    Ok(resources.into_iter().filter(|resource| resource.namespaced).collect())
}

/// Fails if a binding of the `sources` is for a kind that `is_wanted`, in one of these `api_versions`, which cannot be
/// searched.
async fn check_none_is_bound(
    connection: &Connection<'_>,
    api_versions: &[String],
    sources: &[BindingSource],
    is_wanted: impl Fn(&Kind) -> bool,
) -> Result<(), Error> {
    if api_versions.is_empty() {
        return Ok(());
    }
    let mut unsearched = None;
    let note = |binding: Binding| {
        let kind = &binding.template.kind;
        if is_wanted(kind) && api_versions.iter().any(|api_version| api_version == kind.api_version()) {
            unsearched = Some(binding.template);
        }
    };
    bindings::each(connection, sources, note).await?;
    match unsearched {
        Some(template) => Err(Error::new(format!(
            "{template} may have the labels, and its kind cannot be searched; try again once the discovery of {} works",
            template.kind.api_version()
        ))),
        None => Ok(()),
    }
}

/// The templates that name the application, whether or not they have a binding yet, and those that its bindings add:
/// dependencies, and the kinds that the user may not list.
async fn targets_of_application(
    connection: &Connection<'_>,
    application: &Arc<str>,
    namespace: &str,
) -> Result<Vec<Target>, Error> {
    let ApplicationTemplates { bindings, unbound, marked, applications } =
        ApplicationTemplates::read(connection, application, namespace).await?;
    if let Some(kind) = marked.failed_kinds.first() {
        return Err(Error::new(format!("{kind} cannot be listed, so the application's templates are not known")));
    }
    let mut targets = Vec::new();
    for template in unbound {
        targets.push(target_of(connection, template.reference, ChosenBy::Selection).await?);
    }
    for binding in bindings {
        let is_hidden = marked.is_hidden(&binding.template.kind);
        let names_application = if is_hidden {
            !binding.terminating && applications.named_by(&binding.name).as_ref() == Some(application)
        } else {
            // A dependency that a controller has made may only have had the marker copied to it.
            marked.get(&binding.template).is_some_and(|template| !template.is_owned || binding.required_by.is_empty())
        };
        let chosen_by = if names_application { ChosenBy::Selection } else { ChosenBy::Binding };
        targets.push(Target { is_hidden, ..target_of(connection, binding.template, chosen_by).await? });
    }
    Ok(targets)
}

async fn locate_template(
    connection: &Connection<'_>,
    object: &SpeltName,
    default_namespace: &str,
) -> Result<Reference, Error> {
    let name = Name::new(object.namespace.as_deref().unwrap_or(default_namespace), &object.name);
    Ok(locate(connection, &object.kind, &name).await?.template().clone())
}

async fn target_of(connection: &Connection<'_>, template: Reference, chosen_by: ChosenBy) -> Result<Target, Error> {
    let resource = connection.client.discover(&template.kind).await.map_err(|error| connection.read_error(&error))?;
    Ok(Target { resource, name: template.name, chosen_by, is_hidden: false })
}
