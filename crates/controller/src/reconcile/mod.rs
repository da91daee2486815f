//! Carrying out reconciles: `vitals_core::decide` decides, and this reads, evaluates and writes as it asks.
//!
//! ```text
//! reconciler: one task for each job --> io: core's Reader and Writer --+--> read --> pages
//!                                                                      '--> write
//! ```

mod io;
mod pages;
mod read;
mod reconciler;
mod write;

pub(crate) use reconciler::Reconciler;
