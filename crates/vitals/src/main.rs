//! The `vitals` command.

mod agent;
mod cli;
mod completion;
mod control_plane;
mod crd;
mod evaluate;
mod import;
mod input;
mod inspect;
mod interpret;
mod judge;
mod limits;
mod lint;
mod output;
mod placeholder;
mod rules;
mod run;
mod serve;
mod spelling;
mod test;

use std::process::ExitCode;

/// Every evaluation builds and drops a tree of small values, which is the slow case of the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::parse().run().unwrap_or_else(|error| {
        output::report(&error);
        ExitCode::FAILURE
    })
}
