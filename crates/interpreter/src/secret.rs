//! Keeps a Secret's data out of the text that rules give: errors, messages, warnings and printed lines.
//!
//! A rule can decode, cut or otherwise change a value before it quotes it, so no search of the text would find it.
//! Instead the rule runs once more, on a copy of the Secret with every value blank. Text that comes out the same owes
//! nothing to the values, and is shown. Any other text is withheld.

use serde_json::Value;

use crate::Call;

const WITHHELD: &str = "the text is withheld, since it may hold a Secret's data";
/// The top-level fields of a Secret that hold none of its data, but for the annotations in `metadata`.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// Whether an object is one of Kubernetes' own Secrets. Other API groups have kinds of that name too.
pub(crate) fn is_secret(object: &Value) -> bool {
    object["kind"] == "Secret" && object["apiVersion"].as_str().is_none_or(|version| !version.contains('/'))
}

/// A copy with the same keys and no values. Annotations count as data: kubectl and other tools keep whole manifests there.
pub(crate) fn blank_copy(object: &Value) -> Value {
    let mut copy = object.clone();
    for (name, field) in copy.as_object_mut().into_iter().flatten() {
        if !PUBLIC_FIELDS.contains(&name.as_str()) {
            blank(field);
        }
    }
    if let Some(annotations) = copy.pointer_mut("/metadata/annotations") {
        blank(annotations);
    }
    copy
}

fn blank(field: &mut Value) {
    match field {
        Value::Null => {}
        Value::Object(entries) => entries.values_mut().for_each(blank),
        _ => *field = "".into(),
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
    screen(call, |call| run(object, call), |call| run(&blank_copy(object), call), text_of)
}

/// The outcome of `on_secret`, with only the text that `on_blank_copy` gives too.
pub(crate) fn screen<T>(
    call: &mut Call,
    on_secret: impl FnOnce(&mut Call) -> T,
    on_blank_copy: impl FnOnce(&mut Call) -> T,
    text_of: impl Fn(&mut T) -> Option<&mut String>,
) -> T {
    let earlier_warnings = call.warnings.len();
    let earlier_lines = call.printed.len();
    let mut outcome = on_secret(call);
    let warnings = call.warnings.split_off(earlier_warnings);
    let printed = call.printed.split_off(earlier_lines);
    let text = text_of(&mut outcome).filter(|text| !text.is_empty());
    if text.is_none() && warnings.is_empty() && printed.is_empty() {
        return outcome;
    }
    let mut blank_call = call.at_same_time();
    let mut blank_outcome = on_blank_copy(&mut blank_call);
    if let Some(text) = text
        && text_of(&mut blank_outcome).is_none_or(|blank_text| blank_text != text)
    {
        WITHHELD.clone_into(text);
    }
    call.warnings.extend(shown(warnings, &blank_call.warnings));
    call.printed.extend(shown(printed, &blank_call.printed));
    outcome
}

fn shown(lines: Vec<String>, blank_lines: &[String]) -> Vec<String> {
    if lines.is_empty() || lines == blank_lines { lines } else { vec![WITHHELD.to_owned()] }
}

/// The error of a rule that cannot be run again, as it may be shown.
pub(crate) fn error_about(object: &Value, error: String) -> String {
    if is_secret(object) { WITHHELD.to_owned() } else { error }
}
