//! What is wanted in each cluster, what runs there, and what came before.
//!
//! The Works say the first two. The past is carried from one write of the binding to the next.

use jiff::Timestamp;

use super::verdicts::Evidence;
use crate::{
    CopyVerdict, TemplateVerdicts, Verdict, Work,
    revision::{CopyRevisions, PastFailure, PastRevision, Revisions},
};

/// The revisions in the clusters that have `verdicts`, now that those replace the `stored` ones.
pub(super) fn of_copies(
    evidence: Evidence<'_>,
    verdicts: &TemplateVerdicts,
    stored: Option<&TemplateVerdicts>,
    now: Timestamp,
) -> Revisions {
    let mut stored_revisions = evidence.binding.stored_revisions();
    let mut revisions = Revisions::new();
    for copy in &verdicts.copies {
        let judged = evidence.own_works().find(|judged| *judged.work.cluster == *copy.cluster);
        let mut stored_copies = stored.into_iter().flat_map(|stored| &stored.copies);
        let before = Before {
            verdict: stored_copies.find(|stored| stored.cluster == copy.cluster).map(|stored| &stored.verdict),
            revisions: stored_revisions.remove(&copy.cluster).unwrap_or_default(),
        };
        let present = judged.map(|judged| of_work(&judged.work)).unwrap_or_default();
        revisions.insert(copy.cluster.clone(), with_past(present, copy, before, now));
    }
    revisions
}

/// What the binding has stored of one copy.
struct Before<'a> {
    verdict: Option<&'a Verdict>,
    revisions: CopyRevisions,
}

fn of_work(work: &Work) -> CopyRevisions {
    // A policy is listed once for each of its rules that applies.
    let mut overrides = work.outline.overrides.clone();
    overrides.dedup();
    CopyRevisions {
        wanted: work.wanted_revision(),
        running: work.running_revision(),
        overrides,
        dispatch_suspended: work.suspended,
        previous: None,
        last_failure: None,
    }
}

fn with_past(present: CopyRevisions, copy: &CopyVerdict, before: Before<'_>, now: Timestamp) -> CopyRevisions {
    let until = Timestamp::from_second(now.as_second()).unwrap_or(now);
    let previous = match (&present.running, before.revisions.running) {
        (Some(running), Some(revision)) if !running.replaces(&revision) => before.revisions.previous,
        (_, Some(revision)) => Some(PastRevision { revision, until }),
        // A copy that was missing may come back as it was.
        (Some(running), None) => before.revisions.previous.filter(|past| running.replaces(&past.revision)),
        (None, None) => before.revisions.previous,
    };
    let last_failure = match before.verdict {
        Some(failure) if failure.state.is_failure() && !copy.verdict.state.is_failure() => Some(PastFailure {
            state: failure.state,
            reason: failure.reason.clone(),
            message: failure.message.clone(),
            since: failure.since,
            until,
        }),
        _ => before.revisions.last_failure,
    };
    CopyRevisions { previous, last_failure, ..present }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{State, revision::Revision};

    #[test]
    fn the_previous_image_lasts_through_scaling_and_a_failure_outlasts_its_fix() {
        let steps = [
            (State::Healthy, 1, "v1", None, None),
            (State::Degraded, 2, "v2", Some((1, 1)), None),
            (State::Degraded, 3, "v2", Some((1, 1)), None),
            (State::Progressing, 4, "v3", Some((3, 3)), Some(3)),
            (State::Healthy, 4, "v3", Some((3, 3)), Some(3)),
        ];
        let mut verdict = None;
        let mut revisions = CopyRevisions::default();
        for (second, (state, generation, image, previous, failed_until)) in (0..).zip(steps) {
            let copy = CopyVerdict { cluster: "east".into(), verdict: Verdict::new(state, "", ""), current: true };
            let running = Revision::new(Some(generation), vec![image.into()]);
            let present = CopyRevisions { running, ..CopyRevisions::default() };
            let before = Before { verdict: verdict.as_ref(), revisions };
            revisions = with_past(present, &copy, before, Timestamp::from_second(second).unwrap());
            let past = revisions.previous.as_ref();
            assert_eq!(past.map(|past| (past.revision.generation.unwrap(), past.until.as_second())), previous);
            assert_eq!(revisions.last_failure.as_ref().map(|failure| failure.until.as_second()), failed_until);
            verdict = Some(copy.verdict);
        }
    }

    #[test]
    fn what_ran_before_a_copy_went_missing_is_the_previous_image_unless_it_comes_back() {
        let previous_after = |images: [Option<&str>; 4]| {
            let copy =
                CopyVerdict { cluster: "east".into(), verdict: Verdict::new(State::Healthy, "", ""), current: true };
            let mut revisions = CopyRevisions::default();
            for image in images {
                let running = Revision::new(None, Vec::from_iter(image.map(String::from)));
                let present = CopyRevisions { running, ..CopyRevisions::default() };
                revisions = with_past(present, &copy, Before { verdict: None, revisions }, Timestamp::UNIX_EPOCH);
            }
            revisions.previous.map(|past| past.revision.images.concat())
        };
        assert_eq!(previous_after([Some("v1"), Some("v2"), None, Some("v3")]).as_deref(), Some("v2"));
        assert_eq!(previous_after([Some("v1"), Some("v2"), None, Some("v2")]), None);
    }
}
