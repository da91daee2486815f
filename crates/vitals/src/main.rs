//! The `vitals` command. `cli` reads the arguments, and each subcommand has a module of its name.
//!
//! ```text
//! cli --> run, agent                      the controller, started by serve
//!     --> inspect                         explain, status, wait and diff, which read a live fleet
//!     --> judge, rules                    verdicts for objects in files, and the list of rules
//!     --> interpret, test                 one operation at a time, run by evaluate
//!     --> lint, import                    rules in files: checked, or translated from another tool's
//!     --> placeholder, crd, completion    fixed text
//! ```
//!
//! The subcommands share `flags`, `input` for reading files, `output` for printing, and `spelling`.

mod agent;
mod cli;
mod completion;
mod crd;
mod evaluate;
mod flags;
mod import;
mod input;
mod inspect;
mod interpret;
mod judge;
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
    // By default mimalloc keeps freed pages for seconds, which adds a tenth to the peak of a small fleet.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    cli::parse().run().unwrap_or_else(|error| {
        output::report(&error);
        ExitCode::FAILURE
    })
}
