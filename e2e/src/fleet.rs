//! A control plane with two Push members.

use std::{path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{
    customization::Customization,
    kinds::{self, BEACON, CERTIFICATE, CLUSTER, Crd, GADGET, GAUGE, Kind, VIRTUAL_SERVICE, WIDGET},
    object::Object,
    pool::Place,
    process::{Process, Sandbox},
    rbac::{self, Account},
    server::Server,
    stack::Stack,
    tls,
};

/// The first member's name.
pub const MEMBER1: &str = "member1";
/// The second member's name.
pub const MEMBER2: &str = "member2";

/// A control plane and two members, with no workloads and no Karmada controllers.
///
/// The kinds such as [`WIDGET`] are served everywhere, and Vitals' account has the shipped RBAC plus rules for them.
pub struct Fleet {
    servers: Vec<Server>,
    place: Place,
}

impl Fleet {
    /// Takes a fleet for the caller's sole use, and waits if all are taken. It is as new, whatever the last user did.
    pub fn lease() -> Self {
        let mut place = Place::take();
        // A stack that cannot be reset is dropped by the panic, and the next lease starts another.
        let stack = place.0.take().map_or_else(furnished_stack, Stack::reset);
        let servers = stack.servers.iter().map(Server::new).collect();
        place.0 = Some(stack);
        let fleet = Self { servers, place };
        for member in fleet.members() {
            fleet.join(member.name(), member);
        }
        fleet
    }

    /// Karmada's API server.
    pub fn control_plane(&self) -> &Server {
        &self.servers[0]
    }

    /// [`MEMBER1`] and [`MEMBER2`].
    pub fn members(&self) -> &[Server] {
        &self.servers[1..]
    }

    /// The member of this name.
    #[track_caller]
    pub fn member(&self, name: &str) -> &Server {
        self.members().iter().find(|member| member.name() == name).expect("member1 or member2")
    }

    /// The control plane, then the members.
    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    /// Registers a Ready Push cluster that is reached through the proxy of `server`, with a token that cannot write.
    pub fn join(&self, name: &str, server: &Server) -> Object {
        let secret = json!({"namespace": "karmada-cluster", "name": name});
        let token = BASE64_STANDARD.encode(Account::reader(server, name).token());
        let data = json!({"token": token, "caBundle": tls::ca_bundle()});
        self.control_plane().apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": secret, "data": data}));
        self.control_plane().namespace(&execution_namespace(name));

        let mut cluster = CLUSTER.named(name);
        cluster["spec"] = json!({"syncMode": "Push", "apiEndpoint": server.proxy().url(), "secretRef": secret});
        let cluster = self.control_plane().apply(&cluster);
        cluster.set_condition("Ready", true, "");
        cluster
    }

    /// A member's Cluster.
    pub fn cluster(&self, name: &str) -> Object {
        self.control_plane().object(&CLUSTER.named(name))
    }

    /// The Secret with a member's credentials.
    pub fn cluster_secret(&self, name: &str) -> Object {
        let metadata = json!({"namespace": "karmada-cluster", "name": name});
        self.control_plane().object(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}))
    }

    /// Installs a CRD in every cluster. Vitals may not touch its templates until [`Self::allow`].
    pub fn install(&self, crd: &Crd) {
        for server in &self.servers {
            server.install(crd);
        }
    }

    /// Lets Vitals read and write the templates of a kind. Deleting the binding that is returned forbids it again.
    pub fn allow(&self, kind: Kind) -> Object {
        allow(self.control_plane(), kind)
    }

    /// The account of `vitals run` on the control plane.
    pub fn vitals_account(&self) -> Account {
        vitals_account(self.control_plane())
    }

    /// The kubeconfig of someone who has the shipped viewer's roles for one namespace, and nothing else.
    pub fn viewer(&self, namespace: &str) -> PathBuf {
        let server = self.control_plane();
        for object in rbac::shipped("viewer.yaml") {
            server.apply(&object);
        }
        let account = Account::new(server, namespace, "viewer");
        account.bind_in_its_namespace("vitals-viewer");
        account.bind("vitals-viewer-fleet", "vitals-viewer-fleet");
        server.kubeconfig(&server.proxy().url(), &account.token())
    }

    /// Creates a customization, or replaces the one of that name.
    #[expect(clippy::needless_pass_by_value, reason = "callers build it in place")]
    pub fn customize(&self, customization: Customization) -> Object {
        self.control_plane().apply(&customization.0)
    }

    /// Has etcd forget all its history.
    pub fn compact_etcd(&self) {
        self.stack().etcd.compact();
    }

    /// Writes a temporary file whose name ends in `name`.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.sandbox().write(name, content)
    }

    /// A command with an empty environment, whose process cannot outlive this one.
    pub fn command(&self, program: impl Into<PathBuf>) -> Command {
        self.sandbox().command(program.into())
    }

    /// Starts a [`Self::command`] in the background, and collects its output.
    pub fn spawn(&self, command: &mut Command) -> Process {
        self.sandbox().spawn(command)
    }

    fn sandbox(&self) -> &Sandbox {
        &self.stack().sandbox
    }

    pub(crate) fn stack(&self) -> &Stack {
        self.place.0.as_ref().expect("a leased place is filled")
    }
}

/// Where a cluster's Works are.
pub fn execution_namespace(cluster: &str) -> String {
    format!("karmada-es-{cluster}")
}

fn furnished_stack() -> Stack {
    let mut stack = Stack::start(&["control-plane", MEMBER1, MEMBER2]);
    let servers: Vec<_> = stack.servers.iter().map(Server::new).collect();
    let control_plane = &servers[0];
    for crd in kinds::karmada_crds() {
        control_plane.install(&crd);
    }
    for crd in kinds::example_crds() {
        for server in &servers {
            server.install(&crd);
        }
    }
    control_plane.namespace("karmada-system");
    control_plane.namespace("karmada-cluster");
    for object in rbac::shipped("run.yaml") {
        control_plane.apply(&object);
    }
    for kind in [WIDGET, GADGET, BEACON, VIRTUAL_SERVICE, GAUGE, CERTIFICATE] {
        allow(control_plane, kind);
    }
    stack.baseline = stack.etcd.snapshot();
    stack
}

fn vitals_account(control_plane: &Server) -> Account {
    Account::new(control_plane, "karmada-system", "vitals")
}

fn allow(control_plane: &Server, kind: Kind) -> Object {
    let role = format!("vitals-{}.{}", kind.name.to_lowercase(), kind.api_version.replace('/', "."));
    vitals_account(control_plane).grant(&role, &rbac::template_rules(control_plane, kind))
}
