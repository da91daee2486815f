//! Lists of objects, whose items count as documents of their own.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::Kind;

use super::tree::{Content, Node};

/// Whether its kind is that of a list.
pub(super) fn is_list(node: &Node) -> bool {
    node.text("kind").is_some_and(|kind| kind.ends_with("List"))
}

/// The kind of the items in a list such as a `DeploymentList`, which do not state their own.
pub(super) fn item_kind(list: &Node) -> Option<Kind> {
    let name = list.text("kind")?.strip_suffix("List").filter(|name| !name.is_empty())?;
    Some(Kind::new(list.text("apiVersion")?, name))
}

/// Hands over a node with its value, or each of its items if it is a list. `kind` serves an object that states none.
pub(super) fn unwrap(node: &Arc<Node>, kind: Option<&Kind>, take: &mut impl FnMut(&Arc<Node>, Value)) {
    let items = node.entry("items").filter(|_| is_list(node)).map_or(node, |items| &items.node);
    match &items.content {
        Content::Scalar(Value::Null, _) => {}
        Content::List(items) => {
            let kind = item_kind(node);
            for item in items {
                unwrap(item, kind.as_ref(), take);
            }
        }
        _ => {
            let mut value = node.value();
            if let (Value::Object(fields), Some(kind)) = (&mut value, kind) {
                fields.entry("apiVersion").or_insert(kind.api_version().into());
                fields.entry("kind").or_insert(kind.name().into());
            }
            take(node, value);
        }
    }
}
