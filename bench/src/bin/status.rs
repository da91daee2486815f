//! `make bench-status`: finding the few broken templates of a fleet on real API servers, against kubectl's plain list of
//! its bindings.

#![expect(clippy::expect_used, reason = "a panic is how a benchmark fails")]

use std::{
    process::Command,
    time::{Duration, Instant},
};

use clap::Parser;
use serde_json::{Value, json};
use vitals_bench::median;
use vitals_e2e::{CERTIFICATE, Checks, Fleet, Output, Policy, Propagation, RunVitals, binary, eventually_within, tool};

const BROKEN: usize = 10;
const ROUNDS: usize = 7;
const FIRST_SWEEP: Duration = Duration::from_mins(30);

#[derive(Parser)]
struct Size {
    /// Templates, each in two members.
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(12..))]
    bindings: u32,
}

fn main() {
    let bindings = Size::parse().bindings as usize;
    vitals_bench::print_setting("etcd, three API servers and `vitals run`");
    let fleet = Fleet::lease();
    fleet.install_policies();
    let broken = fleet.propagate(&CERTIFICATE.named("broken"), [ready("True", "Issued"), ready("False", "Expired")]);
    let sound = fleet.propagate(&CERTIFICATE.named("sound"), [ready("True", "Issued"), ready("True", "Issued")]);
    // Copying begins by reading all of etcd in one reply, so the many come last.
    fleet.copy(&broken, BROKEN - 1);
    fleet.copy(&sound, bindings - BROKEN - 1);
    let policy = fleet.enact(Policy::for_everything("everything"));
    let vitals = fleet.vitals().replacing_both().start();
    eventually_within(FIRST_SWEEP, "the first sweep", || !policy.events("Reevaluated").is_empty());
    fleet.assert_at_rest();

    // Both go straight to the API server, past the tests' proxy.
    let kubeconfig = fleet.control_plane().admin_kubeconfig();
    println!("\n{BROKEN} broken templates among {bindings}");
    println!("  {:>30}{:>42}", "vitals status -A --unhealthy", "kubectl get resourcebindings -A -o json");
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let mut status = fleet.command(binary());
        let (by_vitals, table) = timed(status.args(["status", "-A", "--unhealthy"]).env("KUBECONFIG", &kubeconfig));
        assert!(table.lines().count() == BROKEN + 1 && table.matches("/broken").count() == BROKEN, "{table}");

        let mut get = fleet.command(tool("kubectl"));
        get.args(["get", "resourcebindings", "-A", "-o", "json"]).env("KUBECONFIG", &kubeconfig);
        let (by_kubectl, list) = timed(get.env("HOME", kubeconfig.with_extension("home")));
        let list: Value = serde_json::from_str(&list).expect("JSON from kubectl");
        assert_eq!(list["items"].as_array().map(Vec::len), Some(bindings));

        println!("  {by_vitals:>30.2?}{by_kubectl:>42.2?}");
        ratios.push(by_vitals.div_duration_f64(by_kubectl));
    }
    println!("  Vitals / kubectl, median: {:.2}", median(ratios));
    vitals.stop();
}

fn ready(status: &str, reason: &str) -> Value {
    json!({"conditions": [{
        "type": "Ready",
        "status": status,
        "reason": reason,
        "observedGeneration": 1,
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }]})
}

/// How long a command takes, and what it prints.
fn timed(command: &mut Command) -> (Duration, String) {
    let started = Instant::now();
    let output = Output::of(command);
    assert_eq!(output.code, 0, "{}", output.stderr);
    (started.elapsed(), output.stdout)
}
