//! Flux's `healthCheckExprs`.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value, json};

use super::{
    policies::{Policies, Target},
    skip::skip,
};
use crate::{
    input::{self, Document, Subfolders},
    spelling,
};

const LIST: &str = "healthCheckExprs";
const EXPRESSIONS: [&str; 3] = ["inProgress", "failed", "current"];

/// An entry of the list, as it was written.
struct ListEntry<'a> {
    place: String,
    value: &'a Value,
}

/// An entry of the list, in a policy's terms.
struct FluxRule {
    place: String,
    target: Target,
    health: Value,
}

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    let mut rules = BTreeMap::new();
    for document in input::read_all(path, Subfolders::Searched)? {
        for entry in entries(&document) {
            match entry.rule() {
                Ok(rule) => add_unless_taken(&mut rules, rule),
                Err(reason) => skip(&entry.place, reason),
            }
        }
    }
    // A named kind wins over its whole group in Flux, as the more specific target does here.
    let mut policies = Policies::named("flux");
    for FluxRule { place, target, health } in rules.into_values() {
        policies.add(&place, &[target], &health);
    }
    Ok(policies)
}

/// Keeps the first rule for each target. Many Kustomizations may repeat one rule, which is no loss.
fn add_unless_taken(rules: &mut BTreeMap<Target, FluxRule>, rule: FluxRule) {
    let Some(first) = rules.get(&rule.target) else {
        rules.insert(rule.target.clone(), rule);
        return;
    };
    if first.health != rule.health {
        skip(&rule.place, format!("{} has other expressions for the same kind, and a kind has one rule", first.place));
    }
}

fn entries(document: &Document) -> Vec<ListEntry<'_>> {
    let value = &document.value;
    if value.get(LIST).is_some() {
        return entries_at(document, &[LIST]);
    }
    if value["spec"].get(LIST).is_some() {
        return entries_at(document, &["spec", LIST]);
    }
    // In a file that is a bare list, each entry is a document.
    if EXPRESSIONS.iter().any(|key| value.get(key).is_some()) {
        return vec![ListEntry { place: document.place(), value }];
    }
    if value["spec"].get("healthChecks").is_some() {
        skip(&document.place(), "healthChecks only names objects to wait for, and holds no rule");
    }
    Vec::new()
}

fn entries_at<'a>(document: &'a Document, path: &[&str]) -> Vec<ListEntry<'a>> {
    let place = format!("{}:{}: {LIST}", document.file(), document.line(path));
    match document.value_at(path) {
        Value::Array(list) => list
            .iter()
            .enumerate()
            .map(|(index, value)| ListEntry { place: format!("{place}[{index}]"), value })
            .collect(),
        Value::Null => Vec::new(),
        _ => {
            skip(&place, "it is not a list");
            Vec::new()
        }
    }
}

impl ListEntry<'_> {
    /// The error is the reason why the entry is left out.
    fn rule(&self) -> anyhow::Result<FluxRule> {
        self.check_keys()?;
        Ok(FluxRule { place: self.place.clone(), target: self.target()?, health: self.health()? })
    }

    /// An unknown key is passed over, unless it is a misspelt one: without `kind`, say, the rule means something else.
    fn check_keys(&self) -> anyhow::Result<()> {
        let known = [&["apiVersion", "kind"], EXPRESSIONS.as_slice()].concat();
        let fields = self.value.as_object().context("it is not a map")?;
        for key in fields.keys().filter(|key| !known.contains(&key.as_str())) {
            if let Some(meant) = spelling::nearest(key, known.iter().copied()) {
                bail!("it has the unknown key {key:?}; did you mean {meant}?");
            }
            skip(&format!("the key {key:?}"), format!("Flux's {LIST} have no such key"));
        }
        Ok(())
    }

    fn target(&self) -> anyhow::Result<Target> {
        let api_version = self.text("apiVersion")?.context("it has no apiVersion")?;
        let group = match api_version.split_once('/') {
            Some((group, _version)) => group,
            None if api_version == "v1" => "",
            None => bail!("apiVersion {api_version:?} is not a group and a version, as example.com/v1 is"),
        };
        let kind = self.text("kind")?;
        let has_wildcard = [group, kind.unwrap_or_default()].iter().any(|name| name.contains(['*', '?']));
        ensure!(!has_wildcard, "Flux has no wildcards, so it matches nothing; leave kind out to match a whole group");
        Ok(Target::new(group, kind.unwrap_or("*")))
    }

    fn health(&self) -> anyhow::Result<Value> {
        ensure!(self.text("current")?.is_some(), "it has no current expression");
        let mut cel = Map::new();
        for key in EXPRESSIONS {
            if let Some(expression) = self.text(key)? {
                cel.insert(key.to_owned(), expression.into());
            }
        }
        Ok(json!({"cel": cel}))
    }

    /// The string at a key, or none if it is absent or empty.
    fn text(&self, key: &str) -> anyhow::Result<Option<&str>> {
        match &self.value[key] {
            Value::String(text) if !text.is_empty() => Ok(Some(text)),
            Value::String(_) | Value::Null => Ok(None),
            _ => bail!("{key} is not a string; put it in quotes"),
        }
    }
}
