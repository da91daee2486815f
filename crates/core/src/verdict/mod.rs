//! How an object fares, in more detail than Karmada's health can say.
//!
//! ```text
//! State --and why--> Verdict --in one cluster--> CopyVerdict --in all of them--> TemplateVerdicts
//! ```

mod copy;
mod object;
mod state;

pub use copy::{CopyVerdict, TemplateVerdicts};
pub use object::Verdict;
pub use state::State;
