//! Reading and writing the `ConfigMap` that holds the record of kinds.

use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{
    Kind, Name,
    record::{self, Record},
};

use crate::{
    Controller, Error,
    client::{self, Body, Reply, Resource},
};

const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

pub(crate) fn config_maps() -> Resource {
    Resource::known(Kind::new("v1", "ConfigMap"))
}

impl Controller {
    fn record_name(&self) -> Name {
        Name::new(&self.options.namespace, &format!("{}-kinds", self.options.name))
    }

    /// Reads the record, however long that takes: without it, a removed script or a hold would be missed.
    pub(crate) async fn load_record(&self) -> Result<Record, Error> {
        let name = self.record_name();
        let stored: Option<Value> =
            self.persevere(async || self.control_plane.find(&config_maps().object(&name)).await).await;
        let Some(stored) = stored else { return Ok(Record::new()) };
        record::decode(&BTreeMap::deserialize(&stored["data"]).unwrap_or_default()).map_err(|error| {
            Error::new(format!(
                "cannot read the ConfigMap {name}: {error}; run the release that wrote it, or delete it to start afresh"
            ))
        })
    }

    /// Writes the record whenever it differs from what is `stored`.
    pub(crate) async fn keep_record(&self, stored: &mut Record) -> Infallible {
        loop {
            self.record_changed.notified().await;
            self.save_record(stored).await;
        }
    }

    pub(crate) async fn save_record(&self, stored: &mut Record) {
        if self.fleet.lock().record() != *stored {
            *stored = self.persevere(async || self.store_record().await).await;
        }
    }

    async fn store_record(&self) -> Result<Record, client::Error> {
        let name = self.record_name();
        let existing: Option<Value> = self.control_plane.find(&config_maps().object(&name)).await?;
        let record = self.fleet.lock().record();
        let data = json!(record::encode(&record));
        let (path, body) = if let Some(mut existing) = existing {
            existing["data"] = data;
            (config_maps().object(&name), Body::Replace(existing))
        } else {
            let new = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name.name}, "data": data});
            (config_maps().collection(&name.namespace), Body::Create(new))
        };
        self.write(&path, body, Reply::Metadata).await.map(|_| record)
    }

    async fn persevere<T>(&self, attempt: impl AsyncFn() -> Result<T, client::Error>) -> T {
        let (mut failures, mut last_error) = (0, None);
        loop {
            let error = match attempt().await {
                Ok(value) => return value,
                Err(error) => error,
            };
            let name = self.record_name();
            if last_error.as_ref() == Some(&error) {
            } else if error.is(StatusCode::FORBIDDEN) {
                let rule = config_maps().rule("", "get, create, update");
                tracing::error!("missing permission: {error}; add {rule} to Vitals' Role in {}", name.namespace);
            } else {
                tracing::warn!("cannot keep the ConfigMap {name}: {error}");
            }
            last_error = Some(error);
            tokio::time::sleep(client::backoff(failures, LONGEST_BACKOFF)).await;
            failures += 1;
        }
    }
}
