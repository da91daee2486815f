//! `vitals diff`: what an edit of the rules would do to the live fleet.
//!
//! ```text
//! apply: the configuration --> edit: what each kind would --> preview --> builder: adds up --> report
//!        after the edit              be evaluated for again                one kind's results
//! ```

mod apply;
mod builder;
mod command;
mod edit;
mod ineffective;
mod object;
mod report;

pub use command::{ProposedEdit, diff, diff_in_memory};
pub use edit::Registries;
pub use report::{
    CopyChange, CountedFinding, Delta, Diff, HealthTransition, HeldEdit, KindDiff, ObjectChange, RuleChange,
    VerdictChange,
};
