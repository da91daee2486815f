//! The built `vitals` binary, run against a fleet.

use std::{
    env,
    ffi::OsStr,
    ops::Deref,
    path::PathBuf,
    process::Command,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::json;

use crate::{
    fleet::{Fleet, execution_namespace},
    net::{self, Address},
    process::{Process, built},
    proxy::Proxy,
    rbac::{self, Account},
    stack::ADMIN_TOKEN,
    wait::{PATIENCE, eventually_some, retry},
};

/// How every `ServiceAccount` token starts.
const TOKEN_PREFIX: &str = "eyJhbGciOi";

/// `VITALS_BIN`, else the binary that Cargo built beside this one.
pub fn binary() -> PathBuf {
    let given = env::var_os("VITALS_BIN").and_then(|path| std::path::absolute(path).ok());
    given.unwrap_or_else(|| built("vitals"))
}

impl Fleet {
    /// Prepares `vitals run`, with the shipped RBAC. Karmada's grace is cut to a second.
    pub fn vitals(&self) -> Launch<'_> {
        Launch::new(self, "run", "--kubeconfig", self.vitals_account().token())
    }

    /// Prepares `vitals agent` for a member, and gives it the shipped RBAC.
    pub fn agent(&self, cluster: &str) -> Launch<'_> {
        let namespace = execution_namespace(cluster);
        for mut object in rbac::shipped("agent.yaml") {
            object["metadata"]["namespace"] = json!(namespace);
            self.control_plane().apply(&object);
        }
        let account = Account::new(self.control_plane(), &namespace, "vitals-agent");
        account.bind(&format!("vitals-agent-{cluster}"), "vitals-agent");
        let member = self.member(cluster);
        let kubeconfig = member.kubeconfig(&member.proxy().url(), &Account::reader(member, "vitals-agent").token());
        Launch::new(self, "agent", "--karmada-kubeconfig", account.token())
            .flag(&format!("--cluster-name={cluster}"))
            .flag(&format!("--kubeconfig={}", kubeconfig.display()))
    }

    /// Runs a command such as `explain` to its end, as the control plane's administrator, through its proxy.
    pub fn cli(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        Output::of(self.command(binary()).args(arguments).env("KUBECONFIG", self.cli_kubeconfig()))
    }

    /// The kubeconfig of [`Self::cli`], for a command that runs in the background.
    pub fn cli_kubeconfig(&self) -> PathBuf {
        self.control_plane().kubeconfig(&self.control_plane().proxy().url(), ADMIN_TOKEN)
    }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{}: {error}", command.get_program().display()));
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

/// A `vitals` process that is yet to start.
#[must_use]
pub struct Launch<'a> {
    fleet: &'a Fleet,
    command: Command,
    flags: Vec<String>,
    kubeconfig_flag: &'static str,
    token: String,
    metrics: Address,
    probes: Address,
}

impl<'a> Launch<'a> {
    fn new(fleet: &'a Fleet, subcommand: &str, kubeconfig_flag: &'static str, token: String) -> Self {
        let (metrics, probes) = (Address::reserve(), Address::reserve());
        let mut command = fleet.command(binary());
        command.arg(subcommand);
        let flags = vec![
            format!("--metrics-bind-address={metrics}"),
            format!("--health-probe-bind-address={probes}"),
            "--karmada-grace=1s".to_owned(),
        ];
        Self { fleet, command, flags, kubeconfig_flag, token, metrics, probes }.through(fleet.control_plane().proxy())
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
        let flag = format!("{}={}", self.kubeconfig_flag, kubeconfig.display());
        self.flag(&flag)
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Starts it, and does not wait.
    pub fn spawn(mut self) -> Vitals {
        let process = self.fleet.spawn(self.command.args(&self.flags));
        Vitals { process, metrics: self.metrics, probes: self.probes, exit_seen: AtomicBool::new(false) }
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

/// A running `vitals`. Dropping it kills it, and fails the test if it panicked, logged a token or ended unnoticed.
/// A failing test prints the end of its log.
#[must_use = "dropping it kills the process"]
pub struct Vitals {
    process: Process,
    metrics: Address,
    probes: Address,
    exit_seen: AtomicBool,
}

impl Vitals {
    /// The status code of `/healthz` or `/readyz`, or 0 if nothing answers.
    pub fn probe(&self, path: &str) -> u16 {
        net::get(&format!("http://{}{path}", self.probes)).map_or(0, |(code, _)| code)
    }

    /// Waits until `/readyz` passes.
    #[track_caller]
    pub fn wait_until_ready(&self) {
        self.wait_while_running("to be ready", || (self.probe("/readyz") == 200).then_some(()));
    }

    /// Waits until it holds the Lease.
    #[track_caller]
    pub fn wait_until_leading(&self) {
        self.wait_until_ready();
        self.wait_while_running("to lead", || (self.metric("vitals_leader", &[]) > 0.0).then_some(()));
    }

    /// Waits for a log line that contains `text`, and gives it.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        eventually_some(&format!("{text:?} in the log"), || self.log_lines(text).into_iter().next())
    }

    /// The log lines that contain `text`.
    pub fn log_lines(&self, text: &str) -> Vec<String> {
        self.log().lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
    }

    /// Where `/metrics` is served.
    pub fn metrics_address(&self) -> &Address {
        &self.metrics
    }

    /// The text of `/metrics`.
    #[track_caller]
    pub fn metrics(&self) -> String {
        match net::get(&format!("http://{}/metrics", self.metrics)) {
            Ok((200, text)) => text,
            failure => panic!("/metrics: {failure:?}"),
        }
    }

    /// The sum of a metric's series that have these labels, which is 0 if there are none.
    #[track_caller]
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let sample = |line: &str| {
            let (series, value) = line.strip_prefix(name)?.rsplit_once(' ')?;
            let pairs: Vec<_> = series.split(['{', ',', '}']).collect();
            let labelled = labels.iter().all(|(key, value)| pairs.contains(&format!("{key}={value:?}").as_str()));
            (pairs[0].is_empty() && labelled).then(|| value.parse::<f64>().ok())?
        };
        self.metrics().lines().filter_map(sample).sum()
    }

    /// How many statuses, of any kind, have a problem such as `failed` now.
    #[track_caller]
    pub fn problems(&self, problem: &str) -> f64 {
        self.metric("vitals_status_problems", &[("problem", problem)])
    }

    /// Waits for it to end, and gives the exit code, or -1 after a signal.
    #[track_caller]
    pub fn wait_for_exit(&self) -> i32 {
        self.exit_seen.store(true, Ordering::Relaxed);
        self.process.wait().code().unwrap_or(-1)
    }

    /// Ends it with SIGTERM, which must give a clean exit.
    #[track_caller]
    pub fn stop(self) {
        self.signal("TERM");
        assert_eq!(self.wait_for_exit(), 0, "the exit code after SIGTERM");
    }

    #[track_caller]
    fn wait_while_running(&self, what: &str, mut check: impl FnMut() -> Option<()>) {
        retry(PATIENCE, || {
            assert!(self.exit_status().is_none(), "vitals ended while it was expected {what}");
            check().ok_or_else(|| format!("still waiting for vitals {what}"))
        });
    }
}

impl Deref for Vitals {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl Drop for Vitals {
    fn drop(&mut self) {
        let ending = || format!("the log of vitals ({}) ends:\n{}", self.id(), self.last_words());
        if thread::panicking() {
            eprintln!("{}", ending());
        } else {
            assert!(!self.log().contains(TOKEN_PREFIX), "vitals logged a token");
            assert!(!self.log().contains("panicked at"), "vitals panicked; {}", ending());
            assert!(
                self.exit_seen.load(Ordering::Relaxed) || self.exit_status().is_none(),
                "vitals died; {}",
                ending()
            );
        }
    }
}
