//! Argo CD's calling convention.

use std::time::Duration;

use serde_json::{Value, json};
use vitals_core::State;
use vitals_interpreter::{Interpreter, Limits};

use crate::{call, check, interpreter, policy, state, widget};

fn closed(lua: &str) -> Value {
    json!({"argoCD": {"lua": lua}})
}

fn open(lua: &str) -> Value {
    json!({"argoCD": {"lua": lua, "useOpenLibs": true}})
}

fn said(health: &Value) -> Option<(State, String)> {
    check(health, &widget(&json!({"phase": "Up"}))).unwrap().map(|verdict| (verdict.state, verdict.message))
}

fn failure(health: &Value) -> String {
    check(health, &widget(&json!({"phase": "Up"}))).unwrap_err().to_string()
}

#[test]
fn the_last_value_returned_gives_the_state_and_message_with_keys_in_any_case() {
    for state in State::ALL {
        let lua =
            format!("return 1, {{Status = '{state}', MESSAGE = obj.status.phase .. '\\n' .. #actionParams, x = 1}}");
        assert_eq!(said(&closed(&lua)), Some((*state, "Up 0".to_owned())));
    }
}

#[test]
fn a_missing_or_misspelt_status_is_unknown() {
    for lua in ["return {message = 'm'}", "return {status = 'healthy'}", "return {status = ''}"] {
        assert_eq!(said(&closed(lua)), Some((State::Unknown, "Lua returned an invalid health status".to_owned())));
    }
}

#[test]
fn a_result_with_no_state_decides_nothing() {
    let results = ["", "nil", "{}", "{'Healthy'}", "{status = 1}", "{status = 'Healthy', message = {}}"];
    for result in results {
        assert_eq!(said(&closed(&format!("return {result}"))), None, "{result}");
    }
}

#[test]
fn an_error_names_the_policy_and_the_line() {
    assert_eq!(
        failure(&closed("\nreturn true")),
        "policy p: health.argoCD.lua, line 2: must return a table, but returned a boolean"
    );
    assert!(
        failure(&closed("\n\nreturn obj.a.b")).starts_with("policy p: health.argoCD.lua, line 3: attempt to index")
    );
    assert!(failure(&closed("\nif then")).starts_with("policy p: health.argoCD.lua, line 2: "));
}

#[test]
fn an_object_being_deleted_is_progressing_unless_it_is_a_hook() {
    let health = closed("return {status = 'Healthy'}");
    let mut object = json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["other"]}});
    let verdict = check(&health, &object).unwrap().unwrap();
    assert_eq!((verdict.state, &*verdict.message), (State::Progressing, "Pending deletion"));
    object["metadata"]["finalizers"] = json!(["argocd.argoproj.io/hook-finalizer"]);
    assert_eq!(state(&health, &object), State::Healthy);
}

#[test]
fn string_math_and_os_need_open_libraries() {
    for used in ["string.upper('a')", "obj.kind:upper()", "math.floor(1.5)", "os.time()", "_G.string.upper('a')"] {
        let lua = format!("return {{status = 'Healthy', message = tostring({used})}}");
        assert_eq!(state(&open(&lua), &widget(&json!({}))), State::Healthy);
        assert!(failure(&closed(&lua)).contains("attempt to index"), "{used}");
    }
    assert!(failure(&closed("return string.len('')")).ends_with("need useOpenLibs: true"));
}

#[test]
fn clock_and_difftime_need_open_libraries() {
    let lua = "return {status = 'Healthy', message = os.difftime(os.time(), 1699999990.5) .. ' ' .. os.clock()}";
    assert_eq!(said(&open(lua)), Some((State::Healthy, "10 0".to_owned())));
    assert_eq!(said(&open(&format!("local os = require('os') {lua}"))), said(&open(lua)));
    assert!(failure(&closed("return require('os').difftime(2, 1)")).contains("attempt to call"));
}

#[test]
fn open_libraries_reach_no_file_process_or_environment() {
    for used in
        ["io.open('x')", "os.execute('true')", "os.getenv('HOME')", "require('io')", "require('kube')", "dofile('x')"]
    {
        assert!(failure(&open(&format!("{used} return {{status = 'Healthy'}}"))).contains("line 1"), "{used}");
    }
}

#[test]
fn the_clock_can_always_be_required_and_reading_it_is_noted() {
    let policy =
        policy("p", json!({"health": closed("return {status = 'Healthy', message = '' .. require('os').time()}")}));
    let mut call = call();
    let verdict = interpreter().check(policy.check().unwrap(), &json!({}), &mut call).unwrap().unwrap();
    assert_eq!((&*verdict.message, call.read_clock()), ("1700000000", true));
}

#[test]
fn no_global_outlives_its_call() {
    let lua = "hs = hs or {status = 'Healthy'} local first = hs hs = {status = 'Degraded'} return first";
    let (policy, interpreter) = (policy("p", json!({"health": closed(lua)})), interpreter());
    for _ in 0..2 {
        let verdict = interpreter.check(policy.check().unwrap(), &json!({}), &mut call()).unwrap().unwrap();
        assert_eq!(verdict.state, State::Healthy);
    }
}

#[test]
fn a_runaway_script_is_stopped() {
    let policy = policy("p", json!({"health": closed("while true do end")}));
    let hurried = Interpreter::new(Limits { time: Duration::from_millis(20), ..Limits::default() });
    let error = hurried.check(policy.check().unwrap(), &json!({}), &mut call()).unwrap_err();
    assert_eq!(error.message(), "the script ran past its time limit of 20ms");
}
