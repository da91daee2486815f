//! The command line: one variant, and one module, a subcommand.

use std::{env, path::Path, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};

/// The file name under which kubectl finds the plugin.
pub(crate) const PLUGIN: &str = "kubectl-vitals";

/// Keeps health and status true across a Karmada fleet.
#[derive(Parser)]
#[command(name = "vitals", version, max_term_width = 120)]
pub(crate) enum Command {
    Run(crate::run::Args),
    Agent(crate::agent::Args),
    Explain(crate::inspect::explain::Args),
    Status(crate::inspect::status::Args),
    Wait(crate::inspect::wait::Args),
    Diff(crate::inspect::diff::Args),
    Judge(crate::judge::Args),
    Interpret(crate::interpret::Args),
    Test(crate::test::Args),
    Lint(crate::lint::LintArgs),
    Rules(crate::rules::Args),
    Import(crate::import::ImportArgs),
    Placeholder(crate::placeholder::Args),
    Crd(crate::crd::Args),
    Completion(crate::completion::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => Ok(args.run()),
            Self::Agent(args) => Ok(args.run()),
            Self::Explain(args) => args.run(),
            Self::Status(args) => args.run(),
            Self::Wait(args) => Ok(args.run()),
            Self::Diff(args) => Ok(args.run()),
            Self::Judge(args) => Ok(args.run()),
            Self::Interpret(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Lint(args) => args.run(),
            Self::Rules(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Placeholder(args) => args.run(),
            Self::Crd(args) => args.run(),
            Self::Completion(args) => args.run(),
        }
    }
}

/// Reads the process's arguments, or exits with usage.
pub(crate) fn parse() -> Command {
    let mut command = Command::command().bin_name(if is_plugin() { "kubectl vitals" } else { "vitals" });
    Command::from_arg_matches(&command.get_matches_mut()).unwrap_or_else(|error| error.format(&mut command).exit())
}

/// Whether the binary was started under the plugin's name.
pub(crate) fn is_plugin() -> bool {
    env::args_os().next().is_some_and(|path| Path::new(&path).file_stem().is_some_and(|name| name == PLUGIN))
}
