//! The merge for a kind that Vitals knows nothing about: the worst copy's status, made true of them all.

use serde_json::{Value, json};
use vitals_core::{
    PlacementState, State,
    condition::{self, Conditions},
};

use super::{
    conditions,
    copies::{Copies, ExpectStatus},
    counts,
    fit::fit,
    input::Merging,
    restraint::{self, Setback},
};
use crate::{
    convention,
    generation::{self, OBSERVED, TemplateGenerations},
    status::read,
};

const READY: &str = "Ready";

pub(super) fn merge(merging: &Merging, placement_state: &PlacementState) -> Value {
    let declares_conditions = merging.declared("conditions").is_some_and(Value::is_object);
    let expect = if declares_conditions { ExpectStatus::Always } else { ExpectStatus::IfAnyCopyHasOne };
    let copies = Copies::of(merging, placement_state, expect);
    let generations =
        if merging.has_generations() { TemplateGenerations::of(merging.template, copies.are_current) } else { None };
    let worst_status = copies.worst().map(|worst| generation::without_reflected(worst.status)).unwrap_or_default();

    let merge = AnyKindMerge { merging, placement_state, copies, generations };
    if merge.needs_restraint(&worst_status) { merge.restrained(worst_status) } else { merge.unrestrained(worst_status) }
}

struct AnyKindMerge<'a> {
    merging: &'a Merging<'a>,
    placement_state: &'a PlacementState,
    copies: Copies<'a>,
    /// `None` if the template's status can state no generation.
    generations: Option<TemplateGenerations>,
}

impl AnyKindMerge<'_> {
    /// Whether the template's status must be kept from reading as ready.
    fn needs_restraint(&self, worst_status: &Value) -> bool {
        if self.copies.are_sound() {
            return false;
        }
        if self.copies.state != State::Unknown || self.apparent_state(worst_status) != State::Unknown {
            return true;
        }
        // With no signal in any copy, readers get from the template what they would get from a copy. But the other
        // copies' counts must not make it look ready.
        let mut summed = worst_status.clone();
        counts::merge(&mut summed, &self.copies, self.merging);
        self.looks_ready(&summed)
    }

    /// The worst copy's status, with nothing taken back.
    fn unrestrained(&self, mut status: Value) -> Value {
        if !status.is_null() {
            conditions::merge(&mut status, &self.copies);
            counts::merge(&mut status, &self.copies, self.merging);
            self.renumber(&mut status);
        }
        fit(status, self.merging.schema)
    }

    /// The worst copy's status, made to say "not ready".
    fn restrained(&self, mut status: Value) -> Value {
        let can_hold_conditions = self.can_hold_conditions();
        if status.is_null() && self.merging.schema.is_none() && !can_hold_conditions {
            return Value::Null;
        }
        let apparent = self.apparent_state(&status);
        if read::has_no_fields(&status) {
            status = self.pending_status();
        } else {
            conditions::merge(&mut status, &self.copies);
        }
        counts::merge(&mut status, &self.copies, self.merging);
        self.renumber(&mut status);
        restraint::restrain(&mut status, &self.copies, apparent, Setback::of(&self.copies), self.placement_state);
        self.say_not_ready(status, can_hold_conditions)
    }

    /// Says "not ready" by the first means that the kind's schema leaves: a `Ready` condition, a generation that is
    /// behind, or an empty status.
    fn say_not_ready(&self, mut status: Value, can_hold_conditions: bool) -> Value {
        let schema = self.merging.schema;
        // After the restraint, only counts can read as ready. They are true, so they stay.
        let counts_look_ready = self.looks_ready(&status);
        if can_hold_conditions && !denies_ready(&status) {
            self.add_denied_ready(&mut status);
        }
        status = fit(status, schema);
        let says_so_by_condition = denies_ready(&status);

        // Some readers go by counts and ignore `Ready`. But a failure stays current, so that readers can give up on it.
        let counts_mislead = counts_look_ready && !self.copies.have_failed();
        if let Some(generations) = self.generations
            && (!says_so_by_condition || counts_mislead)
        {
            generations.hold_back(&mut status);
            status = fit(status, schema);
        }
        let says_so_by_generation = self.generations.is_some() && generation::latest(&status).is_some();

        if says_so_by_condition || says_so_by_generation || !self.looks_ready(&status) {
            status
        } else {
            fit(json!({}), schema)
        }
    }

    /// Gives the status a `Ready` that is not True. kstatus takes a status that has no `Ready` for ready.
    fn add_denied_ready(&self, status: &mut Value) {
        if !Conditions::of(status).is_list() && read::has_no_fields(&status["conditions"]) {
            status["conditions"] = json!([]);
        }
        let Some(conditions) = condition::list_mut(status) else { return };
        let mut ready = self.copies.denied_condition(READY);
        if let Some(generations) = self.generations
            && conditions.iter().any(|condition| condition[OBSERVED].is_number())
        {
            ready[OBSERVED] = generations.observed.into();
        }
        conditions.retain(|condition| condition["type"] != READY);
        conditions.push(ready);
    }

    /// Puts the generations of a copy's status in the template's numbering.
    fn renumber(&self, status: &mut Value) {
        let Some(generations) = self.generations else {
            generation::remove_all(status);
            return;
        };
        if self.copies.are_sound() {
            generations.renumber_sound(status);
        } else {
            generations.renumber(status);
        }
        if let Some(fields) = status.as_object_mut()
            && let Some(observed) = self.spell_observed_generation(generations.observed)
        {
            fields.entry(OBSERVED).or_insert(observed);
        }
    }

    /// The generation as the kind spells `observedGeneration`, for a status that lacks the field. `None` unless the
    /// schema declares the field, or a copy is behind and some status has it.
    fn spell_observed_generation(&self, generation: i64) -> Option<Value> {
        let is_text = match self.merging.declared(OBSERVED) {
            Some(declared) => declared["type"] == "string",
            None if self.copies.are_current => return None,
            None => self.known_statuses().find_map(|status| status.get(OBSERVED))?.is_string(),
        };
        Some(if is_text { generation.to_string().into() } else { generation.into() })
    }

    /// Stands in for the status of a copy that has none yet. Readers of a kind that has phases expect one.
    fn pending_status(&self) -> Value {
        match self.known_statuses().find_map(|status| status["phase"].as_str()) {
            Some(phase) => json!({"phase": Setback::of(&self.copies).in_place_of(phase)}),
            None => json!({}),
        }
    }

    /// Whether the API server would keep a list of conditions. Of Kubernetes' own kinds, only a status can show that.
    fn can_hold_conditions(&self) -> bool {
        match self.merging.schema {
            Some(schema) => schema.pruned(&json!({"conditions": [{"type": READY, "status": "False"}]})).is_empty(),
            None if convention::is_native(self.merging.template) => {
                self.known_statuses().any(|status| Conditions::of(status).is_list())
            }
            None => true,
        }
    }

    /// The statuses that show what the kind's look like: the copies', and then the template's.
    fn known_statuses(&self) -> impl Iterator<Item = &Value> {
        self.copies.statuses().chain([self.merging.stored()])
    }

    fn apparent_state(&self, status: &Value) -> State {
        convention::appearance(&self.merging.template["spec"], status).state
    }

    fn looks_ready(&self, status: &Value) -> bool {
        self.apparent_state(status) == State::Healthy
    }
}

fn denies_ready(status: &Value) -> bool {
    Conditions::of(status).of_type(READY).any(|ready| matches!(ready.status(), "False" | "Unknown"))
}
