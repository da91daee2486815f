//! The policies that one import makes. Each compiles, and has a name that the API server accepts.

use std::collections::HashSet;

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use vitals_interpreter::Policy;

use super::skip::skip;
use crate::{lint, output};

/// The label by which the policies of one source can be listed, pruned or deleted.
const SOURCE_LABEL: &str = "vitals/imported-from";
/// Leaves room, within a name's 253 bytes, for a number that tells two apart.
const LONGEST_NAME: usize = 240;
/// `kubectl apply` keeps a copy of the object in an annotation, and those hold 256 KiB together.
const LARGEST_KIB: usize = 250;

/// A group and a kind, either of which may hold `*`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Target {
    pub(super) group: String,
    pub(super) kind: String,
}

impl Target {
    pub(super) fn new(group: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), kind: kind.to_owned() }
    }
}

pub(super) struct Policies {
    pub(super) objects: Vec<Value>,
    /// Where the rules come from. It starts each policy's name, and is the label's value.
    source: &'static str,
    taken_names: HashSet<String>,
}

impl Policies {
    pub(super) fn named(source: &'static str) -> Self {
        Self { objects: Vec::new(), source, taken_names: HashSet::new() }
    }

    /// Adds a policy with this `spec.health`, or names the rule at `place` as skipped.
    pub(super) fn add(&mut self, place: &str, targets: &[Target], health: &Value) {
        if let Err(reason) = self.try_add(place, targets, health) {
            skip(place, reason);
        }
    }

    fn try_add(&mut self, place: &str, targets: &[Target], health: &Value) -> anyhow::Result<()> {
        let first_target = targets.first().context("no kind can match it")?;
        let name = self.take_name(&name_for(self.source, first_target));
        let kind = Policy::kind();
        let object = json!({
            "apiVersion": kind.api_version(),
            "kind": kind.name(),
            "metadata": {"name": name, "labels": {SOURCE_LABEL: self.source}},
            "spec": {"targets": targets, "health": health},
        });
        ensure!(
            object.to_string().len() <= LARGEST_KIB << 10,
            "it is larger than the {LARGEST_KIB} KiB that kubectl can apply"
        );
        let policy = Policy::parse(&object)?;
        if let Some(error) = policy.error() {
            bail!("{error}");
        }
        if policy.check().is_some_and(|check| check.fails_on_absence()) {
            output::warn(&format!("{place}: {}", lint::EMPTY_ALL));
        }
        self.objects.push(object);
        Ok(())
    }

    /// The wanted name, with a number after it if another policy has it.
    fn take_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        let mut number = self.taken_names.len();
        while self.taken_names.contains(&name) {
            name = format!("{wanted}-{number}");
            number += 1;
        }
        self.taken_names.insert(name.clone());
        name
    }
}

/// A DNS subdomain such as `flux.certificate.cert-manager.io`, with `any` for a wildcard.
fn name_for(source: &str, Target { group, kind }: &Target) -> String {
    let spelt = format!("{source}.{kind}.{group}").to_ascii_lowercase().replace("?*", "*").replace('*', "-any-");
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
    let allowed: String = spelt.chars().filter(is_allowed).take(LONGEST_NAME).collect();
    let labels = allowed.split('.').map(|label| label.trim_matches('-')).filter(|label| !label.is_empty());
    labels.collect::<Vec<_>>().join(".")
}
