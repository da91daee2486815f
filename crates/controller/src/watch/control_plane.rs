//! The watches on Karmada's own objects.

use std::sync::Arc;

use http::StatusCode;
use tokio_util::sync::CancellationToken;
use vitals_client::{Change, Client, Error, Resource, Scope};
use vitals_core::{BindingScope, Kind, Work, execution_namespace};
use vitals_interpreter::Policy;

use crate::{
    Role,
    fleet::{Feed, Shared},
    kinds,
};

/// The watches that a process needs before it may lead, each with its objects.
pub(crate) fn feeds(role: &Role) -> (Vec<Feed>, Vec<(Kind, Scope)>) {
    let all = |feed, kind| (feed, (kind, Scope::default()));
    let mut works = Scope::default();
    let mut feeds = vec![
        all(Feed::Customizations, kinds::customization()),
        all(Feed::Webhooks, kinds::webhook_configuration()),
        all(Feed::Policies, Policy::kind()),
    ];
    match role {
        Role::Agent { cluster, .. } => works.namespace = execution_namespace(cluster),
        Role::Central { cluster_selector, .. } => {
            feeds.extend(
                [BindingScope::Namespaced, BindingScope::Cluster].map(|scope| all(Feed::Bindings(scope), scope.kind())),
            );
            feeds.push(all(Feed::Clusters, kinds::cluster()));
            let selected = Scope { labels: cluster_selector.clone(), ..Scope::default() };
            feeds
                .extend((!cluster_selector.is_empty()).then(|| (Feed::SelectedClusters, (kinds::cluster(), selected))));
        }
    }
    [(Feed::Works, (Work::kind(), works))].into_iter().chain(feeds).unzip()
}

/// Keeps one feed current, and cancels `synced` once all are.
pub(crate) async fn feed(
    client: Client,
    fleet: Arc<Shared>,
    feed: Feed,
    (kind, scope): (Kind, Scope),
    synced: CancellationToken,
) {
    let mut last_error = None;
    let report = |change: Change<'_>| {
        if fleet.with(|fleet| (fleet.take_in(feed, &change), fleet.is_current()).1) {
            synced.cancel();
        }
        if !matches!(change, Change::Listed(_) | Change::Updated(_)) {
            fleet.queued.notify_one();
        }
        match change {
            Change::Synced(_) | Change::Resumed => {
                _ = last_error.take().inspect(|_| tracing::info!(%kind, "watching again"));
            }
            Change::Failed(Error::NoSuchKind(_)) if feed == Feed::Policies => {}
            Change::Failed(error) if last_error.replace(error.clone()).as_ref() == Some(error) => {}
            Change::Failed(error) if error.is(StatusCode::FORBIDDEN) => {
                let rule = Resource::known(kind.clone()).rbac_rule("", "get, list, watch");
                tracing::error!("missing permission: {error}; add {rule} to Vitals' role");
            }
            Change::Failed(error) => tracing::warn!(%kind, "cannot watch: {error}"),
            _ => {}
        }
    };
    match client.watch(&kind, &scope, report).await {}
}
