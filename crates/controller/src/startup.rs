//! The runtime, and the check before the watches start, so that a wrong set-up gets one message that says what to do.

use std::time::Duration;

use http::StatusCode;
use vitals_client::{self as client, Client, Scope};
use vitals_core::Kind;

use crate::Error;

const RETRY: Duration = Duration::from_secs(1);
/// For looking up names and for scrapes.
const BLOCKING_THREADS: usize = 12;

/// Runs `work` on a new runtime, and waits for no thread afterwards: one may be looking up a dead member's name.
pub fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.max_blocking_threads(BLOCKING_THREADS).enable_all();
    let runtime = builder.build().map_err(cannot_start)?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, work);
    runtime.shutdown_background();
    result
}

pub(crate) fn cannot_start(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot start: {error}"))
}

/// Waits until every one of `inputs` can be listed. Fails on what waiting will not cure.
pub(crate) async fn wait_for_access(client: &Client, inputs: &[(Kind, Scope)]) -> Result<(), Error> {
    let mut told = None;
    while let Some(obstacle) = obstacle(client, inputs).await? {
        if told.as_ref() != Some(&obstacle) {
            tracing::error!("{obstacle}");
        }
        told = Some(obstacle);
        tokio::time::sleep(RETRY).await;
    }
    Ok(())
}

async fn obstacle(client: &Client, inputs: &[(Kind, Scope)]) -> Result<Option<String>, Error> {
    let server = client.address();
    let (mut rules, mut refusal) = (Vec::new(), None);
    for (kind, scope) in inputs {
        let listed = match client.discover(kind).await {
            Ok(resource) => client.read(&resource.list_path(scope, &[("limit", "1")])).await.inspect_err(|_| {
                rules.push(resource.rbac_rule("", "get, list, watch"));
            }),
            Err(error) => Err(error),
        };
        match listed {
            Ok(_) => {}
            Err(error) if error.is(StatusCode::FORBIDDEN) && !rules.is_empty() => _ = refusal.get_or_insert(error),
            Err(error) if error.is(StatusCode::BAD_REQUEST) && !scope.labels.is_empty() => {
                return Err(Error::new(format!("--cluster-selector is not a label selector: {error}")));
            }
            Err(error) if error.is_transient() => {
                return Ok(Some(format!(
                    "cannot read {kind} from {server}: {error}; check the kubeconfig's server and CA. Still trying"
                )));
            }
            Err(error) => return Err(unusable(client, &error)),
        }
    }
    rules.dedup();
    Ok(refusal.map(|error| {
        let rules = rules.join(", ");
        format!("missing permission on {server}: {error}; apply deploy/rbac there, or add {rules}. Still trying")
    }))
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
