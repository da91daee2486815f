//! Creates, updates and patches.

use std::{sync::Arc, time::Duration};

use http::{Method, header};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::{
    Api, Refusal, Request, Verb,
    patch::{merge, patch_status},
};
use crate::generator::{Key, Role, State, Table, admit, parse};

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
/// The longest that an API server waits for an admission webhook.
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(30);

impl Api {
    /// Gives what became of the write, and the object to reply with.
    pub(super) async fn write(
        &self,
        table: &Table,
        method: &Method,
        request: &Request<'_>,
        body: &[u8],
    ) -> Result<(Verb, Key, State), Refusal> {
        let key = if method == Method::POST {
            let object: Value = serde_json::from_slice(body)?;
            self.generator.key(table, request.namespace, object["metadata"]["name"].as_str().ok_or(Refusal::Invalid)?)
        } else {
            self.generator.key(table, request.namespace, request.name)
        };
        if matches!(key, Key::Generated { .. }) {
            self.stall(table).await?;
        }
        let before = table.get(&key);
        let (json, same) = match (&key, &before) {
            (_, Some(_)) if method == Method::POST => return Err(Refusal::Conflict),
            (_, None) if method != Method::POST => return Err(Refusal::NotFound),
            (Key::Generated { .. }, Some(before)) => {
                let writable = table.resource.has_status && table.resource.role != Role::Member;
                if !writable || request.subresource != "status" || request.header(&header::CONTENT_TYPE) != JSON_PATCH {
                    return Err(Refusal::Unsupported);
                }
                let status = self.generator.status(table, &key, before);
                let patched = patch_status(status.as_deref(), before.version, body)?;
                let same = patched.as_deref() == status.as_deref();
                (patched, same)
            }
            _ => {
                let object = rewrite(before.as_ref(), method, request, body)?.to_string();
                let same = before.as_ref().is_some_and(|before| before.json.as_deref() == Some(&object));
                (Some(object), same)
            }
        };
        let (json, from) = (json.map(Arc::from), before.as_ref().map(|before| before.version));
        let (verb, state) = match before {
            _ if !request.parameter("dryRun").is_empty() => (
                Verb::DryRun,
                State { version: from.unwrap_or_default(), json, written: Some(std::time::Instant::now()) },
            ),
            Some(before) if same => (Verb::NoChange, before),
            _ => (Verb::Write, table.put(&key, from, json).ok_or(Refusal::Conflict)?),
        };
        Ok((verb, key, state))
    }

    async fn stall(&self, table: &Table) -> Result<(), Refusal> {
        let delay = *self.write_delay.lock();
        if !delay.is_zero() {
            sleep(delay).await;
        }
        let mut hung = self.hung.subscribe();
        let lifted = timeout(WEBHOOK_TIMEOUT, hung.wait_for(|hung| *hung != Some(table.resource.plural))).await;
        lifted.map(drop).map_err(|_| Refusal::WebhookTimedOut)
    }
}

/// What a write makes of an object that is stored whole, which is stored without its version.
fn rewrite(before: Option<&State>, method: &Method, request: &Request<'_>, body: &[u8]) -> Result<Value, Refusal> {
    let version = before.map_or(0, |before| before.version);
    let before = parse(before.and_then(|before| before.json.as_deref()));
    let mut object = before.clone();
    match (method, request.header(&header::CONTENT_TYPE)) {
        (&Method::POST | &Method::PUT, _) => object = serde_json::from_slice(body)?,
        (&Method::PATCH, MERGE_PATCH) => merge(&mut object, serde_json::from_slice(body)?),
        (&Method::PATCH, JSON_PATCH) => {
            let status = object.as_object_mut().and_then(|fields| fields.remove("status")).map(|old| old.to_string());
            if let Some(status) = patch_status(status.as_deref(), version, body)? {
                object["status"] = serde_json::from_str(&status)?;
            }
        }
        _ => return Err(Refusal::Unsupported),
    }
    let metadata = object.get_mut("metadata").and_then(Value::as_object_mut).ok_or(Refusal::Invalid)?;
    if metadata.remove("resourceVersion").is_some_and(|given| given.as_str() != Some(&version.to_string())) {
        return Err(Refusal::Conflict);
    }
    if !request.namespace.is_empty() {
        metadata.insert("namespace".into(), request.namespace.into());
    }
    admit(&mut object, &before);
    Ok(object)
}
