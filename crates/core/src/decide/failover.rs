//! Under a policy with `failover`: the health that Karmada is told of each copy. Unhealthy makes it move the copy, so
//! that is said only where moving can help.

use std::sync::Arc;

use crate::{Applied, Binding, Health, State, Verdict, Work};

/// Why Karmada is not told to move a copy that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stay {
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
    pub(super) fn depends_on_others(self) -> bool {
        matches!(self, Self::AllFail | Self::OthersFailing)
    }

    /// The reason, for a person.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Serving => "it still serves, and a move would remove the pods that do",
            Self::AllFail => "every copy fails, so the cause is not one cluster's",
            Self::OthersFailing => "no other copy serves either, so the cause may not be one cluster's",
            Self::Refused => "Karmada moves no copy whose Work it cannot apply",
        }
    }
}

/// What Karmada is told of one copy.
pub(super) struct Advice {
    pub(super) cluster: Arc<str>,
    pub(super) health: Health,
    pub(super) stay: Option<Stay>,
}

struct Candidate<'a> {
    work: &'a Work,
    verdict: Verdict,
    /// Whether it does not serve, and one of its waits is running.
    is_failing: bool,
    /// Whether only a held rule says that it has failed.
    is_held: bool,
}

/// The verdict on a Work. The health that Karmada gave stands in for one, but starts no failover of a copy that this
/// process `will_judge`.
pub(super) fn verdict_on(binding: &Binding, work: &Work, will_judge: bool) -> Option<Verdict> {
    let by_karmada = || {
        let state = match work.health_of(&binding.template)? {
            Health::Healthy => State::Healthy,
            Health::Unhealthy if !will_judge => State::Degraded,
            Health::Unhealthy | Health::Unknown => State::Unknown,
        };
        Some(Verdict::new(state, "", ""))
    };
    work.verdict().or_else(by_karmada)
}

/// For each Work that has a verdict or a health. A copy that has only `failed_by_held_rule` keeps no other from moving.
pub(super) fn advise(
    binding: &Binding,
    works: &[Arc<Work>],
    will_judge: impl Fn(&Work) -> bool,
    failed_by_held_rule: &[Arc<str>],
) -> Vec<Advice> {
    let placed = works.iter().filter(|work| binding.owns(work) && work.member_objects().next().is_some());
    let candidate = |work| {
        let verdict = verdict_on(binding, work, will_judge(work))?;
        let is_failing = verdict.state == State::Progressing && !verdict.serving && work.history().is_waiting();
        Some(Candidate { work, verdict, is_failing, is_held: failed_by_held_rule.contains(&work.cluster) })
    };
    let copies: Vec<_> = placed.map(AsRef::as_ref).filter_map(candidate).collect();
    let advice = |copy: &Candidate<'_>| {
        let stay = copy.stay(binding, &copies);
        let health = if stay.is_some() { Health::Unknown } else { copy.verdict.health() };
        Advice { cluster: copy.work.cluster.clone(), health, stay }
    };
    copies.iter().map(advice).collect()
}

impl Candidate<'_> {
    fn stay(&self, binding: &Binding, copies: &[Self]) -> Option<Stay> {
        if self.verdict.state > State::Missing {
            return None;
        }
        if self.verdict.serving {
            return Some(Stay::Serving);
        }
        if self.work.applied != Applied::Yes {
            return Some(Stay::Refused);
        }
        let cluster = &*self.work.cluster;
        // A cluster that it is evicted from has failed it, whatever is left there.
        let evictions = binding.evictions().filter(|from| *from != cluster).count();
        let counts = |other: &&Self| *other.work.cluster != *cluster && binding.runs_replicas_in(&other.work.cluster);
        let others: Vec<_> = copies.iter().filter(counts).collect();
        let has_failed = |other: &Self| {
            // Such a copy may serve by its old pods alone, while the new ones fail as they do here.
            let fails_alike = other.verdict.state == State::Degraded && other.verdict.reason == self.verdict.reason;
            !other.is_held && (other.verdict.is_down() || (fails_alike && !other.work.history().was_healthy()))
        };
        if others.is_empty() && evictions == 0 {
            None
        } else if others.iter().all(|other| has_failed(other)) {
            Some(Stay::AllFail)
        } else if others.iter().all(|other| has_failed(other) || other.is_failing) {
            Some(Stay::OthersFailing)
        } else {
            None
        }
    }
}
