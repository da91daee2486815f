//! Which rule gives the verdict.

use serde_json::{Value, json};
use vitals_core::{Kind, State, Verdict};
use vitals_interpreter::{Customization, HookAnswer, Judging, Rule};

use crate::{call, interpreter, policy, widget};

/// The verdict on an object, with a policy whose script is `lua`, and with what a customization said.
fn verdict(object: &Value, lua: Option<&str>, said: Option<Result<bool, &str>>) -> Verdict {
    let mut customization = Customization::placeholder(&Kind::of(object).unwrap());
    customization["metadata"] = json!({"name": "c"});
    let rule = Rule::Script(Customization::parse(&customization).unwrap().scripts.remove(0));
    let policy = lua.map(|lua| policy("p", json!({"health": {"argoCD": {"lua": lua}}})));
    let check = policy.as_ref().map(|policy| &**policy.check().unwrap());
    let hook_answer = said.map(|healthy| HookAnswer { rule: &rule, healthy });
    interpreter().verdict(&Judging { object, declares_status: Some(true), check, hook_answer }, &mut call())
}

fn giving(state: State) -> String {
    format!("return {{status = '{state}', message = 'why'}}")
}

#[test]
fn a_policy_goes_before_a_built_in_rule_and_that_before_the_convention() {
    let deployment = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"generation": 1}, "spec": {}});
    let rule = |object, lua| verdict(object, lua, None).rule;
    let (widget, healthy) = (widget(&json!({})), giving(State::Healthy));
    assert_eq!(rule(&deployment, Some(&*healthy)), "policy p");
    assert_eq!([rule(&deployment, Some("return {}")), rule(&deployment, None)], ["built-in"; 2]);
    assert_eq!([rule(&widget, Some("return {}")), rule(&widget, None)], ["convention"; 2]);
}

#[test]
fn a_verdict_never_contradicts_a_script() {
    for &below in State::ALL {
        let of = |healthy| verdict(&widget(&json!({})), Some(&giving(below)), Some(Ok(healthy)));
        assert_eq!((of(true).state, &*of(true).rule), (State::Healthy, "customization c"));
        let is_wrong = matches!(below, State::Degraded | State::Missing | State::Progressing);
        let expected =
            if is_wrong { (below, "why") } else { (State::Degraded, "customization c says that it is not healthy") };
        assert_eq!(((of(false).state, &*of(false).message), &*of(false).rule), (expected, "customization c"));
    }
}

#[test]
fn a_rules_error_is_unknown_and_never_falls_through() {
    let ready = widget(&json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    let failed = |message: &str, rule: &str| Verdict {
        by_user_rule: true,
        ..Verdict::new(State::Unknown, "RuleFailed", message).by(rule)
    };
    assert_eq!(verdict(&ready, Some(&giving(State::Healthy)), Some(Err("boom"))), failed("boom", "customization c"));
    assert_eq!(
        verdict(&ready, Some("error('boom')"), None),
        failed("policy p: health.argoCD.lua, line 1: boom", "policy p")
    );
}
