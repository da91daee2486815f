//! Numbers to and from text, as Go has them.

use mlua::Value;
use serde_json::Number;

/// From 2^53 up, a double stands for more than one integer.
pub(crate) const EXACT_LIMIT: f64 = 9_007_199_254_740_992.0;
/// 2^63, the first whole number that no `i64` holds.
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

/// The integer that a double is, if it is whole and fits.
pub(crate) fn as_integer(double: f64) -> Option<i64> {
    let is_integer = double.fract() == 0.0 && (-I64_LIMIT..I64_LIMIT).contains(&double);
    is_integer.then(|| truncated(double))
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
    match double {
        f64::INFINITY => Some("+Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ if double.is_nan() => Some("NaN"),
        _ => None,
    }
}

/// Go's `%e`.
pub(crate) fn scientific(double: f64, decimals: usize) -> String {
    Scientific::of(double, Some(decimals)).with_exponent()
}

/// Go's `%g`, with this many significant digits, or else as few as tell the number apart from every other.
pub(crate) fn general(double: f64, significant: Option<usize>) -> String {
    if let Some(name) = special(double) {
        return name.to_owned();
    }
    let mut number = Scientific::of(double, significant.map(|digits| digits.saturating_sub(1)));
    number.drop_trailing_zeros();
    let threshold = significant.map_or(6, |digits| i64::try_from(digits.max(1)).unwrap_or(i64::MAX));
    if (-4..threshold).contains(&number.exponent) { number.without_exponent() } else { number.with_exponent() }
}

/// A number as `mantissa` times ten to the power of `exponent`.
struct Scientific {
    /// Has one digit before its point, as in `-1.25`.
    mantissa: String,
    exponent: i64,
}

impl Scientific {
    fn of(double: f64, decimals: Option<usize>) -> Self {
        let text = match decimals {
            Some(decimals) => format!("{double:.decimals$e}"),
            None => format!("{double:e}"),
        };
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        Self { mantissa: mantissa.to_owned(), exponent: exponent.parse().unwrap_or(0) }
    }

    fn drop_trailing_zeros(&mut self) {
        if self.mantissa.contains('.') {
            self.mantissa = self.mantissa.trim_end_matches('0').trim_end_matches('.').to_owned();
        }
    }

    fn with_exponent(&self) -> String {
        format!("{}e{:+03}", self.mantissa, self.exponent)
    }

    fn without_exponent(&self) -> String {
        let sign = if self.mantissa.starts_with('-') { "-" } else { "" };
        let digits = self.mantissa.replace(['-', '.'], "");
        let places = usize::try_from(self.exponent.unsigned_abs()).unwrap_or(0);
        if self.exponent < 0 {
            return format!("{sign}0.{}{digits}", "0".repeat(places - 1));
        }
        let whole_digits = places + 1;
        match digits.split_at_checked(whole_digits) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{sign}{whole}.{fraction}"),
            _ => format!("{sign}{digits:0<whole_digits$}"),
        }
    }
}

/// What `tonumber` makes of text: without a `.` it must be an integer, so `1e3` is no number.
#[expect(clippy::cast_precision_loss, reason = "Lua has only doubles")]
pub(crate) fn parse(text: &str, base: Option<i64>) -> Option<f64> {
    let text = text.trim_matches([' ', '\t', '\n']);
    if text.contains('.') {
        return text.parse().ok().filter(|double: &f64| double.is_finite());
    }
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let whole = match (hexadecimal, base) {
        (Some(digits), None) => i64::from_str_radix(digits, 16),
        (None, None) => text.parse(),
        (_, Some(base @ 2..=36)) => i64::from_str_radix(text, base.try_into().ok()?),
        (_, Some(_)) => return None,
    };
    Some(whole.ok()? as f64)
}
