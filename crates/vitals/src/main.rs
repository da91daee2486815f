//! The `vitals` command.

mod cli;
mod completion;
mod output;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::parse().run().unwrap_or_else(|error| {
        output::report(&error);
        ExitCode::FAILURE
    })
}
