//! A short stand-in for an object's name.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use vitals_core::Name;

/// Stands for a name in a fifth of the room. The hash has a secret key, so nobody can choose names that collide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NameHash(u64);

impl NameHash {
    pub(super) fn of(name: &Name) -> Self {
        static SECRET: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(SECRET.hash_one(name))
    }
}
