//! The request that a webhook gets, and the answer in its reply.

use base64::{Engine, engine::general_purpose::STANDARD};
use json_patch::{Patch, PatchOperation};
use serde_json::{Value, json};
use vitals_core::{Kind, Operation, StatusItem};

use crate::secret;

/// The most bytes that a patched object may take, counting [`VALUE_SIZE`] for each value, and the text of each string.
const SIZE_LIMIT: usize = 4 << 20;
const VALUE_SIZE: usize = 16;
/// The most levels that a patched object may have.
const DEPTH_LIMIT: usize = 120;

/// One question to a webhook.
#[derive(Debug)]
pub struct Review<'a> {
    /// Identifies the request; the reply must repeat it.
    pub uid: String,
    /// One of [`Operation::STATUS`].
    pub operation: Operation,
    /// The member object, or the template when aggregating.
    pub object: &'a Value,
    /// The members' statuses when aggregating.
    pub items: &'a [StatusItem],
}

impl Review<'_> {
    /// The body to POST.
    pub fn request(&self) -> Value {
        let kind = Kind::of(self.object).unwrap_or_else(|| Kind::new("", ""));
        let mut request = json!({
            "uid": self.uid,
            "kind": {"group": kind.group(), "version": kind.version(), "kind": kind.name()},
            "name": self.object["metadata"]["name"],
            "operation": self.operation.name(),
            "object": self.object,
            "replicas": 0,
        });
        if let Some(namespace) = self.object["metadata"]["namespace"].as_str() {
            request["namespace"] = namespace.into();
        }
        if !self.items.is_empty() {
            request["aggregatedStatus"] = json!(self.items);
        }
        json!({"apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterContext", "request": request})
    }

    /// The answer in a reply: a boolean for health, and otherwise the status.
    pub fn answer(&self, reply: &[u8]) -> Result<Value, String> {
        // A webhook cannot be run again on a masked copy, so no error about a Secret is shown.
        self.read(reply)
            .map_err(|error| if secret::is_secret(self.object) { secret::WITHHELD.to_owned() } else { error })
    }

    fn read(&self, reply: &[u8]) -> Result<Value, String> {
        let reply: Value = serde_json::from_slice(reply).map_err(|error| format!("the reply is not JSON: {error}"))?;
        let response = &reply["response"];
        self.check_success(response)?;
        match self.operation {
            Operation::InterpretHealth => match &response["healthy"] {
                healthy @ Value::Bool(_) => Ok(healthy.clone()),
                _ => Err("the reply needs response.healthy, true or false".into()),
            },
            Operation::InterpretStatus => match &response["rawStatus"] {
                status @ Value::Object(_) => Ok(status.clone()),
                _ => Err("the reply needs response.rawStatus, an object".into()),
            },
            _ => match patch_in(response)? {
                Some(patch) => Ok(patched(self.object, &patch)?["status"].clone()),
                None => Ok(self.object["status"].clone()),
            },
        }
    }

    fn check_success(&self, response: &Value) -> Result<(), String> {
        if !response.is_object() {
            return Err("the reply has no response".into());
        }
        if response["uid"] != self.uid.as_str() {
            return Err("the reply does not repeat the request's uid".into());
        }
        if response["successful"] != true {
            let status = &response["status"];
            let message = status["message"].as_str().unwrap_or("no message");
            return Err(format!("it reported a failure: {message} (code {})", status["code"]));
        }
        Ok(())
    }
}

fn patch_in(response: &Value) -> Result<Option<Patch>, String> {
    let field = |key: &str| response[key].as_str().filter(|text| !text.is_empty());
    let encoded = match (field("patch"), field("patchType")) {
        (None, None) => return Ok(None),
        (Some(encoded), Some("JSONPatch")) => encoded,
        _ => return Err("the reply needs response.patch together with patchType JSONPatch".into()),
    };
    let text = STANDARD.decode(encoded).map_err(|error| format!("response.patch is not base64: {error}"))?;
    serde_json::from_slice(&text).map(Some).map_err(|error| format!("response.patch is no JSON Patch: {error}"))
}

fn patched(object: &Value, patch: &Patch) -> Result<Value, String> {
    let mut object = object.clone();
    for step in patch.iter() {
        json_patch::patch(&mut object, std::slice::from_ref(step))
            .map_err(|error| format!("response.patch does not apply: {error}"))?;
        // `copy` doubles an object at each step and `move` deepens it, so a short patch can ask for any size.
        let may_grow = matches!(step, PatchOperation::Copy(_) | PatchOperation::Move(_));
        if may_grow && room_after(&object, DEPTH_LIMIT, SIZE_LIMIT).is_none() {
            return Err("response.patch makes an object too large or too deep to store".into());
        }
    }
    Ok(object)
}

/// How many of `bytes` are left once a value has taken its share. It is `None` if the value takes more, or has more than
/// `levels`.
fn room_after(value: &Value, levels: usize, bytes: usize) -> Option<usize> {
    let levels = levels.checked_sub(1)?;
    let bytes = bytes.checked_sub(VALUE_SIZE + value.as_str().map_or(0, str::len))?;
    let take = |bytes, child| room_after(child, levels, bytes);
    match value {
        Value::Array(elements) => elements.iter().try_fold(bytes, take),
        Value::Object(fields) => fields.values().try_fold(bytes, take),
        _ => Some(bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(operation: Operation, mut response: Value) -> Result<Value, String> {
        let object = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"a": 1}, "status": {"n": 1}});
        response["uid"] = "u".into();
        response["successful"] = true.into();
        let review = Review { uid: "u".into(), operation, object: &object, items: &[] };
        review.answer(json!({"response": response}).to_string().as_bytes())
    }

    fn patched(patch: &Value) -> Result<Value, String> {
        let patch = STANDARD.encode(patch.to_string());
        answer(Operation::AggregateStatus, json!({"patch": patch, "patchType": "JSONPatch"}))
    }

    #[test]
    fn a_patch_gives_only_the_status() {
        let patch = json!([{"op": "remove", "path": "/spec"}, {"op": "replace", "path": "/status/n", "value": 2}]);
        assert_eq!(patched(&patch), Ok(json!({"n": 2})));
        assert_eq!(answer(Operation::AggregateStatus, json!({})), Ok(json!({"n": 1})));
    }

    #[test]
    fn a_patch_that_doubles_the_object_again_and_again_is_refused() {
        let steps = (0..60).map(|n| json!({"op": "copy", "from": "/status", "path": format!("/status/k{n}")}));
        assert!(patched(&steps.collect()).unwrap_err().contains("too large"));
    }

    #[test]
    fn an_incomplete_reply_names_what_is_missing() {
        assert!(answer(Operation::InterpretHealth, json!({})).unwrap_err().contains("response.healthy"));
        assert!(answer(Operation::InterpretStatus, json!({})).unwrap_err().contains("response.rawStatus"));
        assert!(answer(Operation::AggregateStatus, json!({"patch": "W10="})).unwrap_err().contains("patchType"));
    }
}
