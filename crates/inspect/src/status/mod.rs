//! `vitals status`: many templates, each in brief.
//!
//! ```text
//! command: list, or watch --> selection: which bindings --> survey: by stored verdicts, or by a preview --> summary
//! ```

mod command;
mod selection;
mod summary;
mod survey;
mod watched;

pub use command::{status, watch};
pub use selection::{Detail, Selection};
pub use summary::{BindingSummary, StatusReport, StoredResults};
