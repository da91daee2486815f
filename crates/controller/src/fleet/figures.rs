//! Copying from the fleet what a scrape needs, so that the metrics are put together outside the lock.

use std::{collections::HashMap, sync::Arc};

use vitals_core::{Binding, Kind, Name, State, decide::Key, markers::applications};

use super::state::Fleet;
use crate::{
    index::{Group, Reachability, Severity},
    queue::Lane,
    telemetry::{Figures, KindFigures, MOST_NAMED_PLACEMENTS, UnwellBinding},
};

/// The group of a binding that has a placement which is not Healthy, still packed.
struct UnwellGroup<'a> {
    worst: Severity,
    key: &'a Key,
    group: &'a Group,
}

pub(crate) fn figures(fleet: &Fleet) -> Figures {
    let mut kinds = counts_by_kind(fleet);
    let mut unwell = Vec::new();
    for (key, group) in fleet.index.graph.groups.iter() {
        let Some(of_kind) = group.kind.as_ref().and_then(|kind| kinds.get_mut(kind)) else { continue };
        if let Some(memo) = &group.memo
            && memo.has_problems()
        {
            of_kind.memos_with_problems.push(memo.clone());
        }
        if let Some(worst) = group.worst
            && worst.state != State::Healthy
            && of_kind.has_policy
        {
            unwell.push(UnwellGroup { worst, key, group });
        }
    }

    let reachability = fleet.index.reachability().into_iter();
    let backlog = |lane| fleet.queue.as_ref().map(|queue| queue.backlog(lane, fleet.now)).unwrap_or_default();
    Figures {
        kinds,
        worst_bindings: worst_bindings(fleet, unwell),
        reachable: reachability.map(|(cluster, found)| (cluster, found == Reachability::Answers)).collect(),
        agents: fleet.index.members.agents.present().clone(),
        is_control_plane_current: fleet.is_control_plane_current(),
        is_agent: fleet.settings.is_agent,
        live_backlog: backlog(Lane::Live),
        sweep_backlog: backlog(Lane::Sweep),
    }
}

/// The figures of each kind that is propagated, with no memos yet.
fn counts_by_kind(fleet: &Fleet) -> HashMap<Kind, KindFigures> {
    let mut kinds = HashMap::new();
    for kind in fleet.index.graph.readers.kinds() {
        let Some(of_kind) = fleet.rollouts.get(kind) else { continue };
        let figures = KindFigures {
            stale: of_kind.rollout.stale(),
            placements: fleet.index.graph.placements(kind),
            has_policy: of_kind.rules.coverage.is_some(),
            memos_with_problems: Vec::new(),
        };
        kinds.insert(kind.clone(), figures);
    }
    kinds
}

/// Unpacks only as many bindings as can have a placement among those that the metrics name.
fn worst_bindings(fleet: &Fleet, mut unwell: Vec<UnwellGroup<'_>>) -> Vec<UnwellBinding> {
    if unwell.len() > MOST_NAMED_PLACEMENTS {
        unwell.select_nth_unstable_by_key(MOST_NAMED_PLACEMENTS, |binding| (binding.worst, binding.key));
        unwell.truncate(MOST_NAMED_PLACEMENTS);
    }
    let bindings = unwell.iter().filter_map(|binding| binding.group.objects().ok()?.binding);
    bindings.map(|binding| UnwellBinding { application: application_of(fleet, &binding), binding }).collect()
}

fn application_of(fleet: &Fleet, binding: &Binding) -> Option<Arc<str>> {
    let named_by =
        |requiring: &Name| fleet.index.graph.groups.get(&Key::Binding(requiring.clone()))?.application.clone();
    applications(binding.stored_markers().application, &binding.required_by, named_by).next()
}
