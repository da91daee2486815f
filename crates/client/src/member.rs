//! Reaching a member cluster, by its Karmada `Cluster` and the Secret that the Cluster names.
//!
//! An error that is a `String` is a clause about the member, such as "its Cluster has no spec.secretRef". It names the
//! field at fault, and never that field's value.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::Value;
use vitals_core::Name;

use crate::{
    client::Client,
    error::Error,
    proxy,
    server_config::{ServerConfig, bearer_token},
    tls,
};

/// What Vitals needs of a Cluster. It has no `Debug`, since proxy settings can hold credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct Cluster {
    /// Its UID, which changes if the member leaves and joins again under the same name.
    pub uid: Box<str>,
    spec: ClusterSpec,
}

#[derive(Deserialize)]
struct ClusterObject {
    metadata: ClusterMeta,
    #[serde(default)]
    spec: ClusterSpec,
}

#[derive(Deserialize)]
struct ClusterMeta {
    uid: Box<str>,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ClusterSpec {
    sync_mode: String,
    api_endpoint: String,
    secret_ref: Option<SecretRef>,
    #[serde(rename = "insecureSkipTLSVerification")]
    insecure_skip_tls_verification: bool,
    #[serde(rename = "proxyURL")]
    proxy_url: String,
    /// A header with several values has them separated by commas.
    proxy_header: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
struct SecretRef {
    namespace: String,
    name: String,
}

impl Cluster {
    /// Parses a Cluster's JSON.
    pub fn parse(json: &str) -> Result<Self, Error> {
        let object: ClusterObject = serde_json::from_str(json)?;
        Ok(Self { uid: object.metadata.uid, spec: object.spec })
    }

    /// Whether the control plane reaches out to this member. The others are Pull members.
    pub fn is_push(&self) -> bool {
        self.spec.sync_mode == "Push"
    }

    /// The name of the Secret that holds the member's credentials.
    pub fn secret(&self) -> Result<Name, String> {
        match &self.spec.secret_ref {
            Some(secret) if !secret.name.is_empty() => Ok(Name::new(&secret.namespace, &secret.name)),
            _ => Err("its Cluster has no spec.secretRef".into()),
        }
    }

    /// A client for the member, with no rate limit. No request is sent yet.
    pub fn connect(&self, credentials: &Credentials) -> Result<Client, String> {
        let spec = &self.spec;
        let url = proxy::parse_url(&spec.api_endpoint, "https").ok_or("its Cluster's spec.apiEndpoint is not a URL")?;
        let mut config = ServerConfig::from(kube::Config::new(url));
        config.kube.auth_info.token = Some(credentials.token()?);

        if spec.insecure_skip_tls_verification {
            config.kube.accept_invalid_certs = true;
        } else {
            config.kube.root_cert = tls::authorities_in_base64(&credentials.ca_bundle)?;
        }

        if spec.proxy_url.is_empty() {
            config.kube.proxy_url = proxy::from_env(&config.kube.cluster_url)?;
        } else {
            let proxy_url = spec.proxy_url.parse().map_err(|_| "its Cluster's spec.proxyURL is not a URL")?;
            config.kube.proxy_url = Some(proxy_url);
            config.proxy_headers = self.proxy_headers()?;
        }
        Client::new(&config, None)
    }

    fn proxy_headers(&self) -> Result<HeaderMap, String> {
        let mut headers = HeaderMap::new();
        for (name, values) in &self.spec.proxy_header {
            let invalid = || format!("its Cluster's spec.proxyHeader {name:?} is not a valid HTTP header");
            let header = HeaderName::try_from(name).map_err(|_| invalid())?;
            for value in values.split(',') {
                let value = HeaderValue::try_from(value).map_err(|_| invalid())?;
                headers.append(&header, value);
            }
        }
        Ok(headers)
    }
}

/// The parts of a member's Secret that Karmada uses, still in base64.
#[derive(Clone, PartialEq, Eq)]
pub struct Credentials {
    token: String,
    ca_bundle: String,
}

impl Credentials {
    /// Takes them from a Secret. A key that is missing counts as empty.
    pub fn of(secret: &Value) -> Self {
        let data = |key: &str| secret["data"][key].as_str().unwrap_or_default().to_owned();
        Self { token: data("token"), ca_bundle: data("caBundle") }
    }

    fn token(&self) -> Result<SecretString, &'static str> {
        let text = STANDARD.decode(&self.token).unwrap_or_default();
        bearer_token(&text).ok_or("its Secret has no usable key `token`")
    }
}
