//! `vitals judge`: verdicts, and a merged status, for objects that come from files.
//!
//! ```text
//!                     +--> kinds: a preview with its rule --> a verdict, which pods may yet change --+
//! command: an object -+                                                                              +--> report
//!                     '--> core's Intake: what may give another object its cause --------------------'
//! ```
//!
//! No object is kept, so memory follows their number and not their size. A template's `copies` are the exception.

mod command;
mod copies;
mod given;
mod kinds;
mod report;

pub use command::Judge;
pub use given::cluster_of_copy;
pub use report::{JudgeReport, ObjectVerdict};
