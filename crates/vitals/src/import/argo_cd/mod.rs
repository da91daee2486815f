//! Argo CD's health checks.
//!
//! ```text
//! GROUP/KIND/health.lua --folder, overlap------------------------------------------> policies
//! YAML and JSON --settings--> the keys of argocd-cm --config_map, overrides, glob--> policies
//! ```
//!
//! `repository` looks for both in a folder.

mod config_map;
mod folder;
mod glob;
mod overlap;
mod overrides;
mod repository;
mod rule;
mod settings;

use std::path::Path;

use anyhow::ensure;

use super::policies::Policies;
use crate::input;

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    if path.is_dir() {
        return repository::import(path);
    }
    ensure!(!repository::is_helm_template(path), "{}: {}", input::name(path), settings::UNRENDERED);
    let settings = settings::find(&input::read(path)?);
    Ok(config_map::import(vec![settings]))
}
