//! Karmada's objects as Vitals reads them, and the pure decisions about their status.
//!
//! ```text
//! member object --reflect, health--> Work --collect--> binding --aggregate--> template
//! ```
//!
//! Nothing here does I/O or reads a clock.

pub mod annotations;
mod binding;
pub mod condition;
mod currency;
pub mod decide;
pub mod evaluation;
mod health_rule;
mod healthy;
mod item;
pub mod json;
mod kind;
mod managed_fields;
pub mod mass_failover;
pub mod notice;
mod object;
mod operation;
pub mod outage;
mod placement_state;
pub mod record;
pub mod rollout;
pub mod rules;
pub mod schema;
mod settings;
pub mod settle;
pub mod text;
mod verdict;
mod work;

pub use binding::{Binding, BindingScope, ClusterHealth, Collected, Share};
pub use health_rule::{RuleId, RuleSource};
pub use item::{Health, StatusItem};
pub use kind::Kind;
pub use object::{InvolvedObject, Name, Reference, Version};
pub use operation::Operation;
pub use placement_state::PlacementState;
pub use settings::Settings;
pub use verdict::{CopyVerdict, State, TemplateVerdicts, Verdict};
pub use work::{Applied, ManifestStatus, Work, execution_namespace};
