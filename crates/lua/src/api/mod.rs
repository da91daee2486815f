//! The Kubernetes and Karmada types that scripts build, read as Karmada reads them.

mod decode;
pub(crate) mod dependency;
mod label;
pub(crate) mod pod;
mod types;

pub(crate) use types::{COMPONENT, REQUIREMENTS};
