//! What an unquoted YAML scalar means to kubectl: YAML 1.1, less its timestamps and base-60 numbers.

use serde_json::Value;

/// The meaning of a plain scalar.
#[derive(Debug, PartialEq)]
pub(crate) enum Plain {
    /// The text itself.
    Text,
    /// Null, a boolean or a number.
    Value(Value),
    /// Infinity or not-a-number, which JSON cannot hold.
    NotFinite,
}

/// Reads a plain scalar.
pub(crate) fn resolve(text: &str) -> Plain {
    let value = match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        ".nan" | ".NaN" | ".NAN" => return Plain::NotFinite,
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => return Plain::NotFinite,
        _ if text.starts_with('.') => float(text),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| float(&text))
        }
        _ => None,
    };
    value.map_or(Plain::Text, Plain::Value)
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn integer(text: &str) -> Option<Value> {
    let digits = unsigned(text);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => (16, rest),
        Some(("0o" | "0O", rest)) => (8, rest),
        Some(("0b" | "0B", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') { 0i64.checked_sub_unsigned(magnitude).map(Value::from) } else { Some(magnitude.into()) }
}

/// kubectl hands the API server JSON, in which a whole double is an integer.
fn float(text: &str) -> Option<Value> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some(number.to_string().parse::<i64>().map_or_else(|_| number.into(), Value::from))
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
            assert_eq!(resolve(text), Plain::Value(value.clone()), "{text}");
        }
    }

    #[test]
    fn near_misses_stay_text() {
        for text in ["yEs", "1:30", "2001-01-01", "1.2.3", "100m", "-", "-inf", "+nan", "++1", "0x", "1e999", "_1"] {
            assert_eq!(resolve(text), Plain::Text, "{text}");
        }
    }
}
