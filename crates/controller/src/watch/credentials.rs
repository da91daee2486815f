//! Keeping a member's client in step with its Secret.

use std::sync::Arc;

use http::StatusCode;
use vitals_client::{
    Change, Client, Error, Resource, Scope,
    member::{Cluster, Credentials},
};
use vitals_core::Name;

use crate::{fleet::SharedFleet, kinds};

/// Gives the fleet a new client for a member whenever its credentials change, or the reason why it has none.
pub(super) async fn watch_secret(control_plane: Client, fleet: Arc<SharedFleet>, name: Arc<str>, cluster: Cluster) {
    let set_client = |client| fleet.with(|fleet| fleet.index.set_client(&name, client, fleet.now));
    let secret = match cluster.secret() {
        Ok(secret) => secret,
        Err(reason) => {
            set_client(Err(reason));
            return;
        }
    };
    let mut known: Option<Result<Credentials, String>> = None;
    let report = |change: Change<'_>| {
        // Credentials that were read once stay good while the control plane is away.
        if matches!(change, Change::Failed(_)) && matches!(known, Some(Ok(_))) {
            return;
        }
        let Some(found) = credentials_after(&change, &secret) else { return };
        if known.as_ref() != Some(&found) {
            set_client(found.clone().and_then(|credentials| cluster.connect(&credentials)));
            known = Some(found);
        }
    };
    let scope = Scope { namespace: secret.namespace.to_string(), name: secret.name.to_string(), ..Scope::default() };
    match control_plane.watch(&kinds::secret(), &scope, report).await {}
}

/// The credentials that a report of the Secret's watch shows, or why there are none. `None` if it says neither.
fn credentials_after(change: &Change<'_>, secret: &Name) -> Option<Result<Credentials, String>> {
    let missing = || Some(Err(format!("its Secret {secret} does not exist")));
    match change {
        Change::Listed(object) | Change::Updated(object) => {
            Some(Ok(Credentials::of(&serde_json::from_str(object.json).unwrap_or_default())))
        }
        Change::Synced(listed) if listed.is_empty() => missing(),
        Change::Deleted(_) => missing(),
        Change::Failed(error) => Some(Err(cannot_read(secret, error))),
        Change::Listing | Change::Served(_) | Change::Synced(_) | Change::Resumed => None,
    }
}

fn cannot_read(secret: &Name, error: &Error) -> String {
    let cause = format!("its Secret {secret} cannot be read: {error}");
    if !error.is(StatusCode::FORBIDDEN) {
        return cause;
    }
    let rule = Resource::known(kinds::secret()).rbac_rule("", "list, watch");
    format!("{cause}; add {rule} to a Role for Vitals in {}", secret.namespace)
}
