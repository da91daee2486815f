//! Leadership on a Lease, and the fence that stops writes before the Lease can pass to another process.
//!
//! Expiry is judged on this process's own clock, from when it last saw the Lease change, so clock skew does not matter.
//! No crate serves: kube-lease-manager goes on believing that it leads while the API server is unreachable.

use std::{
    convert::Infallible,
    time::{Duration, Instant},
};

use http::StatusCode;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout, timeout_at};
use vitals_core::Name;

use crate::{Election, kinds};
use vitals_client::{Body, Client, Error, Resource, Returning};

/// How a process that runs without an election renews the Lease.
const UNELECTED: Election = Election {
    lease_duration: Duration::from_secs(15),
    renew_deadline: Duration::from_secs(10),
    retry_period: Duration::from_secs(2),
};

/// Until when this process may write.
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
    pub(crate) fn remove(&self) {
        *self.0.lock() = Permission::Always;
    }

    pub(crate) fn close(&self) {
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

/// Does `work` with no election. Others take a process with no live Lease for dead, so it holds the Lease whenever no
/// one else does, but `work` never waits for that.
pub(crate) async fn without_election<T>(client: &Client, name: Name, work: impl Future<Output = T>) -> T {
    let unheeded = Fence::default();
    let mut candidate = Candidate::new(client, &unheeded, UNELECTED, name);
    let result = tokio::select! {
        result = work => result,
        never = candidate.keep_trying() => match never {},
    };
    if candidate.holds() {
        candidate.release().await;
    }
    result
}

/// One process's part in an election.
pub(crate) struct Candidate<'a> {
    client: &'a Client,
    fence: &'a Fence,
    timing: Election,
    name: Name,
    identity: String,
    /// The Lease as it was last seen, and since when it has been so.
    seen: Option<(Value, Instant)>,
    last_error: Option<Error>,
}

impl<'a> Candidate<'a> {
    pub(crate) fn new(client: &'a Client, fence: &'a Fence, timing: Election, name: Name) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "vitals".into());
        let identity = format!("{host}_{:016x}", fastrand::u64(..));
        Self { client, fence, timing, name, identity, seen: None, last_error: None }
    }

    /// Returns once this process leads, with the time at which it must have renewed.
    pub(crate) async fn acquire(&mut self) -> Instant {
        loop {
            if let Some(deadline) = self.attempt(Instant::now() + self.timing.renew_deadline).await {
                tracing::info!(lease = %self.name, identity = self.identity, "leading");
                return deadline;
            }
            sleep(self.timing.retry_period).await;
        }
    }

    /// Renews, and returns once this process no longer leads.
    pub(crate) async fn keep(&mut self, mut deadline: Instant) {
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.holds()
        {
            sleep(self.timing.retry_period.min(left)).await;
            deadline = self.attempt(deadline).await.unwrap_or(deadline);
        }
        self.fence.close();
        tracing::warn!(lease = %self.name, "the Lease was not renewed in time; writing nothing until it is won again");
    }

    async fn keep_trying(&mut self) -> Infallible {
        loop {
            self.attempt(Instant::now() + self.timing.renew_deadline).await;
            sleep(self.timing.retry_period).await;
        }
    }

    /// Hands the Lease back, so that a standby need not wait for it to run out.
    pub(crate) async fn release(&mut self) {
        self.fence.close();
        let patience = self.timing.retry_period.max(Duration::from_secs(2));
        let release = async {
            // A renewal may have been cut short after the server took it.
            self.observe().await?;
            let Some(mut lease) = self.lease().filter(|_| self.holds()).cloned() else { return Ok(()) };
            lease["spec"]["holderIdentity"] = "".into();
            self.store(lease).await
        };
        if let Err(error) = timeout(patience, release).await.unwrap_or(Err(Error::timed_out(patience))) {
            tracing::warn!(lease = %self.name, "cannot release the Lease, so it has to run out: {error}");
        }
    }

    /// Tries once to take or renew the Lease. The new deadline counts from before the request was sent.
    async fn attempt(&mut self, give_up: Instant) -> Option<Instant> {
        let started = Instant::now();
        // One lost request must leave time for another.
        let patience = self.timing.renew_deadline / 2;
        let give_up = give_up.min(started + patience);
        let result = timeout_at(give_up.into(), self.claim()).await.unwrap_or(Err(Error::timed_out(patience)));
        match &result {
            Err(error) if self.last_error.as_ref() == Some(error) || error.is(StatusCode::CONFLICT) => {}
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                let rule = leases().rbac_rule("", "get, create, update");
                tracing::error!(
                    "cannot hold the Lease: {error}; add {rule} to Vitals' Role in {}",
                    self.name.namespace
                );
            }
            Err(error) if error.is(StatusCode::NOT_FOUND) => {
                tracing::error!("cannot hold the Lease: {error}; check the namespace of the Lease {}", self.name);
            }
            Err(error) => tracing::warn!(lease = %self.name, "cannot reach the Lease: {error}"),
            Ok(_) => {}
        }
        self.last_error = result.clone().err();
        let deadline = result.ok()?.then_some(started + self.timing.renew_deadline)?;
        *self.fence.0.lock() = Permission::Until(deadline);
        Some(deadline)
    }

    async fn claim(&mut self) -> Result<bool, Error> {
        if !self.holds() || self.last_error.is_some() {
            self.observe().await?;
        }
        if let Some((lease, since)) = self.seen.as_ref().filter(|_| !self.holds()) {
            let length = Duration::from_secs(lease["spec"]["leaseDurationSeconds"].as_u64().unwrap_or(0));
            if !holder(lease).is_empty() && since.elapsed() < length {
                return Ok(false);
            }
        }
        let fresh =
            || json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": self.name.name}});
        let mut lease = self.lease().cloned().unwrap_or_else(fresh);
        let (spec, now) = (&mut lease["spec"], format!("{:.6}", Timestamp::now()));
        if !self.holds() {
            spec["holderIdentity"] = self.identity.as_str().into();
            spec["acquireTime"] = now.as_str().into();
            spec["leaseTransitions"] = spec["leaseTransitions"].as_u64().map_or(0, |count| count + 1).into();
        }
        spec["leaseDurationSeconds"] = json!(self.timing.lease_duration.as_millis().div_ceil(1000));
        spec["renewTime"] = now.into();
        self.store(lease).await.map(|()| true)
    }

    async fn observe(&mut self) -> Result<(), Error> {
        let lease: Option<Value> = self.client.find(&leases().object_path(&self.name)).await?;
        if lease.as_ref() != self.lease() {
            self.seen = lease.map(|lease| (lease, Instant::now()));
        }
        Ok(())
    }

    async fn store(&mut self, lease: Value) -> Result<(), Error> {
        let (path, body) = match self.seen {
            Some(_) => (leases().object_path(&self.name), Body::Replace(lease)),
            None => (leases().collection_path(&self.name.namespace), Body::Create(lease)),
        };
        let reply = self.client.write(&path, body, Returning::Whole).await?;
        self.seen = Some((serde_json::from_slice(&reply)?, Instant::now()));
        Ok(())
    }

    fn lease(&self) -> Option<&Value> {
        self.seen.as_ref().map(|(lease, _)| lease)
    }

    pub(crate) fn holds(&self) -> bool {
        self.lease().is_some_and(|lease| holder(lease) == self.identity)
    }
}

pub(super) fn leases() -> Resource {
    Resource::known(kinds::lease())
}

pub(super) fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}
