//! The order of the evidence, from the top of this file to the bottom:
//!
//! 1. [`verdict`]: deletion, then a failure, then a pause, then the generation, then the rest of the status.
//! 2. [`gather`]: the signals of a status. Each comes with a weight, which [`outweighs_ready`] may raise for a
//!    condition, and which [`weight_of_part`] sets for a part.
//! 3. [`decide`]: the heaviest signal wins by [`place_of_weight`], and among equals by [`place_of_saying`].

use serde_json::Value;
use vitals_core::{
    Kind, State, Verdict,
    condition::{ConditionView, Conditions},
    schema::is_typed,
};

use super::{
    conditions, counts, fields, hints, meaning,
    parts::{self, Part},
    pause,
    signal::{Says, Signal, Weight},
};
use crate::{
    generation,
    status::{
        read,
        words::{self, Sense},
    },
};

/// How far below the status parts are looked for.
const DEPTH_OF_PARTS: u8 = 2;

const NO_SIGNAL: &str = "NoSignal";
const NO_STATUS: &str = "NoStatus";

/// How an object fares. `declares_status` is what discovery or the CRD says of its kind, if that is known.
pub(crate) fn verdict(object: &Value, declares_status: Option<bool>) -> Verdict {
    if read::is_terminating(object) {
        return terminating();
    }
    let signal = signal_for_current_spec(object);
    let has_failed = signal.as_ref().is_some_and(|signal| signal.says == Says::Failure);
    // A pause goes before the generation, since a paused controller need not observe the spec that paused it.
    if !has_failed && pause::is_asked_for(object) {
        return Verdict::new(State::Suspended, "", "it is paused, as asked");
    }
    let Some(signal) = signal else { return without_signal(object, declares_status) };
    if signal.says == Says::Well
        && let Some(disputed) = disputed_by_label(object)
    {
        return disputed;
    }
    Verdict::new(signal.state(), signal.reason, &signal.message)
}

/// What the object's controller says of its current spec.
fn signal_for_current_spec(object: &Value) -> Option<Signal<'_>> {
    if generation::is_observed(object) == Some(false) {
        return Some(not_observed(object));
    }
    let status = &object["status"];
    let generation = generation::of_object(object);
    let mut signals = gather(&object["spec"], status, generation);
    // Some controllers advance the status' own `observedGeneration` only when they have finished.
    if generation::is_about_another(status, generation) {
        signals.push(Signal::not_observed(Weight::Summary));
    }
    decide(signals)
}

/// A failure beside an earlier generation may be that of the earlier spec, or what keeps the controller from observing
/// this one. So it is quoted, and decides nothing.
fn not_observed(object: &Value) -> Signal<'_> {
    let mut signal = Signal::not_observed(Weight::Summary);
    if let Some(last) = decide(gather(&object["spec"], &object["status"], None))
        && last.state() == State::Degraded
    {
        signal.message = format!("{}; it last said: {}", signal.message, last.message).into();
    }
    signal
}

/// Some controllers put their conclusion in a label, to be selected by. Anyone may write one, so it only casts doubt.
fn disputed_by_label(object: &Value) -> Option<Verdict> {
    for (label, value) in read::entries(&object["metadata"]["labels"]) {
        let Some((_, name)) = label.split_once('/') else { continue };
        let value = read::text(value);
        if fields::is_phase(name) && words::sense_of_phrase(value) == Some(Sense::Bad) {
            return Some(Verdict::new(State::Unknown, "Disputed", &format!("its label {label} is {value}")));
        }
    }
    None
}

fn without_signal(object: &Value, declares_status: Option<bool>) -> Verdict {
    let status = &object["status"];
    // An open schema declares no status, and its objects may have one all the same.
    if !read::has_no_fields(status) {
        return Verdict::new(State::Unknown, NO_SIGNAL, "its status does not say how it fares");
    }
    // An API server gives an object of its own kinds a status from the start, if the kind has one.
    let expects_status = declares_status.unwrap_or_else(|| !(status.is_null() && is_native(object)));
    if expects_status { Verdict::new(State::Unknown, NO_STATUS, "it has no status") } else { applied() }
}

/// The signals in a status and in its parts. With no `generation`, none is taken to be about another spec.
fn gather<'a>(spec: &Value, status: &'a Value, generation: Option<i64>) -> Vec<Signal<'a>> {
    let mut signals = gather_without_parts(spec, status, generation);
    // Where the status states a generation itself, those of its parts may be another object's.
    let generation_for_parts = if generation::latest_at_top(status).is_some() { None } else { generation };
    for part in parts::of(status, DEPTH_OF_PARTS) {
        if let Some(signal) = decide(gather_without_parts(&Value::Null, part.status, generation_for_parts))
            && let Some(weight) = weight_of_part(&part, &signal)
        {
            signals.push(Signal { weight, ..signal });
        }
    }
    signals.extend(hints::signals(status));
    signals
}

fn gather_without_parts<'a>(spec: &Value, status: &'a Value, generation: Option<i64>) -> Vec<Signal<'a>> {
    let mut signals = Vec::new();
    for condition in conditions::about_the_present(Conditions::of(status)) {
        let Some(mut signal) = conditions::signal(condition, generation) else { continue };
        if signal.weight == Weight::Detail && outweighs_ready(condition, signal.says) {
            signal.weight = Weight::Summary;
        }
        signals.push(signal);
    }
    signals.extend(fields::signals(status));
    signals.extend(counts::signals(spec, status));
    signals
}

/// `Ready=True` overrules a condition about one side of the object. But while an edit has failed or is pending, `Ready`
/// speaks of an earlier spec; and a failure with the severity `Error` is the whole object's.
fn outweighs_ready(condition: ConditionView, says: Says) -> bool {
    match says {
        Says::Failure => meaning::tells_of_an_edit(condition) || condition.text("severity") == "Error",
        Says::Work => words::is_about_an_edit(condition.r#type) && condition.truth() == Some(false),
        _ => false,
    }
}

/// The weight that a part's own deciding `signal` has for the whole; `None` if it has no say. No part vouches for the
/// whole, but its trouble is the whole's.
fn weight_of_part(part: &Part, signal: &Signal) -> Option<Weight> {
    let has_conditions = !part.status["conditions"].is_null();
    // A list of parts may be a log of past runs.
    let may_be_past = part.is_in_list || part.field.starts_with("last");
    let is_health = part.field == "health" || part.status["health"].is_string();
    let is_edit_under_way = signal.says == Says::Work && !may_be_past && words::is_about_an_edit(part.field);
    match signal.state() {
        State::Unknown => None,
        State::Healthy if part.is_in_list && !has_conditions => None,
        State::Healthy => Some(Weight::Hint),
        _ if is_health || is_edit_under_way => Some(Weight::Summary),
        _ if (may_be_past && !has_conditions) || signal.weight == Weight::Hint => Some(Weight::Hint),
        _ => Some(Weight::Detail),
    }
}

/// The signal that decides, whatever order they come in.
fn decide(mut signals: Vec<Signal<'_>>) -> Option<Signal<'_>> {
    // 1. Work, or a pause of the whole, explains a denial, which then only says "not yet".
    if signals.iter().any(explains_a_denial) {
        for denial in signals.iter_mut().filter(|signal| signal.says == Says::Denial) {
            denial.says = Says::NotYet;
        }
    }

    // 2. The first in rank leads.
    signals.sort_by(|one, other| Rank::of(one).cmp(&Rank::of(other)));
    let leading_state = signals.first()?.state();

    // 3. If the leader says neither well nor ill, a failure that is more than a hint tells why, and takes its place.
    let is_cause = |signal: &Signal| signal.state() == State::Degraded && signal.weight != Weight::Hint;
    let deciding = match leading_state {
        State::Progressing | State::Unknown => signals.iter().position(is_cause).unwrap_or(0),
        _ => 0,
    };
    Some(signals.swap_remove(deciding))
}

fn explains_a_denial(signal: &Signal) -> bool {
    match signal.says {
        Says::Work => signal.weight != Weight::Hint,
        Says::Pause => signal.weight == Weight::Summary,
        _ => false,
    }
}

/// A signal overrules those whose weight has a later place.
fn place_of_weight(weight: Weight) -> u8 {
    match weight {
        Weight::Summary => 1,
        Weight::Detail => 2,
        Weight::Hint => 3,
    }
}

/// Among signals of one weight, the one with the earliest place decides.
fn place_of_saying(says: Says) -> u8 {
    match says {
        Says::Failure => 1,
        Says::Pause => 2,
        Says::Work => 3,
        Says::Denial => 4,
        Says::NotYet => 5,
        Says::Unclear => 6,
        Says::Well => 7,
    }
}

/// A signal's rank. The fields count in order, and the least leads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    weight: u8,
    saying: u8,
    /// Of equal signals, the one with the most to tell leads.
    lacks_message: bool,
    is_not_from_readiness: bool,
    /// The words break the last ties, so that the order of a status' fields plays no part.
    reason: &'a str,
    message: &'a str,
}

impl<'a> Rank<'a> {
    fn of(signal: &'a Signal) -> Self {
        Self {
            weight: place_of_weight(signal.weight),
            saying: place_of_saying(signal.says),
            lacks_message: signal.message.is_empty(),
            is_not_from_readiness: !signal.is_from_readiness,
            reason: signal.reason,
            message: &signal.message,
        }
    }
}

/// What a status shows by itself, whatever its generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Appearance {
    pub(crate) state: State,
    /// How many of its signals are not good news, those that were overruled included.
    pub(crate) doubts: usize,
}

/// What a reader would make of this status, under this spec.
pub(crate) fn appearance(spec: &Value, status: &Value) -> Appearance {
    let signals = gather(spec, status, None);
    let doubts = signals.iter().filter(|signal| signal.says != Says::Well).count();
    Appearance { state: decide(signals).map_or(State::Unknown, |signal| signal.state()), doubts }
}

/// The verdict on an object that is being deleted.
pub(crate) fn terminating() -> Verdict {
    Verdict::new(State::Progressing, "Terminating", "it is being deleted")
}

/// The verdict on an object that need only exist.
pub(crate) fn applied() -> Verdict {
    Verdict::new(State::Healthy, "Applied", "")
}

/// Whether the convention gave this verdict because it found no status, or no signal in one.
pub(crate) fn is_for_lack_of_signal(verdict: &Verdict) -> bool {
    matches!(verdict.reason.as_str(), NO_SIGNAL | NO_STATUS)
}

/// Whether an object is of one of Kubernetes' own kinds.
pub(crate) fn is_native(object: &Value) -> bool {
    object["apiVersion"].as_str().is_some_and(|api_version| is_typed(&Kind::new(api_version, "")))
}
