//! The watches on the control plane that always run: whether they are current, and where what they report is stored.

use std::{
    collections::{BTreeSet, HashSet},
    time::Instant,
};

use http::StatusCode;
use vitals_client::{Change, Error, RawObject, member::Cluster};
use vitals_core::{Binding, BindingScope, Kind, Name, Version, Work, text::printable};
use vitals_interpreter::{Policy, Registry};

use super::configuration::{Configuration, RuleKind};
use crate::{
    index::{Index, Wake},
    kinds,
    queue::Lane,
};

/// One of the watches that a process runs from its start, whatever is propagated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ControlPlaneWatch {
    /// The customizations, the webhook configurations or the policies.
    Rules(RuleKind),
    /// The Works, or for an agent those of its member.
    Works,
    /// The bindings of one scope.
    Bindings(BindingScope),
    /// All Clusters.
    Clusters,
    /// The Clusters that `--cluster-selector` matches.
    SelectedClusters,
}

impl ControlPlaneWatch {
    /// The kind of its objects.
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Rules(RuleKind::Customization) => kinds::customization(),
            Self::Rules(RuleKind::Webhook) => kinds::webhook_configuration(),
            Self::Rules(RuleKind::Policy) => Policy::kind(),
            Self::Works => Work::kind(),
            Self::Bindings(scope) => scope.kind(),
            Self::Clusters | Self::SelectedClusters => kinds::cluster(),
        }
    }

    /// Whether reconciles wait while it lags, since they would write results of inputs that are known to be old.
    /// Clusters come from a server of their own, and what is known of them stays good while that is down.
    fn blocks_reconciles(self) -> bool {
        !matches!(self, Self::Clusters | Self::SelectedClusters)
    }
}

/// How a version of an object has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    InList,
    AsUpdate,
}

pub(super) struct ControlPlane {
    pub(super) configuration: Configuration,
    /// The watches that are not current.
    lagging: BTreeSet<ControlPlaneWatch>,
    /// Those that block reconciles and have failed, rather than merely listing again.
    failing: BTreeSet<ControlPlaneWatch>,
}

impl ControlPlane {
    /// Each of the `watches` lags until it has synced.
    pub(super) fn new(watches: &[ControlPlaneWatch]) -> Self {
        Self {
            configuration: Configuration::default(),
            lagging: watches.iter().copied().collect(),
            failing: BTreeSet::new(),
        }
    }

    pub(super) fn is_current(&self) -> bool {
        self.lagging.is_empty()
    }

    pub(super) fn blocks_reconciles(&self) -> bool {
        self.lagging.iter().any(|watch| watch.blocks_reconciles())
    }

    /// Stores what a watch reports. Returns the rules that are to be in force, if they may have changed.
    pub(super) fn observe(
        &mut self,
        watch: ControlPlaneWatch,
        change: &Change<'_>,
        index: &mut Index,
        now: Instant,
    ) -> Option<Registry> {
        match change {
            Change::Served(_) => {}
            Change::Listing => {
                self.lagging.insert(watch);
            }
            Change::Listed(object) => self.store(watch, object, Arrival::InList, index),
            Change::Updated(object) => self.store(watch, object, Arrival::AsUpdate, index),
            Change::Deleted(object) => self.remove(watch, &object.name, index),
            Change::Synced(listed) => {
                self.finish_list(watch, listed, index);
                self.note_current(watch, index, now);
            }
            Change::Resumed => self.note_current(watch, index, now),
            Change::Failed(error) => return self.observe_failure(watch, error, index, now),
        }
        // `Listed` is left out, since half a list must never be put in force.
        let is_complete = matches!(change, Change::Updated(_) | Change::Deleted(_) | Change::Synced(_));
        let brings_rules = matches!(watch, ControlPlaneWatch::Rules(_));
        (brings_rules && is_complete).then(|| self.configuration.registry())
    }

    /// Policies are optional: their CRD need not be installed, nor the right to read them granted.
    fn observe_failure(
        &mut self,
        watch: ControlPlaneWatch,
        error: &Error,
        index: &mut Index,
        now: Instant,
    ) -> Option<Registry> {
        let is_optional = watch == ControlPlaneWatch::Rules(RuleKind::Policy);
        if is_optional && matches!(error, Error::NoSuchKind(_)) {
            let is_news = !self.configuration.knows_policies()
                || self.configuration.has_policies()
                || self.lagging.contains(&watch);
            if is_news {
                return self.observe(watch, &Change::Synced(&HashSet::new()), index, now);
            }
        } else if is_optional && error.is(StatusCode::FORBIDDEN) {
            self.note_current(watch, index, now);
        } else {
            self.lagging.insert(watch);
            if watch.blocks_reconciles() {
                self.failing.insert(watch);
            }
        }
        None
    }

    fn note_current(&mut self, watch: ControlPlaneWatch, index: &mut Index, now: Instant) {
        self.lagging.remove(&watch);
        if self.failing.remove(&watch) {
            index.note_control_plane_is_back(now);
        }
    }

    /// An object that does not parse stays as it was last known: unreadable is not absent.
    fn store(&mut self, watch: ControlPlaneWatch, object: &RawObject<'_>, arrival: Arrival, index: &mut Index) {
        if let Err(error) = self.parse_and_store(watch, object, arrival, index) {
            tracing::warn!("ignoring a version of an object: {}", printable(&format!("{}: {error}", object.name)));
        }
    }

    fn parse_and_store(
        &mut self,
        watch: ControlPlaneWatch,
        object: &RawObject<'_>,
        arrival: Arrival,
        index: &mut Index,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let RawObject { name, version, json, .. } = object;
        match watch {
            ControlPlaneWatch::Rules(RuleKind::Policy) if !self.is_policy_news(object, arrival) => {}
            ControlPlaneWatch::Rules(kind) => self.configuration.store(kind, object)?,
            ControlPlaneWatch::Works => {
                if let Some(lane) = lane_if_news(index.graph.work_version(name), version, arrival) {
                    index.graph.store_work(Work::parse(json)?, Wake::In(lane));
                }
            }
            ControlPlaneWatch::Bindings(_) => {
                if let Some(lane) = lane_if_news(index.graph.binding_version(name), version, arrival) {
                    index.graph.store_binding(Binding::parse(json)?, Wake::In(lane));
                }
            }
            ControlPlaneWatch::Clusters => index.members.set_cluster(&name.name, Cluster::parse(json)?),
            ControlPlaneWatch::SelectedClusters => {
                index.members.selected_mut().insert(name.name.clone());
            }
        }
        Ok(())
    }

    /// Vitals writes the status of a policy and stores the reply, so an update may bring nothing later than what is
    /// known. A list is always believed.
    fn is_policy_news(&self, policy: &RawObject<'_>, arrival: Arrival) -> bool {
        let known = self.configuration.policy_version(&policy.name);
        arrival == Arrival::InList || known.is_none_or(|known| *known < policy.version)
    }

    fn remove(&mut self, watch: ControlPlaneWatch, name: &Name, index: &mut Index) {
        match watch {
            ControlPlaneWatch::Rules(kind) => self.configuration.remove(kind, name),
            ControlPlaneWatch::Works => index.graph.remove_work(name),
            ControlPlaneWatch::Bindings(_) => index.graph.remove_binding(name),
            ControlPlaneWatch::Clusters => index.members.retain_clusters(|cluster| *cluster != name.name),
            ControlPlaneWatch::SelectedClusters => {
                index.members.selected_mut().remove(&name.name);
            }
        }
    }

    /// Removes the objects that a list did not have.
    fn finish_list(&mut self, watch: ControlPlaneWatch, listed: &HashSet<Name>, index: &mut Index) {
        match watch {
            ControlPlaneWatch::Rules(kind) => self.configuration.finish_list(kind, listed),
            ControlPlaneWatch::Works => index.graph.retain_works(listed),
            ControlPlaneWatch::Bindings(scope) => {
                index.graph.retain_bindings(|name| BindingScope::of(name) != scope || listed.contains(name));
            }
            ControlPlaneWatch::Clusters => {
                index.members.retain_clusters(|cluster| listed.contains(&Name::new("", cluster)));
            }
            ControlPlaneWatch::SelectedClusters => {
                *index.members.selected_mut() = listed.iter().map(|name| name.name.clone()).collect();
            }
        }
    }
}

/// The lane in which to reconcile a version of a Work or a binding, or `None` if that version is to be ignored.
///
/// A watch echoes Vitals' own writes, which are stored already. A list is believed even if it goes back in time, as it
/// does after etcd is restored.
fn lane_if_news(known: Option<&Version>, version: &Version, arrival: Arrival) -> Option<Lane> {
    match (known, arrival) {
        (None, Arrival::InList) => Some(Lane::Sweep),
        (Some(known), _) if known == version => None,
        (Some(known), Arrival::AsUpdate) if known > version => None,
        _ => Some(Lane::Live),
    }
}
