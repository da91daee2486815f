//! What `run` and `agent` share: the flags of a long-running controller, spelt as Karmada spells them.

mod election;
mod logging;

use std::{
    net::{Ipv6Addr, SocketAddr, ToSocketAddrs},
    process::ExitCode,
    time::Duration,
};

use vitals_client::Kubeconfig;
use vitals_controller::{Options, Replace, Role};

use self::{election::ElectionFlags, logging::LoggingFlags};
use crate::flags::{
    ScriptLimits,
    parse::{count, duration},
};

/// The settings in which the two commands differ.
pub(crate) struct RoleOptions {
    pub(crate) control_plane: Kubeconfig,
    pub(crate) role: Role,
    pub(crate) replace: Replace,
    pub(crate) lease_namespace: String,
    pub(crate) lease_name: String,
}

#[derive(clap::Args)]
pub(crate) struct ServeFlags {
    /// How long Karmada goes first on a stage that it still owns; a rule's change never waits
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "3s")]
    karmada_grace: Duration,
    /// How many bindings of a kind are worked on at once, for live changes and again for sweeps
    #[arg(long, value_name = "COUNT", value_parser = count::<u32>, default_value = "16")]
    concurrent_syncs: u32,
    /// The most writes a second to the control plane; 0 for no limit
    #[arg(long, value_name = "RATE", value_parser = rate, default_value = "0")]
    kube_api_qps: f64,
    /// Where to serve /metrics; 0 for nowhere
    #[arg(long, value_name = "ADDRESS", value_parser = bind_address, default_value = ":8080")]
    metrics_bind_address: BindAddress,
    /// Where to serve /healthz and /readyz; 0 for nowhere
    #[arg(long, value_name = "ADDRESS", value_parser = bind_address, default_value = ":10357")]
    health_probe_bind_address: BindAddress,
    #[command(flatten)]
    logging: LoggingFlags,
    #[command(flatten)]
    election: ElectionFlags,
    #[command(flatten)]
    limits: ScriptLimits,
}

/// Where a server listens, or none if it is turned off. To clap, a bare `Option` would mean a flag that is absent.
#[derive(Clone, Copy)]
struct BindAddress(Option<SocketAddr>);

impl ServeFlags {
    /// Runs the controller until it is stopped. A fatal error is a log line like any other, in the chosen format.
    pub(crate) fn run(self, role: RoleOptions) -> ExitCode {
        let election = self.election.election().unwrap_or_else(|error| error.exit());
        self.logging.install();
        let options = Options {
            control_plane: role.control_plane,
            role: role.role,
            replace: role.replace,
            grace: self.karmada_grace,
            concurrency: self.concurrent_syncs as usize,
            qps: (self.kube_api_qps > 0.0).then_some(self.kube_api_qps),
            limits: self.limits.limits(),
            namespace: role.lease_namespace,
            name: role.lease_name,
            election,
            metrics: self.metrics_bind_address.0,
            probes: self.health_probe_bind_address.0,
        };
        match vitals_controller::run(options) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                tracing::error!("{error}");
                ExitCode::FAILURE
            }
        }
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(rate) if rate.is_finite() && rate >= 0.0 => Ok(rate),
        _ => Err("expected a number, 0 or more"),
    }
}

fn bind_address(text: &str) -> Result<BindAddress, &'static str> {
    if text == "0" {
        return Ok(BindAddress(None));
    }
    let address = socket_address(text).ok_or("expected :PORT, HOST:PORT or 0")?;
    Ok(BindAddress(Some(address)))
}

fn socket_address(text: &str) -> Option<SocketAddr> {
    match text.strip_prefix(':') {
        Some(port) => Some(SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), port.parse().ok()?)),
        None => text.to_socket_addrs().ok()?.next(),
    }
}
