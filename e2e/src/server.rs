//! One cluster of a fleet: its API server's process, the proxy in front of it, and handles on its objects.

use std::{ops::Deref, path::PathBuf, sync::Arc};

use serde_json::{Value, json};

use crate::{
    api::{ADMIN_TOKEN, Api, Refusal},
    document::{LONG_AGO, documents, entries, put_condition, text},
    history::History,
    kinds::{Crd, Kind},
    object::Object,
    proxy::Proxy,
    stack::ApiServer,
    tls,
    wait::eventually,
};

/// The control plane or a member. It is also an [`Api`], so calls made here bypass its [`Proxy`].
#[derive(Clone)]
pub struct Server {
    api: Api,
    process: Arc<ApiServer>,
    proxy: Arc<Proxy>,
}

impl Server {
    pub(crate) fn new(process: &Arc<ApiServer>) -> Self {
        let api = process.api();
        let proxy = Arc::new(Proxy::new(&api.url()));
        Self { api, process: process.clone(), proxy }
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

    /// A handle on the object with this kind, namespace and name, whether or not it exists. A namespaced object that
    /// names no namespace is in `default`.
    #[track_caller]
    pub fn object(&self, like: &Value) -> Object {
        let metadata = &like["metadata"];
        let namespace = metadata["namespace"].as_str().unwrap_or("default");
        let collection = self.collection(Kind::of(like), Some(namespace));
        Object::new(self.api.clone(), collection, metadata["name"].as_str().expect("a name"))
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
        let group = text(&crd["spec"]["group"]);
        let plural = text(&crd["spec"]["names"]["plural"]);
        for version in entries(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true) {
            let api_version = format!("{group}/{}", text(&version["name"]));
            eventually(&format!("{plural}.{group} to be served"), || self.serves(&api_version, plural));
        }
        // The list of all groups is filled by a controller of its own.
        let is_listed = |all: Value| entries(&all["groups"]).iter().any(|listed| listed["name"] == group);
        eventually(&format!("{group} to be listed"), || self.get("/apis").is_ok_and(is_listed));
        backdate(&definition);
        definition
    }

    /// Starts to record every version of every object of a kind.
    pub fn history(&self, kind: Kind) -> History {
        History::record(self, &self.collection(kind, None), "")
    }
}

impl Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

/// Makes a CRD look old. While one is new, an API server stalls each create for two seconds, so that its other replicas
/// can catch up; here it has none.
#[track_caller]
fn backdate(definition: &Object) {
    let mut established = definition.wait_for_condition("Established", "True");
    established["lastTransitionTime"] = json!(LONG_AGO);
    definition.update_status(|status| put_condition(status, &established));
}
