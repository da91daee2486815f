//! Walking and building the trees of expressions.

use cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, StructExpr},
};

use super::library::NAMESPACES;

/// Whether a tree has at most this many levels. It looks no deeper.
pub(super) fn is_within(tree: &mut IdedExpr, levels: u16) -> bool {
    levels > 0 && children(tree).into_iter().all(|child| is_within(child, levels - 1))
}

/// The `sets` of `sets.contains(a, b)`, given that call's target.
pub(super) fn namespace(target: &IdedExpr) -> Option<&str> {
    match &target.expr {
        Expr::Ident(name) if NAMESPACES.contains(&name.as_str()) => Some(name),
        _ => None,
    }
}

/// The subexpressions. A function's namespace looks like one, and is left out.
pub(super) fn children(tree: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut tree.expr {
        Expr::Call(CallExpr { target, args, .. }) => {
            target.as_deref_mut().filter(|target| namespace(target).is_none()).into_iter().chain(args).collect()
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

/// `result`, in which `variable` stands for `value`. A loop of no turns is CEL's way to name a value.
pub(super) fn bind(variable: &str, value: IdedExpr, result: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        result,
        iter_range: node(Expr::List(ListExpr::default())),
        accu_var: variable.to_owned(),
        accu_init: value,
        ..ComprehensionExpr::default()
    })))
}

pub(super) fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub(super) fn name(name: &str) -> IdedExpr {
    node(Expr::Ident(name.to_owned()))
}

pub(super) fn number(number: usize) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(i64::try_from(number).unwrap_or(i64::MAX).into())))
}

pub(super) fn text(text: String) -> IdedExpr {
    node(Expr::Literal(LiteralValue::String(text.into())))
}

pub(super) fn call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args }))
}
