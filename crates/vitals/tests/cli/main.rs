//! The commands that need no cluster, driven through the built binary.
#![cfg(test)]

mod builtin;
mod cases;
mod departures;
mod desk;
mod dumps;
mod files;
mod import;
mod import_places;
mod interpret;
mod judge;
mod lifecycles;
mod lint;
mod policies;
mod rules;
mod shell;
