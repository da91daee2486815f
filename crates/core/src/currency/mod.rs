//! Whether a copy is the current one, where no generation says so.
//!
//! ```text
//! template --is_rendered_from--> Work --Outline, then Comparison--> member object
//! ```
//!
//! Karmada annotates each manifest, and so each member object, with the generation of the template that it was
//! rendered from. That is not always enough. Some kinds have no generation, Karmada v1.10 writes none, and a Work is
//! rendered again from the same generation when its replicas, its overrides or the template's labels change. These
//! modules compare the contents instead.

mod compare;
mod lag;
mod member;
mod outline;
mod overrides;
mod replicas;
mod template;
#[cfg(test)]
mod tests;
mod users_metadata;

pub(crate) use lag::Past;
pub(crate) use member::MemberAndWork;
pub(crate) use outline::Outline;
pub(crate) use overrides::Overrides;
pub(crate) use replicas::replicas_field;
pub(crate) use template::{AllowedDifferences, first_manifest, has_metadata_of, is_rendered_from};
pub(crate) use users_metadata::users_metadata_digest;
