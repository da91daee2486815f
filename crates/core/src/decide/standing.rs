//! Under a policy: how each cluster's copy fares, read from the Works, and what of that is news.

use std::sync::Arc;

use super::Notice;
use crate::{Applied, Binding, Standing, State, StatusItem, Verdict, Work};

/// The Work that `binding` has in `cluster`.
pub(super) fn work_in<'a>(binding: &Binding, works: &'a [Arc<Work>], cluster: &str) -> Option<&'a Work> {
    works.iter().map(AsRef::as_ref).find(|work| *work.cluster == *cluster && binding.owns(work))
}

/// A standing for each of the `items`, and the newest generation of the template that a Work was rendered from.
pub(super) fn standings(
    binding: &Binding,
    works: &[Arc<Work>],
    items: &[StatusItem],
    is_ours: impl Fn(&Work) -> bool,
) -> (Arc<[Standing]>, Option<i64>) {
    let rendered = works.iter().filter(|work| binding.owns(work)).filter_map(|work| work.rendered()).max();
    let standing = |StatusItem { cluster_name: cluster, .. }: &StatusItem| {
        let pending =
            |state, reason, message: &str| Standing::new(cluster, Verdict::new(state, reason, message), false);
        let Some(work) = work_in(binding, works, cluster) else {
            return pending(State::Progressing, "NotApplied", "there is no Work for the cluster yet");
        };
        match (&work.applied, work.standing()) {
            (Applied::NotYet, _) => pending(State::Progressing, "NotApplied", "Karmada has not applied the Work yet"),
            // Karmada keeps trying, and the cause is often another object that is on its way.
            (Applied::No(cause), _) => {
                pending(State::Progressing, "NotApplied", &format!("Karmada cannot apply the Work: {cause}"))
            }
            (Applied::Yes, None) => {
                // Only if the verdict is another process's to give may it never come.
                let state = if is_ours(work) { State::Progressing } else { State::Unknown };
                pending(state, "NotJudged", "nothing has judged the member object yet")
            }
            (Applied::Yes, Some(standing)) => {
                Standing { current: standing.current && work.rendered() >= rendered, ..standing }
            }
        }
    };
    (items.iter().map(standing).collect(), rendered)
}

/// What to tell of the copies that have failed or recovered. `troubled` has those that failed and have not been well
/// since, which a passing Progressing would otherwise hide.
pub(super) fn news(stored: &[Standing], now: &[&Standing], troubled: &mut Vec<(Box<str>, State)>) -> Vec<Notice> {
    let mut earlier = std::mem::take(troubled);
    earlier.extend(
        stored
            .iter()
            .filter(|each| each.verdict.state <= State::Missing)
            .map(|each| (each.cluster.as_str().into(), each.verdict.state)),
    );
    let mut notices = Vec::new();
    for standing in now {
        let before = earlier.iter().find(|(cluster, _)| **cluster == *standing.cluster).map(|(_, state)| *state);
        let after = match standing.verdict.state {
            state @ (State::Degraded | State::Missing) => Some(state),
            State::Healthy | State::Suspended => None,
            _ => before,
        };
        notices.extend((after != before).then(|| Notice::turned(standing)));
        troubled.extend(after.map(|state| (standing.cluster.as_str().into(), state)));
    }
    notices
}
