//! Reading a field of a member object, which may be absent or of any type.

use jiff::Timestamp;
use serde_json::Value;

/// A count, which Kubernetes leaves out at zero.
pub(super) fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0).max(0)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
