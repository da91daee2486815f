//! `vitals status`: many templates, each in brief.

mod command;
mod selection;

pub use command::{BindingSummary, status};
pub use selection::Selection;
