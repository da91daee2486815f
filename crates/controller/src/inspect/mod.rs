//! Read-only views of a live fleet, for the commands that work with or without a running controller.

use serde_json::Value;
use vitals_core::Kind;
use vitals_interpreter::{Customization, Registry, Webhook};

use crate::{
    Error, Kubeconfig,
    api::{Client, Scope},
    kinds, startup,
};

/// The customizations and webhooks that are in force on a control plane.
pub fn registry(control_plane: &Kubeconfig) -> Result<Registry, Error> {
    crate::controller::runtime()?.block_on(async {
        let client = control_plane.connect(None).await?;
        let customizations = objects(&client, &kinds::customization()).await?;
        let configurations = objects(&client, &kinds::webhook_configuration()).await?;
        // The controller too goes on without an object that it cannot read.
        Ok(Registry::new(
            customizations.iter().filter_map(|object| Customization::parse(object).ok()),
            configurations.iter().filter_map(|object| Webhook::parse_all(object).ok()).flatten(),
        ))
    })
}

async fn objects(client: &Client, kind: &Kind) -> Result<Vec<Value>, Error> {
    let mut objects = Vec::new();
    let listed = async {
        let resource = client.discover(kind).await?;
        client.list(&resource, &Scope::default(), |seen| objects.extend(serde_json::from_str(seen.json).ok())).await
    };
    listed.await.map_err(|error| startup::unusable(client, &error))?;
    Ok(objects)
}
