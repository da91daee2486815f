//! Reading the objects that rules come from: customizations, webhook configurations and policies.

use std::{collections::BTreeMap, sync::Arc};

use http::StatusCode;
use serde_json::Value;
use vitals_client::{self as client, Client, Kubeconfig, RawObject, Scope};
use vitals_controller::{Error, kinds, startup};
use vitals_core::Kind;
use vitals_interpreter::{Customization, Policy, Registry, Webhook};

use super::connection::read_error;

/// The warning for a user who may list all but the policies.
pub(crate) const NO_POLICIES: &str = "status policies are left out, since you may not list them; ask for the \
                                      permission to list statuspolicies.vitals.dev";

/// The objects that rules come from, by the name of their kind and then by their own.
#[derive(Clone, Default)]
pub(crate) struct Configuration(BTreeMap<String, BTreeMap<String, Value>>);

impl Configuration {
    pub(crate) fn get(&self, kind: &str, name: &str) -> Option<&Value> {
        self.0.get(kind)?.get(name)
    }

    pub(crate) fn insert(&mut self, kind: &str, name: &str, object: Value) {
        self.0.entry(kind.into()).or_default().insert(name.into(), object);
    }

    pub(crate) fn remove(&mut self, kind: &str, name: &str) {
        if let Some(objects) = self.0.get_mut(kind) {
            objects.remove(name);
        }
    }

    /// The rules in these objects. One that does not parse is left out, as the controller leaves it out.
    pub(crate) fn registry(&self) -> Registry {
        let customizations = self.of_kind(Customization::KIND).filter_map(|object| Customization::parse(object).ok());
        let webhooks = self.of_kind(Webhook::KIND).filter_map(|object| Webhook::parse_all(object).ok()).flatten();
        let policies = self.of_kind(Policy::KIND).filter_map(|object| Policy::parse(object).ok());
        Registry::new(customizations, webhooks).with_policies(policies.map(Arc::new))
    }

    fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.get(kind).into_iter().flat_map(BTreeMap::values)
    }
}

/// The configuration, as far as the user may list it.
pub(crate) struct VisibleConfiguration {
    pub(crate) configuration: Configuration,
    pub(crate) hidden: Hidden,
}

/// What the user may not list of the configuration.
pub(crate) enum Hidden {
    Nothing,
    /// The policies alone.
    Policies,
    /// The customizations or the webhook configurations, with the first refusal.
    Rules(client::Error),
}

/// Reads as much as the user may list.
pub(crate) async fn visible(control_plane: &Client) -> Result<VisibleConfiguration, Error> {
    let mut configuration = Configuration::default();
    let mut hidden = Hidden::Nothing;
    for kind in [kinds::customization(), kinds::webhook_configuration(), Policy::kind()] {
        let is_policy = kind.name() == Policy::KIND;
        match list_into(&mut configuration, control_plane, &kind).await {
            Ok(()) => {}
            // The policies' CRD need not be installed.
            Err(client::Error::NoSuchKind(_)) if is_policy => {}
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                if matches!(hidden, Hidden::Nothing) {
                    hidden = if is_policy { Hidden::Policies } else { Hidden::Rules(error) };
                }
            }
            Err(error) => return Err(read_error(control_plane, &error)),
        }
    }
    Ok(VisibleConfiguration { configuration, hidden })
}

/// Reads the whole configuration. A user who may not list the policies gets the rest, and `warn` is told.
pub(crate) async fn read(control_plane: &Client, warn: impl Fn(&str)) -> Result<Configuration, Error> {
    let VisibleConfiguration { configuration, hidden } = visible(control_plane).await?;
    match hidden {
        Hidden::Nothing => {}
        Hidden::Policies => warn(NO_POLICIES),
        Hidden::Rules(error) => return Err(read_error(control_plane, &error)),
    }
    Ok(configuration)
}

/// The rules that are in force on a control plane. A user who may not list the policies gets the rest, and `warn` is
/// told.
pub fn registry_in_force(control_plane: &Kubeconfig, warn: impl Fn(&str)) -> Result<Registry, Error> {
    startup::block_on(async {
        let client = control_plane.connect(None).await?;
        Ok(read(&client, warn).await?.registry())
    })
}

async fn list_into(
    configuration: &mut Configuration,
    control_plane: &Client,
    kind: &Kind,
) -> Result<(), client::Error> {
    let resource = control_plane.discover(kind).await?;
    let keep = |raw: RawObject<'_>| {
        if let Ok(object) = serde_json::from_str(raw.json) {
            configuration.insert(kind.name(), &raw.name.name, object);
        }
    };
    control_plane.list(&resource, &Scope::default(), keep).await
}
