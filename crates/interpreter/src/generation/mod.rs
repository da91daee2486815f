//! Generations: which spec a status is about.
//!
//! ```text
//! template ---- rendered, with its generation in an annotation ----> member object
//!    ^                                                                    | counts generations of its own
//!    +---- observedGeneration, renumbered <---- reflected status <--------+
//!
//! reported      where a status states generations
//! compare       whether one object's status is about its current spec
//! reflected     what a reflection adds, and how far a member has caught up
//! aggregated    a template's generations under a built-in aggregation, which gives Karmada's results
//! merged        a template's generations under the merge
//! ```
//!
//! An observed generation is compared with the wanted one in three ways, on purpose:
//!
//! | Comparison | Used by | Why |
//! |---|---|---|
//! | `==` | [`is_observed`], [`is_exactly_observed`], [`mismatch`], [`Tracking::Equal`] | A status that is ahead was restored from another life of the object. Karmada's health rules and its scripts for custom resources compare so too |
//! | `>=` | [`Tracking::AtLeast`], core's `generation::has_caught_up` | Karmada aggregates Kubernetes' own kinds so, and the two must not overwrite each other. Counts of pods are as good when the status is ahead |
//! | `<` | [`is_behind`], [`is_left_over`] | Some releases of a kind state no generation, so only an earlier one shows that a status is old |
//!
//! A kind that keeps a generation in a field of its own says so in its facts.

mod aggregated;
mod compare;
mod merged;
mod reflected;
mod reported;

pub(crate) use aggregated::CatchUp;
pub(crate) use compare::{
    Mismatch, NOT_OBSERVED_MESSAGE, NOT_OBSERVED_REASON, is_about_another, is_behind, is_exactly_observed,
    is_left_over, is_observed, mismatch,
};
pub(crate) use merged::{TemplateGenerations, remove_all, set_keeping_type};
pub(crate) use reflected::{Tracking, without_reflected};
pub(crate) use reported::{OBSERVED, OWN, latest, latest_at_top, number, of_object};
