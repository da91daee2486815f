//! One CEL expression: compiled and evaluated, each within its limits.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use cel::{Context, ExecutionError, IdedExpr, ParseErrors, Value as CelValue, parser::PrattParser};
use serde_json::Value;

use super::{budget, dialect, empty_all, library, metered, names, nesting, tree};
use crate::{Call, policy::field_error::FieldError, secret};

/// Bytes of text.
const LENGTH_LIMIT: usize = 8 << 10;
/// Levels of the tree that is evaluated. In a debug build each takes 40 KiB of a thread's ordinary 2 MiB of stack.
const NESTING_LIMIT: u16 = 40;

#[derive(Debug)]
pub(super) struct Expression {
    /// Its field under `spec.health`.
    pub(super) field: &'static str,
    tree: IdedExpr,
    /// The names that it does not define. Only the fields of an object that have these names are converted.
    free_names: BTreeSet<String>,
    /// Whether it is true of an object that lacks what it filters for.
    pub(super) is_true_of_nothing: bool,
}

/// Why an expression has no value.
pub(super) struct EvaluationError {
    pub(super) message: String,
    /// Whether it read a field that the object lacks.
    pub(super) is_absence: bool,
}

type Evaluated = Result<CelValue, EvaluationError>;

impl Expression {
    pub(super) fn compile(field: &'static str, text: &str) -> Result<Self, FieldError> {
        let mut tree = parse(field, text)?;
        let is_true_of_nothing = empty_all::is_true_of_nothing(&tree);

        dialect::rewrite(&mut tree);
        let free_names = names::free_names(&mut tree);
        if let Some(message) = names::unknown_function(&mut tree) {
            return Err(FieldError::unplaced(field, message));
        }

        metered::rewrite(&mut tree);
        if !tree::is_within(&mut tree, NESTING_LIMIT) {
            return Err(too_deep(field));
        }
        Ok(Self { field, tree, free_names, is_true_of_nothing })
    }

    /// The top-level fields of an object that it reads.
    pub(super) fn variables(&self) -> Vec<&str> {
        self.free_names.iter().map(String::as_str).filter(|name| !names::is_type(name)).collect()
    }

    pub(super) fn reads_status(&self) -> bool {
        self.free_names.contains("status")
    }

    /// Its value for an object. No text that comes of it quotes a Secret.
    pub(super) fn evaluate(&self, object: &Value, time_limit: Duration, call: &mut Call) -> Evaluated {
        secret::guard([object], call, |view, _| self.resolve(&view.of(object), time_limit), text_of)
    }

    /// The error for a value that is not of the `wanted` type.
    pub(super) fn mismatch(&self, wanted: &str, got: &CelValue) -> FieldError {
        FieldError::unplaced(self.field, format!("must give {wanted}, but gave a value of type {}", got.type_of()))
    }

    fn resolve(&self, object: &Value, time_limit: Duration) -> Evaluated {
        let mut context = Context::with_env(library::environment());
        for name in &self.free_names {
            if let Some(value) = object.get(name) {
                context.add_variable_as_val(name, library::value(value));
            }
        }
        match budget::within(time_limit, || context.resolve(&self.tree)) {
            Ok(outcome) => outcome.map_err(|error| explain(&error, object)),
            Err(broken_limit) => Err(EvaluationError { message: broken_limit, is_absence: false }),
        }
    }
}

fn parse(field: &'static str, text: &str) -> Result<IdedExpr, FieldError> {
    if text.len() > LENGTH_LIMIT {
        let message = format!("the expression is longer than its length limit of {} KiB", LENGTH_LIMIT >> 10);
        return Err(FieldError::unplaced(field, message));
    }
    if !nesting::is_safe_to_parse(text) {
        return Err(too_deep(field));
    }
    // The crate's default parser can overflow the stack before it counts the depth.
    let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(NESTING_LIMIT);
    parser.parse(text).map_err(|errors| syntax_error(field, &errors))
}

fn too_deep(field: &'static str) -> FieldError {
    FieldError::unplaced(field, format!("the expression is deeper than its nesting limit of {NESTING_LIMIT} levels"))
}

/// The first of the parser's errors that has a position, or else the first of all.
fn syntax_error(field: &'static str, errors: &ParseErrors) -> FieldError {
    if errors.errors.iter().any(|error| error.msg.contains("recursion")) {
        return too_deep(field);
    }
    let words = |message: &str| message.trim_start_matches("Syntax error: ").to_owned();
    for error in &errors.errors {
        let (line, column) = error.pos;
        if line > 0 {
            let message = format!("{} (column {column})", words(&error.msg));
            return FieldError { field, line: line.try_into().ok(), message };
        }
    }
    let message = errors.errors.first().map_or_else(|| errors.to_string(), |first| words(&first.msg));
    FieldError::unplaced(field, message)
}

fn text_of(outcome: &mut Evaluated) -> Option<&mut String> {
    match outcome {
        Ok(CelValue::String(text)) => Some(Arc::make_mut(text)),
        Ok(_) => None,
        Err(error) => Some(&mut error.message),
    }
}

fn explain(error: &ExecutionError, object: &Value) -> EvaluationError {
    let is_absence = match error {
        ExecutionError::NoSuchKey(_) => true,
        ExecutionError::UndeclaredReference(name) => **name == "status",
        // Selecting a field of `status: null` fails as an error of types.
        _ => object.get("status").is_some_and(Value::is_null),
    };
    EvaluationError { message: message_of(error), is_absence }
}

/// An error in words that name types and not values. The crate prints whole values, with maps in no fixed order, and a
/// message that changed from run to run would be written again and again.
fn message_of(error: &ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchKey(key) => format!("no such key: {key}"),
        ExecutionError::UndeclaredReference(name) => format!("the object has no field {name}"),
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
