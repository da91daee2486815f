//! Every version that objects go through, for checks that something was never stored, even briefly.

use std::{sync::Arc, time::Duration};

use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    net::{BoxError, CLIENT, runtime},
    object::entries,
    server::Server,
    stack::as_admin,
};

/// A watch that runs until it is dropped. After a restart of the API server it resumes with the objects as they are.
pub struct History {
    versions: Arc<Mutex<Vec<Value>>>,
    _watch: AbortOnDropHandle<()>,
}

impl History {
    pub(crate) fn record(server: &Server, collection: &str, field_selector: &str) -> Self {
        let path = format!("{collection}?fieldSelector={field_selector}");
        let list = server.request("GET", &path, &Value::Null).unwrap_or_else(|refusal| panic!("{refusal}"));
        let versions = Arc::new(Mutex::new(entries(&list["items"]).to_vec()));
        let mut from = list["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned();
        let (url, seen) = (format!("{}{path}&watch=true", server.url()), versions.clone());
        let watch = runtime().spawn(async move {
            loop {
                follow(&format!("{url}&resourceVersion={}", std::mem::take(&mut from)), &seen).await.ok();
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        });
        Self { versions, _watch: AbortOnDropHandle::new(watch) }
    }

    /// The versions seen so far, oldest first.
    pub fn versions(&self) -> Vec<Value> {
        self.versions.lock().clone()
    }

    /// The values that one object has had at a JSON pointer, without repeats in a row.
    pub fn values(&self, pointer: &str) -> Vec<Value> {
        let at = |version: &Value| version.pointer(pointer).cloned().unwrap_or_default();
        let mut values: Vec<_> = self.versions.lock().iter().map(at).collect();
        values.dedup();
        values
    }
}

async fn follow(url: &str, seen: &Mutex<Vec<Value>>) -> Result<(), BoxError> {
    let mut body = CLIENT.request(as_admin(url).body(Full::default())?).await?.into_body();
    let mut pending = Vec::new();
    while let Some(frame) = body.frame().await {
        pending.extend(frame?.into_data().unwrap_or_default());
        while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
            let mut event: Value = serde_json::from_slice(pending.drain(..=end).as_slice())?;
            if event["type"] == "ADDED" || event["type"] == "MODIFIED" {
                seen.lock().push(event["object"].take());
            }
        }
    }
    Ok(())
}
