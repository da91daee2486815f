//! Keeps a Secret's data out of the text that rules give: errors, messages, warnings and printed lines.
//!
//! A rule can decode, cut or otherwise change a value before it quotes it, so no search of the text would find it.
//! Instead the rule runs again on two copies of the Secret, each with a different stand-in for every value. Text that
//! comes out the same all three times is shown. Any other text is withheld.

use serde_json::Value;

use crate::Call;

const WITHHELD: &str = "the text is withheld, since it may hold a Secret's data";
/// Both are base64. They differ in length and at every place, decoded or not, so text that quotes any part of a value
/// differs between the copies, even if the real value is like one of them.
const STAND_INS: [&str; 2] = ["bWFza2Vk", "U1RBTkQtSU4gMg=="];
/// The top-level fields of a Secret that hold none of its data, but for the annotations in `metadata`.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// Whether an object is one of Kubernetes' own Secrets. Other API groups have kinds of that name too.
pub(crate) fn is_secret(object: &Value) -> bool {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    object["kind"] == "Secret" && api_version.split_once('/').is_none_or(|(group, _)| ["", "core"].contains(&group))
}

/// A copy with the same keys and a stand-in for each value that is not empty.
///
/// Annotations count as data: kubectl and other tools keep whole manifests there.
pub(crate) fn masked_copy(object: &Value, stand_in: &str) -> Value {
    let mut copy = object.clone();
    for (name, field) in copy.as_object_mut().into_iter().flatten() {
        if !PUBLIC_FIELDS.contains(&name.as_str()) {
            mask(field, stand_in);
        }
    }
    if let Some(annotations) = copy.pointer_mut("/metadata/annotations") {
        mask(annotations, stand_in);
    }
    copy
}

fn mask(field: &mut Value, stand_in: &str) {
    match field {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Object(entries) => entries.values_mut().for_each(|entry| mask(entry, stand_in)),
        _ => *field = stand_in.into(),
    }
}

/// Runs a rule on an object, which may be a Secret. `text_of` finds the error or the message in the rule's outcome.
pub(crate) fn guard<T>(
    object: &Value,
    call: &mut Call,
    run: impl Fn(&Value, &mut Call) -> T,
    text_of: impl Fn(&mut T) -> Option<&mut String>,
) -> T {
    if !is_secret(object) {
        return run(object, call);
    }
    screen(call, |call| run(object, call), |stand_in, call| run(&masked_copy(object, stand_in), call), text_of)
}

/// The outcome of `on_secret`, with only the text that `on_masked_copy` gives too, with each stand-in.
pub(crate) fn screen<T>(
    call: &mut Call,
    on_secret: impl FnOnce(&mut Call) -> T,
    on_masked_copy: impl Fn(&str, &mut Call) -> T,
    text_of: impl Fn(&mut T) -> Option<&mut String>,
) -> T {
    let earlier_warnings = call.warnings.len();
    let earlier_lines = call.printed.len();
    let mut outcome = on_secret(call);
    let mut warnings = call.warnings.split_off(earlier_warnings);
    let mut printed = call.printed.split_off(earlier_lines);
    let mut text = text_of(&mut outcome).filter(|text| !text.is_empty());
    if text.is_none() && warnings.is_empty() && printed.is_empty() {
        return outcome;
    }
    for stand_in in STAND_INS {
        let mut masked_call = call.at_same_time();
        let mut masked_outcome = on_masked_copy(stand_in, &mut masked_call);
        if let Some(text) = text.as_deref_mut()
            && text_of(&mut masked_outcome).is_none_or(|masked_text| masked_text != text)
        {
            WITHHELD.clone_into(text);
        }
        warnings = shown(warnings, &masked_call.warnings);
        printed = shown(printed, &masked_call.printed);
    }
    call.warnings.extend(warnings);
    call.printed.extend(printed);
    outcome
}

fn shown(lines: Vec<String>, masked_lines: &[String]) -> Vec<String> {
    if lines.is_empty() || lines == masked_lines { lines } else { vec![WITHHELD.to_owned()] }
}

/// The error of a rule that cannot be run again, as it may be shown.
pub(crate) fn error_about(object: &Value, error: String) -> String {
    if is_secret(object) { WITHHELD.to_owned() } else { error }
}
