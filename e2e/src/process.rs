//! Child processes that cannot outlive this one.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use parking_lot::Mutex;

use crate::{usage::Usage, wait::eventually_some};

/// `GOGC` for etcd and the API servers, unless the environment sets that. They take most of the tests' CPU, and with Go's
/// default much of that is collection.
pub(crate) fn garbage_percent() -> String {
    env::var("GOGC").unwrap_or_else(|_| "500".into())
}

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("e2e/ has a parent")
}

/// Finds a program in `KUBEBUILDER_ASSETS` or on `PATH`.
pub fn tool(name: &str) -> PathBuf {
    let lists = ["KUBEBUILDER_ASSETS", "PATH"].map(|variable| env::var_os(variable).unwrap_or_default());
    let found = lists.iter().flat_map(env::split_paths).map(|folder| folder.join(name)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{name} is not in KUBEBUILDER_ASSETS or on PATH; `make e2e` provides it"))
}

/// Finds a program of this workspace, which Cargo has built with the profile of the running one.
pub fn built(name: &str) -> PathBuf {
    let running = env::current_exe().expect("the path of this program");
    // A test program lies one folder deeper than the binaries do.
    let found = running.ancestors().skip(1).take(2).map(|folder| folder.join(name)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{name} is not built; `make e2e` builds it first"))
}

/// A temporary folder and a process group, both of which go when this is dropped or this process dies, however it dies.
///
/// The group's leader is a shell that waits for a pipe from this process to close, and then kills the group. A second
/// shell, outside the group, waits for the first in the same way and removes the folder.
pub struct Sandbox {
    folder: PathBuf,
    leader: Child,
    janitor: Child,
    files: AtomicUsize,
}

impl Sandbox {
    /// Makes the folder and starts both shells.
    #[expect(clippy::new_without_default, reason = "a default should not start processes")]
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("vitals-fleet-").tempdir().expect("a temporary folder").keep();
        let watcher = |action: &str, input: Stdio| {
            let mut shell = Command::new("sh");
            shell.arg("-c").arg(format!("read -r _; {action}")).arg("sh").arg(&folder).process_group(0);
            shell.stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("sh")
        };
        let mut leader = watcher("kill -s KILL 0", Stdio::piped());
        let janitor = watcher(r#"rm -rf "$1""#, leader.stdout.take().expect("a pipe").into());
        Self { folder, leader, janitor, files: AtomicUsize::new(0) }
    }

    /// Writes a new file whose name ends in `name`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(format!("{}-{name}", self.files.fetch_add(1, Ordering::Relaxed)));
        fs::write(&path, content).unwrap_or_else(|error| panic!("writing {}: {error}", path.display()));
        path
    }

    /// The environment is emptied, so that nothing finds the user's own kubeconfig or HTTP proxy.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.folder).env("PATH", env::var_os("PATH").unwrap_or_default());
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.process_group(self.leader.id().cast_signed());
        command
    }

    /// Starts a [`Self::command`] in the background, and collects its output.
    pub fn spawn(&self, command: &mut Command) -> Process {
        let log = self.write("output.log", "");
        let output = || File::options().append(true).open(&log).expect("the log file");
        let child = command.stdout(output()).stderr(output()).spawn();
        let child = child.unwrap_or_else(|error| panic!("starting {}: {error}", command.get_program().display()));
        Process { child: Mutex::new(child), log }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Waiting closes the leader's input first.
        self.leader.wait().ok();
        self.janitor.wait().ok();
    }
}

/// A running program, killed when this is dropped.
pub struct Process {
    child: Mutex<Child>,
    log: PathBuf,
}

impl Process {
    /// The process ID.
    pub fn id(&self) -> u32 {
        self.child.lock().id()
    }

    /// Its standard output and error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// The end of the log, for a failure message.
    pub fn last_words(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(60)..].join("\n")
    }

    /// What it takes from the machine now.
    pub fn usage(&self) -> Usage {
        Usage::of(self.id())
    }

    /// Sends a signal, such as `TERM`, `KILL`, `STOP` or `CONT`.
    pub fn signal(&self, name: &str) {
        assert!(self.exit_status().is_none(), "the process has already ended:\n{}", self.last_words());
        let sent = Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", self.id())).status();
        assert!(sent.is_ok_and(|status| status.success()), "could not send SIG{name}");
    }

    /// How it ended, if it has.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().expect("the state of a child process")
    }

    /// Waits for it to end.
    #[track_caller]
    pub fn wait(&self) -> ExitStatus {
        eventually_some("the process to end", || self.exit_status())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut();
        child.kill().ok();
        child.wait().ok();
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
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
