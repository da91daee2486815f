//! Every version that objects go through, for checks that something was never stored, even briefly.

use std::{sync::Arc, time::Duration};

use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    api::Api,
    document::{entries, text},
    kinds::Kind,
    net::{BoxError, CLIENT, runtime},
};

/// A watch that runs until it is dropped. After a restart of the API server it resumes with the objects as they are.
#[must_use = "dropping it ends the watch"]
pub struct Watch {
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    /// Hands `each` the objects of a kind as they are, and then every new version as it arrives.
    pub fn of(api: &Api, kind: Kind, each: impl FnMut(Value) + Send + 'static) -> Self {
        Self::start(api, &api.collection(kind, None), "", each)
    }

    fn start(api: &Api, collection: &str, field_selector: &str, mut each: impl FnMut(Value) + Send + 'static) -> Self {
        let path = format!("{collection}?fieldSelector={field_selector}");
        let list = api.get(&path).unwrap_or_else(|refusal| panic!("{refusal}"));
        for object in entries(&list["items"]) {
            each(object.clone());
        }
        let mut from = text(&list["metadata"]["resourceVersion"]).to_owned();
        let api = api.clone();
        let task = runtime().spawn(async move {
            loop {
                follow(&api, &format!("{path}&watch=true&resourceVersion={from}"), &mut each).await.ok();
                // Version 0 resumes from the server's cache as it is. With no version, the server would wait for that
                // cache to catch up with etcd, and could time out.
                from = "0".into();
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        });
        Self { _task: AbortOnDropHandle::new(task) }
    }
}

/// A [`Watch`] that keeps what it sees.
pub struct History {
    versions: Arc<Mutex<Vec<Value>>>,
    _watch: Watch,
}

impl History {
    pub(crate) fn record(api: &Api, collection: &str, field_selector: &str) -> Self {
        let versions = Arc::new(Mutex::new(Vec::new()));
        let seen = versions.clone();
        let watch = Watch::start(api, collection, field_selector, move |version| seen.lock().push(version));
        Self { versions, _watch: watch }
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

/// Hands `each` the objects that the watch at `path` adds or modifies, until that watch ends.
async fn follow(api: &Api, path: &str, each: &mut impl FnMut(Value)) -> Result<(), BoxError> {
    let mut body = CLIENT.request(api.as_admin(path).body(Full::default())?).await?.into_body();
    let mut pending = Vec::new();
    while let Some(frame) = body.frame().await {
        pending.extend(frame?.into_data().unwrap_or_default());
        while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
            let mut event: Value = serde_json::from_slice(pending.drain(..=end).as_slice())?;
            if event["type"] == "ADDED" || event["type"] == "MODIFIED" {
                each(event["object"].take());
            }
        }
    }
    Ok(())
}
