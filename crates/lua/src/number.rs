//! Numbers to and from text, as Go has them.

use mlua::Value;
use serde_json::Number;

/// From 2^53 up, a double stands for more than one integer.
pub(crate) const EXACT_LIMIT: f64 = 9_007_199_254_740_992.0;
const I64_LIMIT: f64 = 9_223_372_036_854_775_808.0;

/// The double in a value. mlua presents whole ones as integers.
#[expect(clippy::cast_precision_loss, reason = "the integer was a double to begin with")]
pub(crate) fn of(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(whole) => Some(whole as f64),
        Value::Number(double) => Some(double),
        _ => None,
    }
}

/// The whole part. What does not fit becomes the lowest integer, as in Go on x86-64.
#[expect(clippy::cast_possible_truncation, reason = "truncating is the purpose")]
pub(crate) fn truncated(double: f64) -> i64 {
    if double.abs() < I64_LIMIT { double as i64 } else { i64::MIN }
}

pub(crate) fn as_integer(double: f64) -> Option<i64> {
    (double.fract() == 0.0 && (-I64_LIMIT..I64_LIMIT).contains(&double)).then(|| truncated(double))
}

/// What `tostring` and `..` make of a number.
pub(crate) fn text(double: f64) -> String {
    match as_integer(double) {
        Some(whole) => whole.to_string(),
        None => general(double, None),
    }
}

/// The number that Karmada's JSON has for a double, which is written with its shortest digits.
pub(crate) fn json(double: f64) -> Option<Number> {
    match as_integer(double) {
        Some(whole) if double.abs() <= EXACT_LIMIT => Some(whole.into()),
        Some(whole) => Some(double.to_string().parse().unwrap_or(whole).into()),
        None => Number::from_f64(double),
    }
}

/// Go's name for a value that has no digits.
pub(crate) fn special(double: f64) -> Option<&'static str> {
    let name = if double > 0.0 { "+Inf" } else { "-Inf" };
    (!double.is_finite()).then_some(if double.is_nan() { "NaN" } else { name })
}

/// `%e`.
pub(crate) fn scientific(double: f64, decimals: usize) -> String {
    let (mantissa, exponent) = split(double, Some(decimals));
    format!("{mantissa}e{exponent:+03}")
}

/// `%g`, with this many digits or as few as tell the number apart.
pub(crate) fn general(double: f64, significant: Option<usize>) -> String {
    if let Some(name) = special(double) {
        return name.to_owned();
    }
    let (mantissa, exponent) = split(double, significant.map(|digits| digits.saturating_sub(1)));
    let mantissa =
        if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { &mantissa };
    let threshold = significant.map_or(6, |digits| i64::try_from(digits.max(1)).unwrap_or(i64::MAX));
    if exponent < -4 || exponent >= threshold {
        return format!("{mantissa}e{exponent:+03}");
    }
    let (sign, digits) = mantissa.strip_prefix('-').map_or(("", mantissa), |digits| ("-", digits));
    let digits = digits.replace('.', "");
    match usize::try_from(exponent + 1) {
        Ok(0) | Err(_) => format!("{sign}0.{}{digits}", "0".repeat(usize::try_from(-exponent - 1).unwrap_or(0))),
        Ok(width) => match digits.split_at_checked(width) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{sign}{whole}.{fraction}"),
            _ => format!("{sign}{digits:0<width$}"),
        },
    }
}

fn split(double: f64, decimals: Option<usize>) -> (String, i64) {
    let text = decimals.map_or_else(|| format!("{double:e}"), |decimals| format!("{double:.decimals$e}"));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// What `tonumber` makes of text: without a `.` it must be an integer, so `1e3` is no number.
#[expect(clippy::cast_precision_loss, reason = "Lua has only doubles")]
pub(crate) fn parse(text: &str, base: Option<i64>) -> Option<f64> {
    let text = text.trim_matches([' ', '\t', '\n']);
    if text.contains('.') {
        return text.parse().ok().filter(|double: &f64| double.is_finite());
    }
    let (digits, base) = match (text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")), base) {
        (Some(digits), None) => (digits, 16),
        _ => (text, u32::try_from(base.unwrap_or(10)).ok().filter(|base| (2..=36).contains(base))?),
    };
    i64::from_str_radix(digits, base).ok().map(|whole| whole as f64)
}
