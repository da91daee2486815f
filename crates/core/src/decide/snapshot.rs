//! What the watches show of one binding when a reconcile begins.

use std::{cell::OnceCell, sync::Arc, time::Instant};

use super::plan::Plan;
use crate::{Binding, Kind, ManifestStatus, Reference, Version, Work, evaluation::Served};

/// What a watch shows of a member object or a template.
#[derive(Clone, Debug)]
pub enum Presence {
    /// It is there.
    Present {
        /// Its version.
        version: Version,
        /// Changes whenever the object does.
        digest: u64,
        /// How its kind is served.
        served: Arc<Served>,
    },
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

/// A binding, its Works, and what is seen of their objects, at one moment.
pub struct Snapshot {
    pub(super) binding: Option<WatchedBinding>,
    pub(super) works: Vec<WatchedWork>,
}

pub(super) struct WatchedBinding {
    pub(super) binding: Arc<Binding>,
    /// The plan for the template's kind.
    pub(super) plan: Arc<Plan>,
    pub(super) template: Presence,
}

pub(super) struct WatchedWork {
    pub(super) work: Arc<Work>,
    /// Those of its objects that this process judges. Karmada itself puts only one in a Work.
    pub(super) manifests: Vec<Manifest>,
}

/// One object that a Work puts in its member.
pub(super) struct Manifest {
    pub(super) ordinal: usize,
    pub(super) object: Reference,
    pub(super) plan: Arc<Plan>,
    pub(super) presence: Presence,
    /// Parsed on first use: most reconciles find that nothing has changed, and never look.
    stored: OnceCell<ManifestStatus>,
}

impl Snapshot {
    /// Asks `presence` about each member object, with its Work, and about the template, with no Work. Objects of a kind
    /// that has no `plan` are left out.
    pub fn new(
        binding: Option<Arc<Binding>>,
        works: Vec<Arc<Work>>,
        plan: impl Fn(&Kind) -> Option<Arc<Plan>>,
        presence: impl Fn(Option<&Work>, &Reference) -> Presence,
    ) -> Self {
        let watch_work = |work: Arc<Work>| {
            let mut manifests = Vec::new();
            for (ordinal, object) in work.collected_manifests().iter().enumerate() {
                let Some(object) = object else { continue };
                let Some(plan) = plan(&object.kind) else { continue };
                let presence = presence(Some(&work), object);
                if !matches!(presence, Presence::Unwatched) {
                    let object = object.clone();
                    manifests.push(Manifest { ordinal, object, plan, presence, stored: OnceCell::new() });
                }
            }
            WatchedWork { work, manifests }
        };
        let watch_binding = |binding: Arc<Binding>| {
            let plan = plan(&binding.template.kind)?;
            let needs_template = plan.aggregates() || plan.judges;
            let template = if needs_template { presence(None, &binding.template) } else { Presence::Unwatched };
            Some(WatchedBinding { binding, plan, template })
        };
        Self { works: works.into_iter().map(watch_work).collect(), binding: binding.and_then(watch_binding) }
    }

    /// Whether the binding has application failover.
    pub(super) fn fails_over(&self) -> bool {
        self.binding.as_ref().is_some_and(|watched| watched.binding.fails_over)
    }
}

impl WatchedWork {
    /// Whether the watches show any of its objects, or that one is absent.
    pub(super) fn is_seen(&self) -> bool {
        self.manifests.iter().any(Manifest::is_seen)
    }

    /// What the Work has stored for one of its manifests.
    pub(super) fn stored<'a>(&self, manifest: &'a Manifest) -> &'a ManifestStatus {
        manifest.stored.get_or_init(|| self.work.manifest_status(manifest.ordinal).unwrap_or_default())
    }
}

impl Manifest {
    pub(super) fn is_present(&self) -> bool {
        matches!(self.presence, Presence::Present { .. })
    }

    pub(super) fn is_absent(&self) -> bool {
        matches!(self.presence, Presence::Absent)
    }

    /// A member that is not synced or not reachable shows neither the object nor its absence.
    pub(super) fn is_seen(&self) -> bool {
        self.is_present() || self.is_absent()
    }
}
