//! What `run` and `agent` share: the flags of a long-running controller, spelt as Karmada spells them.

mod logging;

use std::{
    net::{Ipv6Addr, SocketAddr, ToSocketAddrs},
    process::ExitCode,
    time::Duration,
};

use clap::{ArgAction, error::ErrorKind};
use vitals_client::Kubeconfig;
use vitals_controller::{Election, Options, Replace, Role};

use crate::flags::{
    ScriptLimits,
    parse::{boolean, count, duration},
};

/// The settings in which the two commands differ.
pub(crate) struct Placement {
    pub(crate) control_plane: Kubeconfig,
    pub(crate) role: Role,
    pub(crate) replace: Replace,
    pub(crate) namespace: String,
    pub(crate) name: String,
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
    #[arg(long, value_name = "ADDRESS", value_parser = listener, default_value = ":8080")]
    metrics_bind_address: Listener,
    /// Where to serve /healthz and /readyz; 0 for nowhere
    #[arg(long, value_name = "ADDRESS", value_parser = listener, default_value = ":10357")]
    health_probe_bind_address: Listener,
    #[command(flatten)]
    logging: logging::Flags,
    #[command(flatten)]
    election: ElectionFlags,
    #[command(flatten)]
    limits: ScriptLimits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Leader election")]
struct ElectionFlags {
    /// Write only while holding a Lease, so that several replicas can run
    #[arg(long = "leader-elect", value_name = "BOOL", value_parser = boolean, default_value = "true")]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    enabled: bool,
    /// How long a standby waits before it takes a Lease that is not renewed
    #[arg(long = "leader-elect-lease-duration", value_name = "DURATION", value_parser = duration, default_value = "15s")]
    lease_duration: Duration,
    /// How long the leader goes on writing without a renewal
    #[arg(long = "leader-elect-renew-deadline", value_name = "DURATION", value_parser = duration, default_value = "10s")]
    renew_deadline: Duration,
    /// The pause between attempts to take or renew the Lease
    #[arg(long = "leader-elect-retry-period", value_name = "DURATION", value_parser = duration, default_value = "2s")]
    retry_period: Duration,
}

#[derive(Clone, Copy)]
struct Listener(Option<SocketAddr>);

impl ServeFlags {
    /// Runs the controller until it is stopped. A fatal error is a log line like any other, in the chosen format.
    pub(crate) fn run(self, Placement { control_plane, role, replace, namespace, name }: Placement) -> ExitCode {
        let ElectionFlags { enabled, lease_duration, renew_deadline, retry_period } = self.election;
        if enabled
            && !(Duration::ZERO < retry_period && retry_period < renew_deadline && renew_deadline < lease_duration)
        {
            let message = "--leader-elect-retry-period must be above zero and below --leader-elect-renew-deadline, \
                           and that below --leader-elect-lease-duration\n";
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        self.logging.install();
        let options = Options {
            control_plane,
            role,
            replace,
            grace: self.karmada_grace,
            concurrency: self.concurrent_syncs as usize,
            qps: Some(self.kube_api_qps).filter(|qps| *qps > 0.0),
            limits: self.limits.limits(),
            namespace,
            name,
            election: enabled.then_some(Election { lease_duration, renew_deadline, retry_period }),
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

fn rate(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|rate| (0.0..f64::INFINITY).contains(rate))
        .ok_or_else(|| "expected a number, 0 or more".into())
}

fn listener(text: &str) -> Result<Listener, String> {
    if text == "0" {
        return Ok(Listener(None));
    }
    let address = match text.strip_prefix(':') {
        Some(port) => port.parse().ok().map(|port: u16| (Ipv6Addr::UNSPECIFIED, port).into()),
        None => text.to_socket_addrs().ok().and_then(|mut found| found.next()),
    };
    address.map(|address| Listener(Some(address))).ok_or_else(|| "expected :PORT, HOST:PORT or 0".into())
}
