//! The client that other crates hold, with everything that they can ask of an API server.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use vitals_core::Kind;

use crate::{
    api_server::ApiServer,
    discovery,
    error::Error,
    list,
    object::RawObject,
    reader::Reader,
    request::{Body, JSON, Returning},
    resource::{Resource, Scope},
    server_config::ServerConfig,
    watch::{Change, Watch},
};

/// A client for one API server. Its clones share their connections and their rate limit.
#[derive(Clone)]
pub struct Client {
    pub(crate) server: Arc<ApiServer>,
    patience: Option<Duration>,
}

impl Client {
    pub(crate) fn new(config: &ServerConfig, qps: Option<f64>) -> Result<Self, String> {
        let server = ApiServer::new(config, qps)?;
        Ok(Self { server: Arc::new(server), patience: None })
    }

    /// A clone whose reads fail once the server has been silent for this long, and not for the usual 32 seconds.
    #[must_use]
    pub fn with_patience(&self, patience: Duration) -> Self {
        Self { server: self.server.clone(), patience: Some(patience) }
    }

    /// Whether the two are clones of one client.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.server, &other.server)
    }

    /// The server's URL when the client was made, without any credentials in it.
    pub fn address(&self) -> &str {
        &self.server.address
    }

    /// The namespace of the kubeconfig's context.
    pub fn namespace(&self) -> &str {
        &self.server.namespace
    }

    /// Whether the server's last reply was a 401.
    pub fn is_unauthorized(&self) -> bool {
        self.server.is_unauthorized()
    }

    /// The time on the server's clock, to the second, if its last reply had a date.
    pub fn clock(&self) -> Option<Timestamp> {
        self.server.clock()
    }

    /// Asks how the server serves a kind. Fails with [`Error::NoSuchKind`] if it does not.
    pub async fn discover(&self, kind: &Kind) -> Result<Resource, Error> {
        discovery::discover(self.reader(), kind).await
    }

    /// Whether any version of the kind's group has a kind of that name.
    pub async fn serves_any_version(&self, kind: &Kind) -> Result<bool, Error> {
        discovery::serves_any_version(self.reader(), kind).await
    }

    /// Reads what is at `path`, as JSON text.
    pub async fn read(&self, path: &str) -> Result<Bytes, Error> {
        self.reader().read(path, JSON).await
    }

    /// Reads and parses the object at `path`. A 404 gives `None`.
    pub async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        self.reader().find(path).await
    }

    /// Calls `each` with every object in `scope`. One page at a time is in memory.
    pub async fn list(
        &self,
        resource: &Resource,
        scope: &Scope,
        mut each: impl FnMut(RawObject<'_>),
    ) -> Result<(), Error> {
        let mut token = String::new();
        loop {
            token = self.page(resource, scope, &token, &mut each).await?;
            if token.is_empty() {
                return Ok(());
            }
        }
    }

    /// Calls `each` with the objects in one page of a list. `token` is empty for the first page. Returns the token of
    /// the next page, which is empty after the last.
    pub async fn page(
        &self,
        resource: &Resource,
        scope: &Scope,
        token: &str,
        each: impl FnMut(RawObject<'_>),
    ) -> Result<String, Error> {
        list::read_page(self.reader(), resource, scope, token, each).await
    }

    /// Reports the objects in `scope`, and then every change to them, until the future is dropped. After a failure it
    /// reconnects by itself.
    pub async fn watch(&self, kind: &Kind, scope: &Scope, report: impl FnMut(Change<'_>)) -> Infallible {
        Watch::new(self.reader(), kind, scope, report).run().await
    }

    /// Waits until the rate limit, and the pause that the last 429 to a write asked for, allow another write.
    pub async fn wait_for_turn(&self) {
        self.server.rate_limit.wait_for_turn().await;
    }

    /// Sends a write at once, without [`Self::wait_for_turn`], and gives the body of the reply. A write that fails is
    /// not repeated here, since what to write may have changed meanwhile.
    pub async fn write(&self, path: &str, body: Body, returning: Returning) -> Result<Bytes, Error> {
        self.server.write(path, body, returning).await
    }

    fn reader(&self) -> Reader<'_> {
        Reader { server: &self.server, patience: self.patience }
    }
}
