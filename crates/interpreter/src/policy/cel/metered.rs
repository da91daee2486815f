//! Rewrites an expression so that it pays for its work before or as it does it.
//!
//! | Written | Evaluated | For |
//! |---|---|---|
//! | `a.b[c]` | `@value(a.b[c])` | operators and functions, which take time by the size of their operands |
//! | `a.split(b)` | `@value(a.split(b))` | results that can outgrow their operands |
//! | `a.all(x, b)` | `@loop(steps in b, a).all(x, b)` | the turns of a loop |
//! | `a.replace(b, c)` | the same, on the elements of `@product([a, b, c])` | work that grows as a product |
//! | `timestamp(a)` | `@utc(timestamp(a))` | hours and dates in UTC, as in Flux, whatever the offset written |

use std::{collections::BTreeSet, mem};

use cel::{
    IdedExpr,
    common::ast::{
        CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, StructExpr, operators,
    },
};

use super::{
    budget,
    library::{NAMESPACES, UTC},
};

const PRODUCTS: [&str; 5] = ["indexOf", "join", "lastIndexOf", "matches", "replace"];
const GROWING: [&str; 4] = ["encode", "format", "quote", "split"];
const LOOKUPS: [&str; 3] = [operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT];
const OPERANDS: &str = "@operands";
const RESULT: &str = "@result";

/// Whether a tree has at most this many levels. It looks no deeper.
pub(super) fn is_within(tree: &mut IdedExpr, levels: u16) -> bool {
    levels.checked_sub(1).is_some_and(|levels| children(tree).into_iter().all(|child| is_within(child, levels)))
}

/// Rewrites a tree, and gives the names that it mentions.
pub(super) fn rewrite(tree: &mut IdedExpr) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    meter(tree, false, &mut names);
    names
}

/// Returns the steps that one evaluation of the tree takes, its loops aside. What is only `looked_into` is not copied,
/// so it is the field that is paid for, and not all that surrounds it.
fn meter(tree: &mut IdedExpr, looked_into: bool, names: &mut BTreeSet<String>) -> usize {
    expand_optional_macro(tree);
    let (is_lookup, grows) = match &tree.expr {
        // A loop's accumulator stays bare, or the crate would copy it at every turn.
        Expr::Ident(name) if name.starts_with('@') => return 1,
        Expr::Ident(name) => {
            names.insert(name.clone());
            (true, false)
        }
        Expr::Literal(LiteralValue::String(text)) => return 1 + text.inner().len() / budget::BYTES_PER_UNIT,
        Expr::Literal(LiteralValue::Bytes(bytes)) => return 1 + bytes.inner().len() / budget::BYTES_PER_UNIT,
        Expr::Select(_) => (true, false),
        Expr::Call(call) => (LOOKUPS.contains(&&*call.func_name), GROWING.contains(&&*call.func_name)),
        _ => (false, false),
    };
    let mut steps = 1;
    for (position, child) in children(tree).into_iter().enumerate() {
        steps += meter(child, is_lookup && position == 0, names);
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

/// The subexpressions. The `sets` of `sets.contains(a, b)` is none.
fn children(tree: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut tree.expr {
        Expr::Call(CallExpr { target, args, .. }) => {
            let is_namespace =
                |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if NAMESPACES.contains(&&**name));
            target.as_deref_mut().filter(|target| !is_namespace(target)).into_iter().chain(args).collect()
        }
        Expr::Comprehension(comprehension) => {
            let ComprehensionExpr { iter_range, accu_init, loop_cond, loop_step, result, .. } = &mut **comprehension;
            vec![iter_range, accu_init, loop_cond, loop_step, result]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(MapExpr { entries }) | Expr::Struct(StructExpr { entries, .. }) => entries
            .iter_mut()
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    }
}

/// A loop of no turns is CEL's way to name a value.
fn product(CallExpr { func_name, target, args }: CallExpr) -> IdedExpr {
    let (is_method, price) = (target.is_some(), if func_name == "matches" { budget::SEARCH } else { budget::PRODUCT });
    let operands: Vec<_> = target.map(|target| *target).into_iter().chain(args).collect();
    let mut elements = (0..operands.len()).map(|index| call(operators::INDEX, vec![name(OPERANDS), number(index)]));
    let target = if is_method { elements.next().map(Box::new) } else { None };
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        result: node(Expr::Call(CallExpr { func_name, target, args: elements.collect() })),
        iter_range: node(Expr::List(ListExpr::default())),
        accu_var: OPERANDS.to_owned(),
        accu_init: call(price, vec![node(Expr::List(ListExpr::new(operands)))]),
        ..ComprehensionExpr::default()
    })))
}

/// The parser knows only the standard macros. `a.optMap(x, b)` is a loop over `[?a]`, which has one element or none.
fn expand_optional_macro(tree: &mut IdedExpr) {
    let Expr::Call(CallExpr { func_name, target: Some(target), args }) = &mut tree.expr else { return };
    let [IdedExpr { expr: Expr::Ident(variable), .. }, body] = args.as_mut_slice() else { return };
    let loop_step = match func_name.as_str() {
        "optMap" => call("optional.of", vec![mem::take(body)]),
        "optFlatMap" => mem::take(body),
        _ => return,
    };
    tree.expr = Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: node(Expr::List(ListExpr::new_with_optionals(vec![mem::take(target)], vec![0]))),
        iter_var: mem::take(variable),
        iter_var2: None,
        accu_var: RESULT.to_owned(),
        accu_init: call("optional.none", Vec::new()),
        loop_cond: node(Expr::Literal(LiteralValue::Boolean(true.into()))),
        loop_step,
        result: name(RESULT),
    }));
}

fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

fn name(name: &str) -> IdedExpr {
    node(Expr::Ident(name.to_owned()))
}

fn number(number: usize) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(i64::try_from(number).unwrap_or(i64::MAX).into())))
}

fn call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args }))
}
