//! Rewrites an expression so that it pays for its work before or as it does it.
//!
//! | Written | Evaluated | For |
//! |---|---|---|
//! | `a.b[c]` | `@value(a.b[c])` | operators and functions, which take time by the size of their operands |
//! | `a.split(b)` | `@value(a.split(b))` | results that can outgrow their operands |
//! | `a.all(x, b)` | `@loop(steps in b, a).all(x, b)` | the turns of a loop |
//! | `a.replace(b, c)` | the same, on the elements of `@product([a, b, c])` | work that grows as a product |
//! | `timestamp(a)` | `@utc(timestamp(a))` | hours and dates in UTC, as in Flux, whatever the offset written |

use std::mem;

use cel::{
    IdedExpr,
    common::ast::{CallExpr, Expr, ListExpr, LiteralValue, operators},
};

use super::{
    budget,
    library::UTC,
    optional::HAS,
    tree::{bind, call, children, name, node, number},
};

/// The functions whose work grows as the product of their operands' sizes.
const PRODUCTS: [&str; 5] = ["indexOf", "join", "lastIndexOf", "matches", "replace"];
/// The functions whose results can outgrow their operands.
const GROWING: [&str; 4] = ["encode", "format", "quote", "split"];
/// The functions that only look into their first operand.
const LOOKUPS: [&str; 4] = [HAS, operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT];
const OPERANDS: &str = "@operands";

/// What the expression around a value does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// It may use all of the value.
    Whole,
    /// It only picks a field or an element. Then that part is paid for, and not all that surrounds it.
    LookedInto,
}

pub(super) fn rewrite(tree: &mut IdedExpr) {
    meter(tree, Usage::Whole);
}

/// Rewrites a tree, and returns the steps that one evaluation of it takes, the turns of its loops aside.
fn meter(tree: &mut IdedExpr, usage: Usage) -> usize {
    if let Some(steps) = steps_if_unmetered(&tree.expr) {
        return steps;
    }
    let is_lookup = matches!(tree.expr, Expr::Ident(_) | Expr::Select(_)) || calls_one_of(tree, &LOOKUPS);
    let pays_for_result = calls_one_of(tree, &GROWING) || (is_lookup && usage == Usage::Whole);

    let mut steps = 1;
    for (position, child) in children(tree).into_iter().enumerate() {
        let child_usage = if is_lookup && position == 0 { Usage::LookedInto } else { Usage::Whole };
        steps += meter(child, child_usage);
    }
    match &mut tree.expr {
        Expr::Comprehension(comprehension) => {
            let range = mem::take(&mut comprehension.iter_range);
            comprehension.iter_range = call(budget::LOOP, vec![number(steps), range]);
        }
        Expr::Call(function) if PRODUCTS.contains(&&*function.func_name) => *tree = product(mem::take(function)),
        Expr::Call(function) if function.func_name == "timestamp" => *tree = call(UTC, vec![mem::take(tree)]),
        _ => {}
    }
    if pays_for_result {
        *tree = call(budget::VALUE, vec![mem::take(tree)]);
    }
    steps
}

/// The steps of a leaf that is left as it is.
fn steps_if_unmetered(expr: &Expr) -> Option<usize> {
    match expr {
        // A loop's accumulator stays bare, or the crate would copy it at every turn.
        Expr::Ident(name) if name.starts_with('@') => Some(1),
        Expr::Literal(LiteralValue::String(text)) => Some(1 + text.inner().len() / budget::BYTES_PER_UNIT),
        Expr::Literal(LiteralValue::Bytes(bytes)) => Some(1 + bytes.inner().len() / budget::BYTES_PER_UNIT),
        _ => None,
    }
}

fn calls_one_of(tree: &IdedExpr, functions: &[&str]) -> bool {
    matches!(&tree.expr, Expr::Call(call) if functions.contains(&call.func_name.as_str()))
}

/// The same call, after its operands have been evaluated into a list and paid for.
fn product(CallExpr { func_name, target, args }: CallExpr) -> IdedExpr {
    let is_method = target.is_some();
    let price = if func_name == "matches" { budget::SEARCH } else { budget::PRODUCT };
    let operands: Vec<_> = target.map(|target| *target).into_iter().chain(args).collect();

    let mut elements = (0..operands.len()).map(|index| call(operators::INDEX, vec![name(OPERANDS), number(index)]));
    let target = if is_method { elements.next().map(Box::new) } else { None };
    let same_call = node(Expr::Call(CallExpr { func_name, target, args: elements.collect() }));

    let paid_operands = call(price, vec![node(Expr::List(ListExpr::new(operands)))]);
    bind(OPERANDS, paid_operands, same_call)
}
