//! Reading the conditions in a status of any kind. Nothing about their shape is taken for granted.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

/// The field with the time at which a condition's status last changed.
pub const LAST_TRANSITION_TIME: &str = "lastTransitionTime";

/// One condition, where it lies in a status.
#[derive(Clone, Copy, Debug)]
pub struct ConditionView<'a> {
    /// Its type; empty if it has none.
    pub r#type: &'a str,
    /// The whole condition.
    pub fields: &'a Value,
}

impl<'a> ConditionView<'a> {
    /// An entry of a list of conditions.
    pub fn new(fields: &'a Value) -> Self {
        Self::under_key("", fields)
    }

    /// An entry of a map of conditions. Its key is its type, unless it states one.
    pub fn under_key(key: &'a str, fields: &'a Value) -> Self {
        Self { r#type: fields["type"].as_str().unwrap_or(key), fields }
    }

    /// Whether the entry itself states a type.
    pub fn states_type(self) -> bool {
        self.fields["type"].is_string()
    }

    /// The text in a field; empty if the field holds no text.
    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    /// Its `status`, as it is spelt.
    pub fn status(self) -> &'a str {
        self.text("status")
    }

    /// Its `reason`.
    pub fn reason(self) -> &'a str {
        self.text("reason")
    }

    /// Its `reason`, or its type if it has no such field.
    pub fn reason_or_type(self) -> &'a str {
        self.fields["reason"].as_str().unwrap_or(self.r#type)
    }

    /// Its `message`.
    pub fn message(self) -> &'a str {
        self.text("message")
    }

    /// When its status last changed.
    pub(crate) fn transition_time(self) -> Option<Timestamp> {
        self.text(LAST_TRANSITION_TIME).parse().ok()
    }

    /// Whether its status is exactly `True`.
    pub fn is_true(self) -> bool {
        self.status() == "True"
    }

    /// Whether its status is exactly `False`.
    pub fn is_false(self) -> bool {
        self.status() == "False"
    }

    /// Its status, for a kind that may spell that in any case or as a boolean. `None` is neither true nor false.
    pub fn truth(self) -> Option<bool> {
        if self.status().eq_ignore_ascii_case("True") {
            Some(true)
        } else if self.status().eq_ignore_ascii_case("False") {
            Some(false)
        } else {
            self.fields["status"].as_bool()
        }
    }
}

/// The conditions of a status.
#[derive(Clone, Copy, Debug)]
pub struct Conditions<'a>(&'a Value);

impl<'a> Conditions<'a> {
    /// Those of a status, or of a part of one.
    pub fn of(status: &'a Value) -> Self {
        Self::in_field(&status["conditions"])
    }

    /// Those in the value of a `conditions` field.
    pub fn in_field(conditions: &'a Value) -> Self {
        Self(conditions)
    }

    /// Whether there is a list of them, be it empty.
    pub fn is_list(self) -> bool {
        self.0.is_array()
    }

    /// Every entry of the list, in order.
    pub fn listed(self) -> impl DoubleEndedIterator<Item = ConditionView<'a>> + Clone {
        self.0.as_array().into_iter().flatten().map(ConditionView::new)
    }

    /// Every entry of the list that has this type.
    pub fn of_type(self, r#type: &str) -> impl Iterator<Item = ConditionView<'a>> {
        self.listed().filter(move |condition| condition.fields["type"] == r#type)
    }

    /// The first condition of this type, whatever its status.
    pub fn find(self, r#type: &str) -> Option<ConditionView<'a>> {
        self.of_type(r#type).next()
    }

    /// The first condition of this type that is True.
    pub fn find_true(self, r#type: &str) -> Option<ConditionView<'a>> {
        self.of_type(r#type).find(|condition| condition.is_true())
    }

    /// The True condition of the first of these types that has one.
    pub fn find_any_true(self, types: &[&str]) -> Option<ConditionView<'a>> {
        types.iter().find_map(|r#type| self.find_true(r#type))
    }

    /// Whether a condition of this type is True.
    pub fn is_true(self, r#type: &str) -> bool {
        self.find_true(r#type).is_some()
    }

    /// One condition of each type, in their order, for a kind that may keep them in a map or as a history. Of several
    /// with one type, the newest counts, and then the last.
    pub fn newest_of_each_type(self) -> Vec<ConditionView<'a>> {
        let listed = self.listed().filter(|condition| condition.states_type());
        let mapped = self.0.as_object().into_iter().flatten();
        let mapped = mapped.map(|(key, fields)| ConditionView::under_key(key, fields));
        let all: Vec<_> = listed.chain(mapped).collect();

        let mut newest_position = BTreeMap::new();
        for (position, condition) in all.iter().enumerate() {
            let newest = newest_position.entry(condition.r#type).or_insert(position);
            if condition.text(LAST_TRANSITION_TIME) >= all[*newest].text(LAST_TRANSITION_TIME) {
                *newest = position;
            }
        }
        let mut positions: Vec<_> = newest_position.into_values().collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| all[position]).collect()
    }
}
