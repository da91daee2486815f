//! `vitals completion`: a shell's completion script.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(vitals completion bash)")]
pub(crate) struct CompletionArgs {
    /// The shell to complete in
    shell: Shell,
}

impl CompletionArgs {
    /// Prints the script for a whole command line, whose binary is called `program`.
    pub(crate) fn run(self, mut command: clap::Command, program: &str) -> anyhow::Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, program, &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
