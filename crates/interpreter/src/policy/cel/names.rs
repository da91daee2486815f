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

/// The names that no loop defines, and so the object must.
pub(super) fn variables(tree: &mut IdedExpr) -> BTreeSet<String> {
    match &mut tree.expr {
        Expr::Ident(name) if name.starts_with('@') => BTreeSet::new(),
        Expr::Ident(name) => BTreeSet::from([name.trim_start_matches('.').to_owned()]),
        Expr::Comprehension(comprehension) => {
            let mut found = variables(&mut comprehension.loop_step);
            found.remove(&comprehension.iter_var);
            for outside in [&mut comprehension.iter_range, &mut comprehension.accu_init, &mut comprehension.result] {
                found.extend(variables(outside));
            }
            found
        }
        _ => children(tree).into_iter().flat_map(variables).collect(),
    }
}

/// Whether a name is that of a type, such as `int`, or starts one, as in `google.protobuf.Timestamp`.
pub(super) fn is_type(variable: &str) -> bool {
    variable == "google" || is_declared(&name(variable))
}

/// What is wrong with the first call of a function that does not exist.
pub(super) fn unknown_function(tree: &mut IdedExpr) -> Option<String> {
    if let Expr::Call(CallExpr { func_name, target, .. }) = &tree.expr {
        let is_operator = !func_name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
        let full_name =
            match target.as_deref().and_then(|target| namespace(target).or_else(|| absent_namespace(target))) {
                Some(namespace) => format!("{namespace}.{func_name}"),
                None => func_name.clone(),
            };
        if MACROS.contains(&func_name.as_str()) {
            return Some(format!("the macro {func_name} does not take these arguments"));
        }
        if !(is_operator || is_function(&full_name) || target.is_some() && is_method(func_name)) {
            return Some(format!("there is no function {full_name}"));
        }
    }
    children(tree).into_iter().find_map(unknown_function)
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
