//! One condition of each type for a template, from the conditions of its members.
//!
//! Readers take the first condition of a type, so a second one would go unseen.

use std::collections::HashMap;

use serde_json::Value;

use super::view::ConditionView;

/// A condition, with the member that reports it.
#[derive(Debug)]
pub struct MemberCondition<'a, Member> {
    /// The member, as the [`MergeRule`] knows it.
    pub member: &'a Member,
    /// The condition in that member's status.
    pub condition: ConditionView<'a>,
}

/// What [`merge`] cannot know: which condition is the worst, and how to word it.
pub trait MergeRule {
    /// What the rule needs to know of a member.
    type Member;

    /// The template's condition: the `first` of its type, or a worse one of those that are `reported` with that type.
    fn choose(&self, first: ConditionView<'_>, reported: &[MemberCondition<'_, Self::Member>]) -> Value;

    /// The message for the `chosen` condition; `None` leaves the one that it has.
    fn message(&self, chosen: ConditionView<'_>, reported: &[MemberCondition<'_, Self::Member>]) -> Option<String>;
}

/// One condition for each type among the `starting` ones, in their order. `reported` has all the members' conditions,
/// the starting ones included.
pub fn merge<'a, Rule: MergeRule>(
    starting: &[ConditionView<'a>],
    reported: Vec<MemberCondition<'a, Rule::Member>>,
    rule: &Rule,
) -> Vec<Value> {
    let mut by_type = HashMap::<_, Vec<_>>::new();
    for entry in reported {
        by_type.entry(TypeKey::of(entry.condition)).or_default().push(entry);
    }
    let mut merged = Vec::new();
    for first in starting {
        let Some(of_type) = by_type.remove(&TypeKey::of(*first)) else { continue };
        let mut chosen = rule.choose(*first, &of_type);
        let message = rule.message(ConditionView { r#type: first.r#type, fields: &chosen }, &of_type);
        if let Some(message) = message
            && let Some(fields) = chosen.as_object_mut()
        {
            fields.insert("message".to_owned(), message.into());
        }
        merged.push(chosen);
    }
    merged
}

#[derive(PartialEq, Eq, Hash)]
enum TypeKey<'a> {
    Named(&'a str),
    /// Conditions with no proper type are told apart by whatever that field holds.
    Malformed(&'a Value),
}

impl<'a> TypeKey<'a> {
    fn of(condition: ConditionView<'a>) -> Self {
        if condition.r#type.is_empty() {
            Self::Malformed(&condition.fields["type"])
        } else {
            Self::Named(condition.r#type)
        }
    }
}

/// The newest condition for each value of the field `key`, in the order in which those values first appear. Of two
/// conditions with the same `time`, the first counts.
pub fn newest_by_key<'a, Time: Ord>(
    conditions: impl Iterator<Item = ConditionView<'a>>,
    key: &str,
    time: impl Fn(ConditionView<'a>) -> Time,
) -> Vec<Value> {
    let mut newest = Vec::new();
    let mut positions = HashMap::new();
    for condition in conditions {
        let position = *positions.entry(&condition.fields[key]).or_insert(newest.len());
        match newest.get_mut(position) {
            None => newest.push(condition),
            Some(kept) if time(condition) > time(*kept) => *kept = condition,
            Some(_) => {}
        }
    }
    newest.into_iter().map(|condition| condition.fields.clone()).collect()
}

/// Moves `Stalled` to the front. kstatus stops at the first of `Stalled` and `Reconciling`, and a failure must win.
pub fn move_stalled_first(conditions: &mut [Value]) {
    conditions.sort_by_key(|condition| condition["type"] != "Stalled");
}

/// As [`move_stalled_first`], for a list that is to keep a member's order wherever it can: the two conditions change
/// places only if both are True and `Reconciling` comes first.
pub fn swap_stalled_forward(conditions: &mut [Value]) {
    let position_of_true = |r#type: &str| {
        conditions.iter().map(ConditionView::new).position(|found| found.r#type == r#type && found.is_true())
    };
    if let Some(reconciling) = position_of_true("Reconciling")
        && let Some(stalled) = position_of_true("Stalled")
        && reconciling < stalled
    {
        conditions.swap(reconciling, stalled);
    }
}
