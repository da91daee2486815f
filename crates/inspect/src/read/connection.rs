//! One command's connection to the control plane, and its errors in words that say what to do.

use http::StatusCode;
use serde::de::DeserializeOwned;
use vitals_client::{self as client, Client, RawObject, Resource, Scope};
use vitals_controller::{
    Error,
    evaluate::{Evaluator, Schemas},
    startup,
};
use vitals_core::{Kind, Name};

use crate::Inspection;

/// The control plane of an inspection that is under way.
pub(crate) struct Connection<'a> {
    pub(crate) inspection: &'a Inspection<'a>,
    pub(crate) client: Client,
    /// Runs rules. It asks the control plane for schemas, and for the Services of webhooks.
    pub(crate) evaluator: Evaluator,
}

impl Connection<'_> {
    /// Connects, and runs `command` to its end on a runtime of its own.
    pub(crate) fn run<T>(
        inspection: &Inspection<'_>,
        command: impl AsyncFnOnce(&Connection<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        startup::block_on(async {
            let client = inspection.control_plane.connect(None).await?;
            let evaluator = Evaluator::new(inspection.limits, client.clone(), Schemas::new(client.clone()), None);
            command(&Connection { inspection, client, evaluator }).await
        })
    }

    pub(crate) fn warn(&self, warning: &str) {
        self.inspection.observer.warn(warning);
    }

    /// The namespace that the user has chosen, or else that of the kubeconfig's context.
    pub(crate) fn namespace<'a>(&'a self, chosen: Option<&'a str>) -> &'a str {
        chosen.unwrap_or(self.client.namespace())
    }

    /// Reads one object of the control plane. `None` if there is no such object.
    pub(crate) async fn find<T: DeserializeOwned>(&self, resource: &Resource, name: &Name) -> Result<Option<T>, Error> {
        self.client.find(&resource.object_path(name)).await.map_err(|error| self.read_error(&error))
    }

    /// Lists one of Karmada's own kinds. An object that does not parse is left out, with a warning.
    pub(super) async fn list_parsed<T>(
        &self,
        kind: Kind,
        scope: &Scope,
        parse: fn(&str) -> serde_json::Result<T>,
        mut take: impl FnMut(T, &RawObject<'_>),
    ) -> Result<(), client::Error> {
        self.inspection.observer.reading(&format!("{}s", kind.name()));
        let resource = Resource::known(kind);
        let parse_and_take = |raw: RawObject<'_>| {
            if let Some(object) = self.parse_or_warn(&resource.kind, &raw, parse) {
                take(object, &raw);
            }
        };
        self.client.list(&resource, scope, parse_and_take).await
    }

    pub(crate) fn parse_or_warn<T>(
        &self,
        kind: &Kind,
        raw: &RawObject<'_>,
        parse: fn(&str) -> serde_json::Result<T>,
    ) -> Option<T> {
        match parse(raw.json) {
            Ok(object) => Some(object),
            Err(error) => {
                self.warn(&format!("{} {} is left out: {error}", kind.name(), raw.name));
                None
            }
        }
    }

    /// The error for a failed read without which there is no answer.
    pub(crate) fn read_error(&self, error: &client::Error) -> Error {
        read_error(&self.client, error)
    }

    /// The error for a failed list by the user's label selector.
    pub(crate) fn selector_error(&self, error: &client::Error) -> Error {
        if error.is(StatusCode::BAD_REQUEST) {
            return Error::new(format!("that is not a label selector: {error}"));
        }
        self.read_error(error)
    }
}

/// The error for a failed read from `control_plane` without which there is no answer.
pub(super) fn read_error(control_plane: &Client, error: &client::Error) -> Error {
    if error.is(StatusCode::FORBIDDEN) {
        return Error::new(format!("{error}; ask for that permission on {}", control_plane.address()));
    }
    startup::unusable(control_plane, error)
}
