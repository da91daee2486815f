//! The policies that one import makes. Each compiles, and has a name that the API server accepts.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use vitals_interpreter::Policy;

use super::skip;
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
    /// Starts each name, and is the label's value.
    source: &'static str,
    names: HashSet<String>,
}

impl Policies {
    pub(super) fn named(source: &'static str) -> Self {
        Self { objects: Vec::new(), source, names: HashSet::new() }
    }

    /// Adds a policy that is named after its first target, or says why not.
    pub(super) fn add(&mut self, place: &str, targets: &[Target], health: &Value) {
        let Some(first) = targets.first() else { return skip(place, "no kind can match it") };
        let kind = Policy::kind();
        let object = json!({
            "apiVersion": kind.api_version(),
            "kind": kind.name(),
            "metadata": {"name": self.name(first), "labels": {SOURCE_LABEL: self.source}},
            "spec": {"targets": targets, "health": health},
        });
        if object.to_string().len() > LARGEST_KIB << 10 {
            return skip(place, format!("it is larger than the {LARGEST_KIB} KiB that kubectl can apply"));
        }
        let policy = match Policy::parse(&object) {
            Ok(policy) => policy,
            Err(error) => return skip(place, error),
        };
        if let Some(error) = policy.error() {
            return skip(place, error);
        }
        if policy.check().is_some_and(|check| check.fails_on_absence()) {
            output::warn(&format!("{place}: {}", lint::EMPTY_ALL));
        }
        self.objects.push(object);
    }

    fn name(&mut self, Target { group, kind }: &Target) -> String {
        let spelt =
            format!("{}.{kind}.{group}", self.source).to_ascii_lowercase().replace("?*", "*").replace('*', "-any-");
        let kept: String =
            spelt.chars().filter(|c| c.is_ascii_alphanumeric() || ".-".contains(*c)).take(LONGEST_NAME).collect();
        let parts = kept.split('.').map(|part| part.trim_matches('-')).filter(|part| !part.is_empty());
        let wanted = parts.collect::<Vec<_>>().join(".");
        let (mut name, mut number) = (wanted.clone(), self.names.len());
        while !self.names.insert(name.clone()) {
            name = format!("{wanted}-{number}");
            number += 1;
        }
        name
    }
}
