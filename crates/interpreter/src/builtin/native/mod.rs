//! Kubernetes' own kinds.

pub(super) mod job;
pub(super) mod load_balancer;
pub(super) mod phase;
pub(super) mod scaling;
pub(super) mod workload;
