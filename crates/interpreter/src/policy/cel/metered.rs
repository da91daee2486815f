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

const PRODUCTS: [&str; 5] = ["indexOf", "join", "lastIndexOf", "matches", "replace"];
const GROWING: [&str; 4] = ["encode", "format", "quote", "split"];
const LOOKUPS: [&str; 4] = [HAS, operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT];
const OPERANDS: &str = "@operands";

pub(super) fn rewrite(tree: &mut IdedExpr) {
    meter(tree, false);
}

/// Returns the steps that one evaluation of the tree takes, its loops aside. What is only `looked_into` is not copied,
/// so it is the field that is paid for, and not all that surrounds it.
fn meter(tree: &mut IdedExpr, looked_into: bool) -> usize {
    let (is_lookup, grows) = match &tree.expr {
        // A loop's accumulator stays bare, or the crate would copy it at every turn.
        Expr::Ident(name) if name.starts_with('@') => return 1,
        Expr::Literal(LiteralValue::String(text)) => return 1 + text.inner().len() / budget::BYTES_PER_UNIT,
        Expr::Literal(LiteralValue::Bytes(bytes)) => return 1 + bytes.inner().len() / budget::BYTES_PER_UNIT,
        Expr::Ident(_) | Expr::Select(_) => (true, false),
        Expr::Call(call) => (LOOKUPS.contains(&&*call.func_name), GROWING.contains(&&*call.func_name)),
        _ => (false, false),
    };
    let mut steps = 1;
    for (position, child) in children(tree).into_iter().enumerate() {
        steps += meter(child, is_lookup && position == 0);
    }
    match &mut tree.expr {
        Expr::Comprehension(comprehension) => {
            comprehension.iter_range =
                call(budget::LOOP, vec![number(steps), mem::take(&mut comprehension.iter_range)]);
        }
        Expr::Call(function) if PRODUCTS.contains(&&*function.func_name) => *tree = product(mem::take(function)),
        Expr::Call(function) if function.func_name == "timestamp" => *tree = call(UTC, vec![mem::take(tree)]),
        _ => {}
    }
    if grows || is_lookup && !looked_into {
        *tree = call(budget::VALUE, vec![mem::take(tree)]);
    }
    steps
}

fn product(CallExpr { func_name, target, args }: CallExpr) -> IdedExpr {
    let (is_method, price) = (target.is_some(), if func_name == "matches" { budget::SEARCH } else { budget::PRODUCT });
    let operands: Vec<_> = target.map(|target| *target).into_iter().chain(args).collect();
    let mut elements = (0..operands.len()).map(|index| call(operators::INDEX, vec![name(OPERANDS), number(index)]));
    let target = if is_method { elements.next().map(Box::new) } else { None };
    let result = node(Expr::Call(CallExpr { func_name, target, args: elements.collect() }));
    bind(OPERANDS, call(price, vec![node(Expr::List(ListExpr::new(operands)))]), result)
}
