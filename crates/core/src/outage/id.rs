//! The identity of an object in a member.

use crate::json::digest_of;

/// Stands for one object in a member. It is a digest for use in memory, and is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u64);

impl Id {
    /// The identity by UID. An object that was written by hand may have none, and is then known by its name.
    pub(super) fn new(uid: &str, namespace: &str, kind: &str, name: &str) -> Self {
        if uid.is_empty() { Self::by_name(namespace, kind, name) } else { Self(digest_of(&uid)) }
    }

    pub(super) fn by_name(namespace: &str, kind: &str, name: &str) -> Self {
        Self(digest_of(&(namespace, kind, name)))
    }
}
