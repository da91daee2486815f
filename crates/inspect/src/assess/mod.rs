//! How a template fares in each cluster, and why any stored result is out of date. `explain`, `status` and `wait` show
//! this in three ways.
//!
//! ```text
//!                +--> from_preview --+--> copy_verdicts ----------+
//! assessor: what |                   '--> diagnosis, staleness ---+--> upkeep: can a stored --> explanation, with
//! may be read?   '--> binding_alone ------------------------------'    verdict be trusted?      its assessment
//! ```
//!
//! `stored` is the short way, for `status`: from the verdicts that a live controller keeps on a binding, and nothing else.

mod assessment;
mod assessor;
mod binding_alone;
mod copy_verdicts;
mod diagnosis;
mod explanation;
mod from_preview;
mod history;
mod items;
mod staleness;
mod stored;
mod upkeep;

#[cfg(test)]
pub(crate) use assessment::Evidence;
pub(crate) use assessment::RenderedFrom;
pub use assessment::{Assessment, ClusterVerdict, EvidenceKind};
pub(crate) use assessor::Assessor;
pub(crate) use explanation::{Basis, ExplainedBinding};
pub use explanation::{CopyStatus, Explanation, RuleInForce, StaleResult, TemplateStatus};
pub(crate) use history::Histories;
pub(crate) use stored::KeptVerdicts;
