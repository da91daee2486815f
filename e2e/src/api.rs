//! An API server's resources, as its administrator reads and writes them.

use std::{collections::HashMap, fmt, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    document::{entries, text},
    kinds::Kind,
    net::{self, Response},
};

pub(crate) const ADMIN_TOKEN: &str = "loopback-admin";

/// A client of one API server. It bypasses the server's proxy, so its requests are neither recorded nor faulted.
#[derive(Clone)]
pub struct Api {
    name: String,
    url: String,
    /// The resources of each API version, as discovery last gave them.
    discovered: Arc<Mutex<HashMap<String, Vec<Value>>>>,
}

/// Why a request failed.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The HTTP status, or 0 if there was no reply.
    pub code: u16,
    /// The request, and what the server said.
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Api {
    pub(crate) fn new(name: &str, url: &str) -> Self {
        Self { name: name.to_owned(), url: url.to_owned(), discovered: Arc::default() }
    }

    /// `control-plane`, `member1` or `member2`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The server's own address.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Makes any request. `Null` sends no body, a PATCH is a merge patch, and a reply that is not JSON is a string.
    pub fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, Refusal> {
        let media = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = self.as_admin(path).method(method).header("content-type", media);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send(request, body, &format!("{method} {path}"))
    }

    /// Every object of a kind, in all namespaces.
    #[track_caller]
    pub fn list(&self, kind: Kind) -> Vec<Value> {
        match self.get(&self.collection(kind, None)).map(|mut list| list["items"].take()) {
            Ok(Value::Array(items)) => items,
            other => panic!("listing {}: {other:?}", kind.name),
        }
    }

    /// The Events with this reason, on any object.
    pub fn events(&self, reason: &str) -> Vec<Value> {
        self.list(Kind::new("v1", "Event")).into_iter().filter(|event| event["reason"] == reason).collect()
    }

    /// The path of a kind's objects, in one namespace or in all.
    #[track_caller]
    pub fn collection(&self, kind: Kind, namespace: Option<&str>) -> String {
        let resource = self.resource(kind);
        let root = root(kind.api_version);
        let plural = text(&resource["name"]);
        match namespace {
            Some(namespace) if resource["namespaced"] == true => format!("{root}/namespaces/{namespace}/{plural}"),
            _ => format!("{root}/{plural}"),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Result<Value, Refusal> {
        self.request("GET", path, &Value::Null)
    }

    /// The list at `path`, with only the metadata of its objects.
    pub(crate) fn list_metadata(&self, path: &str) -> Result<Value, Refusal> {
        let media = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
        self.send(self.as_admin(path).header("accept", media), String::new(), &format!("GET {path}"))
    }

    /// The start of a request for `path`, with the administrator's token.
    pub(crate) fn as_admin(&self, path: &str) -> http::request::Builder {
        let url = format!("{}{path}", self.url);
        http::Request::builder().uri(url).header("authorization", format!("Bearer {ADMIN_TOKEN}"))
    }

    /// A kind's entry in discovery.
    #[track_caller]
    pub(crate) fn resource(&self, kind: Kind) -> Value {
        let is_wanted = |resource: &&Value| resource["kind"] == kind.name && !text(&resource["name"]).contains('/');
        let find = |resources: &[Value]| resources.iter().find(is_wanted).cloned();
        let known = self.discovered.lock().get(kind.api_version).and_then(|resources| find(resources));
        let Some(resource) = known.or_else(|| find(&self.discover(kind.api_version))) else {
            panic!("{} does not serve {kind:?}", self.name);
        };
        resource
    }

    pub(crate) fn has_status_subresource(&self, kind: Kind) -> bool {
        let is_status =
            |resource: &Value| resource["kind"] == kind.name && text(&resource["name"]).ends_with("/status");
        self.discover(kind.api_version).iter().any(is_status)
    }

    /// Whether discovery names a resource, and its objects can be listed.
    pub(crate) fn serves(&self, api_version: &str, plural: &str) -> bool {
        self.discover(api_version).iter().any(|resource| resource["name"] == plural)
            && self.get(&format!("{}/{plural}", root(api_version))).is_ok()
    }

    pub(crate) fn serves_any_version(&self, group: &str, plural: &str) -> bool {
        let group = self.get(&format!("/apis/{group}")).unwrap_or_default();
        entries(&group["versions"]).iter().any(|version| self.serves(text(&version["groupVersion"]), plural))
    }

    fn discover(&self, api_version: &str) -> Vec<Value> {
        let list = self.get(&root(api_version)).unwrap_or_default();
        let resources = entries(&list["resources"]).to_vec();
        self.discovered.lock().insert(api_version.to_owned(), resources.clone());
        resources
    }

    /// `summary` names the request in a refusal.
    fn send(&self, request: http::request::Builder, body: String, summary: &str) -> Result<Value, Refusal> {
        let refusal =
            |code, problem: String| Refusal { code, message: format!("{summary} on {}: {problem}", self.name) };
        match net::send(request, body) {
            Ok(Response { code: 200..300, body }) => Ok(serde_json::from_str(&body).unwrap_or(Value::String(body))),
            Ok(Response { code, body }) => Err(refusal(code, body)),
            Err(problem) => Err(refusal(0, problem)),
        }
    }
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}
