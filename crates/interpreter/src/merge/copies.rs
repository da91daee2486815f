//! Which copy speaks for a template, and what the template may claim.

use std::cmp::Reverse;

use serde_json::Value;
use vitals_core::{
    CopyVerdict, PlacementState, State, StatusItem, Verdict, annotations,
    condition::{self, LAST_TRANSITION_TIME, UNDATED},
};

use super::{
    ending,
    input::Merging,
    message::{self, Quote},
};
use crate::{
    convention,
    status::{
        members::{is_staying, status_of},
        read,
    },
};

/// When a copy that has no status is taken to be waiting for its controller.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExpectStatus {
    Always,
    /// The kind may have no status at all, so only another copy's status shows that one is due.
    IfAnyCopyHasOne,
}

/// The copy of a template in one cluster.
pub(super) struct MemberCopy<'a> {
    pub(super) cluster: &'a str,
    /// Null if the copy has no status.
    pub(super) status: &'a Value,
    pub(super) verdict: &'a Verdict,
    /// Whether its status is about the template's current spec.
    pub(super) is_current: bool,
    /// The verdict's state, but no better than Progressing unless the copy is current.
    pub(super) state: State,
}

impl<'a> MemberCopy<'a> {
    fn new(item: &'a StatusItem, copy_verdict: &'a CopyVerdict, merging: &Merging, expects_status: bool) -> Self {
        let verdict = &copy_verdict.verdict;
        let is_missing = verdict.state == State::Missing;
        let status = if status_of(item).is_object() && !is_missing { status_of(item) } else { &Value::Null };
        let awaits_status = expects_status && verdict.state == State::Unknown && read::has_no_fields(status);
        let has_caught_up = copy_verdict.current || !merging.has_generations();
        let is_current = has_caught_up && !awaits_status && !is_missing;
        let state = if is_current { verdict.state } else { verdict.state.min(State::Progressing) };
        Self { cluster: &item.cluster_name, status, verdict, is_current, state }
    }

    /// Why the copy is in its state.
    fn quote(&self) -> Quote<'a> {
        let text = if !self.is_current && self.verdict.state.is_sound() {
            "not yet at the current spec"
        } else if self.verdict.message.is_empty() {
            self.state.name()
        } else {
            &self.verdict.message
        };
        Quote { cluster: self.cluster, text }
    }

    /// Gives the template's status those of these fields that this copy's has.
    pub(super) fn copy_fields(&self, fields: &[&str], into: &mut Value) {
        if let Some(status) = into.as_object_mut() {
            status.extend(read::pick(self.status, fields));
        }
    }
}

/// How far a copy's size is from the template's, which an override can cause. The best fit sorts first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SizeGap {
    pub(super) is_too_small: bool,
    distance: u64,
}

/// The copies in the clusters that a template is to stay in, and the conclusion from them.
pub(super) struct Copies<'a> {
    /// Sorted by state, worst first, and then by cluster.
    pub(super) all: Vec<MemberCopy<'a>>,
    worst_index: usize,
    /// What readers of the template should conclude.
    pub(super) state: State,
    /// Whether every copy has observed the template's generation, and no other copy is to come.
    pub(super) are_current: bool,
    /// The template's `spec.replicas`, unless the members size their copies themselves.
    wanted_replicas: Option<i64>,
    /// Why the template waits, when no copy is the cause.
    placement_wait: Option<&'static str>,
}

impl<'a> Copies<'a> {
    pub(super) fn of(merging: &Merging<'a>, placement_state: &PlacementState, expect: ExpectStatus) -> Self {
        let template = merging.template;
        let staying = merging.items.iter().zip(merging.copy_verdicts);
        let staying = staying.filter(|(item, _)| is_staying(item, placement_state));
        let expects_status =
            expect == ExpectStatus::Always || staying.clone().any(|(item, _)| !read::has_no_fields(status_of(item)));
        let mut all: Vec<_> =
            staying.map(|(item, verdict)| MemberCopy::new(item, verdict, merging, expects_status)).collect();
        all.sort_by_key(|copy| (copy.state, copy.cluster));

        let placement_wait = placement_wait(template, &all, placement_state);
        let worst_state = all.first().map_or(State::Healthy, |copy| copy.state);
        let members_choose_size = annotations::retains_replicas(&template["metadata"]);
        Self {
            worst_index: worst_index(&all, &template["spec"]),
            state: if placement_wait.is_some() { State::Progressing } else { worst_state },
            are_current: placement_wait.is_none() && all.iter().all(|copy| copy.is_current),
            wanted_replicas: if members_choose_size { None } else { template["spec"]["replicas"].as_i64() },
            placement_wait,
            all,
        }
    }

    /// The copy whose status the template's starts from.
    pub(super) fn worst(&self) -> Option<&MemberCopy<'a>> {
        self.all.get(self.worst_index)
    }

    /// The worst of the copies that are in this phase.
    pub(super) fn worst_in_phase(&self, phase: &Value) -> Option<&MemberCopy<'a>> {
        let phase = phase.as_str()?;
        self.worst().into_iter().chain(&self.all).find(|copy| copy.status["phase"] == phase)
    }

    /// The copies that are not sound, worst first.
    pub(super) fn unsound(&self) -> impl Iterator<Item = &MemberCopy<'a>> {
        self.all.iter().filter(|copy| !copy.state.is_sound())
    }

    /// Every copy's status, worst first.
    pub(super) fn statuses(&self) -> impl Iterator<Item = &'a Value> {
        self.all.iter().map(|copy| copy.status)
    }

    /// Whether the template is Healthy or Suspended.
    pub(super) fn are_sound(&self) -> bool {
        self.state.is_sound()
    }

    /// Whether the current spec has failed, so that a reader may give up.
    pub(super) fn have_failed(&self) -> bool {
        self.state == State::Degraded && self.worst().is_some_and(|worst| worst.is_current)
    }

    /// The size that the template's counts should show, since readers compare them with its spec. While any copy is not
    /// Healthy, size plays no part.
    pub(super) fn size_to_show(&self) -> Option<i64> {
        if self.state == State::Healthy { self.wanted_replicas } else { None }
    }

    /// How far a copy's status is from the [size to show](Self::size_to_show).
    pub(super) fn size_gap(&self, status: &Value) -> SizeGap {
        let Some(wanted) = self.size_to_show() else { return SizeGap::default() };
        let size = status["replicas"].as_i64().unwrap_or(0);
        SizeGap { is_too_small: size < wanted, distance: size.abs_diff(wanted) }
    }

    /// A message that names the clusters which keep the template from being Healthy, or else all, each with its reason.
    pub(super) fn message(&self) -> String {
        let named = self.all.iter().filter(|copy| copy.state != State::Healthy || self.state == State::Healthy);
        let quotes = message::by_cluster(named.map(MemberCopy::quote));
        match self.placement_wait {
            None => quotes,
            Some(wait) if quotes.is_empty() => wait.to_owned(),
            Some(wait) => format!("{quotes}; {wait}"),
        }
    }

    /// The status of a positive condition while the template is not sound. Readers take False for a failure.
    pub(super) fn denied_status(&self) -> &'static str {
        if self.state.is_failure() { "False" } else { "Unknown" }
    }

    /// A condition of the template's own, which no member has.
    pub(super) fn condition(&self, r#type: &str, status: &str, reason: &str) -> Value {
        let mut condition = condition::compose(r#type, status, reason, &self.message());
        condition[LAST_TRANSITION_TIME] = UNDATED.into();
        condition
    }

    /// A condition of the template's own that denies a positive one such as `Ready`.
    pub(super) fn denied_condition(&self, r#type: &str) -> Value {
        self.condition(r#type, self.denied_status(), self.state.name())
    }

    /// While the template is not sound, the condition that keeps kstatus waiting, even on a kind for which it has a rule.
    pub(super) fn reconciling(&self) -> Option<Value> {
        (!self.are_sound()).then(|| self.condition("Reconciling", "True", self.state.name()))
    }
}

fn placement_wait(template: &Value, copies: &[MemberCopy], placement_state: &PlacementState) -> Option<&'static str> {
    // Of kinds outside `apps/v1`, it is not known what a finished status with no replicas looks like.
    let is_scaled_to_zero = placement_state.wants_none && template["apiVersion"] == "apps/v1";
    if is_scaled_to_zero {
        None
    } else if copies.is_empty() {
        Some("it is scheduled to no cluster")
    } else if placement_state.may_move {
        Some("it may yet move to another cluster")
    } else {
        None
    }
}

/// How well a copy speaks for others in the same state. The fields count in order, and the least speaks best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TieBreak {
    failed_on_earlier_spec: bool,
    has_no_status: bool,
    has_succeeded: bool,
    apparent_state: State,
    doubts: Reverse<usize>,
}

/// Of the `sorted` copies in the worst state, the one whose status shows that state best; then the first by name.
fn worst_index(sorted: &[MemberCopy], spec: &Value) -> usize {
    let worst_state = sorted.first().map(|copy| copy.state);
    let tied: Vec<_> = sorted.iter().take_while(|copy| Some(copy.state) == worst_state).collect();
    if tied.len() < 2 {
        return 0;
    }
    let tie_break = |copy: &MemberCopy| {
        let appearance = convention::appearance(spec, copy.status);
        TieBreak {
            failed_on_earlier_spec: copy.state == State::Degraded && !copy.is_current,
            has_no_status: read::has_no_fields(copy.status),
            has_succeeded: ending::has_succeeded(copy.status),
            apparent_state: appearance.state,
            doubts: Reverse(appearance.doubts),
        }
    };
    tied.into_iter().enumerate().min_by_key(|(_, copy)| tie_break(copy)).map_or(0, |(index, _)| index)
}
