//! Leader election on a Lease.
//!
//! Expiry is judged on this process's own clock, from when it last saw the Lease change, so clock skew does not matter.
//! No crate serves: kube-lease-manager goes on believing that it leads while the API server is unreachable.

use std::{
    convert::Infallible,
    time::{Duration, Instant},
};

use http::StatusCode;
use jiff::Timestamp;
use serde_json::json;
use tokio::time::{sleep, timeout, timeout_at};
use vitals_client::{Body, Client, Error, Returning};
use vitals_core::Name;

use super::{
    fence::Fence,
    lease::{Lease, leases},
};
use crate::{Election, last_error::LastError};

/// How a process that runs without an election renews the Lease.
const UNELECTED: Election = Election {
    lease_duration: Duration::from_secs(15),
    renew_deadline: Duration::from_secs(10),
    retry_period: Duration::from_secs(2),
};

/// The least time that the release of the Lease gets at shutdown.
const RELEASE_PATIENCE: Duration = Duration::from_secs(2);

/// Does `work` with no election. Others take a process with no live Lease for dead, so this one holds the Lease
/// whenever no one else does, but `work` never waits for that.
pub(crate) async fn without_election<T>(client: &Client, name: Name, work: impl Future<Output = T>) -> T {
    let unused_fence = Fence::default();
    let mut candidate = Candidate::new(client, &unused_fence, UNELECTED, name);
    let result = tokio::select! {
        result = work => result,
        never = candidate.hold_whenever_free() => match never {},
    };
    candidate.release_if_held().await;
    result
}

/// One process's part in an election. It keeps the fence open for as long as it is sure to hold the Lease.
pub(crate) struct Candidate<'a> {
    client: &'a Client,
    fence: &'a Fence,
    timing: Election,
    name: Name,
    identity: String,
    /// `None` if there is no Lease, or it has not been read yet.
    seen: Option<SeenLease>,
    last_error: LastError,
}

/// The Lease as it was last read or written.
struct SeenLease {
    lease: Lease,
    unchanged_since: Instant,
}

/// How a claim that the server has answered has ended.
enum Claim {
    Won,
    HeldByAnother,
}

impl SeenLease {
    fn just_now(lease: Lease) -> Self {
        Self { lease, unchanged_since: Instant::now() }
    }

    fn is_held(&self) -> bool {
        self.lease.holder().is_some() && self.unchanged_since.elapsed() < self.lease.duration()
    }
}

impl<'a> Candidate<'a> {
    pub(crate) fn new(client: &'a Client, fence: &'a Fence, timing: Election, name: Name) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "vitals".into());
        let identity = format!("{host}_{:016x}", fastrand::u64(..));
        Self { client, fence, timing, name, identity, seen: None, last_error: LastError::default() }
    }

    /// Returns once this process leads, with the time by which it must have renewed the Lease.
    pub(crate) async fn acquire(&mut self) -> Instant {
        loop {
            if let Some(deadline) = self.attempt(Instant::now() + self.timing.renew_deadline).await {
                tracing::info!(lease = %self.name, identity = self.identity, "leading");
                return deadline;
            }
            sleep(self.timing.retry_period).await;
        }
    }

    /// Returns once this process no longer leads: it has missed a `deadline`, or another holds the Lease.
    pub(crate) async fn renew_until_lost(&mut self, mut deadline: Instant) {
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.is_holder()
        {
            sleep(self.timing.retry_period.min(left)).await;
            if let Some(next_deadline) = self.attempt(deadline).await {
                deadline = next_deadline;
            }
        }
        self.fence.close();
        tracing::warn!(lease = %self.name, "the Lease was not renewed in time; writing nothing until it is won again");
    }

    async fn hold_whenever_free(&mut self) -> Infallible {
        loop {
            self.attempt(Instant::now() + self.timing.renew_deadline).await;
            sleep(self.timing.retry_period).await;
        }
    }

    /// Hands the Lease back, so that a standby need not wait for it to run out.
    pub(crate) async fn release_if_held(&mut self) {
        if !self.is_holder() {
            return;
        }
        self.fence.close();
        let patience = self.timing.retry_period.max(RELEASE_PATIENCE);
        if let Err(error) = timeout(patience, self.release()).await.unwrap_or(Err(Error::timed_out(patience))) {
            tracing::warn!(lease = %self.name, "cannot release the Lease, so it has to run out: {error}");
        }
    }

    async fn release(&mut self) -> Result<(), Error> {
        // A renewal may have been cut short after the server took it.
        self.read().await?;
        if self.is_holder()
            && let Some(mut lease) = self.lease().cloned()
        {
            lease.release();
            self.write(&lease).await?;
        }
        Ok(())
    }

    /// Tries once to take or renew the Lease, and gives up at the latest at `give_up_at`. On success it opens the fence
    /// and returns the new deadline, which counts from before the request was sent.
    async fn attempt(&mut self, give_up_at: Instant) -> Option<Instant> {
        let started = Instant::now();
        // One lost request must leave time for another.
        let patience = self.timing.renew_deadline / 2;
        let give_up_at = give_up_at.min(started + patience);
        let claim = match timeout_at(give_up_at.into(), self.claim()).await.unwrap_or(Err(Error::timed_out(patience))) {
            Ok(claim) => claim,
            Err(error) => {
                if self.last_error.is_news(&error) {
                    self.log_failure(&error);
                }
                return None;
            }
        };
        self.last_error.clear();
        match claim {
            Claim::Won => {
                let deadline = started + self.timing.renew_deadline;
                self.fence.open_until(deadline);
                Some(deadline)
            }
            Claim::HeldByAnother => None,
        }
    }

    /// A conflict only means that another candidate was first, and is not logged.
    fn log_failure(&self, error: &Error) {
        let name = &self.name;
        if error.is(StatusCode::FORBIDDEN) {
            let rule = leases().rbac_rule("", "get, create, update");
            tracing::error!("cannot hold the Lease: {error}; add {rule} to Vitals' Role in {}", name.namespace);
        } else if error.is(StatusCode::NOT_FOUND) {
            tracing::error!("cannot hold the Lease: {error}; check the namespace of the Lease {name}");
        } else if !error.is(StatusCode::CONFLICT) {
            tracing::warn!(lease = %name, "cannot reach the Lease: {error}");
        }
    }

    async fn claim(&mut self) -> Result<Claim, Error> {
        // A holder whose last renewal went through knows the Lease's version, and needs no read.
        if !self.is_holder() || self.last_error.is_set() {
            self.read().await?;
        }
        if !self.is_holder() && self.seen.as_ref().is_some_and(SeenLease::is_held) {
            return Ok(Claim::HeldByAnother);
        }
        let mut lease = self.lease().cloned().unwrap_or_else(|| Lease::new(&self.name.name));
        lease.hold(&self.identity, self.timing.lease_duration, Timestamp::now());
        self.write(&lease).await?;
        Ok(Claim::Won)
    }

    async fn read(&mut self) -> Result<(), Error> {
        let lease: Option<Lease> = self.client.find(&leases().object_path(&self.name)).await?;
        if lease.as_ref() != self.lease() {
            self.seen = lease.map(SeenLease::just_now);
        }
        Ok(())
    }

    /// The server refuses this if another process has written the Lease since it was last seen.
    async fn write(&mut self, lease: &Lease) -> Result<(), Error> {
        let reply = if self.seen.is_some() {
            let path = leases().object_path(&self.name);
            self.client.write(&path, Body::Replace(json!(lease)), Returning::Whole).await?
        } else {
            let path = leases().collection_path(&self.name.namespace);
            self.client.write(&path, Body::Create(json!(lease)), Returning::Whole).await?
        };
        self.seen = Some(SeenLease::just_now(serde_json::from_slice(&reply)?));
        Ok(())
    }

    fn lease(&self) -> Option<&Lease> {
        self.seen.as_ref().map(|seen| &seen.lease)
    }

    /// Whether the Lease named this process when it was last seen. It may have run out since.
    fn is_holder(&self) -> bool {
        self.lease().and_then(Lease::holder) == Some(&self.identity)
    }
}
