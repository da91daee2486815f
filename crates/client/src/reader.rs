//! Reads whose replies have an end, unlike those of watches. Each fails if the server falls silent.

use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::{
    api_server::{ANSWER_WITHIN, ApiServer},
    body::{Chunks, collect},
    error::Error,
    request::{Get, JSON},
};

/// Reads from one server, with one caller's patience.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) server: &'a ApiServer,
    /// The silence after which a read fails, if the caller has set one in place of [`ANSWER_WITHIN`].
    pub(crate) patience: Option<Duration>,
}

impl Reader<'_> {
    /// Starts a read, and gives the body that is arriving.
    pub(crate) async fn start(self, get: Get<'_>) -> Result<Chunks, Error> {
        let traffic = &self.server.traffic;
        let opening = Box::pin(self.server.open(get, ANSWER_WITHIN));
        let body = match self.patience {
            Some(patience) => traffic.unless_silent(Instant::now(), patience, opening).await?,
            None => opening.await?,
        };
        Ok(traffic.clone().follow(body, self.patience.unwrap_or(ANSWER_WITHIN)))
    }

    /// Reads the whole reply at `path`, in the media type `accept`.
    pub(crate) async fn read(self, path: &str, accept: &'static str) -> Result<Bytes, Error> {
        let body = self.start(Get::uncompressed(path, accept)).await?;
        collect(body).await
    }

    /// Reads and parses what is at `path`. A 404 gives `None`.
    pub(crate) async fn find<T: DeserializeOwned>(self, path: &str) -> Result<Option<T>, Error> {
        match self.read(path, JSON).await {
            Ok(body) => Ok(Some(serde_json::from_slice(&body)?)),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
