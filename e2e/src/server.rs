//! One cluster's API server, as its administrator uses it.

use std::{collections::HashMap, fmt, path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    history::History,
    kinds::{Crd, Kind},
    net,
    object::Object,
    proxy::Proxy,
    stack::{ADMIN_TOKEN, ApiServer, as_admin},
    tls,
    wait::eventually,
};

/// The control plane or a member. Calls made here bypass its [`Proxy`], so they are neither recorded nor faulted.
#[derive(Clone)]
pub struct Server {
    process: Arc<ApiServer>,
    proxy: Arc<Proxy>,
    /// The resources of each API version.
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

/// The objects in a YAML stream.
pub fn documents(yaml: &str) -> Vec<Value> {
    let all: Vec<Value> = serde_saphyr::from_str_multiple(yaml).unwrap_or_else(|error| panic!("bad YAML: {error}"));
    all.into_iter().filter(|document| !document.is_null()).collect()
}

impl Server {
    pub(crate) fn new(process: &Arc<ApiServer>) -> Self {
        Self { process: process.clone(), proxy: Arc::new(Proxy::new(&process.url())), discovered: Arc::default() }
    }

    /// `control-plane`, `member1` or `member2`.
    pub fn name(&self) -> &str {
        &self.process.name
    }

    /// The server's own address.
    pub fn url(&self) -> String {
        self.process.url()
    }

    /// What stands between Vitals and this server.
    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    /// Kills the server, as a crash would.
    pub fn kill(&self) {
        self.process.kill();
    }

    /// Starts the server afresh with the same address and data, and waits until it is ready.
    pub fn restart(&self) {
        self.process.kill();
        self.process.start();
        self.process.wait_until_ready();
    }

    /// Writes a kubeconfig for the administrator, with the server's own address.
    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.kubeconfig(&self.url(), ADMIN_TOKEN)
    }

    /// Writes a kubeconfig whose one context has this server's name.
    pub fn kubeconfig(&self, url: &str, token: &str) -> PathBuf {
        let name = self.name();
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": {"server": url, "certificate-authority-data": tls::ca_bundle()}}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        });
        self.process.sandbox.write(&format!("{name}.kubeconfig"), config.to_string())
    }

    /// Makes any request. `Null` sends no body, a PATCH is a merge patch, and a reply that is not JSON is a string.
    pub fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, Refusal> {
        let media = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = as_admin(&format!("{}{path}", self.url())).method(method).header("content-type", media);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        match net::send(request, body).unwrap_or_else(|problem| (0, problem)) {
            (200..300, text) => Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))),
            (code, text) => Err(Refusal { code, message: format!("{method} {path} on {}: {text}", self.name()) }),
        }
    }

    /// A handle on the object with this kind, namespace and name, whether or not it exists. A namespaced object that
    /// names no namespace is in `default`.
    #[track_caller]
    pub fn object(&self, like: &Value) -> Object {
        let (kind, metadata) = (Kind::of(like), &like["metadata"]);
        let collection = self.collection(kind, Some(metadata["namespace"].as_str().unwrap_or("default")));
        Object::new(self.clone(), collection, metadata["name"].as_str().expect("a name"))
    }

    /// Creates an object, or replaces the one of that name.
    #[track_caller]
    pub fn apply(&self, wanted: &Value) -> Object {
        let object = self.object(wanted);
        match self.request("POST", object.collection(), wanted) {
            Ok(_) => {}
            Err(Refusal { code: 409, .. }) => object.update(|stored| {
                let version = stored["metadata"]["resourceVersion"].take();
                stored.clone_from(wanted);
                stored["metadata"]["resourceVersion"] = version;
            }),
            Err(refusal) => panic!("{refusal}"),
        }
        object
    }

    /// Applies each object in a YAML stream.
    #[track_caller]
    pub fn apply_yaml(&self, yaml: &str) {
        for document in documents(yaml) {
            self.apply(&document);
        }
    }

    /// Makes sure that a namespace exists.
    pub fn namespace(&self, name: &str) {
        self.apply(&Kind::new("v1", "Namespace").named(name));
    }

    /// Applies a CRD, and waits until its kind is served.
    #[track_caller]
    pub fn install(&self, Crd(crd): &Crd) -> Object {
        let definition = self.apply(crd);
        let versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        for version in versions.filter(|version| version["served"] == true) {
            let [group, version, plural] = [&crd["spec"]["group"], &version["name"], &crd["spec"]["names"]["plural"]]
                .map(|part| part.as_str().expect("a CRD with a group, a version and a plural"));
            eventually(&format!("{plural}.{group} to be served"), || {
                self.discover(&format!("{group}/{version}")).iter().any(|resource| resource["name"] == plural)
                    && self.request("GET", &format!("/apis/{group}/{version}/{plural}"), &Value::Null).is_ok()
            });
        }
        definition
    }

    /// Every object of a kind, in all namespaces.
    #[track_caller]
    pub fn list(&self, kind: Kind) -> Vec<Value> {
        match self.request("GET", &self.collection(kind, None), &Value::Null).map(|mut list| list["items"].take()) {
            Ok(Value::Array(items)) => items,
            other => panic!("listing {}: {other:?}", kind.name),
        }
    }

    /// Starts to record every version of every object of a kind.
    pub fn history(&self, kind: Kind) -> History {
        History::record(self, &self.collection(kind, None), "")
    }

    /// The Events with this reason, on any object.
    pub fn events(&self, reason: &str) -> Vec<Value> {
        self.list(Kind::new("v1", "Event")).into_iter().filter(|event| event["reason"] == reason).collect()
    }

    /// The path of a kind's objects, in one namespace or in all.
    #[track_caller]
    pub fn collection(&self, kind: Kind, namespace: Option<&str>) -> String {
        let find = |resources: &[Value]| {
            let main = |resource: &&Value| resource["name"].as_str().is_some_and(|name| !name.contains('/'));
            resources.iter().filter(main).find(|resource| resource["kind"] == kind.name).cloned()
        };
        let known = self.discovered.lock().get(kind.api_version).and_then(|resources| find(resources));
        let Some(resource) = known.or_else(|| find(&self.discover(kind.api_version))) else {
            panic!("{} does not serve {kind:?}", self.name());
        };
        let (root, plural) = (root(kind.api_version), resource["name"].as_str().unwrap_or_default());
        match namespace.filter(|_| resource["namespaced"] == true) {
            Some(namespace) => format!("{root}/namespaces/{namespace}/{plural}"),
            None => format!("{root}/{plural}"),
        }
    }

    pub(crate) fn has_status_subresource(&self, kind: Kind) -> bool {
        let is_status = |resource: &Value| resource["name"].as_str().is_some_and(|name| name.ends_with("/status"));
        self.discover(kind.api_version).iter().any(|resource| resource["kind"] == kind.name && is_status(resource))
    }

    fn discover(&self, api_version: &str) -> Vec<Value> {
        let list = self.request("GET", &root(api_version), &Value::Null).unwrap_or_default();
        let resources = list["resources"].as_array().cloned().unwrap_or_default();
        self.discovered.lock().insert(api_version.to_owned(), resources.clone());
        resources
    }
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}
