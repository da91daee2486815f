//! Taking in what the watches on Karmada's own objects report.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use http::StatusCode;
use jiff::Timestamp;
use serde_json::Value;
use vitals_client::{Change, Error, RawObject, member::Cluster};
use vitals_core::{Binding, BindingScope, Name, Version, Work, json, text::printable};
use vitals_interpreter::{Customization, Policy, Registry, Webhook};

use super::Fleet;
use crate::queue::Lane;

/// One of those watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feed {
    Customizations,
    Webhooks,
    Policies,
    Works,
    Bindings(BindingScope),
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
    /// Each with its version and its stored status.
    policies: BTreeMap<Name, (Arc<Policy>, Version, Value)>,
    /// Whether the policies have been listed, or are known not to be installed.
    knows_policies: bool,
}

impl Fleet {
    /// Whether every feed is current.
    pub fn is_current(&self) -> bool {
        self.lagging.is_empty()
    }

    pub(crate) fn knows_policies(&self) -> bool {
        self.configuration.knows_policies
    }

    /// Each policy whose status is out of date, with the version and the status to write.
    pub(crate) fn stale_policies(&self, now: Timestamp) -> Vec<(Name, Version, Value)> {
        let stale = |(name, (policy, version, stored)): (&Name, &(Arc<Policy>, Version, Value))| {
            let status = policy.status(&self.rollouts.report(policy, &self.index), now);
            (!json::same(&status, stored)).then(|| (name.clone(), version.clone(), status))
        };
        self.configuration.policies.iter().filter_map(stale).collect()
    }

    /// Takes in the reply to a write of a policy's status. The watch may have reported the policy's deletion first.
    pub(crate) fn policy_written(&mut self, seen: RawObject<'_>) {
        if self.configuration.policies.contains_key(&seen.name) {
            self.take_in(Feed::Policies, &Change::Updated(seen));
        }
    }

    pub fn take_in(&mut self, feed: Feed, change: &Change<'_>) {
        // Policies are optional: their CRD need not be installed, nor the right to read them granted.
        match change {
            Change::Failed(Error::NoSuchKind(_)) if feed == Feed::Policies => {
                if !self.knows_policies() || !self.configuration.policies.is_empty() || self.lagging.contains(&feed) {
                    self.take_in(feed, &Change::Synced(&HashSet::new()));
                }
                return;
            }
            Change::Failed(error) if feed == Feed::Policies && error.is(StatusCode::FORBIDDEN) => {
                return self.take_in(feed, &Change::Resumed);
            }
            _ => {}
        }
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
            Change::Deleted(RawObject { name, .. }) => match feed {
                Feed::Customizations => _ = rules.customizations.remove(name),
                Feed::Webhooks => _ = rules.webhooks.remove(name),
                Feed::Policies => _ = rules.policies.remove(name),
                Feed::Works => index.set_work(name, None, Some(Lane::Live)),
                Feed::Bindings(_) => index.set_binding(name, None, Some(Lane::Live)),
                Feed::Clusters => index.members.keep_clusters(|cluster| *cluster != name.name),
                Feed::SelectedClusters => index.members.select(|selected| _ = selected.remove(&name.name)),
            },
            Change::Synced(present) => match feed {
                Feed::Customizations => rules.customizations.retain(|name, _| present.contains(name)),
                Feed::Webhooks => rules.webhooks.retain(|name, _| present.contains(name)),
                Feed::Policies => {
                    rules.policies.retain(|name, _| present.contains(name));
                    rules.knows_policies = true;
                }
                Feed::Works => index.keep_works(present),
                Feed::Bindings(scope) => index.keep_bindings(scope, present),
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
            if self.failing.remove(&feed) {
                self.index.resume_reading(self.now);
            }
        }
        if matches!(change, Change::Failed(_)) && feed.is_vital() {
            self.failing.insert(feed);
        }
        // Half a list must never be put in force.
        if matches!(feed, Feed::Customizations | Feed::Webhooks | Feed::Policies)
            && matches!(change, Change::Updated(_) | Change::Deleted(_) | Change::Synced(_))
        {
            let Configuration { customizations, webhooks, policies, .. } = &self.configuration;
            let registry = Registry::new(customizations.values().cloned(), webhooks.values().flatten().cloned());
            let registry = registry.with_policies(policies.values().map(|(policy, ..)| policy.clone()));
            self.rollouts.set_registry(registry, &self.index, self.now);
        }
    }

    fn store(&mut self, feed: Feed, seen: &RawObject<'_>, listed: bool) -> Result<(), Box<dyn std::error::Error>> {
        let (RawObject { name, json, .. }, index, rules) = (seen, &mut self.index, &mut self.configuration);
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
            Feed::Policies if listed || rules.policies.get(name).is_none_or(|(_, known, _)| *known < seen.version) => {
                let mut object: Value = serde_json::from_str(json)?;
                rules.policies.insert(
                    name.clone(),
                    (Policy::parse(&object)?.into(), seen.version.clone(), object["status"].take()),
                );
            }
            Feed::Works if let lane @ Some(_) = lane(index.work_version(name)) => {
                index.set_work(name, Some(Work::parse(json)?), lane);
            }
            Feed::Bindings(_) if let lane @ Some(_) = lane(index.binding_version(name)) => {
                index.set_binding(name, Some(Binding::parse(json)?), lane);
            }
            Feed::Policies | Feed::Works | Feed::Bindings(_) => {}
            Feed::Clusters => index.members.set_cluster(&name.name, &Cluster::parse(json)?),
            Feed::SelectedClusters => index.members.select(|selected| _ = selected.insert(name.name.clone())),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use serde_json::json;
    use vitals_core::Settings;

    use super::*;
    use crate::index::Members;

    fn policy(version: &str) -> String {
        let metadata = json!({"name": "all", "resourceVersion": version, "generation": 1});
        json!({"metadata": metadata, "spec": {"targets": [{"group": "*", "kind": "*"}]}}).to_string()
    }

    #[test]
    fn a_late_reply_to_a_status_write_does_not_bring_a_deleted_policy_back() {
        let mut fleet = Fleet::new(Settings::default(), Members::default(), &[Feed::Policies], Instant::now());
        let [created, written, deleted] = ["1", "2", "3"].map(policy);
        fleet.take_in(Feed::Policies, &Change::Updated(RawObject::parse(&created).unwrap()));
        fleet.policy_written(RawObject::parse(&written).unwrap());
        assert_eq!(fleet.stale_policies(Timestamp::now())[0].1, Version::from("2"));

        fleet.take_in(Feed::Policies, &Change::Deleted(RawObject::parse(&deleted).unwrap()));
        fleet.policy_written(RawObject::parse(&written).unwrap());
        assert_eq!(fleet.stale_policies(Timestamp::now()), []);
    }
}
