//! Taking in what the watches on Karmada's own objects report.

use std::{collections::BTreeMap, sync::Arc};

use vitals_core::{Binding, Name, Version, Work, text::printable};
use vitals_interpreter::{Customization, Registry, Webhook};

use super::Fleet;
use crate::{
    client::{Change, Seen, member::Cluster},
    queue::Lane,
};

/// One of those watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feed {
    Customizations,
    Webhooks,
    Works,
    Bindings { cluster_scoped: bool },
    Clusters,
    SelectedClusters,
}

impl Feed {
    /// Whether reconciles wait while it lags, since they would write results of inputs that are known to be old.
    /// Clusters come from a server of their own, and what is known of them stays good while that is down.
    pub(super) fn is_vital(self) -> bool {
        !matches!(self, Self::Clusters | Self::SelectedClusters)
    }
}

/// The configuration objects that the registry is built from.
#[derive(Default)]
pub(super) struct Configuration {
    customizations: BTreeMap<Name, Customization>,
    webhooks: BTreeMap<Name, Vec<Arc<Webhook>>>,
}

impl Fleet {
    /// Whether every feed is current.
    pub(crate) fn is_current(&self) -> bool {
        self.lagging.is_empty()
    }

    pub(crate) fn take_in(&mut self, feed: Feed, change: &Change<'_>) {
        let (index, rules) = (&mut self.index, &mut self.configuration);
        match change {
            Change::Listed(seen) | Change::Updated(seen) => {
                // An object that does not parse stays as it was last known: unreadable is not absent.
                if let Err(error) = self.store(feed, seen, matches!(change, Change::Listed(_))) {
                    tracing::warn!(
                        "ignoring a version of an object: {}",
                        printable(&format!("{}: {error}", seen.name))
                    );
                }
            }
            Change::Deleted(Seen { name, .. }) => match feed {
                Feed::Customizations => _ = rules.customizations.remove(name),
                Feed::Webhooks => _ = rules.webhooks.remove(name),
                Feed::Works => index.set_work(name, None, Some(Lane::Live)),
                Feed::Bindings { .. } => index.set_binding(name, None, Some(Lane::Live)),
                Feed::Clusters => index.members.keep_clusters(|cluster| *cluster != name.name),
                Feed::SelectedClusters => index.members.select(|selected| _ = selected.remove(&name.name)),
            },
            Change::Synced(present) => match feed {
                Feed::Customizations => rules.customizations.retain(|name, _| present.contains(name)),
                Feed::Webhooks => rules.webhooks.retain(|name, _| present.contains(name)),
                Feed::Works => index.keep_works(present),
                Feed::Bindings { cluster_scoped } => index.keep_bindings(cluster_scoped, present),
                Feed::Clusters => index.members.keep_clusters(|cluster| present.contains(&Name::new("", cluster))),
                Feed::SelectedClusters => {
                    index.members.select(|all| *all = present.iter().map(|name| name.name.clone()).collect());
                }
            },
            Change::Listing | Change::Failed(_) => _ = self.lagging.insert(feed),
            Change::Served(_) | Change::Resumed => {}
        }
        if matches!(change, Change::Synced(_) | Change::Resumed) {
            self.lagging.remove(&feed);
        }
        // Half a list must never be put in force.
        if matches!(feed, Feed::Customizations | Feed::Webhooks)
            && matches!(change, Change::Updated(_) | Change::Deleted(_) | Change::Synced(_))
        {
            let Configuration { customizations, webhooks } = &self.configuration;
            let registry = Registry::new(customizations.values().cloned(), webhooks.values().flatten().cloned());
            self.rollouts.set_registry(registry, &self.index, self.now);
        }
    }

    fn store(&mut self, feed: Feed, seen: &Seen<'_>, listed: bool) -> Result<(), Box<dyn std::error::Error>> {
        let (Seen { name, json, .. }, index, rules) = (seen, &mut self.index, &mut self.configuration);
        // A watch echoes Vitals' own writes, which are stored already. A list is believed even if it goes back in time,
        // as it does after etcd is restored.
        let lane = |known: Option<&Version>| match known {
            None if listed => Some(Lane::Sweep),
            Some(known) if *known == seen.version || (*known > seen.version && !listed) => None,
            _ => Some(Lane::Live),
        };
        match feed {
            Feed::Customizations => {
                _ = rules.customizations.insert(name.clone(), Customization::parse(&serde_json::from_str(json)?)?);
            }
            Feed::Webhooks => {
                _ = rules.webhooks.insert(name.clone(), Webhook::parse_all(&serde_json::from_str(json)?)?);
            }
            Feed::Works if let lane @ Some(_) = lane(index.work_version(name)) => {
                index.set_work(name, Some(Work::parse(json)?), lane);
            }
            Feed::Bindings { .. } if let lane @ Some(_) = lane(index.binding_version(name)) => {
                index.set_binding(name, Some(Binding::parse(json)?), lane);
            }
            Feed::Works | Feed::Bindings { .. } => {}
            Feed::Clusters => index.members.set_cluster(&name.name, &Cluster::parse(json)?),
            Feed::SelectedClusters => index.members.select(|selected| _ = selected.insert(name.name.clone())),
        }
        Ok(())
    }
}
