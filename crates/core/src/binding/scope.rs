//! The two kinds of binding.

use crate::{Kind, Name};

/// Which of the two kinds a binding is of. That follows the scope of its template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BindingScope {
    /// A `ResourceBinding`.
    Namespaced,
    /// A `ClusterResourceBinding`.
    Cluster,
}

impl BindingScope {
    /// The scope of a binding, or of a template, with this name.
    pub fn of(name: &Name) -> Self {
        if name.namespace.is_empty() { Self::Cluster } else { Self::Namespaced }
    }

    /// The kind of the bindings at this scope.
    pub fn kind(self) -> Kind {
        let name = match self {
            Self::Namespaced => "ResourceBinding",
            Self::Cluster => "ClusterResourceBinding",
        };
        Kind::new("work.karmada.io/v1alpha2", name)
    }
}
