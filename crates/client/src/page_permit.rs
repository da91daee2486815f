//! Limiting how many pages are read at once.
//!
//! Hundreds of lists start together, and each holds a page in memory, so a page is read under one of a few permits. A
//! slow server must not keep the others waiting, so its page gives the permit back early, and is read on without one.

use std::{pin::pin, time::Duration};

use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};

use crate::resource::Scope;

/// These are shared by every client in the process.
static PERMITS: Semaphore = Semaphore::const_new(3);
/// A permit is given back when the server has been silent for this long.
const LONGEST_SILENCE: Duration = Duration::from_millis(500);
/// A permit is given back after this long in any case. Three pages that share a link of 10 Mbit/s take half as long.
const LONGEST_HELD: Duration = Duration::from_secs(5);

/// Permission to read one page.
pub(crate) struct PagePermit {
    /// `None` once it has been given back, or if the page needs none.
    permit: Option<SemaphorePermit<'static>>,
    expires: Instant,
}

impl PagePermit {
    /// Waits for a permit, unless `scope` names a single object.
    pub(crate) async fn acquire(scope: &Scope) -> Self {
        let permit = if scope.name.is_empty() { PERMITS.acquire().await.ok() } else { None };
        Self { permit, expires: Instant::now() + LONGEST_HELD }
    }

    /// Awaits one step in the reading of the page, and gives the permit back if that takes too long.
    pub(crate) async fn during<T>(&mut self, step: impl Future<Output = T>) -> T {
        let mut step = pin!(step);
        let deadline = self.expires.min(Instant::now() + LONGEST_SILENCE);
        if let Ok(result) = timeout_at(deadline, &mut step).await {
            return result;
        }
        self.permit = None;
        step.await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_page_that_keeps_arriving_slowly_gives_back_its_permit() {
        static ONE_PERMIT: Semaphore = Semaphore::const_new(1);
        let began = Instant::now();
        let mut permit = PagePermit { permit: ONE_PERMIT.acquire().await.ok(), expires: began + LONGEST_HELD };
        for _ in 0..20 {
            permit.during(tokio::time::sleep(Duration::from_millis(400))).await;
            assert_eq!(ONE_PERMIT.available_permits() == 1, began.elapsed() > LONGEST_HELD);
        }
    }
}
