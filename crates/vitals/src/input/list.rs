//! Lists of objects, whose items count as documents of their own.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::Kind;

use super::node::{Content, Node, Scalar};

/// A document that is no list, or an item of a list.
pub(super) struct Flattened {
    pub(super) node: Arc<Node>,
    /// The node's value, with its list's kind if it states none.
    pub(super) value: Value,
}

/// Whether a node has the kind of a list.
pub(super) fn is_list(node: &Node) -> bool {
    node.text("kind").is_some_and(|kind| kind.ends_with("List"))
}

/// The kind of the items in a list such as a `DeploymentList`, which do not state their own.
pub(super) fn item_kind(list: &Node) -> Option<Kind> {
    let name = list.text("kind")?.strip_suffix("List").filter(|name| !name.is_empty())?;
    Some(Kind::new(list.text("apiVersion")?, name))
}

/// The node itself, or its items if it is a list. An object that states no kind gets `default_kind`.
pub(super) fn flatten(node: &Arc<Node>, default_kind: Option<&Kind>) -> Vec<Flattened> {
    let content = match node.entry("items") {
        Some(items) if is_list(node) => &items.node.content,
        _ => &node.content,
    };
    match content {
        Content::Scalar(Scalar { value: Value::Null, .. }) => Vec::new(),
        Content::List(items) => {
            let kind = item_kind(node);
            items.iter().flat_map(|item| flatten(item, kind.as_ref())).collect()
        }
        _ => vec![Flattened { node: node.clone(), value: value_with_kind(node, default_kind) }],
    }
}

fn value_with_kind(node: &Node, default_kind: Option<&Kind>) -> Value {
    let mut value = node.value();
    if let Some(kind) = default_kind
        && let Value::Object(fields) = &mut value
    {
        fields.entry("apiVersion").or_insert(kind.api_version().into());
        fields.entry("kind").or_insert(kind.name().into());
    }
    value
}
