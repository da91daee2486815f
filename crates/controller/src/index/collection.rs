//! What one watch of member objects or of templates covers.

use std::sync::Arc;

use vitals_client::Scope;
use vitals_core::{Kind, annotations::MANAGED};

/// The objects of one kind on one API server: a member's objects, or the control plane's templates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Collection {
    /// The kind of the objects.
    pub kind: Kind,
    /// The member, or `None` for the control plane.
    pub cluster: Option<Arc<str>>,
}

impl Collection {
    pub(crate) fn on_control_plane(kind: &Kind) -> Self {
        Self { kind: kind.clone(), cluster: None }
    }

    pub(super) fn in_member(kind: &Kind, cluster: &Arc<str>) -> Self {
        Self { kind: kind.clone(), cluster: Some(cluster.clone()) }
    }

    pub(crate) fn is_in_member(&self) -> bool {
        self.cluster.is_some()
    }

    /// Which of the server's objects are watched. In a member those are the ones that Karmada has applied.
    pub(crate) fn scope(&self) -> Scope {
        if self.is_in_member() { Scope { labels: MANAGED.into(), ..Scope::default() } } else { Scope::default() }
    }
}
