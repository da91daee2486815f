//! One CEL expression, within its limits.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use cel::{Context, ExecutionError, IdedExpr, ParseErrors, Value as Outcome, parser::PrattParser};
use serde_json::Value;

use super::{budget, dialect, library, metered, names, nesting, trap, tree};
use crate::{Call, policy::check::Fault, secret};

/// Bytes of text.
const LENGTH_LIMIT: usize = 8 << 10;
/// Levels of the tree that is evaluated. In a debug build each takes 40 KiB of a thread's ordinary 2 MiB of stack.
const NESTING_LIMIT: u16 = 40;

#[derive(Debug)]
pub(super) struct Expression {
    pub(super) path: &'static str,
    tree: IdedExpr,
    /// The names that it leaves to the object. Only those fields of an object are converted.
    names: BTreeSet<String>,
    /// Whether it is true of an object that lacks what it filters for.
    pub(super) holds_of_nothing: bool,
}

/// Why an expression has no value.
pub(super) struct Unevaluated {
    pub(super) message: String,
    /// Whether it read a field that the object lacks.
    pub(super) is_absence: bool,
}

impl Expression {
    pub(super) fn compile(path: &'static str, text: &str) -> Result<Self, Fault> {
        let refused = |message| Fault { path, line: None, message };
        if text.len() > LENGTH_LIMIT {
            return Err(refused(format!(
                "the expression is longer than its length limit of {} KiB",
                LENGTH_LIMIT >> 10
            )));
        }
        let too_deep = || refused(format!("the expression is deeper than its nesting limit of {NESTING_LIMIT} levels"));
        if !nesting::is_safe_to_parse(text) {
            return Err(too_deep());
        }
        // The crate's default parser can overflow the stack before it counts the depth.
        let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(NESTING_LIMIT);
        let mut tree = parser.parse(text).map_err(|errors| {
            let is_deep = errors.errors.iter().any(|error| error.msg.contains("recursion"));
            if is_deep { too_deep() } else { syntax_fault(path, &errors) }
        })?;
        let holds_of_nothing = trap::holds_of_nothing(&tree);
        dialect::rewrite(&mut tree);
        let names = names::variables(&mut tree);
        if let Some(message) = names::unknown_function(&mut tree) {
            return Err(refused(message));
        }
        metered::rewrite(&mut tree);
        if !tree::is_within(&mut tree, NESTING_LIMIT) {
            return Err(too_deep());
        }
        Ok(Self { path, tree, names, holds_of_nothing })
    }

    /// The top-level fields that it reads.
    pub(super) fn variables(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).filter(|name| !names::is_type(name)).collect()
    }

    pub(super) fn reads_status(&self) -> bool {
        self.names.contains("status")
    }

    pub(super) fn evaluate(&self, object: &Value, time: Duration, call: &mut Call) -> Result<Outcome, Unevaluated> {
        secret::guard([object], call, |view, _| self.resolve(&view.of(object), time), text_of)
    }

    fn resolve(&self, object: &Value, time: Duration) -> Result<Outcome, Unevaluated> {
        let mut context = Context::with_env(library::environment());
        for (name, value) in self.names.iter().filter_map(|name| Some((name, object.get(name)?))) {
            context.add_variable_as_val(name, library::value(value));
        }
        let outcome = budget::within(time, || context.resolve(&self.tree));
        outcome.map_err(|message| Unevaluated { message, is_absence: false })?.map_err(|error| explain(&error, object))
    }

    pub(super) fn fault(&self, message: String) -> Fault {
        Fault { path: self.path, line: None, message }
    }

    pub(super) fn mismatch(&self, wanted: &str, got: &Outcome) -> Fault {
        self.fault(format!("must give {wanted}, but gave a value of type {}", got.type_of()))
    }
}

fn text_of(outcome: &mut Result<Outcome, Unevaluated>) -> Option<&mut String> {
    match outcome {
        Ok(Outcome::String(text)) => Some(Arc::make_mut(text)),
        Ok(_) => None,
        Err(error) => Some(&mut error.message),
    }
}

fn explain(error: &ExecutionError, object: &Value) -> Unevaluated {
    match error {
        ExecutionError::NoSuchKey(key) => Unevaluated { message: format!("no such key: {key}"), is_absence: true },
        ExecutionError::UndeclaredReference(name) => {
            Unevaluated { message: format!("the object has no field {name}"), is_absence: **name == "status" }
        }
        other => {
            Unevaluated { message: without_values(other), is_absence: object.get("status").is_some_and(Value::is_null) }
        }
    }
}

/// The crate prints whole values, maps in no fixed order, and a message must repeat.
fn without_values(error: &ExecutionError) -> String {
    match error {
        ExecutionError::UnsupportedBinaryOperator(operator, a, b) => {
            format!("no operator {operator} for {} and {}", a.type_of(), b.type_of())
        }
        ExecutionError::ValuesNotComparable(a, b) => format!("cannot compare {} with {}", a.type_of(), b.type_of()),
        ExecutionError::UnsupportedIndex(index, target) => {
            format!("cannot index {} with {}", target.type_of(), index.type_of())
        }
        ExecutionError::UnsupportedKeyType(key) => format!("cannot use {} as a key", key.type_of()),
        ExecutionError::UnsupportedTargetType { target } | ExecutionError::NotSupportedAsMethod { target, .. } => {
            format!("a function does not take {}", target.type_of())
        }
        other => other.to_string(),
    }
}

fn syntax_fault(path: &'static str, errors: &ParseErrors) -> Fault {
    let placed = errors.errors.iter().find(|error| error.pos.0 > 0);
    let Some(first) = placed.or(errors.errors.first()) else {
        return Fault { path, line: None, message: errors.to_string() };
    };
    let (words, (line, column)) = (first.msg.trim_start_matches("Syntax error: "), first.pos);
    let message = if placed.is_some() { format!("{words} (column {column})") } else { words.to_owned() };
    Fault { path, line: placed.and_then(|_| line.try_into().ok()), message }
}
