//! The merge for a kind that Vitals knows nothing about: the worst copy's status, made true of them all.

use serde_json::{Value, json};
use vitals_core::{State, schema::Schema};

use super::{
    Merging, conditions, counts,
    fit::fit,
    generation::{self, Generations},
    members::Members,
    restraint,
};
use crate::{Call, convention};

const READY: &str = "Ready";

pub(super) fn merge(merging: &Merging, call: &mut Call) -> Value {
    let (template, schema) = (merging.template, merging.schema);
    let declared = schema.and_then(Schema::status_schema).map_or(&Value::Null, |status| &status["properties"]);
    let members = Members::of(merging, &call.placement_state, declared["conditions"].is_object());
    let generations = Generations::of(template, &members).filter(|_| merging.has_generations());
    let mut status = members.worst().map(|worst| generation::unreflected(worst.status)).unwrap_or_default();
    let shown = if members.is_sound() { members.state } else { convention::shown(&template["spec"], &status).state };
    // With no signal in any copy, readers get from the template what they would get from a copy.
    let has_no_signal = members.state == State::Unknown && shown == State::Unknown;
    let as_it_is = members.is_sound() || (has_no_signal && !sums_look_ready(&status, &members, merging));
    let takes_conditions = !as_it_is && takes_conditions(merging, &members);
    if status.is_null() && (as_it_is || (schema.is_none() && !takes_conditions)) {
        return fit(status, schema);
    }
    if !as_it_is && convention::is_blank(&status) {
        status = pending(&members, &template["status"]);
    } else {
        conditions::merge(&mut status, &members);
    }
    counts::merge(&mut status, &members, merging.divided);
    if let Some(generations) = generations {
        generations.translate(&mut status, &members);
        generations.complete(&mut status, &members, &template["status"], schema);
    } else {
        generation::remove(&mut status);
    }
    if as_it_is {
        return fit(status, schema);
    }

    restrain(&mut status, &members, shown, true, call);
    // What is left to read as ready is counts, and those are true.
    let counts_look_ready = convention::shown(&template["spec"], &status).state == State::Healthy;
    if takes_conditions {
        say_not_ready(&mut status, &members, generations);
    }
    let mut status = fit(status, schema);
    let says_so = is_denied(&status);
    if let Some(generations) = generations.filter(|_| !says_so || (counts_look_ready && !members.has_failed())) {
        generations.disown(&mut status);
        status = fit(status, schema);
    }
    let is_behind = || generations.is_some() && generation::latest(&status).is_some();
    if !says_so && !is_behind() && convention::shown(&template["spec"], &status).state == State::Healthy {
        return fit(json!({}), schema);
    }
    status
}

/// Whether the other copies' counts would make a status read as ready.
fn sums_look_ready(status: &Value, members: &Members, merging: &Merging) -> bool {
    let mut summed = status.clone();
    counts::merge(&mut summed, members, merging.divided);
    convention::shown(&merging.template["spec"], &summed).state == State::Healthy
}

/// The status of a copy that has none yet. Readers of a kind that has phases expect one.
fn pending(members: &Members, stored: &Value) -> Value {
    let mut statuses = members.all.iter().map(|member| member.status).chain([stored]);
    match statuses.find_map(|status| status["phase"].as_str()) {
        Some(phase) => json!({"phase": restraint::instead_of(phase, members.has_failed())}),
        None => json!({}),
    }
}

/// Takes back the phase and conditions of one of Kubernetes' own kinds, while the template is not sound.
pub(super) fn restrain_phase(status: &mut Value, members: &Members, call: &Call) {
    if !members.is_sound() {
        let shown = convention::shown(&Value::Null, status).state;
        restrain(status, members, shown, false, call);
    }
}

/// Takes back what a status, which by itself is `shown` to be in some state, claims beyond the template's state.
fn restrain(status: &mut Value, members: &Members, shown: State, can_fail: bool, call: &Call) {
    let worst = members.worst();
    if shown >= State::Suspended || worst.is_some_and(|worst| !worst.current) {
        restraint::deny_everything(status, members, can_fail);
    } else {
        restraint::deny_headlines(status, members);
    }
    if call.placement_state.may_move {
        restraint::withhold_failure(status, members);
    }
}

/// Whether the API server would keep a list of conditions. Of Kubernetes' own kinds, only a status can show that.
fn takes_conditions(merging: &Merging, members: &Members) -> bool {
    match merging.schema {
        Some(schema) => schema.pruned(&json!({"conditions": [{"type": READY, "status": "False"}]})).is_empty(),
        None if convention::is_built_in(merging.template) => {
            let mut statuses = members.all.iter().map(|member| member.status).chain([&merging.template["status"]]);
            statuses.any(|status| status["conditions"].is_array())
        }
        None => true,
    }
}

/// kstatus takes a status that has no `Ready` for ready.
fn say_not_ready(status: &mut Value, members: &Members, generations: Option<Generations>) {
    if is_denied(status) {
        return;
    }
    if convention::is_blank(&status["conditions"]) && !status["conditions"].is_array() {
        status["conditions"] = json!([]);
    }
    let Some(listed) = status["conditions"].as_array_mut() else { return };
    let mut ready = members.condition(READY, members.denial(), members.state.name());
    let field = convention::generation::OBSERVED;
    if let Some(generations) = generations.filter(|_| listed.iter().any(|condition| condition[field].is_number())) {
        ready[field] = generations.observed.into();
    }
    listed.retain(|condition| condition["type"] != READY);
    listed.push(ready);
}

fn is_denied(status: &Value) -> bool {
    let denies = |ready: &Value| ready["type"] == READY && (ready["status"] == "False" || ready["status"] == "Unknown");
    status["conditions"].as_array().is_some_and(|listed| listed.iter().any(denies))
}
