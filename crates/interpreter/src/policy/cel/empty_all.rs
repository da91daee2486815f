//! Finds `list.filter(...).all(...)`. That idiom is true when the filter leaves nothing, which its author seldom means.

use cel::{
    IdedExpr,
    common::ast::{ComprehensionExpr, Expr, operators},
};

/// Whether the idiom can make the expression true, with nothing beside it that asks for an element.
pub(super) fn is_true_of_nothing(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Comprehension(comprehension) => is_all(comprehension) && is_filter(&comprehension.iter_range),
        Expr::Call(call) => match call.func_name.as_str() {
            operators::LOGICAL_OR => call.args.iter().any(is_true_of_nothing),
            operators::LOGICAL_AND => call.args.iter().any(is_true_of_nothing) && !asks_for_an_element(tree),
            // The first argument is the condition, and the others are the branches.
            operators::CONDITIONAL => call.args.iter().skip(1).any(is_true_of_nothing) && !asks_for_an_element(tree),
            _ => false,
        },
        _ => false,
    }
}

/// Whether it has an `exists`, or a filter whose result is put to another use, such as its size.
fn asks_for_an_element(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Comprehension(comprehension) => !is_all(comprehension),
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).any(asks_for_an_element),
        _ => false,
    }
}

fn is_all(comprehension: &ComprehensionExpr) -> bool {
    steps_with(comprehension, operators::LOGICAL_AND)
}

fn is_filter(tree: &IdedExpr) -> bool {
    matches!(&tree.expr, Expr::Comprehension(comprehension) if steps_with(comprehension, operators::CONDITIONAL))
}

/// The parser has expanded each macro into a loop, so the operator of the loop's step is what tells them apart.
fn steps_with(comprehension: &ComprehensionExpr, operator: &str) -> bool {
    matches!(&comprehension.loop_step.expr, Expr::Call(step) if step.func_name == operator)
}
