//! An Argo CD check in a policy's terms.

use serde_json::{Value, json};

use crate::import::policies::Target;

pub(super) fn health(lua: &str, use_open_libs: bool) -> Value {
    json!({"argoCD": {"lua": lua, "useOpenLibs": use_open_libs}})
}

/// Argo CD's key for a kind of the core group has no slash, so `*/Kind` does not match it.
pub(super) fn outside_core(target: Target) -> Target {
    let matches_core = !target.group.is_empty() && target.group.chars().all(|c| c == '*');
    if matches_core { Target { group: "?*".to_owned(), ..target } } else { target }
}
