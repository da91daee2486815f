//! The fence, which stops this process's writes before its Lease can pass to another.

use std::time::Instant;

use parking_lot::Mutex;

/// Until when this process may write. It closes by itself unless the Lease is renewed in time.
#[derive(Default)]
pub(crate) struct Fence(Mutex<Permission>);

#[derive(Clone, Copy, Default)]
enum Permission {
    #[default]
    Never,
    Until(Instant),
    Always,
}

impl Fence {
    /// For a process that runs without an election.
    pub(crate) fn open_for_good(&self) {
        *self.0.lock() = Permission::Always;
    }

    pub(super) fn open_until(&self, deadline: Instant) {
        *self.0.lock() = Permission::Until(deadline);
    }

    pub(super) fn close(&self) {
        *self.0.lock() = Permission::Never;
    }

    pub(crate) fn is_open(&self) -> bool {
        match *self.0.lock() {
            Permission::Never => false,
            Permission::Until(deadline) => Instant::now() < deadline,
            Permission::Always => true,
        }
    }
}
