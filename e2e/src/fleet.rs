//! A control plane with two Push members.

use std::{path::PathBuf, process::Command, thread};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{
    customization::Customization,
    failure,
    kinds::{self, BEACON, CERTIFICATE, CLUSTER, Crd, GADGET, GAUGE, Kind, VIRTUAL_SERVICE, WIDGET},
    names::execution_namespace,
    object::Object,
    policy::Policy,
    pool::Place,
    process::{Process, Sandbox},
    rbac::{self, Account},
    replicas::Roster,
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
    roster: Roster,
    place: Place,
}

impl Fleet {
    /// Takes a fleet for the caller's sole use, and waits if all are taken. It is as new, whatever the last user did.
    pub fn lease() -> Self {
        failure::keep_reasons();
        let mut place = Place::take();
        // A stack that cannot be reset is dropped by the panic, and the next lease starts another.
        let stack = match place.stack.take() {
            Some(used) => used.reset(),
            None => furnished_stack(),
        };
        let servers = stack.servers.iter().map(Server::new).collect();
        place.stack = Some(stack);
        let fleet = Self { servers, roster: Roster::default(), place };
        for member in fleet.members() {
            // Each lease has proxies of its own.
            fleet.cluster(member.name()).update(|cluster| cluster["spec"]["apiEndpoint"] = json!(member.proxy().url()));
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
        join(self.control_plane(), name, server)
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

    /// Installs the shipped CRD of policies on the control plane, which starts without it. Vitals may be running.
    #[track_caller]
    pub fn install_policies(&self) {
        self.control_plane().install(&kinds::policy_crd());
    }

    /// Creates a policy, or replaces the one of that name.
    #[track_caller]
    #[expect(clippy::needless_pass_by_value, reason = "callers build it in place")]
    pub fn enact(&self, policy: Policy) -> Object {
        self.control_plane().apply(&policy.0)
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

    pub(crate) fn roster(&self) -> &Roster {
        &self.roster
    }

    pub(crate) fn stack(&self) -> &Stack {
        self.place.stack.as_ref().expect("a leased place is filled")
    }
}

/// A test makes its fleet first and so drops it last, after everything that prints a log.
impl Drop for Fleet {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("\nthe test {}", failure::reason());
        }
    }
}

/// Starts the servers, and gives them the CRDs, the RBAC and the Clusters that every test begins with.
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
    for member in &servers[1..] {
        join(control_plane, member.name(), member);
    }
    stack.baseline = stack.etcd.snapshot();
    stack
}

fn join(control_plane: &Server, name: &str, server: &Server) -> Object {
    let secret = json!({"namespace": "karmada-cluster", "name": name});
    let token = BASE64_STANDARD.encode(Account::reader(server, name).token());
    let data = json!({"token": token, "caBundle": tls::ca_bundle()});
    control_plane.apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": secret, "data": data}));
    control_plane.namespace(&execution_namespace(name));

    let mut cluster = CLUSTER.named(name);
    cluster["spec"] = json!({"syncMode": "Push", "apiEndpoint": server.proxy().url(), "secretRef": secret});
    let cluster = control_plane.apply(&cluster);
    cluster.set_condition("Ready", true, "");
    cluster
}

fn vitals_account(control_plane: &Server) -> Account {
    Account::new(control_plane, "karmada-system", "vitals")
}

fn allow(control_plane: &Server, kind: Kind) -> Object {
    let role = format!("vitals-{}.{}", kind.name.to_lowercase(), kind.api_version.replace('/', "."));
    vitals_account(control_plane).grant(&role, &rbac::template_rules(control_plane, kind))
}
