//! Starting API servers is dear, so the tests of a process take turns on a few sets of them.

use std::{env, num::NonZero, sync::LazyLock};

use parking_lot::{Condvar, Mutex};

use crate::stack::Stack;

/// The free places. An empty one is filled by the first test that needs it.
static FREE: LazyLock<Mutex<Vec<Option<Stack>>>> = LazyLock::new(|| {
    let size = env::var("VITALS_E2E_FLEETS")
        .map_or(5, |size| size.parse::<NonZero<usize>>().expect("VITALS_E2E_FLEETS is a number above 0").get());
    Mutex::new((0..size).map(|_| None).collect())
});
static FREED: Condvar = Condvar::new();

/// A place in the pool, given back on drop with whatever it then holds.
pub(crate) struct Place {
    pub(crate) stack: Option<Stack>,
}

impl Place {
    /// Waits for a free place.
    pub(crate) fn take() -> Self {
        let mut free = FREE.lock();
        FREED.wait_while(&mut free, |free| free.is_empty());
        // A stack that runs already is taken before another is started.
        free.sort_by_key(Option::is_some);
        Self { stack: free.pop().flatten() }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        FREE.lock().push(self.stack.take());
        FREED.notify_one();
    }
}
