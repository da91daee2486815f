//! Which applications the templates of some bindings belong to.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use http::StatusCode;
use serde_json::Value;
use vitals_client as client;
use vitals_controller::Error;
use vitals_core::{
    Binding, Kind, Name, Reference,
    markers::{Markers, applications},
};

use crate::read::{
    bindings::{self, BindingSource},
    connection::Connection,
    discovery::is_same_template,
    marked::{MarkedTemplate, MarkedTemplates},
    objects,
};

/// The templates of one application. There is at least one.
pub(crate) struct ApplicationTemplates {
    /// The bindings of those that have one, dependencies included.
    pub(crate) bindings: Vec<Binding>,
    pub(crate) unbound: Vec<MarkedTemplate>,
    /// Those that were seen to name the application themselves.
    pub(crate) marked: MarkedTemplates,
    pub(crate) applications: Applications,
}

impl ApplicationTemplates {
    pub(crate) async fn read(
        connection: &Connection<'_>,
        application: &Arc<str>,
        namespace: &str,
    ) -> Result<Self, Error> {
        let marked = MarkedTemplates::read(connection, application, namespace, |_| true).await?;
        let (mut applications, mut bindings) = Applications::read(connection, namespace).await?;
        let scheduled = bindings.iter().map(|binding| (&binding.name, &binding.template));
        let unbound = applications.note_bound_and_return_unbound(&marked.templates, scheduled);
        bindings.retain(|binding| applications.of(&binding.name, &binding.required_by).contains(application));
        if bindings.is_empty() && unbound.is_empty() {
            return Err(Error::new(format!(
                "no template in namespace {namespace} belongs to the application {application:?}; \
                 `vitals status -A --by-app` lists the applications"
            )));
        }
        Ok(Self { bindings, unbound, marked, applications })
    }
}

/// A dependency goes with what requires it, so every binding is noted before any is asked about.
#[derive(Default)]
pub(crate) struct Applications {
    /// By binding, the application that its template names.
    named: HashMap<Name, Arc<str>>,
    /// By kind, the bindings that have stored no application.
    unnamed: BTreeMap<Kind, UnnamedBindings>,
}

#[derive(Default)]
struct UnnamedBindings {
    by_template: HashMap<Name, Name>,
    /// Whether any is under no policy, so that only its template can tell.
    need_templates: bool,
}

impl Applications {
    /// Lists the bindings that an application in `namespace` can have, and finds the applications of all.
    pub(crate) async fn read(connection: &Connection<'_>, namespace: &str) -> Result<(Self, Vec<Binding>), Error> {
        let mut applications = Self::default();
        let mut listed = Vec::new();
        let keep = |binding: Binding| {
            applications.note_stored(&binding);
            listed.push(binding);
        };
        bindings::each(connection, &BindingSource::of_application(namespace), keep).await?;
        applications.read_templates(connection, namespace).await?;
        Ok((applications, listed))
    }

    /// Notes what the controller has stored on a binding.
    pub(crate) fn note_stored(&mut self, binding: &Binding) {
        let markers = binding.stored_markers();
        self.note(&binding.name, &markers);
        if markers.application.is_none() {
            let unnamed = self.unnamed.entry(binding.template.kind.clone()).or_default();
            unnamed.by_template.insert(binding.template.name.clone(), binding.name.clone());
            unnamed.need_templates |= !binding.has_verdicts();
        }
    }

    /// Notes the markers of a binding's template, in place of any that were noted before.
    pub(crate) fn note(&mut self, binding: &Name, markers: &Markers) {
        match &markers.application {
            Some(application) => self.named.insert(binding.clone(), application.clone()),
            None => self.named.remove(binding),
        };
    }

    /// Notes the markers of those of the `templates` that have one of the `bindings`, since what a binding has stored
    /// may be out of date. Returns those that have no binding, and should have.
    pub(crate) fn note_bound_and_return_unbound<'a>(
        &mut self,
        templates: &[MarkedTemplate],
        bindings: impl Iterator<Item = (&'a Name, &'a Reference)>,
    ) -> Vec<MarkedTemplate> {
        let mut unbound = templates.to_vec();
        for (binding, scheduled) in bindings {
            for template in unbound.extract_if(.., |template| is_same_template(&template.reference, scheduled)) {
                self.note(binding, &template.markers);
            }
        }
        // A controller copies labels to what it makes, and that is seldom meant to be propagated.
        unbound.retain(|template| !template.is_owned);
        unbound
    }

    /// Looks for markers on the templates of the bindings that have stored none. An empty `namespace` stands for all.
    /// A failed list is an error if the kind has bindings under no policy, since only their templates have the markers.
    pub(crate) async fn read_templates(&mut self, connection: &Connection<'_>, namespace: &str) -> Result<(), Error> {
        let client = &connection.client;
        for (kind, unnamed) in std::mem::take(&mut self.unnamed) {
            let note = |template: Name, metadata: &Value| {
                if let Some(binding) = unnamed.by_template.get(&template) {
                    self.note(binding, &Markers::of(metadata));
                }
            };
            let listed = match client.discover(&kind).await {
                Ok(resource) => objects::each_metadata(client, &resource, namespace, note).await,
                Err(error) => Err(error),
            };
            match listed {
                Ok(()) | Err(client::Error::NoSuchKind(_)) => {}
                Err(_) if !unnamed.need_templates => {}
                Err(error) if error.is(StatusCode::FORBIDDEN) => {
                    connection.warn(&format!("{kind} is left out: {error}"));
                }
                Err(error) => return Err(connection.read_error(&error)),
            }
        }
        Ok(())
    }

    /// The application that the template of this `binding` names itself.
    pub(crate) fn named_by(&self, binding: &Name) -> Option<Arc<str>> {
        self.named.get(binding).cloned()
    }

    /// The applications of the template that this `binding` schedules.
    pub(crate) fn of(&self, binding: &Name, required_by: &[Name]) -> Vec<Arc<str>> {
        applications(self.named_by(binding), required_by, |requiring| self.named_by(requiring)).collect()
    }
}
