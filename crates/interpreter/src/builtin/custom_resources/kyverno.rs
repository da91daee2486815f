//! Kyverno's policies.

use serde_json::{Value, json};
use vitals_core::{State, StatusItem, condition::Conditions};

use crate::{
    Call,
    builtin::{conditions, draft::Draft, judgement::Judgement, reflect, rules::Builtin, spelling},
    status::read,
};

const V2BETA1: &str = "kyverno.io/v2beta1";

pub(in crate::builtin) const KINDS: &[Builtin] =
    &[policy("ClusterPolicy"), policy("ClusterPolicy").also(V2BETA1), policy("Policy"), policy("Policy").also(V2BETA1)];

const fn policy(kind: &'static str) -> Builtin {
    Builtin::custom_resource("kyverno.io/v1", kind)
        .with_reflect(|policy| reflect::fields(policy, &["ready", "conditions", "autogen", "rulecount"]))
        .with_health(|policy| Ok(read::status(policy)?.map_or_else(Judgement::unreported, judge)))
        .with_aggregate(aggregate)
}

/// Admission refuses a faulty policy, so one that is not ready is only waiting for its webhooks.
fn judge(status: &Value) -> Judgement {
    if let Some(ready) = Conditions::of(status).find("Ready") {
        let is_in_force = ready.is_true() && ready.reason() == "Succeeded";
        return Judgement::quoting(if is_in_force { State::Healthy } else { State::Progressing }, ready);
    }
    // Older releases have only this field.
    match status["ready"].as_bool() {
        Some(true) => Judgement::new(State::Healthy, "Ready", ""),
        Some(false) => Judgement::new(State::Progressing, "NotReady", "it is not in force yet"),
        None => Judgement::unreported(),
    }
}

fn aggregate(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    if items.is_empty() {
        return Ok(template["status"].clone());
    }
    let mut draft = Draft::new(template, items);
    let members = draft.members;
    draft.take_last(&["autogen"]);
    draft.set("rulecount", members.sums(&["rulecount"], ["validate", "generate", "mutate", "verifyimages"])?);
    if members.any_reports("ready") {
        draft.set("ready", members.all(|status| judge(status).passes));
    }
    let mut merged = conditions::worst_of_each_type(members);
    conditions::wait_for_all(&mut merged, "Ready", members, draft.stored, call);
    draft.set("conditions", merged);

    let mut status = draft.finish_like_lua();
    // The schema requires `match`, which reflection leaves out when it is empty.
    if let Some(Value::Array(rules)) = status.pointer_mut("/autogen/rules") {
        for rule in rules {
            spelling::add_required(rule, &json!({"match": {}}));
        }
    }
    Ok(status)
}
