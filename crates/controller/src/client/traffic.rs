//! Telling a server that has hung from one whose link is full.
//!
//! On a slow link a reply can wait for seconds behind others, and then take longer still to arrive. So no deadline is
//! set for a whole reply. Only silence is timed, and it is no silence while a large reply from that server is arriving.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, stream::try_unfold};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

use super::{Error, connection::Chunks};

/// Smaller replies hold no other up for long, so they do not excuse one that fails to come.
pub(super) const LARGE_REPLY: usize = 32 << 10;

/// The replies to one server's reads. Watches are left out, since they never end.
#[derive(Default)]
pub(super) struct Traffic {
    /// When a part of a large reply last arrived.
    last_busy: Mutex<Option<Instant>>,
}

impl Traffic {
    /// Awaits the start of a reply, or its next part. With a `patience`, it fails after a silence of that length.
    pub(super) async fn unless_silent<T>(
        &self,
        patience: Option<Duration>,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut step = pin!(step);
        let Some(patience) = patience else { return step.await };
        let mut silent_since = Instant::now();
        while let Some(deadline) = silent_since.checked_add(patience) {
            if let Ok(result) = timeout_at(deadline, &mut step).await {
                return result;
            }
            match *self.last_busy.lock() {
                Some(busy) if busy > silent_since => silent_since = busy,
                _ => return Err(Error::timed_out(patience)),
            }
        }
        step.await
    }

    /// The same `body`, as part of this traffic.
    pub(super) fn follow(self: Arc<Self>, body: Chunks, patience: Option<Duration>) -> Chunks {
        let parts = try_unfold((self, body, 0), move |(traffic, mut body, before)| async move {
            let Some(part) = traffic.unless_silent(patience, body.try_next()).await? else { return Ok(None) };
            let received = before + part.len();
            if received >= LARGE_REPLY {
                *traffic.last_busy.lock() = Some(Instant::now());
            }
            Ok(Some((part, (traffic, body, received))))
        });
        parts.boxed()
    }
}
