//! Reading a kubeconfig again while its client lives, and moving that client to new credentials or a new server.

use std::{sync::Weak, time::Duration};

use tokio::{
    task::spawn_blocking,
    time::{sleep, timeout},
};

use super::{
    error::KubeconfigError,
    files::{Files, Loaded},
};
use crate::{api_server::ApiServer, backoff::backoff, pools::Pools};

/// How long to wait for a failed request before reloading anyway. It also bounds the pause between reloads.
const INTERVAL: Duration = Duration::from_secs(10);
/// Starting the backoff at this step keeps reloads more than a second apart.
const FIRST_BACKOFF_STEP: u32 = 4;

/// What brought a reload about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    Timer,
    /// A request got a 401, or no answer.
    FailedRequest,
}

/// Settings that call for new connections, with the pools that were made from them.
struct Reconnection {
    loaded: Loaded,
    pools: Pools,
}

/// The task that keeps one client in step with its kubeconfig.
pub(super) struct Reloader {
    files: Files,
    in_use: Loaded,
    /// How many reloads in a row a failed request has triggered.
    failures: u32,
    /// The last error that was logged, which is not logged again.
    last_error: Option<KubeconfigError>,
}

impl Reloader {
    pub(super) fn new(files: Files, in_use: Loaded) -> Self {
        Self { files, in_use, failures: 0, last_error: None }
    }

    /// Reloads now and then, and sooner when a request has failed. Ends once the client has been dropped.
    pub(super) async fn run(mut self, server: Weak<ApiServer>) {
        while let Some(pools) = server.upgrade().map(|server| server.pools()) {
            let trigger = self.wait_for_trigger(&pools).await;
            let files = self.files.clone();
            let in_use = self.in_use.clone();
            // Reading files blocks, and so does running a credential plugin.
            let Ok(outcome) = spawn_blocking(move || reload(&files, &in_use, trigger)).await else { continue };
            match outcome {
                Ok(None) => {}
                Ok(Some(reconnection)) => {
                    if let Some(server) = server.upgrade() {
                        self.reconnect(&server, reconnection);
                    }
                }
                Err(error) => self.warn_once(error),
            }
        }
    }

    async fn wait_for_trigger(&mut self, pools: &Pools) -> Trigger {
        sleep(backoff(self.failures.saturating_add(FIRST_BACKOFF_STEP), INTERVAL)).await;
        if timeout(INTERVAL, pools.reload_wanted.notified()).await.is_ok() {
            self.failures = self.failures.saturating_add(1);
            Trigger::FailedRequest
        } else {
            self.failures = 0;
            Trigger::Timer
        }
    }

    fn reconnect(&mut self, server: &ApiServer, Reconnection { loaded, pools }: Reconnection) {
        if !loaded.config.connects_like(&self.in_use.config) {
            tracing::info!(server = pools.address, "the kubeconfig or its credentials changed; reconnecting");
        }
        server.replace_pools(pools);
        self.in_use = loaded;
        self.last_error = None;
    }

    fn warn_once(&mut self, error: KubeconfigError) {
        if self.last_error.as_ref() != Some(&error) {
            tracing::warn!("{error}. The last one that could be used stays in use");
            self.last_error = Some(error);
        }
    }
}

/// Reads the files again. Gives `None` if the connections in use are as good as new ones would be.
fn reload(files: &Files, in_use: &Loaded, trigger: Trigger) -> Result<Option<Reconnection>, KubeconfigError> {
    let loaded = if files.include_a_pipe() { in_use.clone() } else { files.load(in_use.context.as_deref())? };
    let has_changed = !loaded.config.connects_like(&in_use.config);
    // New pools run the credential plugin again, which may give a better credential from the same settings.
    let plugin_may_help = trigger == Trigger::FailedRequest && loaded.config.kube.auth_info.exec.is_some();
    if !has_changed && !plugin_may_help {
        return Ok(None);
    }
    let pools = Pools::new(&loaded.config).map_err(|reason| files.unusable(reason))?;
    Ok(Some(Reconnection { loaded, pools }))
}
