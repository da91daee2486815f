//! A `StatusPolicy`: the kinds that Vitals takes on, and how it judges them.
//!
//! ```text
//! spec, target --> status_policy: one policy, parsed --> coverage: what all the policies ask for one kind
//!                    |                      |
//!                  health_rule, check     report, conditions, status: what Vitals writes back
//!                    |         |
//!                  argo_cd    cel
//! ```
//!
//! The CRD is generated from `spec` and `status`, by `crd`. A new setting is a field of `Spec` and of `Settings`, both in
//! `spec`, and of `Coverage`; `make crds` then updates the CRD that is shipped.

mod argo_cd;
mod cel;
mod check;
mod conditions;
mod coverage;
mod crd;
mod field_error;
mod health_rule;
mod report;
mod spec;
mod status;
mod status_policy;
mod target;

pub use self::{
    check::Check,
    coverage::Coverage,
    report::{HeldChange, PolicyReport},
    status_policy::Policy,
    target::Target,
};
