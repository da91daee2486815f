//! A `ResourceInterpreterCustomization` and its scripts.

use std::sync::Arc;

use serde_json::{Value, json};
use vitals_core::{Kind, Operation};

use crate::{Malformed, Origin, Script, origin::fingerprint};

/// The annotation of a customization that is there only to give Karmada a hook. Vitals passes over it.
const PLACEHOLDER_ANNOTATION: &str = "vitals/placeholder";
/// Starts the digest of each script of a placeholder, so that adding or removing the annotation is a change of script.
const PLACEHOLDER_MARK: &str = "placeholder-";

/// Karmada's `workStatus` runs this. True is what Karmada assumes of a kind with no hook, and starts no failover.
const PLACEHOLDER_SCRIPT: &str = "\
-- Karmada fails over only kinds that have a health hook. Vitals ignores this one: a StatusPolicy decides.
function InterpretHealth(object)
  return true
end
";

/// The scripts that one customization gives one kind.
#[derive(Clone, Debug)]
pub struct Customization {
    /// The object that it was read from.
    pub origin: Arc<Origin>,
    /// The kind that it is for.
    pub target: Kind,
    /// Its non-empty scripts.
    pub scripts: Vec<Arc<Script>>,
}

impl Customization {
    /// The kind of the objects that [`Customization::parse`] reads.
    pub const KIND: &str = "ResourceInterpreterCustomization";

    /// Reads a customization. Scripts are not compiled: one that does not compile fails when it is called.
    pub fn parse(object: &Value) -> Result<Self, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let target = Kind::of(&object["spec"]["target"])
            .ok_or_else(|| origin.malformed("spec.target needs an apiVersion and a kind"))?;
        let is_placeholder = object["metadata"]["annotations"][PLACEHOLDER_ANNOTATION] == "true";
        let mark = if is_placeholder { PLACEHOLDER_MARK } else { "" };
        let mut scripts = Vec::new();
        for operation in Operation::ALL {
            let source = source_of(object, operation).map_err(|reason| origin.malformed(reason))?;
            if !source.is_empty() {
                let digest = format!("{mark}{}", fingerprint(source.as_bytes())).into();
                scripts.push(Arc::new(Script { origin: origin.clone(), operation, source: source.to_owned(), digest }));
            }
        }
        Ok(Self { origin, target, scripts })
    }

    /// Whether it has scripts, and [`PLACEHOLDER_ANNOTATION`] says that they are for Karmada alone.
    pub(crate) fn is_placeholder(&self) -> bool {
        self.scripts.iter().any(|script| script.digest.starts_with(PLACEHOLDER_MARK))
    }

    /// The placeholder that lets Karmada fail `kind` over, as an object to apply.
    pub fn placeholder(kind: &Kind) -> Value {
        let parts = ["vitals-placeholder", kind.name(), kind.version(), kind.group()];
        let name = parts.join(".").trim_end_matches('.').to_lowercase();
        json!({
            "apiVersion": "config.karmada.io/v1alpha1",
            "kind": Self::KIND,
            "metadata": {"name": name, "annotations": {PLACEHOLDER_ANNOTATION: "true"}},
            "spec": {
                "target": kind,
                "customizations": {Operation::InterpretHealth.key(): {"luaScript": PLACEHOLDER_SCRIPT}},
            },
        })
    }
}

/// A customization's Lua for an operation, which is empty if it has none.
fn source_of(customization: &Value, operation: Operation) -> Result<&str, String> {
    let key = operation.key();
    let rule = &customization["spec"]["customizations"][key];
    if !rule.is_null() && !rule.is_object() {
        return Err(format!("spec.customizations.{key} must be a map with luaScript"));
    }
    match &rule["luaScript"] {
        Value::Null => Ok(""),
        Value::String(source) => Ok(source),
        _ => Err(format!("spec.customizations.{key}.luaScript must be a string")),
    }
}
