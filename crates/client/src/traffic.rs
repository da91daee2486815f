//! Telling a server that has hung from one whose link is full.
//!
//! On a slow link a reply can wait for seconds behind others, and then take longer still to arrive. So no deadline is
//! set for a whole reply. Only silence is timed, and a server is not silent while any large reply of its is arriving.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::try_unfold};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::{body::Chunks, error::Error};

/// A reply of fewer bytes holds no other up for long, so it does not excuse one that fails to come.
pub(crate) const LARGE_REPLY: usize = 32 << 10;
/// A reply that brings fewer bytes within the patience counts as silent, so that a trickle cannot last for ever.
pub(crate) const LEAST_PROGRESS: usize = 16 << 10;

/// The replies to one server's reads. Watches are left out, since they never end.
#[derive(Default)]
pub(crate) struct Traffic {
    /// The progress of all the large replies together.
    large_replies: Mutex<ProgressMeter>,
}

impl Traffic {
    /// Awaits `step`, but fails after a silence as long as `patience`. The silence began at `silent_since`, and begins
    /// anew whenever the large replies make progress.
    pub(crate) async fn unless_silent<T>(
        &self,
        mut silent_since: Instant,
        patience: Duration,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut step = pin!(step);
        loop {
            let Some(deadline) = silent_since.checked_add(patience) else {
                // A patience too long for the clock never runs out.
                return step.await;
            };
            if let Ok(result) = timeout_at(deadline, &mut step).await {
                return result;
            }
            match self.large_replies.lock().last_progress {
                Some(progress) if progress > silent_since => silent_since = progress,
                _ => return Err(Error::timed_out(patience)),
            }
        }
    }

    /// The same `body`, counted as part of this traffic. It fails once `patience` passes with too little progress.
    pub(crate) fn follow(self: Arc<Self>, body: Chunks, patience: Duration) -> Chunks {
        let reply = ArrivingReply {
            traffic: self,
            body,
            patience,
            began: Instant::now(),
            received: 0,
            progress: ProgressMeter::default(),
        };
        let chunks = try_unfold(reply, |mut reply| async move {
            let chunk = reply.next_chunk().await?;
            Ok(chunk.map(|chunk| (chunk, reply)))
        });
        chunks.boxed()
    }
}

/// Tells when a reply last grew by [`LEAST_PROGRESS`] bytes.
#[derive(Default)]
struct ProgressMeter {
    last_progress: Option<Instant>,
    bytes_since: usize,
}

impl ProgressMeter {
    fn count(&mut self, bytes: usize) {
        self.bytes_since += bytes;
        if self.bytes_since >= LEAST_PROGRESS {
            self.last_progress = Some(Instant::now());
            self.bytes_since = 0;
        }
    }
}

struct ArrivingReply {
    traffic: Arc<Traffic>,
    body: Chunks,
    patience: Duration,
    began: Instant,
    /// The bytes so far.
    received: usize,
    progress: ProgressMeter,
}

impl ArrivingReply {
    async fn next_chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let silent_since = self.progress.last_progress.unwrap_or(self.began);
        let chunk = self.traffic.unless_silent(silent_since, self.patience, self.body.try_next()).await?;
        if let Some(chunk) = &chunk {
            self.count(chunk.len());
        }
        Ok(chunk)
    }

    fn count(&mut self, bytes: usize) {
        self.received += bytes;
        self.progress.count(bytes);
        if self.received >= LARGE_REPLY {
            self.traffic.large_replies.lock().count(bytes);
        }
    }
}
