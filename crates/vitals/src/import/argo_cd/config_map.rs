//! `argocd-cm`, with keys in the old style, the new, or both.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{health, outside_core};
use crate::{
    import::{
        policies::{Policies, Target},
        skip,
    },
    input::{self, Document},
};

const OLD_KEY: &str = "resource.customizations";
/// Where the keys are: in the `ConfigMap`, and in the values of Argo CD's chart.
const HOMES: [&[&str]; 2] = [&["data"], &["configs", "cm"]];
const MOST_WILDCARDS: usize = 8;
const NOT_HEALTH: &str = "it is no health check";

/// What is set for one of Argo CD's keys, such as `example.com/Widget`.
#[derive(Default)]
struct Override {
    place: String,
    lua: Option<String>,
    use_open_libs: bool,
}

#[derive(Default)]
struct Overrides(BTreeMap<String, Override>);

pub(super) fn import(documents: &[Document]) -> Policies {
    // A later document patches an earlier one, key by key.
    let mut settings = BTreeMap::new();
    for (document, home) in documents.iter().flat_map(|document| HOMES.map(|home| (document, home))) {
        let fields = home.iter().fold(&document.value, |value, key| &value[key]).as_object().into_iter().flatten();
        for (key, value) in fields.filter(|(key, _)| key.starts_with(OLD_KEY)) {
            let place = format!("{}:{}: {key}", document.file(), document.line(&[home, &[key]].concat()));
            settings.insert(key.as_str(), (place, value));
        }
    }
    // The old key sorts first, so the new ones override it, field by field.
    let mut overrides = Overrides::default();
    for (key, (place, value)) in settings {
        let read = match key.strip_prefix(OLD_KEY).unwrap_or_default() {
            "" => overrides.read_old(&place, value),
            rest => overrides.read_new(&place, rest, value),
        };
        read.unwrap_or_else(|reason| skip(&place, reason));
    }
    // An exact key wins over a wildcard in Argo CD, as the more specific target does here.
    let mut policies = Policies::named("argo-cd-cm");
    for (key, Override { place, lua, use_open_libs }) in overrides.0 {
        match lua.filter(|lua| !lua.is_empty()) {
            Some(lua) => policies.add(&place, &targets(&key), &health(&lua, use_open_libs)),
            None => skip(&place, "it has no health script"),
        }
    }
    policies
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
            _ if name.contains(['*', '?', '/']) => return Err(format!("only the key {OLD_KEY} can hold * or /")),
            ["all"] => "*/*".to_owned(),
            [kind] => (*kind).to_owned(),
            [group, kind] => format!("{group}/{kind}"),
            _ => return Err("it must end in GROUP_KIND, with one underscore".to_owned()),
        };
        let entry = self.0.entry(key).or_insert_with(|| Override { place: place.to_owned(), ..Override::default() });
        if field == "health" {
            (entry.place, entry.lua) = (place.to_owned(), Some(script(value)?));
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

/// A key with no slash is a kind of the core group, unless one of its `*` stands for the slash too.
fn targets(key: &str) -> Vec<Target> {
    if let Some((group, kind)) = key.split_once('/') {
        return vec![outside_core(Target::new(group, kind))];
    }
    if !key.contains('*') {
        return vec![Target::new("", key)];
    }
    let splits = key.match_indices('*').filter_map(|(at, _)| Some(Target::new(key.get(..=at)?, key.get(at..)?)));
    let can_match = |target: &Target| !target.group.contains(char::is_uppercase) && !target.kind.contains('.');
    let core = key.starts_with(char::is_uppercase).then(|| Target::new("", key));
    splits.take(MOST_WILDCARDS).chain(core).filter(can_match).collect()
}
