//! A `ResourceInterpreterCustomization` and its scripts.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::{Kind, Operation};

use crate::origin::{Malformed, Origin, fingerprint};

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

/// The Lua source for one operation.
#[derive(Debug)]
pub struct Script {
    /// The customization that holds it.
    pub origin: Arc<Origin>,
    /// The operation that it performs.
    pub operation: Operation,
    /// The source, as written.
    pub source: String,
    /// SHA-256 of the source, in hex.
    pub digest: Arc<str>,
}

impl Customization {
    /// The kind of the objects that [`Customization::parse`] reads.
    pub const KIND: &str = "ResourceInterpreterCustomization";

    /// Reads a customization. Scripts are not compiled: one that does not compile fails when it is called.
    pub fn parse(object: &Value) -> Result<Self, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let target = Kind::of(&object["spec"]["target"])
            .ok_or_else(|| origin.malformed("spec.target needs an apiVersion and a kind"))?;
        let mut scripts = Vec::new();
        for operation in Operation::ALL {
            let key = operation.key();
            let source = match &object["spec"]["customizations"][key] {
                Value::Null => continue,
                Value::Object(rule) => rule.get("luaScript").unwrap_or(&Value::Null),
                _ => return Err(origin.malformed(format!("spec.customizations.{key} must be a map with luaScript"))),
            };
            match source {
                Value::String(source) if !source.is_empty() => scripts.push(Arc::new(Script {
                    origin: origin.clone(),
                    operation,
                    source: source.clone(),
                    digest: fingerprint(source.as_bytes()),
                })),
                Value::String(_) | Value::Null => {}
                _ => return Err(origin.malformed(format!("spec.customizations.{key}.luaScript must be a string"))),
            }
        }
        Ok(Self { origin, target, scripts })
    }
}
