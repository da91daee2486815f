//! An Argo CD check in a policy's terms.

use serde_json::{Value, json};

use crate::import::policies::Target;

/// Whether a script has Lua's standard libraries, which Argo CD's `useOpenLibs` decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Libraries {
    Open,
    Closed,
}

/// The `spec.health` of a policy that runs this script.
pub(super) fn health(lua: &str, libraries: Libraries) -> Value {
    json!({"argoCD": {"lua": lua, "useOpenLibs": libraries == Libraries::Open}})
}

/// Narrows the group `*` to `?*`, which leaves out the core group.
///
/// Argo CD's key for a kind of that group has no slash, so `*/Kind` does not match it there.
pub(super) fn outside_core(target: Target) -> Target {
    let matches_core = !target.group.is_empty() && target.group.chars().all(|c| c == '*');
    if matches_core { Target { group: "?*".to_owned(), ..target } } else { target }
}
