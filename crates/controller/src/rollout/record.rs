//! Reading and writing the `ConfigMap` that holds the record of kinds.

use std::{collections::BTreeMap, time::Duration};

use http::StatusCode;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use vitals_client::{self as client, Body, Client, Resource, Returning};
use vitals_core::{
    Kind, Name, record,
    record::{Notes, Record, Unreadable},
    rollout::{TOKEN_ANNOTATION, annotation_on_record},
};

use crate::{Error, last_error::LastError, leader::Writer};

const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

/// All that a leader keeps in the `ConfigMap`.
#[derive(Default, PartialEq)]
pub struct RecordAndNotes {
    /// For each kind, the rules that have been swept, and any hold.
    pub record: Record,
    /// The leader's flags.
    pub notes: Notes,
}

impl RecordAndNotes {
    /// Reads the `data` of the `ConfigMap`.
    pub fn decode(data: &BTreeMap<String, String>) -> Result<Self, Unreadable> {
        Ok(Self { record: record::decode(data)?, notes: Notes::decode(data) })
    }

    /// The `data` of the `ConfigMap`.
    pub fn encode(&self) -> BTreeMap<String, String> {
        record::encode(&self.record).into_iter().chain(self.notes.encode()).collect()
    }
}

fn config_maps() -> Resource {
    Resource::known(Kind::new("v1", "ConfigMap"))
}

async fn find(client: &Client, name: &Name) -> Result<Option<ConfigMap>, client::Error> {
    client.find(&config_maps().object_path(name)).await
}

/// What the `ConfigMap` holds, which is empty if there is none. The outer error is a request that failed, and the inner
/// one is a record that this release cannot read.
pub async fn read(client: &Client, name: &Name) -> Result<Result<RecordAndNotes, Unreadable>, client::Error> {
    let Some(config_map) = find(client, name).await? else { return Ok(Ok(RecordAndNotes::default())) };
    let data = config_map.data.unwrap_or_default();
    Ok(RecordAndNotes::decode(&data))
}

/// The tokens that the `ConfigMap` is annotated with. They confirm the rules that have no object of their own.
pub(crate) async fn tokens(client: &Client, name: &Name) -> Result<Vec<String>, client::Error> {
    let config_map = find(client, name).await?;
    let mut annotations = config_map.and_then(|config_map| config_map.metadata.annotations).unwrap_or_default();
    annotations.retain(|key, _| key.starts_with(TOKEN_ANNOTATION));
    Ok(annotations.into_values().collect())
}

/// The `ConfigMap` in the hands of a leader.
pub(crate) struct RecordStore<'a> {
    writer: &'a Writer,
    name: &'a Name,
    /// What the server has.
    stored: RecordAndNotes,
}

impl<'a> RecordStore<'a> {
    /// Reads the record, however long that takes: without it, a removed script or a hold would be missed.
    pub(crate) async fn open(writer: &'a Writer, name: &'a Name) -> Result<Self, Error> {
        match retry_until_done(name, async || read(&writer.client, name).await).await {
            Ok(stored) => Ok(Self { writer, name, stored }),
            Err(error) => Err(Error::new(format!(
                "cannot read the ConfigMap {name}: {error}; run the release that wrote it, or delete it to start afresh"
            ))),
        }
    }

    pub(crate) fn record(&self) -> &Record {
        &self.stored.record
    }

    /// Writes what `latest` gives if that differs from what is stored, however long that takes.
    pub(crate) async fn save(&mut self, latest: impl Fn() -> RecordAndNotes) {
        if latest() != self.stored {
            self.stored = retry_until_done(self.name, async || self.write(&latest).await).await;
        }
    }

    /// Returns what it has written. `latest` is asked after the read, so that nothing older than needed is stored.
    async fn write(&self, latest: impl Fn() -> RecordAndNotes) -> Result<RecordAndNotes, client::Error> {
        let existing = find(&self.writer.client, self.name).await?;
        let exists = existing.is_some();
        let contents = latest();
        let mut config_map = existing.unwrap_or_default();
        config_map.metadata.name = Some(self.name.name.to_string());
        config_map.data = Some(contents.encode());
        remove_used_tokens(&mut config_map, &contents.record);

        if exists {
            let path = config_maps().object_path(self.name);
            self.writer.write(&path, Body::Replace(json!(config_map)), Returning::Metadata).await?;
        } else {
            let path = config_maps().collection_path(&self.name.namespace);
            self.writer.write(&path, Body::Create(json!(config_map)), Returning::Metadata).await?;
        }
        Ok(contents)
    }
}

/// A token that has been used must not confirm the same change when that is made again.
fn remove_used_tokens(config_map: &mut ConfigMap, record: &Record) {
    let Some(annotations) = &mut config_map.metadata.annotations else { return };
    let held = record.iter().filter(|(_, entry)| entry.hold.is_some());
    let awaited: Vec<_> = held.map(|(kind, _)| annotation_on_record(kind)).collect();
    annotations.retain(|key, _| !key.starts_with(TOKEN_ANNOTATION) || awaited.contains(key));
}

async fn retry_until_done<T>(name: &Name, attempt: impl AsyncFn() -> Result<T, client::Error>) -> T {
    let mut failures = 0;
    let mut last_error = LastError::default();
    loop {
        let error = match attempt().await {
            Ok(value) => return value,
            Err(error) => error,
        };
        if last_error.is_news(&error) {
            log_failure(name, &error);
        }
        tokio::time::sleep(client::backoff(failures, LONGEST_BACKOFF)).await;
        failures += 1;
    }
}

fn log_failure(name: &Name, error: &client::Error) {
    if error.is(StatusCode::FORBIDDEN) {
        let rule = config_maps().rbac_rule("", "get, create, update");
        tracing::error!("missing permission: {error}; add {rule} to Vitals' Role in {}", name.namespace);
    } else {
        tracing::warn!("cannot keep the ConfigMap {name}: {error}");
    }
}
