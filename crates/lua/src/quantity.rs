//! Kubernetes quantities, such as `100m` and `1536Mi`, with exact arithmetic.

use std::{fmt, str::FromStr};

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Nothing is finer than 10^-9; smaller parts round away from zero.
const NANO: i32 = -9;

/// An amount of a resource. It prints in Kubernetes' canonical form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    digits: i128,
    /// The power of ten that `digits` counts.
    scale: i32,
    notation: Notation,
}

/// The family of suffixes that a quantity is written with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// Why there is no quantity.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    /// The text is not a number with a known suffix.
    #[error("{0:?} is not a quantity, such as 100m or 1Gi")]
    Malformed(String),
    /// The amount needs more than 38 digits.
    #[error("the quantity is too large")]
    TooLarge,
}

impl Quantity {
    pub(crate) fn new(digits: i128, scale: i32, notation: Notation) -> Self {
        Self { digits, scale, notation }
    }

    /// The exact sum, in the notation of the first of the two that is not zero.
    pub fn plus(self, other: Self) -> Result<Self, QuantityError> {
        if self.digits == 0 {
            return Ok(other);
        }
        if other.digits == 0 {
            return Ok(self);
        }
        let scale = self.scale.min(other.scale);
        let digits = self.rounded_up(scale)?.checked_add(other.rounded_up(scale)?).ok_or(QuantityError::TooLarge)?;
        Ok(Self { digits, scale, ..self })
    }

    /// The amount in base units, with the rounding of Kubernetes' own approximation.
    #[expect(clippy::cast_precision_loss, reason = "an approximation is what is asked for")]
    pub fn approximate(self) -> f64 {
        let power = format!("1e{}", self.scale.unsigned_abs()).parse().unwrap_or(f64::INFINITY);
        self.digits as f64 * if self.scale < 0 { 1.0 / power } else { power }
    }

    /// How many units of 10^`scale` this is, rounded away from zero.
    pub(crate) fn rounded_up(self, scale: i32) -> Result<i128, QuantityError> {
        let factor = 10_i128.checked_pow(self.scale.abs_diff(scale));
        match factor {
            _ if self.digits == 0 => Ok(0),
            _ if self.scale >= scale => factor.and_then(|f| self.digits.checked_mul(f)).ok_or(QuantityError::TooLarge),
            Some(factor) => Ok(self.digits / factor + (self.digits % factor).signum()),
            None => Ok(self.digits.signum()),
        }
    }

    /// The amount as a whole number, if it is one and binary suffixes apply to it.
    fn bytes(self) -> Option<i128> {
        let whole = self.rounded_up(0).ok()?;
        let exact = self.scale >= 0 || Self::new(whole, 0, self.notation).rounded_up(self.scale) == Ok(self.digits);
        (self.notation == Notation::Binary && exact && whole.unsigned_abs() >= 1024).then_some(whole)
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let malformed = || QuantityError::Malformed(vitals_core::text::shortened(text, 64).into_owned());
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (notation, power) = read_suffix(suffix).filter(|_| !text.is_empty()).ok_or_else(malformed)?;

        let whole = whole.trim_start_matches('0');
        let magnitude: i128 = format!("0{whole}{fraction}").parse().map_err(|_| QuantityError::TooLarge)?;
        let digits = if text.starts_with('-') { -magnitude } else { magnitude };
        let places = i32::try_from(fraction.len()).map_err(|_| QuantityError::TooLarge)?;
        let width = whole.len().max(1) + fraction.len();

        // Kubernetes keeps a short number as written and a long one in nanos, which `approximate` can tell apart.
        if notation != Notation::Binary {
            let exact = Self::new(digits, power.saturating_sub(places), notation);
            let short = width <= 18 && exact.scale >= NANO;
            return Ok(if short {
                exact
            } else {
                exact.rounded_up(NANO).map_or(exact, |n| Self::new(n, NANO, notation))
            });
        }
        let exact = Self::new(digits.checked_mul(1 << power).ok_or(QuantityError::TooLarge)?, -places, notation);
        if places == 0 && i32::try_from(width).is_ok_and(|width| width + power * 3 / 10 <= 14) {
            return Ok(exact);
        }
        Ok(match exact.rounded_up(NANO) {
            Ok(nanos) if (1..1_000_000_000).contains(&nanos.abs()) => Self::new(nanos, NANO, Notation::Decimal),
            Ok(nanos) if nanos.abs() <= i128::from(i64::MAX) * 1_000_000_000 => Self::new(nanos, NANO, notation),
            _ => Self::new(digits.signum() * i128::from(i64::MAX), 0, notation),
        })
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

/// A suffix's notation, and its power of two or of ten.
fn read_suffix(suffix: &str) -> Option<(Notation, i32)> {
    let decimal = DECIMAL_SUFFIXES.into_iter().zip((NANO..).step_by(3)).map(|(s, power)| (s, Notation::Decimal, power));
    let binary = BINARY_SUFFIXES.into_iter().zip((0..).step_by(10)).map(|(s, power)| (s, Notation::Binary, power));
    match decimal.chain(binary).find(|(known, ..)| *known == suffix) {
        Some((_, notation, power)) => Some((notation, power)),
        None => Some((Notation::Exponent, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.digits == 0 {
            return f.write_str("0");
        }
        if let Some(bytes) = self.bytes() {
            let steps = (0..).step_by(10).zip(BINARY_SUFFIXES);
            let (shift, suffix) =
                steps.take_while(|(shift, _)| *shift <= bytes.trailing_zeros()).last().unwrap_or_default();
            return write!(f, "{}{suffix}", bytes >> shift);
        }
        let (mut digits, mut scale) = (self.digits, i64::from(self.scale));
        while digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale + 1);
        }
        let zeros = ["", "0", "00"].into_iter().zip(0..).find(|(_, count)| *count == scale.rem_euclid(3));
        let (zeros, count) = zeros.unwrap_or_default();
        let power = scale - count;
        let suffix = DECIMAL_SUFFIXES.into_iter().zip((i64::from(NANO)..).step_by(3)).find(|(_, at)| *at == power);
        match suffix {
            Some((suffix, _)) if power == 0 || self.notation != Notation::Exponent => {
                write!(f, "{digits}{zeros}{suffix}")
            }
            _ => write!(f, "{digits}{zeros}e{power}"),
        }
    }
}
