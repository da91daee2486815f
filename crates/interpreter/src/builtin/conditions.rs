//! Which of the members' conditions a built-in aggregation takes for the worst, and how it words that one.

use std::ptr;

use serde_json::Value;
use vitals_core::{
    StatusItem,
    condition::{self, ConditionView, Conditions, MemberCondition, MergeRule},
    text::shortened,
};

use super::draft::first_max_by_key;
use crate::{
    Call,
    status::members::{Members, is_silent, status_of},
};

/// The most that the schema of a standard condition allows.
const LONGEST_MESSAGE: usize = 32_768;

/// A condition whose type contains one of these is bad news when it is True. Any other is good news then.
const TROUBLES: &[&str] =
    &["Fail", "Stalled", "Reconciling", "Remediated", "Drifted", "Outdated", "Unavailable", "Suspend", "InProgress"];

/// The entries of all the members' lists of conditions.
pub(super) fn of_all(members: Members<'_>) -> impl Iterator<Item = ConditionView<'_>> {
    members.statuses().flat_map(|status| Conditions::of(status).listed())
}

/// The worst condition of each type, with a message such as `east=done, west=done` from the clusters that share its
/// status.
pub(super) fn worst_of_each_type(members: Members) -> Vec<Value> {
    let mut reported = Vec::new();
    for member in members.items {
        let conditions = Conditions::of(status_of(member)).listed();
        reported.extend(conditions.map(|condition| MemberCondition { member, condition }));
    }
    let starting: Vec<_> = of_all(members).filter(|entry| entry.fields.is_object()).collect();
    let mut merged = condition::merge(&starting, reported, &WorstByType);
    condition::move_stalled_first(&mut merged);
    merged
}

/// Ranks conditions by their type and status alone, which is enough for the kinds that have built-in rules.
struct WorstByType;

impl MergeRule for WorstByType {
    type Member = StatusItem;

    fn choose(&self, first: ConditionView<'_>, reported: &[MemberCondition<'_, StatusItem>]) -> Value {
        let candidates = reported.iter().map(|reported| reported.condition).filter(|entry| entry.fields.is_object());
        first_max_by_key(candidates, |condition| News::of(*condition)).unwrap_or(first).fields.clone()
    }

    fn message(&self, chosen: ConditionView<'_>, reported: &[MemberCondition<'_, StatusItem>]) -> Option<String> {
        let mut agreeing: Vec<_> =
            reported.iter().filter(|other| other.condition.fields["status"] == chosen.fields["status"]).collect();
        // A member that lists a type twice is quoted once.
        agreeing.dedup_by(|one, other| ptr::eq(one.member, other.member));
        let quotes: Vec<_> = agreeing.iter().map(|other| quote(other.member, other.condition.message())).collect();
        Some(join_quotes(&quotes))
    }
}

/// What a condition says, from best to worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum News {
    Good,
    Unknown,
    Bad,
}

impl News {
    fn of(condition: ConditionView) -> Self {
        let names_trouble = TROUBLES.iter().any(|word| condition.r#type.contains(word));
        match condition.status() {
            "True" if names_trouble => Self::Bad,
            "True" => Self::Good,
            "False" if names_trouble => Self::Good,
            "False" => Self::Bad,
            _ => Self::Unknown,
        }
    }
}

fn quote(member: &StatusItem, text: &str) -> String {
    format!("{}={text}", member.cluster_name)
}

/// The quotes share the room evenly, so that one long message hides no other cluster.
fn join_quotes(quotes: &[String]) -> String {
    let share = (LONGEST_MESSAGE / quotes.len().max(1)).saturating_sub(", ".len());
    let quotes: Vec<_> = quotes.iter().map(|quote| shortened(quote, share)).collect();
    shortened(&quotes.join(", "), LONGEST_MESSAGE).into_owned()
}

/// Turns the merged condition of this type Unknown while a member has yet to report it, unless it is already not True.
pub(super) fn wait_for_all(merged: &mut Vec<Value>, r#type: &str, members: Members, stored: &Value, call: &mut Call) {
    let existing = merged.iter_mut().find(|condition| condition["type"] == r#type);
    let is_awaited = |item: &&StatusItem| match existing {
        Some(_) => Conditions::of(status_of(item)).find(r#type).is_none(),
        // No member has the condition, so this release of the kind may never report it.
        None => is_silent(item),
    };
    let quotes: Vec<_> = members.items.iter().filter(is_awaited).map(|item| quote(item, "not reported yet")).collect();
    let is_already_not_true = existing.as_ref().is_some_and(|existing| existing["status"] != "True");
    if quotes.is_empty() || is_already_not_true {
        return;
    }
    let unknown = condition::compose(r#type, "Unknown", "Progressing", &join_quotes(&quotes));
    let unknown = condition::date_unknown(unknown, stored, || call.now());
    match existing {
        Some(existing) => *existing = unknown,
        None => merged.push(unknown),
    }
}

/// A True condition of the template's own, dated from when the `stored` status first had it.
pub(super) fn announce(r#type: &str, reason: &str, message: &str, stored: &Value, call: &mut Call) -> Value {
    condition::date_true(condition::compose(r#type, "True", reason, message), stored, || call.now())
}
