//! Under a policy: how each cluster's copy fares, read from the Works, and what of that is news.

use std::sync::Arc;

use super::{Notice, placement::Placing};
use crate::{Applied, Binding, Standing, Standings, State, StatusItem, Verdict, Work};

/// A standing for each of the `items`, and the newest generation of the template that a Work was rendered from.
pub(super) fn standings(
    placing: &mut Placing<'_>,
    works: &[Arc<Work>],
    items: &[StatusItem],
    is_ours: impl Fn(&Work) -> bool,
) -> (Arc<[Standing]>, Option<i64>) {
    let binding = placing.binding;
    let rendered = works.iter().filter(|work| binding.owns(work)).filter_map(|work| work.rendered()).max();
    let standing = |StatusItem { cluster_name: cluster, .. }: &StatusItem| {
        let pending =
            |state, reason, message: &str| Standing::new(cluster, Verdict::new(state, reason, message), false);
        let Some(work) = work_in(binding, works, cluster) else {
            return pending(State::Progressing, Verdict::NOT_APPLIED, "there is no Work for the cluster yet");
        };
        match (&work.applied, work.standing()) {
            (Applied::NotYet, _) if work.suspended => {
                let verdict = Verdict::dispatch_suspended("the cluster has no copy yet");
                Standing::new(cluster, Verdict { serving: false, ..verdict }, false)
            }
            (Applied::NotYet, _) => {
                pending(State::Progressing, Verdict::NOT_APPLIED, "Karmada has not applied the Work yet")
            }
            (Applied::No(cause), _) => Standing::new(cluster, placing.refused_work(work, cause), false),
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

/// The Work that `binding` has in `cluster`.
fn work_in<'a>(binding: &Binding, works: &'a [Arc<Work>], cluster: &str) -> Option<&'a Work> {
    works.iter().map(AsRef::as_ref).find(|work| *work.cluster == *cluster && binding.owns(work))
}

/// What to tell of the copies that have failed or recovered. `troubled` has those that failed and have not been well
/// since, which a passing Progressing would otherwise hide.
pub(super) fn news(stored: &Standings, now: &Standings, troubled: &mut Vec<(Box<str>, State)>) -> Vec<Notice> {
    let mut earlier = std::mem::take(troubled);
    let failed = stored.all().filter(|(_, verdict)| verdict.state <= State::Missing);
    earlier.extend(failed.map(|(cluster, verdict)| (cluster.into(), verdict.state)));
    let placed = Verdict::new(State::Healthy, "", "it is scheduled");
    let placement = (now.placement.is_none() && !now.copies.is_empty()).then_some(("", &placed));
    let mut notices = Vec::new();
    for (cluster, verdict) in now.all().chain(placement) {
        let before = earlier.iter().find(|(known, _)| **known == *cluster).map(|(_, state)| *state);
        let after = match verdict.state {
            state @ (State::Degraded | State::Missing) => Some(state),
            State::Healthy | State::Suspended => None,
            _ => before,
        };
        if after != before {
            notices.push(Notice::turned(cluster, verdict));
        }
        troubled.extend(after.map(|state| (cluster.into(), state)));
    }
    notices
}
