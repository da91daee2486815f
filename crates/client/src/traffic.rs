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
/// A reply that brings less than this within the patience counts as silent, so that a trickle cannot last for ever.
pub(super) const LEAST_PROGRESS: usize = 16 << 10;

/// The replies to one server's reads. Watches are left out, since they never end.
#[derive(Default)]
pub(super) struct Traffic {
    /// Of all the large replies together.
    large_replies: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// When another `LEAST_PROGRESS` bytes had last arrived.
    last_made: Option<Instant>,
    bytes_since: usize,
}

impl Progress {
    fn count(&mut self, bytes: usize) {
        self.bytes_since += bytes;
        if self.bytes_since >= LEAST_PROGRESS {
            *self = Self { last_made: Some(Instant::now()), bytes_since: 0 };
        }
    }
}

impl Traffic {
    /// Awaits the start of a reply. With a `patience`, it fails after a silence of that length.
    pub(super) async fn unless_silent<T>(
        &self,
        patience: Option<Duration>,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        match patience {
            Some(patience) => self.unless_silent_since(Instant::now(), patience, step).await,
            None => step.await,
        }
    }

    async fn unless_silent_since<T>(
        &self,
        mut silent_since: Instant,
        patience: Duration,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut step = pin!(step);
        while let Some(deadline) = silent_since.checked_add(patience) {
            if let Ok(result) = timeout_at(deadline, &mut step).await {
                return result;
            }
            match self.large_replies.lock().last_made {
                Some(busy) if busy > silent_since => silent_since = busy,
                _ => return Err(Error::timed_out(patience)),
            }
        }
        step.await
    }

    /// The same `body`, as part of this traffic. It fails once `patience` passes with too little progress.
    pub(super) fn follow(self: Arc<Self>, body: Chunks, patience: Duration) -> Chunks {
        let reply = Followed { traffic: self, body, received: 0, progress: Progress::default() };
        let began = Instant::now();
        let parts = try_unfold(reply, move |mut reply| async move {
            let silent_since = reply.progress.last_made.unwrap_or(began);
            let part = reply.traffic.unless_silent_since(silent_since, patience, reply.body.try_next()).await?;
            let Some(part) = part else { return Ok(None) };
            reply.received += part.len();
            reply.progress.count(part.len());
            if reply.received >= LARGE_REPLY {
                reply.traffic.large_replies.lock().count(part.len());
            }
            Ok(Some((part, reply)))
        });
        parts.boxed()
    }
}

/// A reply that is arriving.
struct Followed {
    traffic: Arc<Traffic>,
    body: Chunks,
    received: usize,
    progress: Progress,
}
