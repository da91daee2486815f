//! Rewrites what the `cel` crate would evaluate otherwise than cel-go, which Flux uses.
//!
//! | Written | Evaluated | What cel-go does |
//! |---|---|---|
//! | `startsWith(a, b)` | `a.startsWith(b)`, and the other way round | finds a function by its name alone, when types are not checked |
//! | `a.optMap(x, b)` | a loop over `[?a]`, which has one element or none | expands it as a macro, which the crate's parser lacks |
//! | `a.orValue(b)`, `a.or(b)` | `@is_none(a) ? b : a`, with `a` evaluated once | evaluates `b` only if it is needed |
//! | `has(a.b)` | `@has(a, 'b')` | finds no field in null or another scalar, with no error |
//! | `a.?b.c` | `a.?b.?c` | does the same after an optional field |

use std::mem;

use cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, Expr, ListExpr, LiteralValue, SelectExpr, operators},
};

use super::{
    names::{is_function, is_method},
    optional::{HAS, HELD, IS_NONE},
    tree::{bind, call, children, name, namespace, node, text},
};

const RECEIVER: &str = "@receiver";
const RESULT: &str = "@result";
/// The operators and functions that give an optional value.
const GIVE_OPTIONAL: [&str; 8] =
    [operators::OPT_INDEX, operators::OPT_SELECT, "first", "last", "of", "ofNonZeroValue", "optFlatMap", "optMap"];

pub(super) fn rewrite(tree: &mut IdedExpr) {
    match &mut tree.expr {
        Expr::Call(function) => {
            match_declared_style(function);
            if let Some(expanded) = optional_macro(function).or_else(|| lazy_alternative(function)) {
                *tree = expanded;
            }
        }
        Expr::Select(SelectExpr { operand, field, test: is_has }) if *is_has || is_optional(operand) => {
            let function = if *is_has { HAS } else { operators::OPT_SELECT };
            *tree = call(function, vec![mem::take(operand), text(mem::take(field))]);
        }
        _ => {}
    }
    for child in children(tree) {
        rewrite(child);
    }
}

/// Makes a call a method call or a plain one, whichever its function is declared as.
fn match_declared_style(function: &mut CallExpr) {
    let CallExpr { func_name, target, args } = function;
    match target {
        None if !args.is_empty() && is_method(func_name) && !is_function(func_name) => {
            *target = Some(Box::new(args.remove(0)));
        }
        Some(receiver) if namespace(receiver).is_none() && is_function(func_name) && !is_method(func_name) => {
            args.insert(0, mem::take(receiver));
            *target = None;
        }
        _ => {}
    }
}

/// The loop that `optMap` or `optFlatMap` stands for, if this is a call of either.
fn optional_macro(function: &mut CallExpr) -> Option<IdedExpr> {
    let target = function.target.as_deref_mut()?;
    let [IdedExpr { expr: Expr::Ident(variable), .. }, body] = function.args.as_mut_slice() else { return None };
    let loop_step = match function.func_name.as_str() {
        "optMap" => call("optional.of", vec![mem::take(body)]),
        "optFlatMap" => mem::take(body),
        _ => return None,
    };
    Some(node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: node(Expr::List(ListExpr::new_with_optionals(vec![mem::take(target)], vec![0]))),
        iter_var: mem::take(variable),
        iter_var2: None,
        accu_var: RESULT.to_owned(),
        accu_init: call("optional.none", Vec::new()),
        loop_cond: node(Expr::Literal(LiteralValue::Boolean(true.into()))),
        loop_step,
        result: name(RESULT),
    }))))
}

/// The conditional that `or` or `orValue` stands for, if this is a call of either.
fn lazy_alternative(function: &mut CallExpr) -> Option<IdedExpr> {
    let target = function.target.as_deref_mut()?;
    let [alternative] = function.args.as_mut_slice() else { return None };
    let present = match function.func_name.as_str() {
        "or" => name(RECEIVER),
        "orValue" => call(HELD, vec![name(RECEIVER)]),
        _ => return None,
    };
    let is_none = call(IS_NONE, vec![name(RECEIVER)]);
    let choice = call(operators::CONDITIONAL, vec![is_none, mem::take(alternative), present]);
    Some(bind(RECEIVER, mem::take(target), choice))
}

/// Whether an expression, as it is written, gives an optional value.
fn is_optional(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Select(select) => !select.test && is_optional(&select.operand),
        Expr::Call(index) if index.func_name == operators::INDEX => index.args.first().is_some_and(is_optional),
        // `or` gives whatever it is given, so both sides must be optional.
        Expr::Call(or) if or.func_name == "or" => or.target.as_deref().into_iter().chain(&or.args).all(is_optional),
        Expr::Call(function) => GIVE_OPTIONAL.contains(&function.func_name.as_str()),
        _ => false,
    }
}
