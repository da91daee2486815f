//! The processes under a fleet: one etcd, and an API server for each cluster.

use std::{process::Command, sync::Arc, time::Duration};

use parking_lot::Mutex;

use crate::{
    api::{ADMIN_TOKEN, Api},
    etcd::{Etcd, Snapshot},
    net::Address,
    process::{Process, Sandbox, garbage_percent, tool},
    tls::{self, Issued},
    wait::{eventually, retry},
};

/// Several fleets may be starting at once, on few cores.
const START_UP: Duration = Duration::from_mins(5);

/// The processes that one test after another uses.
pub(crate) struct Stack {
    pub(crate) servers: Vec<Arc<ApiServer>>,
    pub(crate) etcd: Etcd,
    pub(crate) sandbox: Arc<Sandbox>,
    /// What each test starts from.
    pub(crate) baseline: Snapshot,
}

impl Stack {
    pub(crate) fn start(names: &[&str]) -> Self {
        let sandbox = Arc::new(Sandbox::new());
        let etcd = Etcd::start(&sandbox);
        let servers = names.iter().map(|name| Arc::new(ApiServer::new(name, &sandbox, &etcd))).collect();
        let stack = Self { servers, etcd, sandbox, baseline: Snapshot::default() };
        stack.start_servers();
        stack
    }

    /// Puts the data back to the baseline, and starts any server that the last test killed.
    pub(crate) fn reset(mut self) -> Self {
        let restored = self.etcd.restore(&mut self.baseline);
        self.start_servers();
        for server in &self.servers {
            self.wait_for_crds(server, &restored);
        }
        self
    }

    /// Waits until a server has heard of the CRDs among the `restored` keys, and serves those that the baseline has.
    fn wait_for_crds(&self, server: &ApiServer, restored: &[String]) {
        let api = server.api();
        let folder = format!("/{}/apiextensions.k8s.io/customresourcedefinitions/", server.name);
        for key in restored {
            let Some((plural, group)) = key.strip_prefix(&folder).and_then(|name| name.split_once('.')) else {
                continue;
            };
            let is_wanted = self.baseline.entries.contains_key(key);
            eventually(&format!("{key} to be reset"), || api.serves_any_version(group, plural) == is_wanted);
        }
    }

    fn start_servers(&self) {
        for server in &self.servers {
            server.start();
        }
        for server in &self.servers {
            server.wait_until_ready();
        }
    }
}

/// A kube-apiserver that keeps its address and data across restarts.
pub(crate) struct ApiServer {
    name: String,
    pub(crate) sandbox: Arc<Sandbox>,
    address: Address,
    command: Mutex<Command>,
    process: Mutex<Option<Process>>,
}

impl ApiServer {
    fn new(name: &str, sandbox: &Arc<Sandbox>, etcd: &Etcd) -> Self {
        let address = Address::reserve();
        let Issued { certificate, key } = tls::issue(tls::LOOPBACK);
        let mut command = sandbox.command(tool("kube-apiserver"));
        for (flag, content) in [
            ("tls-cert-file", certificate.pem()),
            ("tls-private-key-file", key.serialize_pem()),
            ("service-account-key-file", key.public_key_pem()),
            ("service-account-signing-key-file", key.serialize_pem()),
            ("token-auth-file", format!("{ADMIN_TOKEN},admin,admin,system:masters\n")),
        ] {
            command.arg(format!("--{flag}")).arg(sandbox.write(flag, content));
        }
        command.env("GOGC", garbage_percent()).args([
            "--bind-address=127.0.0.1",
            &format!("--secure-port={}", address.port()),
            &format!("--etcd-servers={}", etcd.url()),
            &format!("--etcd-prefix=/{name}"),
            &format!("--service-account-issuer=https://{name}.invalid"),
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            // A loopback address may not be published as the `kubernetes` Service's endpoint.
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            // These two wait on controllers that do not run.
            "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
        ]);
        Self { name: name.to_owned(), sandbox: sandbox.clone(), address, command: command.into(), process: None.into() }
    }

    /// A client that knows nothing yet of the server's resources.
    pub(crate) fn api(&self) -> Api {
        Api::new(&self.name, &format!("https://{}", self.address))
    }

    /// Starts the server, unless it runs.
    pub(crate) fn start(&self) {
        let mut process = self.process.lock();
        if process.is_none() {
            *process = Some(self.sandbox.spawn(&mut self.command.lock()));
        }
    }

    pub(crate) fn kill(&self) {
        *self.process.lock() = None;
    }

    pub(crate) fn wait_until_ready(&self) {
        let api = self.api();
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            retry(START_UP, || {
                if let Some(process) = &*self.process.lock() {
                    assert!(process.exit_status().is_none(), "{} ended:\n{}", self.name, process.last_words());
                }
                api.get(path).map_err(|refusal| format!("not ready: {refusal}"))
            });
        }
    }
}
