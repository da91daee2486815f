//! The commands that need no cluster, driven through the built binary.
#![cfg(test)]

mod cases;
mod departures;
mod desk;
mod files;
mod interpret;
mod lint;
mod rules;
mod shell;
