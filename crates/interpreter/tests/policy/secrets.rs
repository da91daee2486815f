//! No rule's error, message, warning or printed line carries a Secret's data.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use vitals_core::{Operation, State};
use vitals_interpreter::{Customization, Rule, webhook::Review};

use crate::{call, check, interpreter, policy};

const WITHHELD: &str = "the text is withheld, since it may hold a Secret's data";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn holding(api_version: &str, kind: &str, password: &str) -> Value {
    let data = json!({"k": STANDARD.encode(password)});
    json!({
        "apiVersion": api_version, "kind": kind, "type": "Opaque", "data": data, "stringData": {"k": password},
        "metadata": {"name": "db", "annotations": {LAST_APPLIED: json!({"data": data}).to_string()}},
    })
}

fn secret() -> Value {
    holding("v1", "Secret", "hunter2")
}

/// What a rule says must differ between two passwords in a `ConfigMap`, and must not in a Secret.
#[track_caller]
fn assert_kept_from(rule: &str, said: impl Fn(&Value) -> String) {
    let about = |kind| ["hunter2", "swordfish"].map(|password| said(&holding("v1", kind, password)));
    let [first, second] = about("ConfigMap");
    assert_ne!(first, second, "{rule} quotes nothing");
    let [first, second] = about("Secret");
    assert_eq!(first, second, "{rule}");
    assert!(first.contains(WITHHELD), "{rule}: {first}");
}

fn assert_kept_from_policy(health: &Value) {
    let policy = policy("p", json!({"health": health}));
    assert_kept_from(&health.to_string(), |object| {
        let mut call = call();
        let outcome = interpreter().check(policy.check().unwrap(), object, &mut call);
        format!("{outcome:?} {:?} {:?}", call.warnings, call.printed).replace("\\'", "'")
    });
}

#[test]
fn cel_quotes_no_value_however_it_is_changed() {
    let annotation = format!("metadata.annotations['{LAST_APPLIED}']");
    let values =
        ["data.k", "stringData.k", "string(base64.decode(data.k)).reverse()", "data.k.substring(0, 2)", &annotation];
    for value in values {
        for failing in [format!("duration({value}) > duration('1s')"), format!("'a'.matches({value} + '(')")] {
            assert_kept_from_policy(&json!({"cel": {"current": failing}}));
        }
        for message in [value.to_owned(), format!("data[{value}]")] {
            assert_kept_from_policy(&json!({"cel": {"current": "true", "message": message}}));
        }
    }
}

#[test]
fn an_argo_cd_script_quotes_no_value() {
    for lua in [
        "error(obj.data.k)",
        "return {status = 'Degraded', message = obj.stringData.k:upper():sub(2, 4)}",
        "return {status = 'Healthy', message = 'starts with ' .. tostring(obj.stringData.k:byte(1))}",
        "print(obj.data.k) return {}",
    ] {
        assert_kept_from_policy(&json!({"argoCD": {"lua": lua, "useOpenLibs": true}}));
    }
}

#[test]
fn a_customization_quotes_no_value_of_either_argument() {
    for body in ["error(o.data.k)", "print(o.stringData.k) return false", "require(o.data.k:lower())"] {
        let spec = json!({
            "target": {"apiVersion": "v1", "kind": "Secret"},
            "customizations": {
                "healthInterpretation": {"luaScript": format!("function InterpretHealth(o) {body} end")},
                "retention": {"luaScript": format!("function Retain(desired, o) {body} end")},
            },
        });
        for script in Customization::parse(&json!({"metadata": {"name": "c"}, "spec": spec})).unwrap().scripts {
            assert_kept_from(body, |object| {
                let mut call = call();
                let error = match script.operation {
                    Operation::Retain => interpreter().retain(&script, &json!({}), object, &mut call).err(),
                    _ => interpreter().health(&Rule::Script(script.clone()), object, &mut call).err(),
                };
                format!("{error:?} {:?}", call.printed)
            });
        }
    }
}

#[test]
fn a_webhook_quotes_no_value() {
    assert_kept_from("a webhook", |object| {
        let review = Review { uid: "u".into(), operation: Operation::InterpretHealth, object, items: &[] };
        let reply = json!({"response": {"uid": "u", "successful": false, "status": {"message": object["data"]["k"]}}});
        review.answer(reply.to_string().as_bytes()).unwrap_err()
    });
}

#[test]
fn the_state_the_place_and_text_that_owes_nothing_to_the_values_are_shown() {
    let health = json!({"cel": {
        "failed": "stringData.k == 'hunter2'", "current": "true", "message": "metadata.name + ' is weak'",
    }});
    let verdict = check(&health, &secret()).unwrap().unwrap();
    assert_eq!((verdict.state, &*verdict.message), (State::Degraded, "db is weak"));
    let failure = |health: Value| check(&health, &secret()).unwrap_err().to_string();
    assert_eq!(
        failure(json!({"cel": {"current": "data.k + 1 == 2"}})),
        "policy p: health.cel.current: no operator add for string and int"
    );
    assert_eq!(
        failure(json!({"argoCD": {"lua": "\nerror(obj.data.k)"}})),
        format!("policy p: health.argoCD.lua, line 2: {WITHHELD}")
    );
}

#[test]
fn a_kind_of_that_name_in_another_group_is_no_secret() {
    let health = json!({"cel": {"current": "true", "message": "stringData.k"}});
    assert_eq!(check(&health, &holding("example.com/v1", "Secret", "arn")).unwrap().unwrap().message, "arn");
}

#[test]
fn fixed_text_is_shown_whether_or_not_a_value_is_empty() {
    let lua = "return {status = 'Healthy', message = obj.data.k ~= '' and 'populated' or 'empty'}";
    for (password, message) in [("hunter2", "populated"), ("", "empty")] {
        let verdict = check(&json!({"argoCD": {"lua": lua}}), &holding("v1", "Secret", password));
        assert_eq!(verdict.unwrap().unwrap().message, message);
    }
}

#[test]
fn a_value_that_is_like_a_stand_in_is_withheld_too() {
    for password in ["masked", "STAND-IN 2", "master"] {
        for message in ["data.k", "data.k.substring(0, 1)", "string(size(data.k))"] {
            let health = json!({"cel": {"current": "true", "message": message}});
            assert_eq!(check(&health, &holding("v1", "Secret", password)).unwrap().unwrap().message, WITHHELD);
        }
    }
}

#[test]
fn every_spelling_of_the_core_group_is_a_secret() {
    let health = json!({"cel": {"current": "duration(data.k) > duration('1s')"}});
    for api_version in ["core/v1", "/v1"] {
        let error = check(&health, &holding(api_version, "Secret", "hunter2")).unwrap_err().to_string();
        assert!(error.ends_with(WITHHELD), "{error}");
    }
}

#[test]
fn a_missing_key_is_not_taken_for_a_missing_status() {
    let error = check(&json!({"cel": {"current": "data.token != ''"}}), &secret()).unwrap_err();
    assert_eq!(error.to_string(), "policy p: health.cel.current: no such key: token");
}
