//! Which copy speaks for a template, and what the template may claim.

use std::cmp::Reverse;

use serde_json::{Value, json};
use vitals_core::{PlacementState, State, Verdict};

use super::{Merging, ending, message, times};
use crate::convention::{self, SINCE};

/// With this label the members size their copies themselves, and Karmada copies the sum back into the template's spec.
const RETAIN_REPLICAS: &str = "resourcetemplate.karmada.io/retain-replicas";

/// The copy in one cluster that is to keep it.
pub(super) struct Member<'a> {
    pub(super) cluster: &'a str,
    /// Null if it has none.
    pub(super) status: &'a Value,
    /// No better than Progressing unless it is current.
    pub(super) state: State,
    pub(super) current: bool,
    pub(super) verdict: &'a Verdict,
    message: &'a str,
}

impl Member<'_> {
    /// Those of these fields that its status has.
    pub(super) fn fields(&self, names: &[&str]) -> Vec<(String, Value)> {
        let present = names.iter().filter(|name| !self.status[name].is_null());
        present.map(|name| ((*name).to_owned(), self.status[name].clone())).collect()
    }
}

/// How far a copy's size is from the template's, which an override can cause. The best fit sorts first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit {
    pub(super) too_small: bool,
    distance: u64,
}

/// The copies of a template, and the conclusion from them.
pub(super) struct Members<'a> {
    /// Worst state first, then by cluster.
    pub(super) all: Vec<Member<'a>>,
    worst: usize,
    /// What readers of the template should conclude.
    pub(super) state: State,
    /// Whether every copy has observed the template's generation, and no other copy is to come.
    pub(super) current: bool,
    /// The template's `spec.replicas`, where the copies are held to it.
    pub(super) wanted: Option<i64>,
    /// Why the template waits, when no copy is the cause.
    waiting: Option<&'static str>,
}

impl<'a> Members<'a> {
    /// `expects_status` says that a copy with no status is known to be waiting for its controller.
    pub(super) fn of(merging: &Merging<'a>, placement_state: &PlacementState, expects_status: bool) -> Self {
        let staying = merging.items.iter().zip(merging.copy_verdicts);
        let staying = staying.filter(|(item, _)| !placement_state.leaving.contains(&item.cluster_name));
        let expects_status = expects_status
            || staying.clone().any(|(item, _)| item.status.as_ref().is_some_and(|s| !convention::is_blank(s)));
        let mut all: Vec<_> = staying
            .map(|(item, copy_verdict)| {
                let verdict = &copy_verdict.verdict;
                let status = item.status.as_ref().filter(|s| s.is_object() && verdict.state != State::Missing);
                let status = status.unwrap_or(&Value::Null);
                let silent = expects_status && verdict.state == State::Unknown && convention::is_blank(status);
                let caught_up = copy_verdict.current || !merging.has_generations();
                let current = caught_up && !silent && verdict.state != State::Missing;
                let (state, message) = match verdict.state {
                    State::Healthy | State::Suspended if !current => {
                        (State::Progressing, "not yet at the current spec")
                    }
                    State::Unknown if !current => (State::Progressing, &*verdict.message),
                    state => (state, &*verdict.message),
                };
                Member { cluster: &item.cluster_name, status, state, current, verdict, message }
            })
            .collect();
        all.sort_by_key(|member| (member.state, member.cluster));

        let template = merging.template;
        let wanted = template["spec"]["replicas"].as_i64();
        let wanted = wanted.filter(|_| template["metadata"]["labels"][RETAIN_REPLICAS] != "true");
        let gravest = all.first().map_or(State::Healthy, |member| member.state);
        // Of any other kind, it is not known what a finished status with no replicas looks like.
        let is_idle = placement_state.wants_none && template["apiVersion"] == "apps/v1";
        let waiting = if is_idle {
            None
        } else if all.is_empty() {
            Some("it is scheduled to no cluster")
        } else {
            placement_state.may_move.then_some("it may yet move to another cluster")
        };
        Self {
            worst: worst(&all, &template["spec"]),
            state: if waiting.is_some() { State::Progressing } else { gravest },
            current: waiting.is_none() && all.iter().all(|member| member.current),
            wanted,
            waiting,
            all,
        }
    }

    /// The copy whose status the template's starts from.
    pub(super) fn worst(&self) -> Option<&Member<'a>> {
        self.all.get(self.worst)
    }

    /// The worst of the copies that are in this phase.
    pub(super) fn in_phase(&self, phase: &Value) -> Option<&Member<'a>> {
        self.worst().into_iter().chain(&self.all).find(|member| phase.is_string() && member.status["phase"] == *phase)
    }

    /// The copies that are not sound, worst first.
    pub(super) fn unsound(&self) -> impl Iterator<Item = &Member<'a>> {
        self.all.iter().filter(|member| member.state < State::Suspended)
    }

    /// Readers compare counts with the template's spec. So of copies that are all Healthy and each run all the replicas,
    /// the one that fits it best gives the counts. While any is not Healthy, size plays no part.
    pub(super) fn misfit(&self, status: &Value) -> Misfit {
        let Some(wanted) = self.wanted.filter(|_| self.state == State::Healthy) else { return Misfit::default() };
        let size = status["replicas"].as_i64().unwrap_or(0);
        Misfit { too_small: size < wanted, distance: size.abs_diff(wanted) }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.state >= State::Suspended
    }

    /// Whether the current spec has failed, so that a reader may give up.
    pub(super) fn has_failed(&self) -> bool {
        self.state == State::Degraded && self.worst().is_some_and(|worst| worst.current)
    }

    /// The clusters that keep the template from being Healthy, or else all, each with its reason.
    pub(super) fn account(&self) -> String {
        let named = self.all.iter().filter(|member| member.state != State::Healthy || self.state == State::Healthy);
        let quotes = named.map(|member| {
            (member.cluster, if member.message.is_empty() { member.state.name() } else { member.message })
        });
        let quotes = message::by_cluster(quotes);
        let parts: Vec<_> = [quotes.as_str()].into_iter().chain(self.waiting).filter(|part| !part.is_empty()).collect();
        parts.join("; ")
    }

    /// What a positive condition says while the template is not sound. Readers take False for a failure.
    pub(super) fn denial(&self) -> &'static str {
        if self.state <= State::Missing { "False" } else { "Unknown" }
    }

    /// A condition in the template's own voice.
    pub(super) fn condition(&self, name: &str, status: &str, reason: &str) -> Value {
        json!({"type": name, "status": status, "reason": reason, "message": self.account(), SINCE: times::UNDATED})
    }

    /// While the template is not sound, the condition that keeps kstatus waiting, even on a kind for which it has a rule.
    pub(super) fn reconciling(&self) -> Option<Value> {
        (!self.is_sound()).then(|| self.condition("Reconciling", "True", self.state.name()))
    }
}

/// Of the copies in the worst state, the one that shows it best and has not ended; then the first by name.
fn worst(all: &[Member], spec: &Value) -> usize {
    let tied = all.iter().take_while(|member| all.first().is_some_and(|first| first.state == member.state));
    if tied.clone().nth(1).is_none() {
        return 0;
    }
    let rank = |member: &Member| {
        let shown = convention::shown(spec, member.status);
        let old_failure = member.state == State::Degraded && !member.current;
        let ended = ending::has_succeeded(member.status);
        (old_failure, convention::is_blank(member.status), ended, shown.state, Reverse(shown.doubts))
    };
    tied.enumerate().min_by_key(|(_, member)| rank(member)).map_or(0, |(place, _)| place)
}
