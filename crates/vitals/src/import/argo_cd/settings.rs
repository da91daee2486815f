//! Finds the keys of `argocd-cm` wherever a file keeps them.
//!
//! They stand in the `ConfigMap`, in an `ArgoCD` resource and in the chart's values, and each of those may be inside
//! something else: an umbrella chart's values, a `HelmRelease`, an Application, a patch. So every map is searched, and
//! every string of YAML. What mentions a check in any other way is named as skipped.

use serde_json::{Map, Value};

use crate::{
    import::skip::skip,
    input::{self, Document},
};

/// The key of the old style, and the start of those of the new.
pub(super) const OLD_KEY: &str = "resource.customizations";
/// The field in which the operator's `ArgoCD` resource has a list of checks.
const OPERATOR_CHECKS: &str = "resourceHealthChecks";
/// The field in which older versions of that resource have the old key's text.
const OPERATOR_OLD_KEY: &str = "resourceCustomizations";
/// Text that gives a check away, in any case. The second is as Helm's `--set` spells it.
const SIGNS: [&str; 5] =
    ["resource.customization", r"resource\.customization", OPERATOR_CHECKS, OPERATOR_OLD_KEY, "health.lua"];
/// The fields of an object that hold only copies of its spec, some of them out of date.
const COPIES: [&str; 3] = ["metadata", "operation", "status"];
/// How many strings of YAML may be inside each other.
const MOST_EMBEDDED: usize = 4;

pub(super) const UNRENDERED: &str = "it mentions a health check in a form that cannot be imported; import the \
    rendered argocd-cm, as from `helm template`, `kustomize build` or `kubectl get`";

/// One key of `argocd-cm`.
pub(super) struct Setting {
    pub(super) key: String,
    pub(super) value: Value,
    pub(super) place: String,
}

pub(super) fn mentions_a_check(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    SIGNS.iter().any(|sign| text.contains(&sign.to_ascii_lowercase()))
}

/// Whether text may hold `resource: {customizations: ...}`, a common slip. Only parsing it can tell.
pub(super) fn may_nest_the_key(text: &str) -> bool {
    text.contains("resource") && text.contains("customizations")
}

/// The settings in the documents. Where one overrides another, it comes later.
pub(super) fn find(documents: &[Document]) -> Vec<Setting> {
    find_at_depth(documents, 0)
}

fn find_at_depth(documents: &[Document], embedding_depth: usize) -> Vec<Setting> {
    let mut found = Vec::new();
    // The operator's CRD describes its fields, and sets none.
    for document in documents.iter().filter(|document| !document.is("CustomResourceDefinition")) {
        let mut search = Search { document, embedding_depth, path: Vec::new(), found: &mut found };
        search.value(&document.value);
    }
    found
}

/// A walk through one document.
struct Search<'a> {
    document: &'a Document,
    /// How many strings the document is inside.
    embedding_depth: usize,
    /// The keys that lead to the value in hand.
    path: Vec<&'a str>,
    found: &'a mut Vec<Setting>,
}

impl<'a> Search<'a> {
    fn value(&mut self, value: &'a Value) {
        match value {
            Value::Object(fields) => self.map(fields),
            Value::Array(items) => {
                for item in items {
                    self.value(item);
                }
            }
            Value::String(text) if mentions_a_check(text) || may_nest_the_key(text) => self.text(text),
            _ => {}
        }
    }

    fn map(&mut self, fields: &'a Map<String, Value>) {
        if let Some(key) = patched_key(fields) {
            let place = format!("{}: {key}", self.place());
            self.found.push(Setting { key: key.to_owned(), value: fields["value"].clone(), place });
            return;
        }
        let is_object = fields.contains_key("apiVersion") && fields.contains_key("kind");
        let mut keys: Vec<_> = fields.keys().map(String::as_str).collect();
        if is_object {
            keys.retain(|key| !COPIES.contains(key));
        }
        // The operator lets `extraConfig` override its other fields, and the chart lets `server` override `configs`.
        // So the keys go in alphabetical order, but with `extraConfig` last.
        keys.sort_unstable();
        keys.sort_by_key(|key| *key == "extraConfig");
        for key in keys {
            self.path.push(key);
            self.field(key, &fields[key]);
            self.path.pop();
        }
    }

    fn field(&mut self, key: &str, value: &'a Value) {
        match key {
            OPERATOR_CHECKS | OPERATOR_OLD_KEY if value.is_null() => {}
            OPERATOR_CHECKS => self.operator_checks(value),
            OPERATOR_OLD_KEY => self.add(OLD_KEY, value),
            _ if key.starts_with(OLD_KEY) => self.add(key, value),
            _ if key.eq_ignore_ascii_case(OPERATOR_CHECKS) => {
                skip(&self.place(), format!("it must be spelt {OPERATOR_CHECKS}"));
            }
            _ if mentions_a_check(key) => skip(&self.place(), UNRENDERED),
            "resource" if value.get("customizations").is_some() => {
                skip(&self.place(), format!("{OLD_KEY} must be one key, with the dot in it"));
            }
            _ => self.value(value),
        }
    }

    fn add(&mut self, key: &str, value: &Value) {
        self.found.push(Setting { key: key.to_owned(), value: value.clone(), place: self.place() });
    }

    fn operator_checks(&mut self, checks: &Value) {
        let list_place = self.place();
        let Some(checks) = checks.as_array() else {
            skip(&list_place, "it is not a list");
            return;
        };
        for (index, entry) in checks.iter().enumerate() {
            let place = format!("{list_place}[{index}]");
            match operator_key(entry) {
                Ok(key) => self.found.push(Setting { key, value: entry["check"].clone(), place }),
                Err(reason) => skip(&place, reason),
            }
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(documents) = self.embedded_documents(text) {
            self.found.extend(find_at_depth(&documents, self.embedding_depth + 1));
        } else if mentions_a_check(text) {
            skip(&self.place(), UNRENDERED);
        }
    }

    /// The documents in a string, if it is YAML that holds only maps.
    fn embedded_documents(&self, text: &str) -> Option<Vec<Document>> {
        // Kustomize's `KEY=VALUE` can pass for YAML.
        let is_kustomize_literal = text.starts_with(OLD_KEY);
        if is_kustomize_literal || self.embedding_depth >= MOST_EMBEDDED {
            return None;
        }
        let documents = input::parse(&self.place(), text).ok()?;
        documents.iter().all(|document| document.value.is_object()).then_some(documents)
    }

    /// `file:line: key` of the value in hand.
    fn place(&self) -> String {
        let line = format!("{}:{}", self.document.file(), self.document.line(&self.path));
        match self.path.last() {
            Some(key) => format!("{line}: {key}"),
            None => line,
        }
    }
}

/// The key that a step of a JSON Patch sets, if it is one of the settings.
fn patched_key(step: &Map<String, Value>) -> Option<&str> {
    let sets = matches!(step.get("op")?.as_str()?, "add" | "replace") && step.contains_key("value");
    let key = step.get("path")?.as_str()?.rsplit('/').next()?;
    (sets && key.starts_with(OLD_KEY)).then_some(key)
}

/// The key that the operator writes for an entry of its list.
fn operator_key(entry: &Value) -> Result<String, String> {
    let fields = entry.as_object().ok_or("it is not a map")?;
    // With `group` misspelt, the check would be for another kind.
    if let Some(unknown) = fields.keys().find(|key| !["group", "kind", "check"].contains(&key.as_str())) {
        return Err(format!("it has the unknown key {unknown:?}; an entry has group, kind and check"));
    }
    let kind = entry["kind"].as_str().filter(|kind| !kind.is_empty()).ok_or("it has no kind")?;
    match &entry["group"] {
        Value::String(group) if !group.is_empty() => Ok(format!("{OLD_KEY}.health.{group}_{kind}")),
        Value::String(_) | Value::Null => Ok(format!("{OLD_KEY}.health.{kind}")),
        _ => Err("its group is not a string".to_owned()),
    }
}
