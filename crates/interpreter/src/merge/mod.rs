//! One status for a template, from which its readers learn the state of its worst copy.

use serde_json::Value;
use vitals_core::{Kind, Operation, Standing, StatusItem, schema::Schema};

use crate::{Call, builtin};

/// What a template's status is merged from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Merging<'a> {
    /// The template, with its stored status.
    pub template: &'a Value,
    /// One for every scheduled cluster, with the status that its Work reflects.
    pub items: &'a [StatusItem],
    /// One for each item.
    pub standings: &'a [Standing],
    /// The kind's schema, if it is a custom resource.
    pub schema: Option<&'a Schema>,
    /// Whether the replicas are divided among the clusters. If not, each runs them all.
    pub divided: bool,
    /// Whether Karmada's `bindingStatus` still runs.
    pub beside_karmada: bool,
}

impl<'a> Merging<'a> {
    /// These copies of a template that has no schema, whose replicas are not divided, with Karmada out of the way.
    /// Set the other fields where that is not so.
    pub fn new(template: &'a Value, items: &'a [StatusItem], standings: &'a [Standing]) -> Self {
        Self { template, items, standings, schema: None, divided: false, beside_karmada: false }
    }
}

/// The template's new status; null for none.
pub fn merge(merging: &Merging<'_>, call: &mut Call) -> Value {
    let copies = merging.standings.iter().zip(merging.items);
    let staying = copies.filter(|(standing, _)| !call.outlook.leaving.contains(&standing.cluster));
    let worst = staying.min_by_key(|(standing, _)| (standing.verdict.state, &standing.cluster));
    let status = worst.and_then(|(_, item)| item.status.clone()).unwrap_or_default();
    merging.schema.map_or_else(|| status.clone(), |schema| schema.stored_status(&status))
}

/// Whether the status of this kind's templates is Vitals' to write.
pub fn merges(kind: &Kind, beside_karmada: bool) -> bool {
    let owned = matches!(
        (kind.group(), kind.name()),
        ("", "Namespace" | "ResourceQuota") | ("apiextensions.k8s.io" | "apiregistration.k8s.io", _)
    ) || kind.group().ends_with(".karmada.io");
    let undone = || builtin::find(kind).is_some_and(|rules| rules.performs(Operation::AggregateStatus));
    !(owned || beside_karmada && undone())
}
