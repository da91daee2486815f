//! Flux's `healthCheckExprs`.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::{
    policies::{Policies, Target},
    skip,
};
use crate::{
    input::{self, Document, Subfolders},
    spelling,
};

const LIST: &str = "healthCheckExprs";
const EXPRESSIONS: [&str; 3] = ["inProgress", "failed", "current"];

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    let mut rules = BTreeMap::<Target, (String, Value)>::new();
    for document in input::read_all(path, Subfolders::Searched)? {
        for (place, entry) in entries(&document) {
            match read(entry).map(|(target, health)| (rules.entry(target), health)) {
                Ok((Entry::Vacant(slot), health)) => _ = slot.insert((place, health)),
                Ok((Entry::Occupied(first), health)) if first.get().1 == health => {}
                Ok((Entry::Occupied(first), _)) => {
                    skip(
                        &place,
                        format!("{} has other expressions for the same kind, and a kind has one rule", first.get().0),
                    );
                }
                Err(reason) => skip(&place, reason),
            }
        }
    }
    // A named kind wins over its whole group in Flux, as the more specific target does here.
    let mut policies = Policies::named("flux");
    for (target, (place, health)) in rules {
        policies.add(&place, &[target], &health);
    }
    Ok(policies)
}

/// The entries of a document, each with its place. The items of a bare list are documents already.
fn entries(document: &Document) -> Vec<(String, &Value)> {
    let value = &document.value;
    let (path, list): (&[&str], _) = match (value.get(LIST), value["spec"].get(LIST)) {
        (Some(list), _) => (&[LIST], list),
        (_, Some(list)) => (&["spec", LIST], list),
        _ if EXPRESSIONS.iter().any(|key| value.get(key).is_some()) => return vec![(document.place(), value)],
        _ => {
            if value["spec"].get("healthChecks").is_some() {
                skip(&document.place(), "healthChecks only names objects to wait for, and holds no rule");
            }
            return Vec::new();
        }
    };
    let place = format!("{}:{}: {LIST}", document.file(), document.line(path));
    if !(list.is_array() || list.is_null()) {
        skip(&place, "it is not a list");
    }
    list.as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, entry)| (format!("{place}[{index}]"), entry))
        .collect()
}

fn read(entry: &Value) -> anyhow::Result<(Target, Value)> {
    let known = || ["apiVersion", "kind"].into_iter().chain(EXPRESSIONS);
    // A misspelt `kind` or `failed` would make a rule that means something else.
    for key in entry.as_object().context("it is not a map")?.keys().filter(|key| known().all(|known| known != *key)) {
        let meant = spelling::nearest(key, known());
        ensure!(meant.is_none(), "it has the unknown key {key:?}; did you mean {}?", meant.unwrap_or_default());
        skip(&format!("the key {key:?}"), format!("Flux's {LIST} have no such key"));
    }
    let text = |key: &str| match &entry[key] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
        _ => Err(anyhow::anyhow!("{key} is not a string; put it in quotes")),
    };
    let api_version = text("apiVersion")?.context("it has no apiVersion")?;
    let group = match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version == "v1" => "",
        None => anyhow::bail!("apiVersion {api_version:?} is not a group and a version, as example.com/v1 is"),
    };
    let kind = text("kind")?;
    let has_wildcard = [group, kind.unwrap_or_default()].iter().any(|name| name.contains(['*', '?']));
    ensure!(!has_wildcard, "Flux has no wildcards, so it matches nothing; leave kind out to match a whole group");
    text("current")?.context("it has no current expression")?;
    let mut cel = Map::new();
    for key in EXPRESSIONS {
        cel.extend(text(key)?.map(|expression| (key.to_owned(), expression.into())));
    }
    Ok((Target::new(group, kind.unwrap_or("*")), json!({"cel": cel})))
}
