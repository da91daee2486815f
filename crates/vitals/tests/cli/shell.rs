//! The binary among other programs: its version, completions, its name as a plugin, and pipes.

use std::{io, os::unix::fs::symlink, process::Command};

use crate::desk::{BINARY, Desk};

#[test]
fn the_version_is_the_packages() {
    assert_eq!(Desk::new().run("--version").success(), concat!("vitals ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn each_shell_completes_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Desk::new().run(&format!("completion {shell}")).success().contains("observed-file"), "{shell}");
    }
}

#[test]
fn under_the_plugins_name_usage_says_kubectl_vitals() {
    let desk = Desk::new();
    let plugin = desk.path().join("kubectl-vitals");
    symlink(BINARY, &plugin).unwrap();
    let help = String::from_utf8(Command::new(plugin).args(["lint", "--help"]).output().unwrap().stdout).unwrap();
    assert!(help.contains("Usage: kubectl vitals lint"), "{help}");
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_failure() {
    let desk = Desk::new().with("case.yaml", "operation: Unknown");
    for (arguments, code) in [(["completion", "bash"], 0), (["test", "case.yaml"], 1)] {
        let (_, closed) = io::pipe().unwrap();
        let output = Command::new(BINARY).args(arguments).current_dir(desk.path()).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), Vec::new()));
    }
}
