//! `list.filter(...).all(...)` is true when the filter leaves nothing, which its author seldom means.

use cel::{
    IdedExpr,
    common::ast::{Expr, operators},
};

/// Whether the idiom can make the expression true, with nothing beside it that asks for an element.
pub(super) fn holds_of_nothing(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Comprehension(_) => step(tree) == Some(operators::LOGICAL_AND) && range(tree).is_some_and(is_filter),
        Expr::Call(call) => match call.func_name.as_str() {
            operators::LOGICAL_OR => call.args.iter().any(holds_of_nothing),
            operators::LOGICAL_AND => call.args.iter().any(holds_of_nothing) && !asks_for_an_element(tree),
            operators::CONDITIONAL => call.args.iter().skip(1).any(holds_of_nothing) && !asks_for_an_element(tree),
            _ => false,
        },
        _ => false,
    }
}

/// An `exists`, or a filter whose result is put to another use, such as its size.
fn asks_for_an_element(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Comprehension(_) => step(tree) != Some(operators::LOGICAL_AND),
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).any(asks_for_an_element),
        _ => false,
    }
}

fn is_filter(tree: &IdedExpr) -> bool {
    step(tree) == Some(operators::CONDITIONAL)
}

/// The operator that a macro's loop applies, which tells the macros apart.
fn step(tree: &IdedExpr) -> Option<&str> {
    let Expr::Comprehension(comprehension) = &tree.expr else { return None };
    let Expr::Call(step) = &comprehension.loop_step.expr else { return None };
    Some(&step.func_name)
}

fn range(tree: &IdedExpr) -> Option<&IdedExpr> {
    let Expr::Comprehension(comprehension) = &tree.expr else { return None };
    Some(&comprehension.iter_range)
}
