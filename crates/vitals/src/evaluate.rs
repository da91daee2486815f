//! One operation on objects from files, for `interpret` and `test`. Its results have karmadactl's names.

use anyhow::{Context, bail};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use vitals_core::{Kind, Operation, StatusItem};
use vitals_interpreter::{Call, Error, Interpreter, Registry, Rule};

use crate::output;

/// The operations in the order in which karmadactl lists them.
pub(crate) const OPERATIONS: [Operation; 8] = [
    Operation::Retain,
    Operation::InterpretReplica,
    Operation::InterpretComponent,
    Operation::ReviseReplica,
    Operation::InterpretStatus,
    Operation::AggregateStatus,
    Operation::InterpretHealth,
    Operation::InterpretDependency,
];

/// The names of the operations, as a list for a message.
pub(crate) fn operation_names() -> String {
    OPERATIONS.map(Operation::name).join(", ")
}

/// The operation of this name, in any letter case.
pub(crate) fn operation(name: &str) -> anyhow::Result<Operation> {
    Operation::parse(name)
        .with_context(|| format!("operation {name:?} is not supported; use one of: {}", operation_names()))
}

/// Reads a status item. As in Karmada, null and unknown fields do not reach the script.
pub(crate) fn status_item(value: &Value) -> anyhow::Result<StatusItem> {
    let mut fields = value.as_object().context("a status item must be a map, with clusterName and status")?.clone();
    fields.retain(|_, field| !field.is_null());
    let mut item = StatusItem::deserialize(Value::Object(fields)).context("cannot read the status item")?;
    item.other.clear();
    Ok(item)
}

/// One result of an operation, such as `healthy`. Most operations have only one.
pub(crate) struct NamedResult {
    pub(crate) name: &'static str,
    pub(crate) value: Value,
}

impl NamedResult {
    pub(crate) fn new(name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, value: value.into() }
    }
}

/// The results as one map, by name.
pub(crate) fn by_name(results: Vec<NamedResult>) -> Value {
    results.into_iter().map(|result| (result.name, result.value)).collect()
}

/// The results of a rule that has been run, or its error.
pub(crate) type RuleOutcome = Result<Vec<NamedResult>, Error>;

/// An object that the user may have given, and the flag or key by which it is given.
pub(crate) struct ObjectArgument {
    pub(crate) name: &'static str,
    pub(crate) object: Option<Value>,
}

/// An operation and its arguments.
pub(crate) struct Request {
    pub(crate) operation: Operation,
    pub(crate) kind: Kind,
    /// The only object, or the desired one of `Retain`.
    pub(crate) object: Value,
    /// The observed object of `Retain`.
    observed: Value,
    /// The items of `AggregateStatus`. A script gets `nil` for none, and an empty table for an empty list.
    pub(crate) items: Option<Vec<StatusItem>>,
    /// The count of `ReviseReplica`.
    pub(crate) replicas: i64,
}

impl Request {
    /// `Retain` takes both objects, and every other operation takes either one.
    pub(crate) fn new(operation: Operation, desired: ObjectArgument, observed: ObjectArgument) -> anyhow::Result<Self> {
        let both = format!("{} and {}", desired.name, observed.name);
        let either = format!("{} or {}", desired.name, observed.name);
        match (operation, desired.object, observed.object) {
            (Operation::Retain, Some(desired), Some(observed)) => {
                Ok(Self { observed, ..Self::on(operation, desired)? })
            }
            (Operation::Retain, ..) => bail!("Retain needs both {both}"),
            (_, Some(object), None) | (_, None, Some(object)) => Self::on(operation, object),
            (_, None, None) => bail!("{operation} needs {either}"),
            (_, Some(_), Some(_)) => bail!("{operation} takes {either}, not both"),
        }
    }

    fn on(operation: Operation, object: Value) -> anyhow::Result<Self> {
        let kind = Kind::of(&object).context("the object needs an apiVersion and a kind")?;
        Ok(Self { operation, kind, object, observed: Value::Null, items: None, replicas: 0 })
    }

    /// Runs the rule that `registry` has, and writes its warnings and what it prints to stderr.
    ///
    /// An error means that there is no rule to run. The rule's own error is a part of the outcome.
    pub(crate) fn run(&self, interpreter: &Interpreter, registry: &Registry) -> anyhow::Result<RuleOutcome> {
        let rule = registry.rule(&self.kind, self.operation);
        let object = &self.object;
        let call = &mut Call::at(Timestamp::now());
        let outcome = match (self.operation, &rule) {
            (Operation::InterpretStatus, _) => only("status", interpreter.reflect(&rule, object, call)),
            (Operation::InterpretHealth, _) => only("healthy", interpreter.health(&rule, object, call)),
            (Operation::AggregateStatus, _) => only("aggregatedStatus", self.aggregate(interpreter, &rule, call)),
            (Operation::Retain, Rule::Script(script)) => {
                only("retained", interpreter.retain(script, object, &self.observed, call))
            }
            (Operation::ReviseReplica, Rule::Script(script)) => {
                only("revised", interpreter.revise_replica(script, object, self.replicas, call))
            }
            (Operation::InterpretReplica, Rule::Script(script)) => {
                interpreter.replicas(script, object, call).map(|replicas| {
                    vec![
                        NamedResult::new("replica", replicas.count),
                        NamedResult::new("requires", replicas.requirements),
                    ]
                })
            }
            (Operation::InterpretComponent, Rule::Script(script)) => {
                only("components", interpreter.components(script, object, call))
            }
            (Operation::InterpretDependency, Rule::Script(_)) => {
                let scripts = registry.scripts(&self.kind, self.operation);
                only("dependencies", interpreter.dependencies(scripts, object, call))
            }
            _ => bail!("{}, and only the status operations have built-in rules", self.no_script_message(registry)),
        };
        output::script_output(&call.printed);
        for warning in &call.warnings {
            output::warn(warning);
        }
        Ok(outcome)
    }

    fn aggregate(&self, interpreter: &Interpreter, rule: &Rule, call: &mut Call) -> Result<Value, Error> {
        match self.items.as_deref() {
            None => interpreter.aggregate(rule, &self.object, &[], call),
            Some([]) => interpreter.aggregate_over_empty_list(rule, &self.object, call),
            Some(items) => interpreter.aggregate(rule, &self.object, items, call),
        }
    }

    /// Says that no script applies, and names a customization that was probably meant to.
    pub(crate) fn no_script_message(&self, registry: &Registry) -> String {
        let Self { operation, kind, .. } = self;
        let message = format!("no script performs {operation} for {kind}");
        let near_miss = registry.customizations().find(|customization| {
            customization.target != *kind && customization.target.name().eq_ignore_ascii_case(kind.name())
        });
        match near_miss {
            Some(near) => format!("{message} (customization {} is for {})", near.origin.name, near.target),
            None => message,
        }
    }
}

/// The outcome of an operation that has one result.
fn only(name: &'static str, result: Result<impl Into<Value>, Error>) -> RuleOutcome {
    Ok(vec![NamedResult::new(name, result?)])
}
