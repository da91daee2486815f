//! What the keys of `argocd-cm` set for each pattern of kinds, which Argo CD calls a resource override.
//!
//! ```text
//! old style   resource.customizations: "GROUP/KIND: {health.lua: ..., health.lua.useOpenLibs: ...}"
//! new style   resource.customizations.health.GROUP_KIND and resource.customizations.useOpenLibs.GROUP_KIND
//! ```

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::Value;

use super::{
    rule::Libraries,
    settings::{OLD_KEY, Setting},
};
use crate::{flags::parse, import::skip::skip, input};

const OLD_SCRIPT_FIELD: &str = "health.lua";
const OLD_LIBRARIES_FIELD: &str = "health.lua.useOpenLibs";
const NOT_HEALTH: &str = "it is no health check";

pub(super) struct Override {
    /// A pattern for `GROUP/KIND`, such as `example.com/Widget`.
    pub(super) pattern: String,
    /// Where the script is set.
    pub(super) place: String,
    pub(super) lua: Option<String>,
    pub(super) libraries: Libraries,
}

/// The overrides in the order of their patterns.
///
/// The settings must be in the order of their keys. The old key is then first, and the new ones change its fields.
pub(super) fn read(settings: Vec<Setting>) -> Vec<Override> {
    let mut overrides = OverridesByPattern::default();
    for setting in settings {
        let read = match setting.key.strip_prefix(OLD_KEY).unwrap_or_default() {
            "" => overrides.read_old_key(&setting),
            suffix => overrides.read_new_key(&setting, suffix),
        };
        if let Err(reason) = read {
            skip(&setting.place, format!("{reason:#}"));
        }
    }
    overrides.0.into_values().collect()
}

/// The errors of its methods are the reasons why a setting is left out.
#[derive(Default)]
struct OverridesByPattern(BTreeMap<String, Override>);

impl OverridesByPattern {
    fn read_old_key(&mut self, setting: &Setting) -> anyhow::Result<()> {
        let text = setting.value.as_str().context("it must be a string of YAML, as after `|`")?;
        for document in input::parse(OLD_KEY, text)? {
            let entries = document.value.as_object().context("it must be a map from GROUP/KIND to settings")?;
            for (pattern, fields) in entries {
                let place = format!("{}: {pattern}", setting.place);
                if let Err(reason) = self.read_old_entry(pattern, fields, &place) {
                    skip(&place, reason);
                }
            }
        }
        Ok(())
    }

    fn read_old_entry(&mut self, pattern: &str, fields: &Value, place: &str) -> anyhow::Result<()> {
        let fields = fields.as_object().context("it is not a map")?;
        for field in fields.keys().filter(|field| is_misspelt_old_field(field)) {
            let reason = format!("Argo CD reads only {OLD_SCRIPT_FIELD} and {OLD_LIBRARIES_FIELD}");
            skip(&format!("{place}: {field}"), reason);
        }
        let lua = fields.get(OLD_SCRIPT_FIELD).map(script).transpose()?;
        let libraries = libraries(fields.get(OLD_LIBRARIES_FIELD).unwrap_or(&Value::Null))?;
        let pattern = pattern.to_owned();
        self.0.insert(pattern.clone(), Override { pattern, place: place.to_owned(), lua, libraries });
        Ok(())
    }

    /// `suffix` is what follows the old key in the new one: `.FIELD.GROUP_KIND`.
    fn read_new_key(&mut self, Setting { value, place, .. }: &Setting, suffix: &str) -> anyhow::Result<()> {
        let (field, name) = suffix.strip_prefix('.').and_then(|rest| rest.split_once('.')).context(NOT_HEALTH)?;
        ensure!(matches!(field, "health" | "useOpenLibs"), NOT_HEALTH);
        let pattern = pattern_of_new_key(name)?;
        let entry = self.0.entry(pattern.clone()).or_insert_with(|| Override {
            pattern,
            place: place.clone(),
            lua: None,
            libraries: Libraries::Closed,
        });
        if field == "useOpenLibs" {
            entry.libraries = libraries(value)?;
            return Ok(());
        }
        let lua = script(value)?;
        if entry.lua.as_ref().is_some_and(|earlier| *earlier != lua) {
            skip(&entry.place, format!("{place} replaces it"));
        }
        entry.place.clone_from(place);
        entry.lua = Some(lua);
        Ok(())
    }
}

/// Whether a field of the old style seems to be about health, but is not one that Argo CD reads.
fn is_misspelt_old_field(field: &str) -> bool {
    let is_about_health = field.to_ascii_lowercase().contains("health") || field.contains("useOpenLibs");
    is_about_health && field != OLD_SCRIPT_FIELD && field != OLD_LIBRARIES_FIELD
}

/// The pattern that the `GROUP_KIND` at the end of a new key stands for.
fn pattern_of_new_key(name: &str) -> anyhow::Result<String> {
    ensure!(!name.contains(['*', '?', '/', '{', '[', '\\']), "only the key {OLD_KEY} can hold a pattern or a /");
    match name.split('_').collect::<Vec<_>>().as_slice() {
        ["all"] => Ok("*/*".to_owned()),
        [kind] => Ok((*kind).to_owned()),
        [group, kind] => Ok(format!("{group}/{kind}")),
        _ => bail!("it must end in GROUP_KIND, with one underscore"),
    }
}

fn script(value: &Value) -> anyhow::Result<String> {
    match value {
        Value::String(lua) => Ok(lua.clone()),
        Value::Null => Ok(String::new()),
        _ => bail!("its script is not a string"),
    }
}

/// Reads `useOpenLibs`, which may be a boolean or, as a config map has it, a string.
fn libraries(use_open_libs: &Value) -> anyhow::Result<Libraries> {
    let text = use_open_libs.as_str().map_or_else(|| use_open_libs.to_string(), str::to_owned);
    let is_open = match text.trim() {
        "null" => false,
        text => parse::boolean(text).map_err(|_| anyhow!("useOpenLibs must be true or false"))?,
    };
    Ok(if is_open { Libraries::Open } else { Libraries::Closed })
}
