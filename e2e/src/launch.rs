//! Starting the built `vitals` binary against a fleet.

use std::{env, ffi::OsStr, path::PathBuf, process::Command};

use serde_json::json;

use crate::{
    api::ADMIN_TOKEN,
    fleet::Fleet,
    names::execution_namespace,
    net::Address,
    process::{Output, built},
    proxy::Proxy,
    rbac::{self, Account},
    replicas::{Replica, Role},
    vitals::Vitals,
};

/// `VITALS_BIN`, else the binary that Cargo built beside this one.
pub fn binary() -> PathBuf {
    let given = env::var_os("VITALS_BIN").and_then(|path| std::path::absolute(path).ok());
    given.unwrap_or_else(|| built("vitals"))
}

/// Runs Vitals against a [`Fleet`].
pub trait RunVitals {
    /// Prepares `vitals run`, with the shipped RBAC. Karmada's grace is cut to a second.
    fn vitals(&self) -> Launch<'_>;

    /// Prepares `vitals agent` for a member, and gives it the shipped RBAC.
    fn agent(&self, cluster: &str) -> Launch<'_>;

    /// Runs a command such as `explain` to its end, as the control plane's administrator, through its proxy.
    fn cli(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output;

    /// The kubeconfig of [`Self::cli`], for a command that runs in the background.
    fn cli_kubeconfig(&self) -> PathBuf;
}

impl RunVitals for Fleet {
    fn vitals(&self) -> Launch<'_> {
        Launch::new(self, Role::Central, self.vitals_account().token())
    }

    fn agent(&self, cluster: &str) -> Launch<'_> {
        let namespace = execution_namespace(cluster);
        for mut object in rbac::shipped("agent.yaml") {
            object["metadata"]["namespace"] = json!(namespace);
            self.control_plane().apply(&object);
        }
        let account = Account::new(self.control_plane(), &namespace, "vitals-agent");
        account.bind(&format!("vitals-agent-{cluster}"), "vitals-agent");
        let member = self.member(cluster);
        let kubeconfig = member.kubeconfig(&member.proxy().url(), &Account::reader(member, "vitals-agent").token());
        Launch::new(self, Role::Agent { cluster: cluster.to_owned() }, account.token())
            .flag(&format!("--cluster-name={cluster}"))
            .flag(&format!("--kubeconfig={}", kubeconfig.display()))
    }

    fn cli(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        Output::of(self.command(binary()).args(arguments).env("KUBECONFIG", self.cli_kubeconfig()))
    }

    fn cli_kubeconfig(&self) -> PathBuf {
        self.control_plane().kubeconfig(&self.control_plane().proxy().url(), ADMIN_TOKEN)
    }
}

/// A `vitals` process that is yet to start.
#[must_use]
pub struct Launch<'a> {
    fleet: &'a Fleet,
    command: Command,
    flags: Vec<String>,
    role: Role,
    /// For the control plane.
    token: String,
    metrics: Address,
    probes: Address,
}

impl<'a> Launch<'a> {
    fn new(fleet: &'a Fleet, role: Role, token: String) -> Self {
        let metrics = Address::reserve();
        let probes = Address::reserve();
        let mut command = fleet.command(binary());
        command.arg(match role {
            Role::Central => "run",
            Role::Agent { .. } => "agent",
        });
        let flags = vec![
            format!("--metrics-bind-address={metrics}"),
            format!("--health-probe-bind-address={probes}"),
            "--karmada-grace=1s".to_owned(),
        ];
        Self { fleet, command, flags, role, token, metrics, probes }.through(fleet.control_plane().proxy())
    }

    /// Adds `--name` or `--name=value`, in place of any earlier flag of that name.
    pub fn flag(self, flag: &str) -> Self {
        let mut launch = self.without(flag_name(flag));
        launch.flags.push(flag.to_owned());
        launch
    }

    /// Leaves out a flag that is given by default.
    pub fn without(mut self, name: &str) -> Self {
        self.flags.retain(|flag| flag_name(flag) != name);
        self
    }

    /// Has `vitals run` stand in for both of Karmada's status controllers.
    pub fn replacing_both(self) -> Self {
        self.flag("--replace=workStatus,bindingStatus")
    }

    /// Reaches the control plane through another proxy, which should be in front of the control plane's own.
    pub fn through(self, proxy: &Proxy) -> Self {
        let kubeconfig = self.fleet.control_plane().kubeconfig(&proxy.url(), &self.token);
        let name = match self.role {
            Role::Central => "--kubeconfig",
            Role::Agent { .. } => "--karmada-kubeconfig",
        };
        self.flag(&format!("{name}={}", kubeconfig.display()))
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Starts it, and does not wait.
    pub fn spawn(mut self) -> Vitals {
        let process = self.fleet.spawn(self.command.args(&self.flags));
        let replica = self.fleet.roster().add(Replica { role: self.role, process, probes: self.probes });
        Vitals::new(replica, self.metrics)
    }

    /// Starts it, and waits until it is ready. It may be a standby.
    #[track_caller]
    pub fn start(self) -> Vitals {
        let vitals = self.spawn();
        vitals.wait_until_ready();
        vitals
    }
}

fn flag_name(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(name, _)| name)
}
