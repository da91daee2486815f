//! Keeps a Secret's data out of the text that rules give: errors, messages, warnings and printed lines.
//!
//! A rule can decode, cut or otherwise change a value before it quotes it, so no search of the text would find it.
//! Instead the rule runs again on two copies of the Secret, each with a different stand-in for every value. Text that
//! comes out the same all three times is shown. Any other text is withheld.

use std::borrow::Cow;

use serde_json::Value;

use crate::Call;

pub(crate) const WITHHELD: &str = "the text is withheld, since it may hold a Secret's data";
/// Both are base64. They differ in length and at every place, decoded or not, so text that quotes any part of a value
/// differs between the copies, even if the real value is like one of them.
const STAND_INS: [&str; 2] = ["bWFza2Vk", "U1RBTkQtSU4gMg=="];
/// The top-level fields of a Secret that hold none of its data, but for the annotations in `metadata`.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// What one run of a rule is shown of its objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// The objects as they are.
    Real,
    /// Copies with the same keys, and with this stand-in for each value that is not empty.
    Masked(&'static str),
}

impl View {
    pub(crate) fn of(self, object: &Value) -> Cow<'_, Value> {
        match self {
            Self::Real => Cow::Borrowed(object),
            Self::Masked(stand_in) => Cow::Owned(masked_copy(object, stand_in)),
        }
    }
}

/// Whether an object is one of Kubernetes' own Secrets. Other API groups have kinds of that name too.
pub(crate) fn is_secret(object: &Value) -> bool {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    object["kind"] == "Secret" && matches!(group, "" | "core")
}

/// Runs a rule on `objects`, any of which may be a Secret, and withholds the text that may quote one.
///
/// `run` must give the rule each object through its [`View`]. `text_of` finds the error or the message in an outcome.
pub(crate) fn guard<'a, T>(
    objects: impl IntoIterator<Item = &'a Value>,
    call: &mut Call,
    run: impl Fn(View, &mut Call) -> T,
    text_of: impl Fn(&mut T) -> Option<&mut String>,
) -> T {
    if !objects.into_iter().any(is_secret) {
        return run(View::Real, call);
    }

    let earlier_warnings = call.warnings.len();
    let earlier_lines = call.printed.len();
    let mut outcome = run(View::Real, call);
    let mut warnings = call.warnings.split_off(earlier_warnings);
    let mut printed = call.printed.split_off(earlier_lines);
    let mut text = text_of(&mut outcome).filter(|text| !text.is_empty());
    if text.is_none() && warnings.is_empty() && printed.is_empty() {
        return outcome;
    }

    for stand_in in STAND_INS {
        let mut masked_call = call.at_same_time();
        let mut masked_outcome = run(View::Masked(stand_in), &mut masked_call);
        if let Some(text) = text.as_deref_mut()
            && text_of(&mut masked_outcome).is_none_or(|masked_text| masked_text != text)
        {
            WITHHELD.clone_into(text);
        }
        withhold_if_different(&mut warnings, &masked_call.warnings);
        withhold_if_different(&mut printed, &masked_call.printed);
    }
    call.warnings.extend(warnings);
    call.printed.extend(printed);
    outcome
}

fn withhold_if_different(lines: &mut Vec<String>, masked_lines: &[String]) {
    if !lines.is_empty() && lines != masked_lines {
        *lines = vec![WITHHELD.to_owned()];
    }
}

fn masked_copy(object: &Value, stand_in: &str) -> Value {
    let mut copy = object.clone();
    for (name, field) in copy.as_object_mut().into_iter().flatten() {
        if !PUBLIC_FIELDS.contains(&name.as_str()) {
            mask(field, stand_in);
        }
    }
    // Annotations count as data, since kubectl and other tools keep whole manifests there.
    if let Some(annotations) = copy.pointer_mut("/metadata/annotations") {
        mask(annotations, stand_in);
    }
    copy
}

fn mask(field: &mut Value, stand_in: &str) {
    match field {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Object(entries) => {
            for entry in entries.values_mut() {
                mask(entry, stand_in);
            }
        }
        _ => *field = stand_in.into(),
    }
}
