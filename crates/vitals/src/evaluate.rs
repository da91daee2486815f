//! One operation on objects from files, with its results under the names that karmadactl gives them.

use anyhow::{Context, bail};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use vitals_core::{Kind, Operation, StatusItem};
use vitals_interpreter::{Call, Interpreter, Registry, Rule};

use crate::output;

/// The operations in the order in which karmadactl lists them.
pub(crate) const LISTED: [Operation; 8] = [
    Operation::Retain,
    Operation::InterpretReplica,
    Operation::InterpretComponent,
    Operation::ReviseReplica,
    Operation::InterpretStatus,
    Operation::AggregateStatus,
    Operation::InterpretHealth,
    Operation::InterpretDependency,
];

/// An operation's results, by name.
pub(crate) type Results = Vec<(&'static str, Value)>;

/// An operation and its arguments.
pub(crate) struct Request {
    pub(crate) operation: Operation,
    pub(crate) kind: Kind,
    /// The only object, or the desired one of `Retain`.
    object: Value,
    /// The observed object of `Retain`.
    observed: Value,
    /// A script gets `nil` for none, and an empty table for an empty list.
    pub(crate) items: Option<Vec<StatusItem>>,
    pub(crate) replicas: i64,
}

impl Request {
    /// `Retain` takes both objects, and every other operation either one. `names` is how the user gives the two.
    pub(crate) fn new(operation: Operation, objects: [Option<Value>; 2], names: [&str; 2]) -> anyhow::Result<Self> {
        let (object, observed) = match (operation, objects) {
            (Operation::Retain, [Some(desired), Some(observed)]) => (desired, observed),
            (Operation::Retain, _) => bail!("Retain needs both {}", names.join(" and ")),
            (_, [Some(object), None] | [None, Some(object)]) => (object, Value::Null),
            (_, [None, None]) => bail!("{operation} needs {}", names.join(" or ")),
            (_, [Some(_), Some(_)]) => bail!("{operation} takes {}, not both", names.join(" or ")),
        };
        let kind = Kind::of(&object).context("the object needs an apiVersion and a kind")?;
        Ok(Self { operation, kind, object, observed, items: None, replicas: 0 })
    }

    /// Runs the rule that `registry` has. What it prints, and its warnings, go to stderr.
    ///
    /// The outer error means that nothing could be run, and the inner one that the rule failed.
    pub(crate) fn run(
        &self,
        interpreter: &Interpreter,
        registry: &Registry,
    ) -> anyhow::Result<Result<Results, vitals_interpreter::Error>> {
        let Self { operation, kind, object, observed, items, replicas } = self;
        let rule = registry.rule(kind, *operation);
        let mut surroundings = Call::at(Timestamp::now());
        let call = &mut surroundings;
        let one = |name| move |value| vec![(name, value)];
        let results = match (operation, &rule) {
            (Operation::InterpretStatus, _) => {
                interpreter.reflect(&rule, object, call).map(Option::unwrap_or_default).map(one("status"))
            }
            (Operation::InterpretHealth, _) => {
                interpreter.health(&rule, object, call).map(Value::from).map(one("healthy"))
            }
            (Operation::AggregateStatus, _) => match items.as_deref() {
                Some([]) => interpreter.aggregate_over_empty_list(&rule, object, call),
                items => interpreter.aggregate(&rule, object, items.unwrap_or_default(), call),
            }
            .map(one("aggregatedStatus")),
            (Operation::Retain, Rule::Script(script)) => {
                interpreter.retain(script, object, observed, call).map(one("retained"))
            }
            (Operation::ReviseReplica, Rule::Script(script)) => {
                interpreter.revise_replica(script, object, *replicas, call).map(one("revised"))
            }
            (Operation::InterpretReplica, Rule::Script(script)) => interpreter
                .replicas(script, object, call)
                .map(|replicas| vec![("replica", replicas.count.into()), ("requires", replicas.requirements.into())]),
            (Operation::InterpretComponent, Rule::Script(script)) => {
                interpreter.components(script, object, call).map(Value::from).map(one("components"))
            }
            (Operation::InterpretDependency, Rule::Script(_)) => interpreter
                .dependencies(registry.scripts(kind, *operation), object, call)
                .map(Value::from)
                .map(one("dependencies")),
            _ => bail!("{}, and only the status operations have built-in rules", self.unscripted(registry)),
        };
        output::script_output(&call.printed);
        call.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(results)
    }

    /// Says that no script applies, and names a customization that was probably meant to.
    pub(crate) fn unscripted(&self, registry: &Registry) -> String {
        let Self { operation, kind, .. } = self;
        let near = registry.customizations().find(|customization| {
            customization.target != *kind && customization.target.name().eq_ignore_ascii_case(kind.name())
        });
        let hint = near.map(|near| format!(" (customization {} is for {})", near.origin.name, near.target));
        format!("no script performs {operation} for {kind}{}", hint.unwrap_or_default())
    }
}

/// The operation of this name, in any letter case.
pub(crate) fn operation(name: &str) -> anyhow::Result<Operation> {
    let known = || LISTED.map(Operation::name).join(", ");
    Operation::parse(name).with_context(|| format!("operation {name:?} is not supported; use one of: {}", known()))
}

/// Reads a status item. As in Karmada, null and unknown fields do not reach the script.
pub(crate) fn status_item(value: &Value) -> anyhow::Result<StatusItem> {
    let fields = value.as_object().context("a status item must be a map, with clusterName and status")?;
    let set = fields.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone()));
    let mut item = StatusItem::deserialize(set.collect::<Value>()).context("cannot read the status item")?;
    item.other.clear();
    Ok(item)
}
