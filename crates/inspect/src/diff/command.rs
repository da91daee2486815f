//! The steps of a diff.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{Kind, Settings, mass_failover::Threshold};

use super::{
    apply::apply,
    builder::KindDiffBuilder,
    edit::{KindEdit, Registries},
    ineffective,
    report::{Diff, KindDiff},
};
use crate::{
    InMemoryFleet, Inspection, OnRecord, SpeltName, advice,
    preview::{LivePreview, Plans, PreviewOutcome, ReconcileUnit},
    read::{
        bindings, clusters,
        configuration::{self, Configuration},
        connection::Connection,
        discovery,
        pods::WaitStart,
        record, works,
    },
};

/// An edit of customizations, webhook configurations and policies.
pub struct ProposedEdit {
    /// The objects to delete. That is done first.
    pub deleted: Vec<SpeltName>,
    /// The objects to create, or to put in place of those of the same names.
    pub applied: Vec<Value>,
}

/// Predicts the sweeps that would follow an edit. `threshold` is the controller's, for holding a change of rule.
pub fn diff(inspection: &Inspection<'_>, proposed: &ProposedEdit, threshold: Option<Threshold>) -> Result<Diff, Error> {
    Connection::run(inspection, async |connection| {
        let live = configuration::read(&connection.client, |warning| connection.warn(warning)).await?;
        let edited = edited_configuration(connection, live.clone(), proposed).await?;
        let registries = Registries { before: live.registry(), after: edited.registry() };
        let on_record = record::read(connection).await;

        let bindings = bindings::all(connection).await?;
        let listed = works::all(connection).await.map_err(|error| connection.read_error(&error))?;
        let mut units = ReconcileUnit::all(bindings, listed.works);
        let in_use: BTreeSet<Kind> = units.iter().flat_map(ReconcileUnit::kinds).cloned().collect();
        for object in &proposed.applied {
            for warning in ineffective::warnings(object, &live, &registries.after, &in_use) {
                connection.warn(&warning);
            }
        }

        let edits = edits_by_kind(&in_use, &registries, &on_record);
        for edit in edits.iter().filter(|edit| edit.changes_policy()) {
            for shortfall in advice::policy_shortfalls(&edit.after, &edit.settings) {
                connection.warn(&shortfall);
            }
        }
        let plans = plans_for(&edits, &on_record);
        units.retain(|unit| unit.kinds().any(|kind| plans.by_kind.contains_key(kind)));

        let wait_start = WaitStart::AsReported;
        let preview = LivePreview { connection, plans: &plans, units: &units, whole_works: &listed.whole, wait_start };
        let kinds = add_up(&preview, &edits, threshold).await;
        for kind in &kinds {
            warn_if_hold_is_uncertain(connection, kind);
        }
        Ok(Diff { kinds })
    })
}

/// What [`diff`] would say of a fleet that is given in memory. `None` if the edit leaves the fleet's kind alone.
pub fn diff_in_memory(
    fleet: InMemoryFleet<'_>,
    registries: &Registries,
    on_record: &OnRecord,
    threshold: Option<Threshold>,
) -> Option<KindDiff> {
    let edit = KindEdit::of(fleet.kind, registries, on_record)?;
    let mut builder = KindDiffBuilder::new(&edit, None);
    fleet.preview(&plans_for([&edit], on_record), |outcome| builder.add(outcome));
    Some(builder.finish(threshold))
}

async fn edited_configuration(
    connection: &Connection<'_>,
    mut configuration: Configuration,
    proposed: &ProposedEdit,
) -> Result<Configuration, Error> {
    for SpeltName { kind, name, .. } in &proposed.deleted {
        let resources = discovery::resolve(connection, kind).await?;
        let mut meant_kinds = resources.iter().map(|resource| resource.kind.name());
        let Some(found_kind) = meant_kinds.find(|meant| configuration.get(meant, name).is_some()) else {
            return Err(Error::new(format!(
                "{kind}/{name} is no policy, customization or webhook configuration in force"
            )));
        };
        configuration.remove(found_kind, name);
    }
    for object in &proposed.applied {
        apply(&mut configuration, object);
    }
    Ok(configuration)
}

/// The kinds that the edit bears on, in order. One that a customization targets counts even if it is not `in_use`.
fn edits_by_kind(in_use: &BTreeSet<Kind>, registries: &Registries, on_record: &OnRecord) -> Vec<KindEdit> {
    let mut kinds: BTreeSet<&Kind> = in_use.iter().collect();
    for registry in [&registries.before, &registries.after] {
        kinds.extend(registry.customizations().map(|customization| &customization.target));
    }
    kinds.into_iter().filter_map(|kind| KindEdit::of(kind, registries, on_record)).collect()
}

fn plans_for<'a>(edits: impl IntoIterator<Item = &'a KindEdit>, on_record: &OnRecord) -> Plans {
    let by_kind: BTreeMap<_, _> = edits.into_iter().map(|edit| (edit.kind().clone(), edit.plan())).collect();
    Plans { settings: on_record.settings.clone(), by_kind }
}

async fn add_up(preview: &LivePreview<'_>, edits: &[KindEdit], threshold: Option<Threshold>) -> Vec<KindDiff> {
    let counted_clusters = clusters_that_a_hold_counts(preview.connection, &preview.plans.settings).await;
    let mut builders: Vec<_> = edits.iter().map(|edit| KindDiffBuilder::new(edit, counted_clusters.as_ref())).collect();
    let add_to_each = |outcome: &PreviewOutcome<'_>| {
        for builder in &mut builders {
            builder.add(outcome);
        }
    };
    preview.run(add_to_each).await;
    builders.into_iter().map(|builder| builder.finish(threshold)).collect()
}

/// Beside Karmada, a hold covers only the members that the leader watches. `None` stands for all.
async fn clusters_that_a_hold_counts(connection: &Connection<'_>, settings: &Settings) -> Option<HashSet<Arc<str>>> {
    if !settings.is_beside_karmada() || settings.cluster_selector.is_empty() {
        return None;
    }
    clusters::selected(&connection.client, &settings.cluster_selector).await.ok()
}

fn warn_if_hold_is_uncertain(connection: &Connection<'_>, diff: &KindDiff) {
    if let Some(count) = diff.may_be_held {
        connection.warn(&format!(
            "cannot tell whether Vitals would hold this edit of {}: that depends on {} placements that cannot be \
             judged from here, or not yet",
            diff.kind, count.unknown,
        ));
    }
}
