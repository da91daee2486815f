//! What a YAML scalar means to kubectl: YAML 1.1, less its timestamps and base-60 numbers.

use anyhow::{Context, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use serde_saphyr::granit_parser::{ScalarKind, Tag};

/// The namespace of the tags that are written with `!!`.
const CORE_TAGS: &str = "tag:yaml.org,2002:";

/// The value of a scalar that is written in this style, with this tag or none.
pub(super) fn read(text: &str, style: ScalarKind, tag: Option<&Tag>) -> anyhow::Result<Value> {
    match tag {
        Some(tag) => tagged(text, tag),
        None if style == ScalarKind::Plain => plain(text),
        None => Ok(text.into()),
    }
}

fn tagged(text: &str, tag: &Tag) -> anyhow::Result<Value> {
    let has_its_type: fn(&Value) -> bool = match tag.suffix_in_namespace(CORE_TAGS).as_deref() {
        Some("null") => Value::is_null,
        Some("bool") => Value::is_boolean,
        Some("int" | "float") => Value::is_number,
        Some("binary") => return binary(text),
        _ => return Ok(text.into()),
    };
    let value = plain(text)?;
    ensure!(has_its_type(&value), "a value does not have the type that its tag names");
    Ok(value)
}

fn binary(text: &str) -> anyhow::Result<Value> {
    let digits: String = text.split_ascii_whitespace().collect();
    let bytes = STANDARD.decode(digits).ok().context("a !!binary value is not base64")?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The value of a scalar with no quotes.
fn plain(text: &str) -> anyhow::Result<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Ok(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Ok(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Ok(false.into()),
        _ if is_not_finite(text) => bail!("JSON has no number {text}; if this is text, quote it"),
        _ => Ok(number(text).unwrap_or_else(|| text.into())),
    }
}

fn is_not_finite(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN") || matches!(unsigned(text), ".inf" | ".Inf" | ".INF")
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<Value> {
    match text.chars().next()? {
        '.' => float(text),
        '0'..='9' | '+' | '-' => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| float(&text))
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let digits = unsigned(text);
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => in_radix(rest, 16)?,
        Some(("0o" | "0O", rest)) => in_radix(rest, 8)?,
        Some(("0b" | "0B", rest)) => in_radix(rest, 2)?,
        _ if digits.starts_with('0') => in_radix(digits, 8)?,
        _ => in_radix(digits, 10)?,
    };
    if text.starts_with('-') { 0i64.checked_sub_unsigned(magnitude).map(Value::from) } else { Some(magnitude.into()) }
}

fn in_radix(digits: &str, radix: u32) -> Option<u64> {
    // Rust would take a sign here, and YAML does not.
    if digits.starts_with('+') {
        return None;
    }
    u64::from_str_radix(digits, radix).ok()
}

/// kubectl hands the API server JSON, in which a whole double is an integer.
fn float(text: &str) -> Option<Value> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    match number.to_string().parse::<i64>() {
        Ok(whole) => Some(whole.into()),
        Err(_) => Some(number.into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn booleans_and_numbers_follow_yaml_1_1() {
        let values = json!({
            "y": true, "Off": false, "~": null, "010": 8, "08": 8, "0o10": 8, "-0x1F": -31, "0b11": 3, "1_000": 1000,
            "1e3": 1000, "1.0": 1, ".5": 0.5, "+1": 1, "9007199254740993": 9_007_199_254_740_993_i64, "1e21": 1e21,
        });
        for (text, value) in values.as_object().unwrap() {
            assert_eq!(&plain(text).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn near_misses_stay_text() {
        for text in ["yEs", "1:30", "2001-01-01", "1.2.3", "100m", "-", "-inf", "+nan", "++1", "0x", "1e999", "_1"] {
            assert_eq!(plain(text).unwrap(), text);
        }
    }
}
