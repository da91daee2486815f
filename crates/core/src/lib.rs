//! Karmada's objects as Vitals reads them, and every decision about their status as a function of values.
//!
//! ```text
//! member object --reflect, judge--> Work --collect--> binding --aggregate--> template
//! ```
//!
//! A *template* is the object that a user gives to Karmada, and its *copy* in a member cluster is a member object.
//! Nothing here does I/O, reads a clock or runs a rule: the caller does those, so the controller, the commands and the
//! simulation all run the same decisions. Start reading at [`decide`].
//!
//! | Layer | Where | What |
//! |---|---|---|
//! | Decisions | [`decide`] | What each of the three stages stores, and when |
//! | | [`rollout`], [`record`] | What a change of rule sweeps or holds, and what a restart must remember of that |
//! | | [`rules`], [`evaluation`], [`notice`] | What a decision knows of the rules, asks of them, and tells the user |
//! | Karmada's objects | [`Work`], [`Binding`] | Each with the [`Verdict`]s that its conditions store |
//! | Questions about one object | [`outage`] | Why a copy is not sound, and when that is a failure |
//! | | `currency` | Whether a copy is the one that its template asks for |
//! | | [`markers`], [`revision`] | Which application it belongs to, and which generation and images it has |
//! | | [`settle`], [`schema`] | Which fields of a status move by themselves, and which the API server keeps |
//! | Kubernetes' formats | [`condition`], [`annotations`], [`generation`], [`managed_fields`], [`json`] | Reading and comparing them |

pub mod annotations;
mod binding;
pub mod condition;
mod currency;
pub mod decide;
pub mod evaluation;
pub mod generation;
mod health_rule;
mod item;
pub mod json;
mod kind;
pub mod managed_fields;
pub mod markers;
pub mod mass_failover;
pub mod notice;
mod object;
mod operation;
pub mod outage;
mod placement_state;
pub mod record;
pub mod revision;
pub mod rollout;
pub mod rules;
pub mod schema;
mod settings;
pub mod settle;
pub mod text;
mod verdict;
mod verdict_conditions;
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
