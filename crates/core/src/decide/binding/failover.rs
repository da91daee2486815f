//! Under a policy with `failover`: the health that Karmada is told of each copy. Unhealthy makes it move the copy, so
//! that is said only where moving can help.

use std::{cell::OnceCell, sync::Arc};

use crate::{
    Applied, Binding, Health, State, Verdict, Work, decide::work::JudgedWork, markers::Markers, outage::History,
};

/// Why Karmada is not told to move a copy that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stay {
    /// Its template has opted out.
    Ignored,
    /// It serves, and a move would purge the pods that do.
    Serving,
    /// Every copy fails, so the cause is not one cluster's.
    AllFail,
    /// The others do not serve either, and may yet turn Degraded.
    OthersFailing,
    /// Karmada cannot apply its Work, and takes the health of no such copy.
    Refused,
}

impl Stay {
    /// Whether it ends when another copy recovers.
    pub(in crate::decide) fn depends_on_others(self) -> bool {
        matches!(self, Self::AllFail | Self::OthersFailing)
    }

    /// The reason, for a person.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Ignored => "its template has the annotation vitals/ignore",
            Self::Serving => "it still serves, and a move would remove the pods that do",
            Self::AllFail => "every copy fails, so the cause is not one cluster's",
            Self::OthersFailing => "no other copy serves either, so the cause may not be one cluster's",
            Self::Refused => "Karmada moves no copy whose Work it cannot apply",
        }
    }
}

/// A copy that has failed, and that Karmada is not told to move.
#[derive(Clone, Debug)]
pub struct StayingCopy {
    /// Its cluster.
    pub cluster: Arc<str>,
    /// Why it stays.
    pub why: Stay,
}

/// What Karmada is told of one copy.
pub(super) struct Advice {
    pub(super) cluster: Arc<str>,
    pub(super) health: Health,
    pub(super) stay: Option<Stay>,
}

/// One copy, beside the others of its template.
struct Candidate<'a> {
    work: &'a Work,
    verdict: Verdict,
    /// Parsed once, and only if a copy has failed.
    history: OnceCell<History>,
    /// Whether only a held rule says that it has failed. Such a copy keeps no other from moving.
    failed_by_held_rule: bool,
}

/// The verdict on a Work. The health that Karmada gave stands in for one, but starts no failover of a copy that this
/// process `will_judge`.
pub(super) fn verdict_on(binding: &Binding, work: &Work, will_judge: bool) -> Option<Verdict> {
    if let Some(verdict) = work.verdict() {
        return Some(verdict);
    }
    let state = match work.health_of(&binding.template)? {
        Health::Healthy => State::Healthy,
        Health::Unhealthy if !will_judge => State::Degraded,
        Health::Unhealthy | Health::Unknown => State::Unknown,
    };
    Some(Verdict::new(state, "", ""))
}

/// The advice on each Work that has a verdict or a health.
pub(super) fn advise(
    binding: &Binding,
    markers: &Markers,
    works: &[JudgedWork],
    will_judge: impl Fn(&JudgedWork) -> bool,
    failed_by_held_rule: &[Arc<str>],
) -> Vec<Advice> {
    let mut copies = Vec::new();
    for judged in works {
        let work = &*judged.work;
        if binding.owns(work)
            && work.member_objects().next().is_some()
            && let Some(verdict) = verdict_on(binding, work, will_judge(judged))
        {
            copies.push(Candidate {
                work,
                verdict,
                history: OnceCell::new(),
                failed_by_held_rule: failed_by_held_rule.contains(&work.cluster),
            });
        }
    }
    let advice = |copy: &Candidate<'_>| {
        let stay = copy.reason_to_stay(binding, markers, &copies);
        let health = if stay.is_some() { Health::Unknown } else { copy.verdict.health() };
        Advice { cluster: copy.work.cluster.clone(), health, stay }
    };
    copies.iter().map(advice).collect()
}

impl Candidate<'_> {
    fn history(&self) -> &History {
        self.history.get_or_init(|| self.work.history())
    }

    /// Why this copy is not to be moved, if it has failed.
    fn reason_to_stay(&self, binding: &Binding, markers: &Markers, copies: &[Self]) -> Option<Stay> {
        if !self.verdict.state.is_failure() {
            return None;
        }
        if markers.is_ignored {
            return Some(Stay::Ignored);
        }
        if self.verdict.serving {
            return Some(Stay::Serving);
        }
        if self.work.applied != Applied::Yes {
            return Some(Stay::Refused);
        }
        let cluster = &*self.work.cluster;
        // A cluster that the template is evicted from has failed it, whatever is left there.
        let has_failed_elsewhere = binding.evictions().any(|from| from != cluster);
        let counts = |other: &&Self| *other.work.cluster != *cluster && binding.runs_replicas_in(&other.work.cluster);
        let others: Vec<_> = copies.iter().filter(counts).collect();
        if others.is_empty() && !has_failed_elsewhere {
            None
        } else if others.iter().all(|other| other.has_failed_like(self)) {
            Some(Stay::AllFail)
        } else if others.iter().all(|other| other.has_failed_like(self) || other.is_failing()) {
            Some(Stay::OthersFailing)
        } else {
            None
        }
    }

    /// Whether this copy is down, or serves by its old pods alone while its new ones fail as those of `failed` do.
    fn has_failed_like(&self, failed: &Self) -> bool {
        if self.failed_by_held_rule {
            return false;
        }
        let has_same_cause = self.verdict.state == State::Degraded && self.verdict.reason == failed.verdict.reason;
        self.verdict.is_down() || (has_same_cause && !self.history().was_healthy)
    }

    /// Whether this copy does not serve, and one of its waits is running.
    fn is_failing(&self) -> bool {
        self.verdict.state == State::Progressing && !self.verdict.serving && self.history().is_waiting()
    }
}
