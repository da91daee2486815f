//! The form of the report.

use std::fmt::Display;

pub(super) fn row(measure: &str, value: impl Display) {
    println!("  {measure:<30}{value}");
}
