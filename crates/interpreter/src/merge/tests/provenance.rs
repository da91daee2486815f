//! Tracing each value in a merged status to its source. The conformance tests use this file too.

use serde_json::Value;
use vitals_core::{CopyVerdict, PlacementState, State, StatusItem, schema::Schema};

/// The fields at the top of a status that hold the object's own generation.
const OWN_GENERATIONS: &[&str] = &["observedGeneration", "lastAttemptedGeneration", "generation"];
/// What a phase is held back to.
const NOT_READY: &[&str] = &["Pending", "Failed", "Progressing", "Degraded", "Waiting", "Reconciling", "Yellow", "Red"];

/// What a status was merged from.
pub(crate) struct Sources<'a> {
    pub(crate) template: &'a Value,
    pub(crate) copies: &'a [(StatusItem, CopyVerdict)],
    pub(crate) schema: Option<&'a Schema>,
    pub(crate) divided: bool,
    pub(crate) placement_state: &'a PlacementState,
    pub(crate) now: &'a str,
}

/// One place in the merged status.
#[derive(Clone)]
struct Place<'a> {
    /// The fields that lead to it, with no index for a list.
    path: Vec<&'a str>,
    /// What the members have there.
    of_members: Vec<&'a Value>,
    schema: &'a Value,
    is_required: bool,
}

impl<'a> Sources<'a> {
    /// The values in `merged` that are no member's, no sum of theirs, no generation of the template, and no way to say
    /// "not ready".
    pub(crate) fn invented(&self, merged: &'a Value) -> Vec<String> {
        let present = self.staying().filter(|(_, copy_verdict)| copy_verdict.verdict.state != State::Missing);
        let top = Place {
            path: Vec::new(),
            of_members: present.filter_map(|(item, _)| item.status.as_ref()).collect(),
            schema: self.schema.and_then(Schema::status_schema).unwrap_or(&Value::Null),
            is_required: false,
        };
        let mut found = Vec::new();
        self.trace(merged, &top, &mut found);
        found
    }

    fn staying(&self) -> impl Iterator<Item = &'a (StatusItem, CopyVerdict)> {
        self.copies.iter().filter(|(item, _)| !self.placement_state.leaving.contains(&item.cluster_name))
    }

    fn is_current(&self) -> bool {
        !self.placement_state.may_move
            && self.staying().next().is_some()
            && self.staying().all(|(_, copy)| copy.current)
    }

    fn is_sound(&self) -> bool {
        self.is_current() && self.staying().all(|(_, copy)| copy.verdict.state >= State::Suspended)
    }

    fn trace(&self, value: &'a Value, place: &Place<'a>, found: &mut Vec<String>) {
        match value {
            Value::Object(_) if place.path.contains(&"conditions") && self.says_not_ready(value) => {}
            Value::Object(fields) => {
                for (field, inner) in fields {
                    self.trace(inner, &place.field(field), found);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.trace(item, &place.item(item), found);
                }
            }
            Value::Null => {}
            _ if self.explains(value, place) => {}
            _ => found.push(format!("{}: {value}", place.path.join("."))),
        }
    }

    fn says_not_ready(&self, condition: &Value) -> bool {
        let is_denied = condition["status"] == "False" || condition["status"] == "Unknown";
        let has_state = |reason: &Value| reason.as_str().and_then(State::parse).is_some();
        !self.is_sound() && is_denied && condition.get("reason").is_none_or(has_state)
    }

    fn explains(&self, value: &Value, place: &Place) -> bool {
        let is_members = place.of_members.contains(&value);
        match place.path[..] {
            [field] if OWN_GENERATIONS.contains(&field) && self.is_templates_generation(value) => true,
            [.., "conditions", "observedGeneration"] => is_members || self.is_templates_generation(value),
            [field] if field.to_lowercase().ends_with("replicas") && self.divided && is_sum(value, place) => true,
            _ if is_members || *value == place.schema["default"] => true,
            ["conditions", "message"] => value.as_str().is_some_and(|text| self.names_a_cluster(text)),
            [.., "conditions", field] if field.ends_with("Time") => {
                let stored = self.template["status"]["conditions"].as_array().into_iter().flatten();
                value == self.now || stored.into_iter().any(|condition| condition[field] == *value)
            }
            _ => !self.is_sound() && is_held_back(value, place),
        }
    }

    /// An earlier generation, or the template's own if every copy has observed it.
    fn is_templates_generation(&self, value: &Value) -> bool {
        let own = self.template["metadata"]["generation"].as_i64();
        let stated = value.as_i64().or_else(|| value.as_str()?.parse().ok());
        stated.is_some() && (stated < own || (stated == own && self.is_current()))
    }

    fn names_a_cluster(&self, text: &str) -> bool {
        self.staying().any(|(item, _)| text.starts_with(&item.cluster_name))
    }
}

fn is_sum(value: &Value, place: &Place) -> bool {
    let counts = place.of_members.iter().filter_map(|count| count.as_i64());
    counts.reduce(i64::saturating_add).is_some_and(|sum| *value == sum)
}

/// Whether it is a phase or a flag that says "not ready", or the least that a required field can say.
fn is_held_back(value: &Value, place: &Place) -> bool {
    let is_not_ready = NOT_READY.iter().any(|word| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word)));
    let is_blank = *value == 0 || value == "" || value == "Unknown" || value == "1970-01-01T00:00:00Z";
    is_not_ready || *value == false || (place.is_required && is_blank)
}

impl<'a> Place<'a> {
    fn field(&self, name: &'a str) -> Self {
        let required = self.schema["required"].as_array();
        Self {
            path: [&self.path[..], &[name]].concat(),
            of_members: self.of_members.iter().filter_map(|holder| holder.get(name)).collect(),
            schema: self.schema["properties"].get(name).unwrap_or(&self.schema["additionalProperties"]),
            is_required: required.is_some_and(|required| required.iter().any(|field| field == name)),
        }
    }

    /// The place of an item in the list that is here. A condition must come from one of its own type.
    fn item(&self, item: &Value) -> Self {
        let listed = self.of_members.iter().filter_map(|list| list.as_array()).flatten();
        let of_members = listed.filter(|other| other["type"] == item["type"]).collect();
        Self { of_members, schema: &self.schema["items"], ..self.clone() }
    }
}
