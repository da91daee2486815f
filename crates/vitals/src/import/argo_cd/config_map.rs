//! `argocd-cm`, with keys in the old style, the new, or both.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::{
    glob,
    rule::health,
    settings::{OLD_KEY, Setting},
};
use crate::{
    import::{policies::Policies, skip},
    input,
};

const OLD_FIELDS: [&str; 2] = ["health.lua", "health.lua.useOpenLibs"];
const NOT_HEALTH: &str = "it is no health check";
const DISPUTED: &str = "another file gives this key another value; import the rendered argocd-cm";

/// What is set for one of Argo CD's keys, such as `example.com/Widget`.
#[derive(Default)]
struct Override {
    place: String,
    lua: Option<String>,
    use_open_libs: bool,
}

#[derive(Default)]
struct Overrides(BTreeMap<String, Override>);

/// Takes the settings of each file.
pub(super) fn import(files: Vec<Vec<Setting>>) -> Policies {
    // The old key sorts first, so the new ones override it, field by field.
    let mut overrides = Overrides::default();
    for Setting { key, place, value } in undisputed(files) {
        let read = match key.strip_prefix(OLD_KEY).unwrap_or_default() {
            "" => overrides.read_old(&place, &value),
            rest => overrides.read_new(&place, rest, &value),
        };
        read.unwrap_or_else(|reason| skip(&place, reason));
    }
    // In Argo CD, `a.io/A` wins over `{a,b}.io/A`. Both give the target `a.io/A`, so the plain key takes it first.
    let mut overrides: Vec<_> = overrides.0.into_iter().collect();
    overrides.sort_by_key(|(key, _)| glob::has_alternatives(key));
    let mut taken = BTreeSet::new();
    let mut policies = Policies::named("argo-cd-cm");
    for (key, Override { place, lua, use_open_libs }) in overrides {
        let Some(lua) = lua.filter(|lua| !lua.is_empty()) else {
            skip(&place, "it has no health script");
            continue;
        };
        match glob::targets(&place, &key) {
            Ok(targets) if !targets.is_empty() && targets.iter().all(|target| taken.contains(target)) => {
                skip(&place, "other keys have a script for every kind that it matches");
            }
            Ok(mut targets) => {
                targets.retain(|target| !taken.contains(target));
                taken.extend(targets.iter().cloned());
                policies.add(&place, &targets, &health(&lua, use_open_libs));
            }
            Err(reason) => skip(&place, reason),
        }
    }
    policies
}

/// The settings that no other file contradicts, in the order of the keys. Nothing says which file overrides which.
fn undisputed(files: Vec<Vec<Setting>>) -> Vec<Setting> {
    let mut by_key = BTreeMap::<String, Vec<Setting>>::new();
    for setting in files.into_iter().flat_map(last_of_each_key) {
        by_key.entry(setting.key.clone()).or_default().push(setting);
    }
    let mut agreed = Vec::new();
    for mut settings in by_key.into_values() {
        if settings.windows(2).all(|pair| pair[0].value == pair[1].value) {
            agreed.extend(settings.pop());
            continue;
        }
        for setting in settings {
            skip(&setting.place, DISPUTED);
        }
    }
    agreed
}

/// Within one file, a later setting patches an earlier one.
fn last_of_each_key(settings: Vec<Setting>) -> impl Iterator<Item = Setting> {
    let mut last = BTreeMap::<String, Setting>::new();
    for setting in settings {
        if let Some(earlier) = last.get(&setting.key).filter(|earlier| earlier.value != setting.value) {
            skip(&earlier.place, format!("{} replaces it", setting.place));
        }
        last.insert(setting.key.clone(), setting);
    }
    last.into_values()
}

impl Overrides {
    fn read_old(&mut self, place: &str, value: &Value) -> Result<(), String> {
        let parsed = match value {
            Value::String(text) => input::parse(OLD_KEY, text).map_err(|error| format!("{error:#}"))?,
            _ => return Err("it must be a string of YAML, as after `|`".to_owned()),
        };
        for document in &parsed {
            for (key, fields) in document.value.as_object().ok_or("it must be a map from GROUP/KIND to settings")? {
                let place = format!("{place}: {key}");
                let read = fields.as_object().ok_or_else(|| "it is not a map".to_owned());
                read.and_then(|fields| self.read_old_entry(&place, key, fields))
                    .unwrap_or_else(|why| skip(&place, why));
            }
        }
        Ok(())
    }

    fn read_old_entry(&mut self, place: &str, key: &str, fields: &Map<String, Value>) -> Result<(), String> {
        for field in fields.keys().filter(|field| !OLD_FIELDS.contains(&field.as_str())) {
            if field.to_ascii_lowercase().contains("health") || field.contains("useOpenLibs") {
                skip(&format!("{place}: {field}"), format!("Argo CD reads only {}", OLD_FIELDS.join(" and ")));
            }
        }
        let lua = fields.get("health.lua").map(script).transpose()?;
        let use_open_libs = fields.get("health.lua.useOpenLibs").map_or(Ok(false), truth)?;
        self.0.insert(key.to_owned(), Override { place: place.to_owned(), lua, use_open_libs });
        Ok(())
    }

    /// `rest` is `.FIELD.GROUP_KIND`.
    fn read_new(&mut self, place: &str, rest: &str, value: &Value) -> Result<(), String> {
        let (field, name) = rest.strip_prefix('.').and_then(|rest| rest.split_once('.')).ok_or(NOT_HEALTH)?;
        let key = match name.split('_').collect::<Vec<_>>().as_slice() {
            _ if !["health", "useOpenLibs"].contains(&field) => return Err(NOT_HEALTH.to_owned()),
            _ if name.contains(['*', '?', '/', '{', '[', '\\']) => {
                return Err(format!("only the key {OLD_KEY} can hold a pattern or a /"));
            }
            ["all"] => "*/*".to_owned(),
            [kind] => (*kind).to_owned(),
            [group, kind] => format!("{group}/{kind}"),
            _ => return Err("it must end in GROUP_KIND, with one underscore".to_owned()),
        };
        let entry = self.0.entry(key).or_insert_with(|| Override { place: place.to_owned(), ..Override::default() });
        if field == "health" {
            let lua = script(value)?;
            if entry.lua.as_ref().is_some_and(|earlier| *earlier != lua) {
                skip(&entry.place, format!("{place} replaces it"));
            }
            place.clone_into(&mut entry.place);
            entry.lua = Some(lua);
        } else {
            entry.use_open_libs = truth(value)?;
        }
        Ok(())
    }
}

fn script(value: &Value) -> Result<String, String> {
    value
        .as_str()
        .or(value.is_null().then_some(""))
        .map(str::to_owned)
        .ok_or_else(|| "its script is not a string".to_owned())
}

/// As Go reads a boolean.
fn truth(value: &Value) -> Result<bool, String> {
    match value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim() {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" | "null" => Ok(false),
        _ => Err("useOpenLibs must be true or false".to_owned()),
    }
}
