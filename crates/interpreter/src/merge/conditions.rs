//! One condition of each type, from the members' conditions.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    members::{Member, Members},
    message,
};
use crate::convention::{
    Condition,
    generation::{self, OBSERVED},
    words::Sense,
};

/// Each member's condition of one type.
type Voices<'a> = Vec<(&'a Member<'a>, Condition<'a>)>;

/// Replaces the conditions of the worst copy's status with those of the template.
pub(super) fn merge(status: &mut Value, members: &Members) {
    let Some(listed) = status["conditions"].as_array() else { return };
    let mut voices = BTreeMap::<_, Voices>::new();
    for member in &members.all {
        for condition in Condition::all(member.status) {
            voices.entry(condition.name).or_default().push((member, condition));
        }
    }
    let latest = generation::latest_at_top(status);
    let mut merged: Vec<_> = listed.iter().filter(|entry| Condition::of(entry).is_none()).cloned().collect();
    for own in Condition::all(status) {
        let voices = voices.get(own.name).map(Vec::as_slice).unwrap_or_default();
        let worse = voices
            .iter()
            .find(|(member, other)| other.fields.is_object() && is_worse(*other, own) && is_current(*other, member));
        let mut condition = quoting(worse.map_or(own, |(_, other)| *other), voices, members);
        // Another member counts its own generations.
        if let Some((observed, latest)) = condition.get_mut(OBSERVED).zip(latest).filter(|_| worse.is_some()) {
            super::generation::set(observed, latest);
        }
        merged.push(condition);
    }
    // kstatus stops at the first of these two.
    let place = |name| merged.iter().position(|condition| condition["type"] == name && condition["status"] == "True");
    if let Some((reconciling, stalled)) = place("Reconciling").zip(place("Stalled")).filter(|(a, b)| a < b) {
        merged.swap(reconciling, stalled);
    }
    status["conditions"] = merged.into();
}

/// Gives a status these conditions, or none at all.
pub(super) fn set(status: &mut Value, conditions: impl IntoIterator<Item = Value>) {
    let Some(fields) = status.as_object_mut() else { return };
    let conditions: Vec<_> = conditions.into_iter().collect();
    if conditions.is_empty() {
        fields.remove("conditions");
    } else {
        fields.insert("conditions".to_owned(), conditions.into());
    }
}

/// Whether a member's condition is about the current spec, and not left over from an earlier one.
fn is_current(condition: Condition, member: &Member) -> bool {
    let observed = generation::number(&condition.fields[OBSERVED]);
    member.current && (observed.is_none() || observed >= generation::latest_at_top(member.status))
}

fn is_worse(other: Condition, own: Condition) -> bool {
    other.holds() != own.holds()
        && (own.holds() == Some(true) && own.sense().is_some_and(Sense::is_positive)
            || other.is_adverse() && !own.is_adverse())
}

/// The condition, with a message that names the clusters in which it is so. Good news that they all word alike stays
/// as it is, since some readers compare it.
fn quoting(condition: Condition, voices: &[(&Member, Condition)], members: &Members) -> Value {
    let text = condition.text("message");
    let agreeing = voices.iter().filter(|(_, other)| other.holds() == condition.holds());
    let quotes = agreeing.map(|(member, other)| (member.cluster, other.text("message")));
    let unanimous = quotes.clone().filter(|(_, other)| *other == text).count() == members.all.len();
    let mut quoting = condition.fields.clone();
    if (!members.is_sound() && condition.is_adverse()) || (!unanimous && !text.is_empty()) {
        quoting["message"] = message::by_cluster(quotes).into();
    } else if !text.is_empty() {
        quoting["message"] = message::line(text).into();
    }
    quoting
}
