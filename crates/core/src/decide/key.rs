//! What one reconcile covers.

use std::cmp::Ordering;

use crate::{Name, Work};

/// A binding with its Works and its template, or a Work that has no binding.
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
        match &work.binding {
            Some(binding) => Self::Binding(binding.clone()),
            None => Self::Work(work.name.clone()),
        }
    }

    /// The name of its binding, or of its Work.
    pub fn name(&self) -> &Name {
        match self {
            Self::Binding(name) | Self::Work(name) => name,
        }
    }
}

/// Keys are in about the order in which their objects are listed, so that a sweep can read those by pages.
impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Binding(_), Self::Work(_)) => Ordering::Less,
            (Self::Work(_), Self::Binding(_)) => Ordering::Greater,
            _ => self.name().cmp_as_listed(other.name()),
        }
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
