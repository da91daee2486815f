//! The command line: each subcommand is a variant here, and has a module of its own.

use std::{env, path::Path, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};

/// The file name under which kubectl finds the plugin.
const PLUGIN: &str = "kubectl-vitals";

/// Keeps health and status true across a Karmada fleet.
#[derive(Parser)]
#[command(name = "vitals", version, max_term_width = 120)]
pub(crate) enum Command {
    Run(crate::run::RunArgs),
    Agent(crate::agent::AgentArgs),
    Explain(crate::inspect::ExplainArgs),
    Status(crate::inspect::StatusArgs),
    Wait(crate::inspect::WaitArgs),
    Diff(crate::inspect::DiffArgs),
    Judge(crate::judge::JudgeArgs),
    Interpret(crate::interpret::InterpretArgs),
    Test(crate::test::TestArgs),
    Lint(crate::lint::LintArgs),
    Rules(crate::rules::RulesArgs),
    Import(crate::import::ImportArgs),
    Placeholder(crate::placeholder::PlaceholderArgs),
    Crd(crate::crd::CrdArgs),
    Completion(crate::completion::CompletionArgs),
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
            Self::Completion(args) => args.run(Self::command(), if is_plugin() { PLUGIN } else { "vitals" }),
        }
    }
}

/// Reads the process's arguments, or exits with usage.
pub(crate) fn parse() -> Command {
    let mut command = Command::command().bin_name(if is_plugin() { "kubectl vitals" } else { "vitals" });
    let matches = command.get_matches_mut();
    Command::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut command).exit())
}

/// Whether the binary was started under the plugin's name.
fn is_plugin() -> bool {
    let Some(program) = env::args_os().next() else { return false };
    Path::new(&program).file_stem().is_some_and(|name| name == PLUGIN)
}
