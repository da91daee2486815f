//! Creates, updates and patches.

use std::{
    borrow::Cow,
    sync::Arc,
    time::{Duration, Instant},
};

use http::{Method, header};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::{
    patch::{merge, patch_status},
    request::{Refusal, Request},
    state::Api,
    tally::Verb,
};
use crate::generator::{Key, Role, State, Table, admit, parse};

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
/// The longest that an API server waits for an admission webhook.
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(30);

/// What became of a write, and the object to reply with.
pub(super) struct Written {
    pub(super) verb: Verb,
    pub(super) key: Key,
    pub(super) state: State,
}

pub(super) async fn write(
    api: &Api,
    table: &Table,
    method: &Method,
    request: &Request<'_>,
    body: &[u8],
) -> Result<Written, Refusal> {
    let key = if method == Method::POST {
        let object: Value = serde_json::from_slice(body)?;
        api.generator.key(table, request.namespace, object["metadata"]["name"].as_str().ok_or(Refusal::Invalid)?)
    } else {
        api.generator.key(table, request.namespace, request.name)
    };
    if matches!(key, Key::Generated { .. }) {
        stall(api, table).await?;
    }
    let before = table.get(&key);
    match before {
        Some(_) if method == Method::POST => return Err(Refusal::Conflict),
        None if method != Method::POST => return Err(Refusal::NotFound),
        _ => {}
    }

    // Of a generated object, only the status is stored.
    let old;
    let new;
    if let (Key::Generated { .. }, Some(before)) = (&key, &before) {
        let writable = table.resource.has_status && table.resource.role != Role::Member;
        if !writable || request.subresource != "status" || request.header(&header::CONTENT_TYPE) != JSON_PATCH {
            return Err(Refusal::Unsupported);
        }
        old = api.generator.status(table, &key, before);
        new = patch_status(old.as_deref(), before.version, body)?;
    } else {
        old = before.as_ref().and_then(|before| before.json.as_deref()).map(Cow::from);
        new = Some(rewrite(before.as_ref(), method, request, body)?.to_string());
    }
    let is_unchanged = new.as_deref() == old.as_deref();

    let json = new.map(Arc::from);
    let version = before.as_ref().map(|before| before.version);
    if !request.parameter("dryRun").is_empty() {
        let state = State { version: version.unwrap_or_default(), json, written: Some(Instant::now()) };
        return Ok(Written { verb: Verb::DryRun, key, state });
    }
    if is_unchanged && let Some(state) = before {
        return Ok(Written { verb: Verb::NoChange, key, state });
    }
    let state = table.put(&key, version, json).ok_or(Refusal::Conflict)?;
    Ok(Written { verb: Verb::Write, key, state })
}

/// Waits out the delay of writes, and any hang that a scenario has set for the table.
async fn stall(api: &Api, table: &Table) -> Result<(), Refusal> {
    let delay = *api.write_delay.lock();
    if !delay.is_zero() {
        sleep(delay).await;
    }
    let mut hung = api.hung.subscribe();
    let lifted = timeout(WEBHOOK_TIMEOUT, hung.wait_for(|hung| *hung != Some(table.resource.plural))).await;
    lifted.map(drop).map_err(|_| Refusal::WebhookTimedOut)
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
