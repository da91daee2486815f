//! The steps on one Work that the controller and a preview take alike.

use std::sync::Arc;

use super::{
    judge::{Due, Judgement},
    member::MemberObject,
    second_opinion::SecondOpinion,
    uptake::UptakeMemo,
};
use crate::{
    Health,
    decide::{
        io::{ReadError, Reader},
        pass::Pass,
        problems::Problems,
        snapshot::{Manifest, Presence, WatchedWork},
        step::Stop,
    },
    evaluation::Served,
    notice::{Notice, Reason},
};

/// How many Works of one binding are worked on at once, so that a binding in many clusters leaves room for others.
pub(in crate::decide) const WORKS_AT_ONCE: usize = 8;

/// What the judging of one Work's objects reads and updates.
pub(in crate::decide) struct Findings<'a> {
    pub(in crate::decide) uptake: &'a mut UptakeMemo,
    pub(in crate::decide) second_opinion: Option<&'a mut SecondOpinion>,
}

/// Reads an object that the member has, and runs what is `due` on it. Under a hold, the accepted rule is run too.
pub(in crate::decide) async fn judge_present<'a>(
    pass: &mut Pass<'_, impl Reader>,
    watched: &'a WatchedWork,
    manifest: &'a Manifest,
    served: &'a Arc<Served>,
    due: Due,
    findings: Findings<'_>,
) -> Result<Judgement<'a>, Stop> {
    let work = &*watched.work;
    let stored = watched.stored(manifest);
    let second_opinion = if due.health || due.verdict { findings.second_opinion } else { None };
    // The accepted rule may read more of the object than the rules in force do.
    let read = if second_opinion.is_some() {
        pass.io.get_whole(Some(&work.cluster), &manifest.object).await
    } else {
        pass.io.get(Some(&work.cluster), &manifest.object).await
    };
    if matches!(read, Err(ReadError::Unreadable)) {
        let mut judgement = Judgement::of_unreadable(manifest, stored, due);
        // Karmada can read such an object, so the health stays where Karmada gives that.
        if pass.cx.settings.replaces_work_status {
            judgement.wanted.health = Some(Health::Unknown);
        }
        return Ok(judgement);
    }
    let member = MemberObject { work, manifest, stored, served, object: read? };
    if let Some(second_opinion) = second_opinion {
        second_opinion.consult(pass, &member).await?;
    }
    Judgement::by_rules(pass, &member, due, findings.uptake).await
}

/// Tells if the member has the Work's kind, but not at its version.
pub(in crate::decide) fn report_unserved(
    pass: &mut Pass<'_, impl Reader>,
    problems: &mut Problems,
    watched: &WatchedWork,
) {
    let unserved = watched.manifests.iter().rfind(|manifest| matches!(manifest.presence, Presence::Unserved(_)));
    let notice =
        unserved.map(|manifest| Notice::unserved(&format!("member {}", watched.work.cluster), &manifest.object.kind));
    pass.report(problems, Reason::VersionNotServed, notice);
}

/// Tells of the first problem that the `judgements` have for each of these `reasons`, and ends those that none has.
pub(in crate::decide) fn report_rule_problems(
    pass: &mut Pass<'_, impl Reader>,
    problems: &mut Problems,
    judgements: &[Judgement<'_>],
    reasons: &[Reason],
) {
    for reason in reasons {
        let mut notices = judgements.iter().flat_map(|judgement| &judgement.problems);
        pass.report(problems, *reason, notices.find(|notice| notice.reason == *reason).cloned());
    }
}

/// Tells if one of the `judgements` is of an object that is gone.
pub(in crate::decide) fn report_missing(
    pass: &mut Pass<'_, impl Reader>,
    problems: &mut Problems,
    judgements: &[Judgement<'_>],
) {
    let missing = judgements.iter().find(|judgement| judgement.manifest.is_absent());
    let notice = missing.map(|judgement| Notice::missing(&judgement.manifest.object));
    pass.report(problems, Reason::MemberObjectMissing, notice);
}
