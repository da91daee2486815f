//! The variables and functions that an expression names.

use std::collections::BTreeSet;

use cel::{
    Context, ExecutionError, IdedExpr,
    common::ast::{CallExpr, Expr, LiteralValue},
};

use super::{
    library,
    tree::{call, children, name, namespace, node},
};

/// A call of one of these is left in the tree only if its arguments do not fit the macro.
const MACROS: [&str; 9] = ["all", "exists", "existsOne", "exists_one", "filter", "has", "map", "optFlatMap", "optMap"];
/// The namespaces of cel-go's extensions that Flux does not enable.
const ABSENT_NAMESPACES: [&str; 5] = ["cel", "lists", "math", "proto", "regex"];

/// The names that no loop defines. Each is a type, or must be a field of the object.
pub(super) fn free_names(tree: &mut IdedExpr) -> BTreeSet<String> {
    match &mut tree.expr {
        Expr::Ident(name) if name.starts_with('@') => BTreeSet::new(),
        Expr::Ident(name) => BTreeSet::from([name.trim_start_matches('.').to_owned()]),
        Expr::Comprehension(comprehension) => {
            let mut found = free_names(&mut comprehension.loop_step);
            found.remove(&comprehension.iter_var);
            for outside in [&mut comprehension.iter_range, &mut comprehension.accu_init, &mut comprehension.result] {
                found.extend(free_names(outside));
            }
            found
        }
        _ => children(tree).into_iter().flat_map(free_names).collect(),
    }
}

/// Whether a name is that of a type, such as `int`, or starts one, as in `google.protobuf.Timestamp`.
pub(super) fn is_type(variable: &str) -> bool {
    variable == "google" || is_declared(&name(variable))
}

/// What is wrong with the first call of a function that does not exist.
pub(super) fn unknown_function(tree: &mut IdedExpr) -> Option<String> {
    if let Expr::Call(function) = &tree.expr
        && let Some(problem) = problem_with(function)
    {
        return Some(problem);
    }
    children(tree).into_iter().find_map(unknown_function)
}

fn problem_with(function: &CallExpr) -> Option<String> {
    let name = function.func_name.as_str();
    if MACROS.contains(&name) {
        return Some(format!("the macro {name} does not take these arguments"));
    }
    let is_operator = !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    let full_name = full_name(function);
    let exists = is_operator || is_function(&full_name) || (function.target.is_some() && is_method(name));
    if exists { None } else { Some(format!("there is no function {full_name}")) }
}

/// A function's name with its namespace, which the parser takes for the target of a method.
fn full_name(function: &CallExpr) -> String {
    let target = function.target.as_deref();
    match target.and_then(|target| namespace(target).or_else(|| absent_namespace(target))) {
        Some(namespace) => format!("{namespace}.{}", function.func_name),
        None => function.func_name.clone(),
    }
}

fn absent_namespace(target: &IdedExpr) -> Option<&str> {
    match &target.expr {
        Expr::Ident(name) if ABSENT_NAMESPACES.contains(&name.as_str()) => Some(name),
        _ => None,
    }
}

/// Whether `function(...)` exists.
pub(super) fn is_function(function: &str) -> bool {
    is_declared(&call(function, Vec::new()))
}

/// Whether `value.method(...)` exists, for values of any type.
pub(super) fn is_method(method: &str) -> bool {
    let target = Some(Box::new(node(Expr::Literal(LiteralValue::Null))));
    is_declared(&node(Expr::Call(CallExpr { func_name: method.to_owned(), target, args: Vec::new() })))
}

/// The crate does not list its declarations, but its errors tell an unknown name from wrong arguments.
fn is_declared(probe: &IdedExpr) -> bool {
    let outcome = Context::with_env(library::environment()).resolve(probe);
    !matches!(outcome, Err(ExecutionError::UndeclaredReference(_)))
}
