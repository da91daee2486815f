//! The `vitals` command.

mod agent;
mod cli;
mod completion;
mod control_plane;
mod evaluate;
mod input;
mod inspect;
mod interpret;
mod limits;
mod lint;
mod output;
mod rules;
mod run;
mod serve;
mod spelling;
mod test;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::parse().run().unwrap_or_else(|error| {
        output::report(&error);
        ExitCode::FAILURE
    })
}
