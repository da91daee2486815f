//! What a reconcile would come to, for the commands that only read.
//!
//! A preview runs each stage's computing half, and none of the half that stores. It has no memory, so it waits for
//! nothing, and it shows what follows once a held rule is confirmed.

mod prediction;
mod run;
mod template;
mod work;

pub use prediction::{Aggregated, Judged, Prediction, Problem};
pub use run::Preview;
pub use template::DryRun;
