//! Interpreter webhooks: their configuration and their wire format. The caller makes the request.

use std::{sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{Kind, Operation, StatusItem};

use crate::{
    origin::{Malformed, Origin, fingerprint},
    secret,
};

/// One entry of a `ResourceInterpreterWebhookConfiguration`.
#[derive(Debug)]
pub struct Webhook {
    /// The configuration that holds it.
    pub origin: Arc<Origin>,
    /// `<configuration>/<entry>`, the order in which matches are ranked.
    pub name: String,
    /// Where it listens.
    pub client: ClientConfig,
    /// How long a call may take.
    pub timeout: Duration,
    /// SHA-256 of the entry, in hex.
    pub digest: Arc<str>,
    rules: Vec<Match>,
}

/// A webhook's address and the authority that signed its certificate.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ClientConfig {
    /// An https URL.
    pub url: Option<String>,
    /// A Service on the control plane.
    pub service: Option<ServiceAddress>,
    /// PEM certificates, in base64.
    pub ca_bundle: Option<String>,
}

/// A webhook behind a Service.
#[derive(Debug, Deserialize)]
pub struct ServiceAddress {
    /// The Service's namespace.
    pub namespace: String,
    /// The Service's name.
    pub name: String,
    /// The URL's path.
    pub path: Option<String>,
    /// The Service's port; 443 if unset.
    pub port: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Entry {
    name: String,
    client_config: ClientConfig,
    rules: Option<Vec<Match>>,
    timeout_seconds: Option<u64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Match {
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    kinds: Vec<String>,
}

/// Karmada documents 10 s but applies this, and a webhook that works there must work here.
const LONGEST_CALL: u64 = 30;

impl Webhook {
    /// The kind of the objects that [`Webhook::parse_all`] reads.
    pub const KIND: &str = "ResourceInterpreterWebhookConfiguration";

    /// Reads every entry of a configuration.
    pub fn parse_all(object: &Value) -> Result<Vec<Arc<Self>>, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let parse = |value: &Value| {
            let entry = Entry::deserialize(value).map_err(|error| origin.malformed(format!("webhooks: {error}")))?;
            Ok(Arc::new(Self {
                origin: origin.clone(),
                name: format!("{}/{}", origin.name, entry.name),
                client: entry.client_config,
                timeout: Duration::from_secs(entry.timeout_seconds.unwrap_or(LONGEST_CALL).clamp(1, LONGEST_CALL)),
                digest: fingerprint(value.to_string().as_bytes()),
                rules: entry.rules.unwrap_or_default(),
            }))
        };
        object["webhooks"].as_array().into_iter().flatten().map(parse).collect()
    }

    /// The kinds that its rules name outright, with no wildcard.
    pub fn named_kinds(&self) -> Vec<Kind> {
        let named = |list: &[String]| list.iter().filter(|entry| *entry != "*").cloned().collect::<Vec<_>>();
        let mut kinds = Vec::new();
        for rule in &self.rules {
            for group in named(&rule.api_groups) {
                for version in named(&rule.api_versions) {
                    let api_version = if group.is_empty() { version } else { format!("{group}/{version}") };
                    kinds.extend(named(&rule.kinds).iter().map(|kind| Kind::new(&api_version, kind)));
                }
            }
        }
        kinds
    }

    pub(crate) fn matches(&self, kind: &Kind, operation: Operation) -> bool {
        let holds = |list: &[String], wanted: &str| list.iter().any(|entry| entry == "*" || entry == wanted);
        self.rules.iter().any(|rule| {
            holds(&rule.operations, operation.name())
                && holds(&rule.api_groups, kind.group())
                && holds(&rule.api_versions, kind.version())
                && holds(&rule.kinds, kind.name())
        })
    }
}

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
        match (self.operation, &response["healthy"], &response["rawStatus"]) {
            (Operation::InterpretHealth, healthy @ Value::Bool(_), _) => Ok(healthy.clone()),
            (Operation::InterpretHealth, ..) => Err("the reply needs response.healthy, true or false".into()),
            (Operation::InterpretStatus, _, status @ Value::Object(_)) => Ok(status.clone()),
            (Operation::InterpretStatus, ..) => Err("the reply needs response.rawStatus, an object".into()),
            _ => self.patched_status(response),
        }
    }

    fn patched_status(&self, response: &Value) -> Result<Value, String> {
        let field = |key: &str| response[key].as_str().filter(|text| !text.is_empty());
        let patch = match (field("patch"), field("patchType")) {
            (None, None) => return Ok(self.object["status"].clone()),
            (Some(patch), Some("JSONPatch")) => patch,
            _ => return Err("the reply needs response.patch together with patchType JSONPatch".into()),
        };
        let patch = STANDARD.decode(patch).map_err(|error| format!("response.patch is not base64: {error}"))?;
        let patch: json_patch::Patch =
            serde_json::from_slice(&patch).map_err(|error| format!("response.patch is no JSON Patch: {error}"))?;
        let mut object = self.object.clone();
        for step in patch.iter() {
            json_patch::patch(&mut object, std::slice::from_ref(step))
                .map_err(|error| format!("response.patch does not apply: {error}"))?;
            // `copy` doubles an object at each step and `move` deepens it, so a short patch can ask for any size.
            let mut budget = LARGEST;
            let grows = matches!(step, json_patch::PatchOperation::Copy(_) | json_patch::PatchOperation::Move(_));
            if grows && !fits(&object, DEEPEST, &mut budget) {
                return Err("response.patch makes an object too large or too deep to store".into());
            }
        }
        Ok(object["status"].clone())
    }
}

const LARGEST: usize = 4 << 20;
const DEEPEST: usize = 120;

fn fits(value: &Value, depth: usize, budget: &mut usize) -> bool {
    let cost = 16 + value.as_str().map_or(0, str::len);
    let (Some(left), Some(depth)) = (budget.checked_sub(cost), depth.checked_sub(1)) else { return false };
    *budget = left;
    match value {
        Value::Array(values) => values.iter().all(|value| fits(value, depth, budget)),
        Value::Object(fields) => fields.values().all(|value| fits(value, depth, budget)),
        _ => true,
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
