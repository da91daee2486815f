//! The watches on the control plane that run from the start.

use std::sync::Arc;

use http::StatusCode;
use tokio_util::sync::CancellationToken;
use vitals_client::{Change, Client, Error, Resource, Scope};
use vitals_core::{BindingScope, Kind, execution_namespace};

use crate::{
    Role,
    fleet::{ControlPlaneWatch, RuleKind, SharedFleet},
    last_error::LastError,
};

/// One of those watches, and which objects of its kind it covers.
pub(crate) struct ScopedWatch {
    pub(crate) watch: ControlPlaneWatch,
    pub(crate) scope: Scope,
}

/// The watches that a process needs before it may lead.
pub(crate) fn control_plane_watches(role: &Role) -> Vec<ScopedWatch> {
    let of_all = |watch| ScopedWatch { watch, scope: Scope::default() };
    let mut works = of_all(ControlPlaneWatch::Works);
    if let Role::Agent { cluster, .. } = role {
        works.scope.namespace = execution_namespace(cluster);
    }
    let mut watches = vec![
        works,
        of_all(ControlPlaneWatch::Rules(RuleKind::Customization)),
        of_all(ControlPlaneWatch::Rules(RuleKind::Webhook)),
        of_all(ControlPlaneWatch::Rules(RuleKind::Policy)),
    ];
    if let Role::Central { cluster_selector, .. } = role {
        watches.push(of_all(ControlPlaneWatch::Bindings(BindingScope::Namespaced)));
        watches.push(of_all(ControlPlaneWatch::Bindings(BindingScope::Cluster)));
        watches.push(of_all(ControlPlaneWatch::Clusters));
        if !cluster_selector.is_empty() {
            let scope = Scope { labels: cluster_selector.clone(), ..Scope::default() };
            watches.push(ScopedWatch { watch: ControlPlaneWatch::SelectedClusters, scope });
        }
    }
    watches
}

impl ScopedWatch {
    /// Gives the fleet what this watch reports, for ever. Cancels `synced` once all such watches are current.
    pub(crate) async fn run(self, client: Client, fleet: Arc<SharedFleet>, synced: CancellationToken) {
        let kind = self.watch.kind();
        let mut last_error = LastError::default();
        let report = |change: Change<'_>| {
            let all_are_current = fleet.with(|fleet| {
                fleet.observe_control_plane(self.watch, &change);
                fleet.is_control_plane_current()
            });
            if all_are_current {
                synced.cancel();
            }
            // Jobs that are queued already may have been waiting for this watch to be current.
            if !matches!(change, Change::Listed(_) | Change::Updated(_)) {
                fleet.signals.jobs.notify_one();
            }
            self.log(&kind, &change, &mut last_error);
        };
        match client.watch(&kind, &self.scope, report).await {}
    }

    /// Logs the beginning and the end of an outage.
    fn log(&self, kind: &Kind, change: &Change<'_>, last_error: &mut LastError) {
        match change {
            Change::Synced(_) | Change::Resumed if last_error.is_set() => {
                last_error.clear();
                tracing::info!(%kind, "watching again");
            }
            // The CRD of the policies need not be installed.
            Change::Failed(Error::NoSuchKind(_)) if self.watch == ControlPlaneWatch::Rules(RuleKind::Policy) => {}
            Change::Failed(error) => {
                if !last_error.is_news(error) {
                    return;
                }
                if error.is(StatusCode::FORBIDDEN) {
                    let rule = Resource::known(kind.clone()).rbac_rule("", "get, list, watch");
                    tracing::error!("missing permission: {error}; add {rule} to Vitals' role");
                } else {
                    tracing::warn!(%kind, "cannot watch: {error}");
                }
            }
            _ => {}
        }
    }
}
