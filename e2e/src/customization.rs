//! Short ways to write a `ResourceInterpreterCustomization`.

use serde_json::{Value, json};

use crate::kinds::{CUSTOMIZATION, Kind};

/// A customization, for [`Fleet::customize`](crate::Fleet::customize).
///
/// The methods named after operations take a function's body, whose first line is line 2 of the script.
#[derive(Clone, Debug)]
#[must_use]
pub struct Customization(pub Value);

impl Customization {
    /// One with no scripts yet.
    pub fn new(name: &str, target: Kind) -> Self {
        let mut object = CUSTOMIZATION.named(name);
        object["spec"] =
            json!({"target": {"apiVersion": target.api_version, "kind": target.name}, "customizations": {}});
        Self(object)
    }

    /// Sets a whole script, under a key such as `healthInterpretation`.
    pub fn script(mut self, key: &str, source: &str) -> Self {
        self.0["spec"]["customizations"][key] = json!({"luaScript": source});
        self
    }

    /// `InterpretHealth(object)`.
    pub fn health(self, body: &str) -> Self {
        self.script("healthInterpretation", &format!("function InterpretHealth(object)\n{body}\nend"))
    }

    /// `ReflectStatus(object)`.
    pub fn reflect(self, body: &str) -> Self {
        self.script("statusReflection", &format!("function ReflectStatus(object)\n{body}\nend"))
    }

    /// `AggregateStatus(template, items)`, which returns `template` after the body.
    pub fn aggregate(self, body: &str) -> Self {
        let source = format!("function AggregateStatus(template, items)\n{body}\nreturn template\nend");
        self.script("statusAggregation", &source)
    }

    /// An aggregation whose status is `field` alone, summed over the members.
    pub fn sum(self, field: &str) -> Self {
        self.aggregate(&format!(
            "local sum = 0
             for _, item in ipairs(items or {{}}) do sum = sum + (item.status and item.status.{field} or 0) end
             template.status = {{{field} = sum}}"
        ))
    }

    /// A `Retain` that keeps the member's status.
    pub fn retain_status(self) -> Self {
        let source = "function Retain(desired, observed)\ndesired.status = observed.status\nreturn desired\nend";
        self.script("retention", source)
    }
}
