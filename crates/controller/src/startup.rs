//! The runtime, and the check before the watches start, so that a wrong set-up gets one message that says what to do.

use std::time::Duration;

use http::StatusCode;
use vitals_client::{self as client, Client};

use crate::{
    Error,
    fleet::{ControlPlaneWatch, RuleKind},
    watch::ScopedWatch,
};

const RETRY: Duration = Duration::from_secs(1);
/// The threads that look up host names and run scrapes.
const BLOCKING_THREADS: usize = 12;

/// Runs `work` on a new runtime, and waits for no thread afterwards: one may be looking up a dead member's name.
pub fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.max_blocking_threads(BLOCKING_THREADS).enable_all();
    let runtime = builder.build().map_err(Error::cannot_start)?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, work);
    runtime.shutdown_background();
    result
}

/// Waits until the objects of all the `watches` can be listed. Fails on what waiting will not cure.
pub(crate) async fn wait_for_access(client: &Client, watches: &[ScopedWatch]) -> Result<(), Error> {
    let mut last_logged = None;
    while let Some(obstacle) = find_obstacle(client, watches).await? {
        if last_logged.as_ref() != Some(&obstacle) {
            tracing::error!("{obstacle}");
        }
        last_logged = Some(obstacle);
        tokio::time::sleep(RETRY).await;
    }
    Ok(())
}

/// What keeps the watches from starting for now, if anything does. All missing permissions are named at once.
async fn find_obstacle(client: &Client, watches: &[ScopedWatch]) -> Result<Option<String>, Error> {
    let server = client.address();
    let mut missing_rules = Vec::new();
    let mut first_refusal = None;
    // Policies are optional.
    for scoped in watches.iter().filter(|scoped| scoped.watch != ControlPlaneWatch::Rules(RuleKind::Policy)) {
        let Err(error) = try_list(client, scoped, &mut missing_rules).await else { continue };
        if error.is(StatusCode::FORBIDDEN) && !missing_rules.is_empty() {
            first_refusal = first_refusal.or(Some(error));
        } else if error.is(StatusCode::BAD_REQUEST) && !scoped.scope.labels.is_empty() {
            return Err(Error::new(format!("--cluster-selector is not a label selector: {error}")));
        } else if error.is_transient() {
            let kind = scoped.watch.kind();
            return Ok(Some(format!(
                "cannot read {kind} from {server}: {error}; check the kubeconfig's server and CA. Still trying"
            )));
        } else {
            return Err(unusable(client, &error));
        }
    }
    let Some(error) = first_refusal else { return Ok(None) };
    missing_rules.dedup();
    let rules = missing_rules.join(", ");
    Ok(Some(format!("missing permission on {server}: {error}; apply deploy/rbac there, or add {rules}. Still trying")))
}

/// Lists one object. If that is forbidden, adds the RBAC rule that the watch needs to `missing_rules`.
async fn try_list(client: &Client, scoped: &ScopedWatch, missing_rules: &mut Vec<String>) -> Result<(), client::Error> {
    let resource = client.discover(&scoped.watch.kind()).await?;
    let Err(error) = client.read(&resource.list_path(&scoped.scope, &[("limit", "1")])).await else { return Ok(()) };
    if error.is(StatusCode::FORBIDDEN) {
        missing_rules.push(resource.rbac_rule("", "get, list, watch"));
    }
    Err(error)
}

/// What to do about an error from the control plane.
pub fn unusable(client: &Client, error: &client::Error) -> Error {
    let server = client.address();
    Error::new(match error {
        client::Error::NoSuchKind(kind) => format!(
            "{server} does not serve {kind}, so Karmada's CRDs are not installed there; \
             point the kubeconfig at the Karmada API server, not at the host cluster"
        ),
        error if error.is(StatusCode::UNAUTHORIZED) => {
            format!("{server} does not accept the kubeconfig's credentials: {error}; renew them")
        }
        error => format!("cannot read from {server}: {error}; check the kubeconfig"),
    })
}
