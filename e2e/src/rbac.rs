//! Accounts and their permissions. Vitals never runs as an administrator here.

use serde_json::{Value, json};

use crate::{
    document::{documents_in, text},
    kinds::Kind,
    object::Object,
    process::repository,
    server::Server,
};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// A `ServiceAccount`.
#[derive(Clone)]
pub struct Account {
    server: Server,
    namespace: String,
    name: String,
}

impl Account {
    /// Makes sure that the account exists.
    pub fn new(server: &Server, namespace: &str, name: &str) -> Self {
        let account = Self { server: server.clone(), namespace: namespace.to_owned(), name: name.to_owned() };
        if account.object().find().is_none() {
            server.apply(&account.manifest());
        }
        account
    }

    /// One that may list and watch everything, and write nothing.
    pub fn reader(server: &Server, name: &str) -> Self {
        let account = Self::new(server, "default", name);
        account.grant(name, &json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["list", "watch"]}]));
        account
    }

    /// The account itself. Deleting it revokes its tokens.
    pub fn object(&self) -> Object {
        self.server.object(&self.manifest())
    }

    /// A new token, good for a day.
    pub fn token(&self) -> String {
        let request = json!({"spec": {"expirationSeconds": 86_400}});
        let reply = self.server.request("POST", &format!("{}/token", self.object().path()), &request);
        let reply = reply.unwrap_or_else(|refusal| panic!("{refusal}"));
        reply["status"]["token"].as_str().expect("a token").to_owned()
    }

    /// Gives it `rules` in a `ClusterRole`. Deleting the binding that is returned takes them away.
    pub fn grant(&self, role: &str, rules: &Value) -> Object {
        self.server
            .apply(&json!({"apiVersion": RBAC, "kind": "ClusterRole", "metadata": {"name": role}, "rules": rules}));
        self.bind(role, role)
    }

    pub(crate) fn bind(&self, binding: &str, role: &str) -> Object {
        self.binding("ClusterRoleBinding", &json!({"name": binding}), role)
    }

    pub(crate) fn bind_in_its_namespace(&self, role: &str) -> Object {
        self.binding("RoleBinding", &json!({"name": role, "namespace": self.namespace}), role)
    }

    fn binding(&self, kind: &str, metadata: &Value, role: &str) -> Object {
        self.server.apply(&json!({
            "apiVersion": RBAC,
            "kind": kind,
            "metadata": metadata,
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "namespace": self.namespace, "name": self.name}],
        }))
    }

    fn manifest(&self) -> Value {
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": self.namespace, "name": self.name}})
    }
}

/// The objects in a file of `deploy/rbac`.
pub(crate) fn shipped(file: &str) -> Vec<Value> {
    documents_in(&repository().join("deploy/rbac").join(file))
}

/// The rules that an operator adds for a template kind of their own.
pub(crate) fn template_rules(server: &Server, kind: Kind) -> Value {
    let resource = server.resource(kind);
    let plural = text(&resource["name"]);
    let group = kind.group();
    let written = if server.has_status_subresource(kind) { format!("{plural}/status") } else { plural.to_owned() };
    json!([
        {"apiGroups": [group], "resources": [plural], "verbs": ["get", "list", "watch"]},
        {"apiGroups": [group], "resources": [written], "verbs": ["patch"]},
    ])
}
