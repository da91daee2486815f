//! Which of the members' conditions the merge takes for the worst, and how it words that one.

use serde_json::Value;
use vitals_core::condition::{self, ConditionView, Conditions, MemberCondition, MergeRule};

use super::{
    copies::{Copies, MemberCopy},
    message::{self, Quote},
};
use crate::{
    convention::{condition_type, meaning},
    generation::{self, OBSERVED},
    status::words::Sense,
};

/// Makes the list of conditions in the worst copy's status true of all the copies.
pub(super) fn merge(status: &mut Value, copies: &Copies) {
    let starting = Conditions::of(status);
    if !starting.is_list() {
        return;
    }
    let mut reported = Vec::new();
    for member in &copies.all {
        let conditions = Conditions::of(member.status).newest_of_each_type();
        reported.extend(conditions.into_iter().map(|condition| MemberCondition { member, condition }));
    }
    let rule = WorstByMeaning { copies, generation: generation::latest_at_top(status) };

    // An entry with no type cannot be matched with another copy's, so it stays as it is.
    let untyped = starting.listed().filter(|entry| !entry.states_type());
    let mut merged: Vec<_> = untyped.map(|entry| entry.fields.clone()).collect();
    merged.extend(condition::merge(&starting.newest_of_each_type(), reported, &rule));
    condition::swap_stalled_forward(&mut merged);
    status["conditions"] = merged.into();
}

/// Ranks conditions by what the convention makes of them.
struct WorstByMeaning<'a> {
    copies: &'a Copies<'a>,
    /// The generation that the worst copy's status is about, in that member's numbering.
    generation: Option<i64>,
}

impl<'a> MergeRule for WorstByMeaning<'a> {
    type Member = MemberCopy<'a>;

    fn choose(&self, first: ConditionView<'_>, reported: &[MemberCondition<'_, Self::Member>]) -> Value {
        let worse = reported.iter().find(|other| is_worse(other.condition, first) && is_about_current_spec(other));
        let Some(worse) = worse else { return first.fields.clone() };
        let mut chosen = worse.condition.fields.clone();
        // The other member counts its own generations, and the whole status is renumbered as the worst copy's.
        if let Some(observed) = chosen.get_mut(OBSERVED)
            && let Some(generation) = self.generation
        {
            generation::set_keeping_type(observed, generation);
        }
        chosen
    }

    /// Names the clusters in which the condition is so. Good news that they all word alike names none, since some
    /// readers compare the message.
    fn message(&self, chosen: ConditionView<'_>, reported: &[MemberCondition<'_, Self::Member>]) -> Option<String> {
        let agreeing = reported.iter().filter(|other| other.condition.truth() == chosen.truth());
        let quotes: Vec<_> =
            agreeing.map(|other| Quote { cluster: other.member.cluster, text: other.condition.message() }).collect();
        let is_unanimous =
            quotes.iter().filter(|quote| quote.text == chosen.message()).count() == self.copies.all.len();
        if !self.copies.are_sound() && meaning::is_adverse(chosen) {
            Some(message::by_cluster(quotes))
        } else if chosen.message().is_empty() {
            None
        } else if is_unanimous {
            Some(message::one_line(chosen.message()))
        } else {
            Some(message::by_cluster(quotes))
        }
    }
}

fn is_worse(other: ConditionView, than: ConditionView) -> bool {
    // A map of conditions may hold plain values, which cannot stand in a list.
    if !other.fields.is_object() || other.truth() == than.truth() {
        return false;
    }
    let takes_back_good_news =
        than.truth() == Some(true) && condition_type::sense(than.r#type).is_some_and(Sense::is_positive);
    takes_back_good_news || (meaning::is_adverse(other) && !meaning::is_adverse(than))
}

fn is_about_current_spec(reported: &MemberCondition<MemberCopy>) -> bool {
    reported.member.is_current && !generation::is_left_over(reported.condition, reported.member.status)
}
