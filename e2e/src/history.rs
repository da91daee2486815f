//! Every version that objects go through, for checks that something was never stored, even briefly.

use std::{sync::Arc, time::Duration};

use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    kinds::Kind,
    net::{BoxError, CLIENT, runtime},
    object::entries,
    server::Server,
    stack::as_admin,
};

/// A watch that runs until it is dropped. After a restart of the API server it resumes with the objects as they are.
#[must_use = "dropping it ends the watch"]
pub struct Watch {
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    /// Hands `each` the objects of a kind as they are, and then every new version as it arrives.
    pub fn of(server: &Server, kind: Kind, each: impl FnMut(Value) + Send + 'static) -> Self {
        Self::start(server, &format!("{}?", server.collection(kind, None)), each)
    }

    fn start(server: &Server, path: &str, mut each: impl FnMut(Value) + Send + 'static) -> Self {
        let list = server.request("GET", path, &Value::Null).unwrap_or_else(|refusal| panic!("{refusal}"));
        entries(&list["items"]).iter().cloned().for_each(&mut each);
        let mut from = list["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned();
        let url = format!("{}{path}&watch=true", server.url());
        let task = runtime().spawn(async move {
            loop {
                follow(&format!("{url}&resourceVersion={from}"), &mut each).await.ok();
                // The server's cache as it is. With no version it would wait to catch up with etcd, and can time out.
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
    pub(crate) fn record(server: &Server, collection: &str, field_selector: &str) -> Self {
        let versions = Arc::new(Mutex::new(Vec::new()));
        let (path, seen) = (format!("{collection}?fieldSelector={field_selector}"), versions.clone());
        Self { versions, _watch: Watch::start(server, &path, move |version| seen.lock().push(version)) }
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

async fn follow(url: &str, each: &mut impl FnMut(Value)) -> Result<(), BoxError> {
    let mut body = CLIENT.request(as_admin(url).body(Full::default())?).await?.into_body();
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
