//! Reading and writing the `ConfigMap` that holds the record of kinds.

use std::time::Duration;

use http::StatusCode;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use vitals_client::{self as client, Body, Client, Resource, Returning};
use vitals_core::{
    Kind, Name, record,
    record::{Notes, Record, Unreadable},
    rollout::{TOKEN_ANNOTATION, annotation_on_record},
};

use crate::{Error, leader::Writer};

const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

fn config_maps() -> Resource {
    Resource::known(Kind::new("v1", "ConfigMap"))
}

/// What the `ConfigMap` holds; nothing if there is none.
pub async fn read(client: &Client, name: &Name) -> Result<Result<(Record, Notes), Unreadable>, client::Error> {
    let stored: Option<ConfigMap> = client.find(&config_maps().object_path(name)).await?;
    let Some(data) = stored.map(|stored| stored.data.unwrap_or_default()) else { return Ok(Ok(Default::default())) };
    Ok(record::decode(&data).map(|record| (record, Notes::decode(&data))))
}

/// The tokens that the `ConfigMap` is annotated with, to confirm rules that have no object of their own.
pub(crate) async fn tokens(client: &Client, name: &Name) -> Result<Vec<String>, client::Error> {
    let stored: Option<ConfigMap> = client.find(&config_maps().object_path(name)).await?;
    let annotations = stored.and_then(|stored| stored.metadata.annotations).unwrap_or_default();
    Ok(annotations.into_iter().filter(|(key, _)| key.starts_with(TOKEN_ANNOTATION)).map(|(_, token)| token).collect())
}

/// The record as the server has it.
pub(crate) struct Store<'a> {
    writer: &'a Writer,
    name: Name,
    pub stored: (Record, Notes),
}

impl<'a> Store<'a> {
    /// Reads the record, however long that takes: without it, a removed script or a hold would be missed.
    pub(crate) async fn open(writer: &'a Writer, name: Name) -> Result<Self, Error> {
        let stored = persevere(&name, async || read(&writer.client, &name).await).await.map_err(|error| {
            Error::new(format!(
                "cannot read the ConfigMap {name}: {error}; run the release that wrote it, or delete it to start afresh"
            ))
        })?;
        Ok(Self { writer, name, stored })
    }

    /// Writes what `latest` gives, if that differs.
    pub(crate) async fn save(&mut self, latest: impl Fn() -> (Record, Notes)) {
        if latest() == self.stored {
            return;
        }
        let Self { writer, name, .. } = &*self;
        let store = async || {
            let existing: Option<ConfigMap> = writer.client.find(&config_maps().object_path(name)).await?;
            let (exists, mut map, (record, notes)) = (existing.is_some(), existing.unwrap_or_default(), latest());
            map.metadata.name = Some(name.name.to_string());
            // A token that has been used must not confirm the same change when that is made again.
            if let Some(annotations) = &mut map.metadata.annotations {
                let held = record.iter().filter(|(_, entry)| entry.hold.is_some());
                let awaited: Vec<_> = held.map(|(kind, _)| annotation_on_record(kind)).collect();
                annotations.retain(|key, _| !key.starts_with(TOKEN_ANNOTATION) || awaited.contains(key));
            }
            map.data = Some(record::encode(&record).into_iter().chain(notes.encode()).collect());
            let (path, body) = if exists {
                (config_maps().object_path(name), Body::Replace(json!(map)))
            } else {
                (config_maps().collection_path(&name.namespace), Body::Create(json!(map)))
            };
            writer.write(&path, body, Returning::Metadata).await.map(|_| (record, notes))
        };
        self.stored = persevere(name, store).await;
    }
}

async fn persevere<T>(name: &Name, attempt: impl AsyncFn() -> Result<T, client::Error>) -> T {
    let (mut failures, mut last_error) = (0, None);
    loop {
        let error = match attempt().await {
            Ok(value) => return value,
            Err(error) => error,
        };
        if last_error.as_ref() == Some(&error) {
        } else if error.is(StatusCode::FORBIDDEN) {
            let rule = config_maps().rbac_rule("", "get, create, update");
            tracing::error!("missing permission: {error}; add {rule} to Vitals' Role in {}", name.namespace);
        } else {
            tracing::warn!("cannot keep the ConfigMap {name}: {error}");
        }
        last_error = Some(error);
        tokio::time::sleep(client::backoff(failures, LONGEST_BACKOFF)).await;
        failures += 1;
    }
}
