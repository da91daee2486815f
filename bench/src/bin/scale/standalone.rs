//! The built `vitals` binary, run against a server that is not part of a [`Fleet`](vitals_e2e::Fleet).

use std::{ops::Deref, path::PathBuf, thread};

use serde_json::json;
use vitals_e2e::{
    Process, Sandbox, binary,
    net::{self, Address},
    tls,
};

/// A running `vitals run`. Dropping it kills it, and a panic prints the end of its log.
#[must_use = "dropping it kills the process"]
pub(crate) struct Standalone {
    process: Process,
    metrics: Address,
    probes: Address,
    kubeconfig: PathBuf,
    sandbox: Sandbox,
}

impl Standalone {
    /// Starts it, and does not wait. The server at `url` has a certificate from [`tls`], and takes any token.
    pub(crate) fn spawn(url: &str, flags: &[String]) -> Self {
        let sandbox = Sandbox::new();
        let metrics = Address::reserve();
        let probes = Address::reserve();
        let kubeconfig = json!({
            "clusters": [{"name": "only", "cluster": {"server": url, "certificate-authority-data": tls::ca_bundle()}}],
            "users": [{"name": "only", "user": {"token": "any"}}],
            "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
            "current-context": "only",
        });
        let kubeconfig = sandbox.write("kubeconfig", kubeconfig.to_string());
        let mut command = sandbox.command(binary());
        command.args(["run", "--kubeconfig"]).arg(&kubeconfig).args(flags);
        command.arg(format!("--metrics-bind-address={metrics}")).arg(format!("--health-probe-bind-address={probes}"));
        Self { process: sandbox.spawn(&mut command), metrics, probes, kubeconfig, sandbox }
    }

    /// Starts another subcommand against the same server.
    pub(crate) fn command(&self, arguments: &[&str]) -> Process {
        self.sandbox.spawn(self.sandbox.command(binary()).args(arguments).env("KUBECONFIG", &self.kubeconfig))
    }

    /// Whether `/readyz` passes.
    pub(crate) fn is_ready(&self) -> bool {
        net::get(&format!("http://{}/readyz", self.probes)).is_ok_and(|response| response.code == 200)
    }

    /// Where `/metrics` is served.
    pub(crate) fn metrics_address(&self) -> &Address {
        &self.metrics
    }

    /// The text of `/metrics`, which is empty if nothing answers.
    pub(crate) fn metrics(&self) -> String {
        net::get(&format!("http://{}/metrics", self.metrics)).unwrap_or_default().body
    }
}

impl Deref for Standalone {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl Drop for Standalone {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("the log of vitals ends:\n{}", self.last_words());
        }
    }
}
