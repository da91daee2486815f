//! Checks against material from other projects, which lies in the folder that `SHARED` names. `make conformance` runs
//! them.

#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a panic is how a test fails")]

mod builtin;
mod cases;
mod convention;
mod crds;
mod imports;
mod merge;
mod statuses;

use std::{env, path::PathBuf};

/// A file or folder of the outside material.
fn shared(path: &str) -> PathBuf {
    PathBuf::from(env::var_os("SHARED").expect("SHARED must name the folder that has crds/")).join(path)
}
