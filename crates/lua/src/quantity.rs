//! Kubernetes quantities, such as `100m` and `1536Mi`, with exact arithmetic.

use std::{fmt, str::FromStr};

use vitals_core::text::shortened;

/// From 10^-9 up, each a thousand times the one before.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1 up, each 1024 times the one before.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Nothing is finer than 10^-9; smaller parts round away from zero.
const NANO: i32 = -9;
const NANOS_PER_UNIT: i128 = 1_000_000_000;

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
    /// As in `100m` or `2G`.
    #[default]
    Decimal,
    /// As in `2Gi`.
    Binary,
    /// As in `2e9`.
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
        let factor = if self.scale < 0 { 1.0 / power } else { power };
        self.digits as f64 * factor
    }

    /// How many units of 10^`scale` this is, rounded away from zero.
    pub(crate) fn rounded_up(self, scale: i32) -> Result<i128, QuantityError> {
        if self.digits == 0 {
            return Ok(0);
        }
        let factor = 10_i128.checked_pow(self.scale.abs_diff(scale));
        if self.scale >= scale {
            return factor.and_then(|factor| self.digits.checked_mul(factor)).ok_or(QuantityError::TooLarge);
        }
        Ok(match factor {
            Some(factor) => self.digits / factor + (self.digits % factor).signum(),
            None => self.digits.signum(),
        })
    }

    /// The amount, if it is written in binary notation: that takes a whole number of at least 1Ki.
    fn binary_amount(self) -> Option<i128> {
        let whole = self.rounded_up(0).ok()?;
        let is_whole = self.scale >= 0 || Self::new(whole, 0, self.notation).rounded_up(self.scale) == Ok(self.digits);
        (self.notation == Notation::Binary && is_whole && whole.unsigned_abs() >= 1024).then_some(whole)
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let written = Written::parse(text)?;
        match written.suffix.notation {
            Notation::Binary => written.binary(),
            Notation::Decimal | Notation::Exponent => Ok(written.decimal()),
        }
    }
}

/// A quantity's text, taken apart.
///
/// Kubernetes keeps a short number as it is written, and a long one in nanos. The two round differently in
/// [`Quantity::approximate`], so the same line between them is drawn here.
struct Written {
    /// The number without its point, and with its sign.
    digits: i128,
    /// How many digits follow the point.
    places: i32,
    /// How many digits there are, leading zeros aside.
    width: i32,
    suffix: Suffix,
}

impl Written {
    fn parse(text: &str) -> Result<Self, QuantityError> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let whole = leading_digits(unsigned);
        let mut rest = &unsigned[whole.len()..];
        let mut fraction = "";
        if let Some(after_point) = rest.strip_prefix('.') {
            fraction = leading_digits(after_point);
            rest = &after_point[fraction.len()..];
        }
        let suffix = match Suffix::parse(rest) {
            Some(suffix) if !text.is_empty() => suffix,
            _ => return Err(QuantityError::Malformed(shortened(text, 64).into_owned())),
        };

        let whole = whole.trim_start_matches('0');
        let magnitude: i128 = format!("0{whole}{fraction}").parse().map_err(|_| QuantityError::TooLarge)?;
        let count = |digits: usize| i32::try_from(digits).map_err(|_| QuantityError::TooLarge);
        Ok(Self {
            digits: if text.starts_with('-') { -magnitude } else { magnitude },
            places: count(fraction.len())?,
            width: count(whole.len().max(1) + fraction.len())?,
            suffix,
        })
    }

    fn decimal(&self) -> Quantity {
        let Suffix { notation, power } = self.suffix;
        let exact = Quantity::new(self.digits, power.saturating_sub(self.places), notation);
        let is_short = self.width <= 18 && exact.scale >= NANO;
        match exact.rounded_up(NANO) {
            Ok(nanos) if !is_short => Quantity::new(nanos, NANO, notation),
            _ => exact,
        }
    }

    fn binary(&self) -> Result<Quantity, QuantityError> {
        let power = self.suffix.power;
        let digits = self.digits.checked_mul(1 << power).ok_or(QuantityError::TooLarge)?;
        let exact = Quantity::new(digits, -self.places, Notation::Binary);
        // Ten bits are about three digits.
        let is_short = self.places == 0 && self.width + power * 3 / 10 <= 14;
        if is_short {
            return Ok(exact);
        }
        // Kubernetes writes an amount below 1 in decimal notation, and caps a binary one at the largest `i64`.
        let largest = i128::from(i64::MAX);
        Ok(match exact.rounded_up(NANO) {
            Ok(nanos) if (1..NANOS_PER_UNIT).contains(&nanos.abs()) => Quantity::new(nanos, NANO, Notation::Decimal),
            Ok(nanos) if nanos.abs() <= largest * NANOS_PER_UNIT => Quantity::new(nanos, NANO, Notation::Binary),
            _ => Quantity::new(self.digits.signum() * largest, 0, Notation::Binary),
        })
    }
}

fn leading_digits(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default()
}

#[derive(Clone, Copy)]
struct Suffix {
    notation: Notation,
    /// A power of two in binary notation, and otherwise of ten.
    power: i32,
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        let position_in = |suffixes: &[&str]| i32::try_from(suffixes.iter().position(|known| *known == text)?).ok();
        if let Some(position) = position_in(&DECIMAL_SUFFIXES) {
            return Some(Self { notation: Notation::Decimal, power: NANO + 3 * position });
        }
        if let Some(position) = position_in(&BINARY_SUFFIXES) {
            return Some(Self { notation: Notation::Binary, power: 10 * position });
        }
        Some(Self { notation: Notation::Exponent, power: text.strip_prefix(['e', 'E'])?.parse().ok()? })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.digits == 0 {
            return f.write_str("0");
        }
        match self.binary_amount() {
            Some(amount) => write_binary(f, amount),
            None => write_decimal(f, *self),
        }
    }
}

/// Writes an amount with the largest binary suffix that leaves a whole number.
fn write_binary(f: &mut fmt::Formatter<'_>, amount: i128) -> fmt::Result {
    let position = (amount.trailing_zeros() as usize / 10).min(BINARY_SUFFIXES.len() - 1);
    write!(f, "{}{}", amount >> (10 * position), BINARY_SUFFIXES[position])
}

/// Writes a quantity that is not zero with the largest power of a thousand that leaves a whole number.
fn write_decimal(f: &mut fmt::Formatter<'_>, quantity: Quantity) -> fmt::Result {
    let mut digits = quantity.digits;
    let mut power = i64::from(quantity.scale);
    while digits % 10 == 0 {
        digits /= 10;
        power += 1;
    }
    let mut number = digits.to_string();
    while power % 3 != 0 {
        number.push('0');
        power -= 1;
    }
    let position = usize::try_from((power - i64::from(NANO)) / 3).ok();
    match position.and_then(|position| DECIMAL_SUFFIXES.get(position)) {
        Some(suffix) if power == 0 || quantity.notation != Notation::Exponent => write!(f, "{number}{suffix}"),
        _ => write!(f, "{number}e{power}"),
    }
}
