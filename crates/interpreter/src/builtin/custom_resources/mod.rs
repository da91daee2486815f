//! The custom resources that Karmada has rules for, in every version that their projects serve.

pub(super) mod flink;
pub(super) mod flux;
pub(super) mod kruise;
pub(super) mod kruise_job;
pub(super) mod kubeflow;
pub(super) mod kyverno;
pub(super) mod notebook;
pub(super) mod ray;
pub(super) mod ray_job;
pub(super) mod spark;
pub(super) mod volcano;
pub(super) mod workflow;
