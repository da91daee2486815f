//! A Karmada `Cluster`, and the client that its spec and its Secret describe.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use serde_json::Value;
use vitals_core::Name;

use super::{Client, Error, Server, authorities, kubeconfig::bearer, proxy};

/// What Vitals needs of a Cluster. It has no `Debug`: proxy settings can hold credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct Cluster {
    pub uid: Box<str>,
    spec: Spec,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    sync_mode: String,
    api_endpoint: String,
    secret_ref: Option<SecretRef>,
    #[serde(rename = "insecureSkipTLSVerification")]
    insecure: bool,
    #[serde(rename = "proxyURL")]
    proxy_url: String,
    proxy_header: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
struct SecretRef {
    namespace: String,
    name: String,
}

/// The parts of a member's Secret that Karmada uses, in base64.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Credentials {
    token: String,
    ca_bundle: String,
}

impl Credentials {
    pub fn of(secret: &Value) -> Self {
        let key = |key: &str| secret["data"][key].as_str().unwrap_or_default().to_owned();
        Self { token: key("token"), ca_bundle: key("caBundle") }
    }
}

impl Cluster {
    pub fn parse(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Stored {
            metadata: Metadata,
            #[serde(default)]
            spec: Spec,
        }
        #[derive(Deserialize)]
        struct Metadata {
            uid: Box<str>,
        }
        let Stored { metadata, spec } = serde_json::from_str(json)?;
        Ok(Self { uid: metadata.uid, spec })
    }

    /// Whether the control plane reaches out to this member. The others are Pull members.
    pub fn is_push(&self) -> bool {
        self.spec.sync_mode == "Push"
    }

    /// The Secret that holds its credentials.
    pub fn secret(&self) -> Result<Name, String> {
        let secret = self.spec.secret_ref.as_ref().filter(|secret| !secret.name.is_empty());
        secret
            .map(|secret| Name::new(&secret.namespace, &secret.name))
            .ok_or("its Cluster has no spec.secretRef".into())
    }

    /// A client for the member. Errors name the field at fault and never its value.
    pub fn connect(&self, credentials: &Credentials) -> Result<Client, String> {
        let spec = &self.spec;
        let url = proxy::url(&spec.api_endpoint, "https");
        let mut config = kube::Config::new(url.ok_or("its Cluster's spec.apiEndpoint is not a URL")?);
        let [token, bundle] = [&credentials.token, &credentials.ca_bundle].map(|data| STANDARD.decode(data));
        config.auth_info.token =
            Some(bearer(&token.unwrap_or_default()).ok_or("its Secret has no usable key `token`")?);
        config.accept_invalid_certs = spec.insecure;
        if !spec.insecure {
            config.root_cert = authorities(&bundle.map_err(|_| "its caBundle is not base64")?)?;
        }

        let mut proxy_headers = HeaderMap::new();
        if spec.proxy_url.is_empty() {
            config.proxy_url = proxy::from_env(&config.cluster_url)?;
        } else {
            config.proxy_url = Some(spec.proxy_url.parse().map_err(|_| "its Cluster's spec.proxyURL is not a URL")?);
            for (name, values) in &spec.proxy_header {
                let invalid = || format!("its Cluster's spec.proxyHeader {name:?} is not a valid HTTP header");
                let header = HeaderName::try_from(name).map_err(|_| invalid())?;
                for value in values.split(',') {
                    proxy_headers.append(&header, HeaderValue::try_from(value).map_err(|_| invalid())?);
                }
            }
        }
        Client::new(&Server { proxy_headers, ..config.into() }, None)
    }
}
