//! Argo CD's health checks.

mod config_map;
mod folder;
mod overlap;

use std::path::Path;

use serde_json::{Value, json};

use super::policies::{Policies, Target};
use crate::input;

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    match folder::import(path)? {
        Some(policies) => Ok(policies),
        None => Ok(config_map::import(&input::read_all(path, true)?)),
    }
}

fn health(lua: &str, use_open_libs: bool) -> Value {
    json!({"argoCD": {"lua": lua, "useOpenLibs": use_open_libs}})
}

/// Argo CD's key for a kind of the core group has no slash, so `*/Kind` does not match it.
fn outside_core(target: Target) -> Target {
    let matches_core = !target.group.is_empty() && target.group.chars().all(|c| c == '*');
    if matches_core { Target { group: "?*".to_owned(), ..target } } else { target }
}
