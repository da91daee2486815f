//! The watches on Karmada's own objects.

use std::{collections::HashMap, sync::Arc};

use http::StatusCode;
use serde_json::Value;
use tokio::task::JoinSet;
use vitals_core::{Binding, Kind, Name, Version, Work, execution_namespace, text::printable};
use vitals_interpreter::{Customization, Registry, Webhook};

use crate::{
    Controller, Options, Role,
    client::member::Cluster,
    client::{Change, Resource, Scope, Seen},
    fleet::Fleet,
    kinds,
    queue::Lane,
};

/// One of those watches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feed {
    Customizations,
    Webhooks,
    Works,
    Bindings { cluster_scoped: bool },
    Clusters,
    SelectedClusters,
}

impl Feed {
    pub(crate) fn all(options: &Options) -> Vec<Self> {
        let mut feeds = vec![Self::Works, Self::Customizations, Self::Webhooks];
        if let Role::Central { cluster_selector, .. } = &options.role {
            feeds.extend([false, true].map(|cluster_scoped| Self::Bindings { cluster_scoped }));
            feeds.push(Self::Clusters);
            feeds.extend((!cluster_selector.is_empty()).then_some(Self::SelectedClusters));
        }
        feeds
    }

    pub(crate) fn objects(self, options: &Options) -> (Kind, Scope) {
        let scope = match (self, &options.role) {
            (Self::Works, Role::Agent { cluster, .. }) => {
                Scope { namespace: execution_namespace(cluster), ..Scope::default() }
            }
            (Self::SelectedClusters, Role::Central { cluster_selector, .. }) => {
                Scope { labels: cluster_selector.clone(), ..Scope::default() }
            }
            _ => Scope::default(),
        };
        let kind = match self {
            Self::Customizations => kinds::customization(),
            Self::Webhooks => kinds::webhook_configuration(),
            Self::Works => Work::kind(),
            Self::Bindings { cluster_scoped } => Binding::kind(cluster_scoped),
            Self::Clusters | Self::SelectedClusters => kinds::cluster(),
        };
        (kind, scope)
    }

    /// Clusters come from a server of their own, and what is known of them stays good while that is down.
    fn is_vital(self) -> bool {
        !matches!(self, Self::Clusters | Self::SelectedClusters)
    }
}

/// The configuration objects that the registry is built from.
#[derive(Default)]
struct Configuration {
    customizations: HashMap<Name, Customization>,
    webhooks: HashMap<Name, Vec<Arc<Webhook>>>,
}

impl Controller {
    /// Starts the watches in `tasks`. The controller is ready once all have synced.
    pub(crate) fn follow_control_plane(self: &Arc<Self>, tasks: &mut JoinSet<()>) {
        let configuration = Arc::new(parking_lot::Mutex::new(Configuration::default()));
        for (number, feed) in Feed::all(&self.options).into_iter().enumerate() {
            let (this, configuration) = (self.clone(), configuration.clone());
            tasks.spawn(async move {
                let (kind, scope) = feed.objects(&this.options);
                let mut last_error = None;
                let report = |change: Change<'_>| {
                    let mut fleet = this.fleet.lock();
                    if let Err(error) = take_in(feed, &change, &mut fleet, &mut configuration.lock()) {
                        tracing::warn!(%kind, "ignoring a version of an object: {}", printable(&error));
                    }
                    match change {
                        Change::Synced(_) | Change::Resumed => {
                            if last_error.take().is_some() {
                                tracing::info!(%kind, "watching again");
                            }
                            if fleet.caught_up(number) {
                                this.ready.send_replace(true);
                            }
                        }
                        Change::Listing => fleet.lags(number, feed.is_vital()),
                        Change::Failed(error) => {
                            fleet.lags(number, feed.is_vital());
                            if last_error.replace(error.clone()).as_ref() == Some(error) {
                            } else if error.is(StatusCode::FORBIDDEN) {
                                let rule = Resource::known(kind.clone()).rule("", "get, list, watch");
                                tracing::error!("missing permission: {error}; add {rule} to Vitals' role");
                            } else {
                                tracing::warn!(%kind, "cannot watch: {error}");
                            }
                        }
                        _ => {}
                    }
                };
                match this.control_plane.watch(&kind, &scope, report).await {}
            });
        }
    }

    /// Marks every watch as not yet synced.
    pub(crate) fn expect_feeds(&self) {
        for (number, feed) in Feed::all(&self.options).into_iter().enumerate() {
            self.fleet.lock().lags(number, feed.is_vital());
        }
    }
}

/// An object that does not parse stays as it was last known: unreadable is not absent.
fn take_in(feed: Feed, change: &Change<'_>, fleet: &mut Fleet, rules: &mut Configuration) -> Result<(), String> {
    match change {
        Change::Listed(seen) | Change::Updated(seen) => {
            let listed = matches!(change, Change::Listed(_));
            store(feed, seen, listed, fleet, rules).map_err(|error| format!("{}: {error}", seen.name))?;
        }
        Change::Deleted(Seen { name, .. }) => match feed {
            Feed::Customizations => _ = rules.customizations.remove(name),
            Feed::Webhooks => _ = rules.webhooks.remove(name),
            Feed::Works => fleet.set_work(name, None, Some(Lane::Live)),
            Feed::Bindings { .. } => fleet.set_binding(name, None, Some(Lane::Live)),
            Feed::Clusters => fleet.keep_clusters(|cluster| *cluster != name.name),
            Feed::SelectedClusters => fleet.select(|selected| _ = selected.remove(&name.name)),
        },
        Change::Synced(present) => match feed {
            Feed::Customizations => rules.customizations.retain(|name, _| present.contains(name)),
            Feed::Webhooks => rules.webhooks.retain(|name, _| present.contains(name)),
            Feed::Works => fleet.keep_works(present),
            Feed::Bindings { cluster_scoped } => fleet.keep_bindings(cluster_scoped, present),
            Feed::Clusters => fleet.keep_clusters(|cluster| present.contains(&Name::new("", cluster))),
            Feed::SelectedClusters => fleet.select(|all| *all = present.iter().map(|name| name.name.clone()).collect()),
        },
        Change::Listing | Change::Served(_) | Change::Failed(_) | Change::Resumed => return Ok(()),
    }
    // Half a list must never be put in force.
    if matches!(feed, Feed::Customizations | Feed::Webhooks) && !matches!(change, Change::Listed(_)) {
        let webhooks = rules.webhooks.values().flatten().cloned();
        fleet.set_registry(Registry::new(rules.customizations.values().cloned(), webhooks));
    }
    Ok(())
}

fn store(
    feed: Feed,
    seen: &Seen<'_>,
    listed: bool,
    fleet: &mut Fleet,
    rules: &mut Configuration,
) -> Result<(), Box<dyn std::error::Error>> {
    let Seen { name, json, .. } = seen;
    // A watch echoes Vitals' own writes, which are stored already. A list is believed even if it goes back in time,
    // as it does after etcd is restored.
    let lane = |known: Option<&Version>| match known {
        None if listed => Some(Lane::Sweep),
        Some(known) if *known == seen.version || (*known > seen.version && !listed) => None,
        _ => Some(Lane::Live),
    };
    match feed {
        Feed::Customizations => {
            let customization = Customization::parse(&serde_json::from_str::<Value>(json)?)?;
            rules.customizations.insert(name.clone(), customization);
        }
        Feed::Webhooks => _ = rules.webhooks.insert(name.clone(), Webhook::parse_all(&serde_json::from_str(json)?)?),
        Feed::Works => {
            if let Some(lane) = lane(fleet.work_version(name)) {
                fleet.set_work(name, Some(Work::parse(json)?), Some(lane));
            }
        }
        Feed::Bindings { .. } => {
            if let Some(lane) = lane(fleet.binding_version(name)) {
                fleet.set_binding(name, Some(Binding::parse(json)?), Some(lane));
            }
        }
        Feed::Clusters => fleet.set_cluster(&name.name, Cluster::parse(json)?),
        Feed::SelectedClusters => fleet.select(|selected| _ = selected.insert(name.name.clone())),
    }
    Ok(())
}
