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
    Binding, Kind, Name,
    markers::{Markers, applications},
};

use crate::read::{
    bindings::{self, BindingSource},
    connection::Connection,
    objects,
};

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

    /// The error for a name that no template has.
    pub(crate) fn not_found(application: &str, namespace: &str) -> Error {
        Error::new(format!(
            "no template in namespace {namespace} belongs to the application {application:?}; \
             `vitals status -A --by-app` lists the applications"
        ))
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

    /// Looks for markers on the templates of the bindings that have stored none. An empty `namespace` stands for all.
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
                Err(error) if !error.is(StatusCode::FORBIDDEN) => return Err(connection.read_error(&error)),
                Err(error) if unnamed.need_templates => connection.warn(&format!("{kind} is left out: {error}")),
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// The applications of the template that this `binding` schedules.
    pub(crate) fn of(&self, binding: &Name, required_by: &[Name]) -> Vec<Arc<str>> {
        let named_by = |binding: &Name| self.named.get(binding).cloned();
        applications(named_by(binding), required_by, named_by).collect()
    }
}
