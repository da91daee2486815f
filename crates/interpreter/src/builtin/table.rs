//! Every kind that has built-in rules.

use vitals_core::Kind;

use super::{custom_resources, native, rules::Builtin};

const FAMILIES: &[&[Builtin]] = &[
    native::workload::KINDS,
    native::load_balancer::KINDS,
    native::job::KINDS,
    native::phase::KINDS,
    native::scaling::KINDS,
    custom_resources::flink::KINDS,
    custom_resources::flux::KINDS,
    custom_resources::kruise::KINDS,
    custom_resources::kruise_job::KINDS,
    custom_resources::kubeflow::KINDS,
    custom_resources::kyverno::KINDS,
    custom_resources::notebook::KINDS,
    custom_resources::ray::KINDS,
    custom_resources::ray_job::KINDS,
    custom_resources::spark::KINDS,
    custom_resources::volcano::KINDS,
    custom_resources::workflow::KINDS,
];

pub(super) fn all() -> impl Iterator<Item = &'static Builtin> {
    FAMILIES.iter().copied().flatten()
}

/// The rules for this very version of a kind.
pub(crate) fn find(kind: &Kind) -> Option<&'static Builtin> {
    all().find(|rules| rules.kind == kind.name() && rules.api_version == kind.api_version())
}

pub(crate) fn kinds() -> impl Iterator<Item = Kind> {
    all().map(|rules| Kind::new(rules.api_version, rules.kind))
}
