//! What a reconcile starts from.

use std::{cell::OnceCell, cmp::Ordering, sync::Arc, time::Instant};

use super::Plan;
use crate::{Binding, Kind, ManifestStatus, Name, Reference, Version, Work};

/// What one reconcile covers: a binding with its Works and template, or a Work that has no binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The name of the binding.
    Binding(Name),
    /// The name of the Work.
    Work(Name),
}

impl Key {
    /// The key that `work` is reconciled under.
    pub fn of(work: &Work) -> Self {
        work.binding.clone().map_or_else(|| Self::Work(work.name.clone()), Self::Binding)
    }

    /// The name of its binding, or of its Work.
    pub fn name(&self) -> &Name {
        let (Self::Binding(name) | Self::Work(name)) = self;
        name
    }
}

/// Keys are in about the order in which their objects are listed, so that a sweep can read those by pages.
impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        let stray = |key: &Self| matches!(key, Self::Work(_));
        stray(self).cmp(&stray(other)).then_with(|| self.name().cmp_as_listed(other.name()))
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// How a server serves a kind.
#[derive(Debug, Hash)]
pub struct Served {
    /// As kubectl names it, such as `deployments.apps`.
    pub resource: String,
    /// Whether it has a status subresource.
    pub has_status: bool,
    /// How often the server was asked about the kind. Its schema may have changed each time.
    pub discoveries: u64,
}

impl Served {
    /// A kind that is served like this.
    pub fn new(resource: String, has_status: bool, discoveries: u64) -> Arc<Self> {
        Arc::new(Self { resource, has_status, discoveries })
    }
}

/// What a watch shows of a member object or a template.
#[derive(Clone, Debug)]
pub enum Presence {
    /// It is there: its version, a digest that changes when it does, and how its kind is served.
    Present(Version, u64, Arc<Served>),
    /// The watch is current, and does not show it.
    Absent,
    /// The watch has been listing since this time.
    Listing(Instant),
    /// Since this time, the server has had the kind but not at this version.
    Unserved(Instant),
    /// Vitals may not read the kind; the text has the cure.
    Forbidden(String),
    /// The watch has been failing since this time, so nothing is known.
    Unreachable(Instant),
    /// It is another process's to watch.
    Unwatched,
}

impl Presence {
    /// Whether the watch shows the object, or that there is none.
    pub(super) fn is_seen(&self) -> bool {
        matches!(self, Self::Present(..) | Self::Absent)
    }
}

/// One object that a Work puts in its member.
pub(super) struct Manifest {
    pub(super) ordinal: usize,
    pub(super) object: Reference,
    pub(super) plan: Arc<Plan>,
    pub(super) presence: Presence,
    stored: OnceCell<ManifestStatus>,
}

impl Manifest {
    /// What `work` has stored for it.
    pub(super) fn stored(&self, work: &Work) -> &ManifestStatus {
        self.stored.get_or_init(|| work.report(self.ordinal).unwrap_or_default())
    }
}

/// A binding, its Works, and what is seen of their objects, at one moment.
pub struct Snapshot {
    pub(super) binding: Option<(Arc<Binding>, Arc<Plan>, Presence)>,
    pub(super) works: Vec<Arc<Work>>,
    /// For each Work, the objects that this process judges.
    pub(super) manifests: Vec<Vec<Manifest>>,
}

impl Snapshot {
    /// Asks `sight` about each member object, with its Work, and about the template, with none.
    pub fn new(
        binding: Option<Arc<Binding>>,
        works: Vec<Arc<Work>>,
        mut plan: impl FnMut(&Kind) -> Option<Arc<Plan>>,
        mut presence: impl FnMut(Option<&Work>, &Reference) -> Presence,
    ) -> Self {
        let mut manifest = |work: &Work, (ordinal, object): (usize, &Reference)| {
            let plan = plan(&object.kind)?;
            let presence =
                Some(presence(Some(work), object)).filter(|presence| !matches!(presence, Presence::Unwatched))?;
            Some(Manifest { ordinal, object: object.clone(), plan, presence, stored: OnceCell::new() })
        };
        let manifests =
            works.iter().map(|work| work.member_objects().filter_map(|each| manifest(work, each)).collect()).collect();
        let binding = binding.and_then(|binding| {
            let plan = plan(&binding.template.kind)?;
            let presence =
                if plan.aggregates() || plan.judges { presence(None, &binding.template) } else { Presence::Unwatched };
            Some((binding, plan, presence))
        });
        Self { binding, works, manifests }
    }
}
