//! A `ResourceInterpreterWebhookConfiguration`: where each webhook listens, and what it is for.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::Value;
use vitals_core::{Kind, Operation};

use crate::origin::{Malformed, Origin, fingerprint};

/// The default and the longest timeout. Karmada documents 10 s but applies this, and a webhook that works there must
/// work here.
const LONGEST_TIMEOUT_SECONDS: u64 = 30;
const WILDCARD: &str = "*";

/// One entry of a `ResourceInterpreterWebhookConfiguration`.
#[derive(Debug)]
pub struct Webhook {
    /// The configuration that holds it.
    pub origin: Arc<Origin>,
    /// `<configuration>/<entry>`. Of several webhooks that match, the first by this name is used.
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

/// An entry of `webhooks`, as it is written.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Entry {
    name: String,
    client_config: ClientConfig,
    rules: Option<Vec<Match>>,
    timeout_seconds: Option<u64>,
}

/// One of an entry's `rules`: the operations and kinds that the webhook is for.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Match {
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    kinds: Vec<String>,
}

impl Match {
    fn matches(&self, kind: &Kind, operation: Operation) -> bool {
        let holds = |list: &[String], wanted: &str| list.iter().any(|entry| entry == WILDCARD || entry == wanted);
        holds(&self.operations, operation.name())
            && holds(&self.api_groups, kind.group())
            && holds(&self.api_versions, kind.version())
            && holds(&self.kinds, kind.name())
    }

    fn named_kinds(&self) -> Vec<Kind> {
        let mut kinds = Vec::new();
        for group in without_wildcard(&self.api_groups) {
            for version in without_wildcard(&self.api_versions) {
                let api_version = if group.is_empty() { version.clone() } else { format!("{group}/{version}") };
                kinds.extend(without_wildcard(&self.kinds).map(|kind| Kind::new(&api_version, kind)));
            }
        }
        kinds
    }
}

fn without_wildcard(list: &[String]) -> impl Iterator<Item = &String> {
    list.iter().filter(|entry| *entry != WILDCARD)
}

impl Webhook {
    /// The kind of the objects that [`Webhook::parse_all`] reads.
    pub const KIND: &str = "ResourceInterpreterWebhookConfiguration";

    /// Reads every entry of a configuration.
    pub fn parse_all(object: &Value) -> Result<Vec<Arc<Self>>, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let entries = object["webhooks"].as_array().into_iter().flatten();
        entries.map(|entry| Self::parse(&origin, entry).map(Arc::new)).collect()
    }

    fn parse(origin: &Arc<Origin>, written: &Value) -> Result<Self, Malformed> {
        let entry = Entry::deserialize(written).map_err(|error| origin.malformed(format!("webhooks: {error}")))?;
        let timeout_seconds = entry.timeout_seconds.unwrap_or(LONGEST_TIMEOUT_SECONDS);
        Ok(Self {
            origin: origin.clone(),
            name: format!("{}/{}", origin.name, entry.name),
            client: entry.client_config,
            timeout: Duration::from_secs(timeout_seconds.clamp(1, LONGEST_TIMEOUT_SECONDS)),
            digest: fingerprint(written.to_string().as_bytes()),
            rules: entry.rules.unwrap_or_default(),
        })
    }

    /// The kinds that its rules name outright, with no wildcard.
    pub fn named_kinds(&self) -> Vec<Kind> {
        self.rules.iter().flat_map(Match::named_kinds).collect()
    }

    pub(crate) fn matches(&self, kind: &Kind, operation: Operation) -> bool {
        self.rules.iter().any(|rule| rule.matches(kind, operation))
    }
}
