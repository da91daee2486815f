//! The fields of the types that scripts build.

use super::decode::Type::{self, Always, Int32, Integer, List, Struct, Text};

pub(super) const LABELS: Type = Type::Map(&Text);
pub(super) const RESOURCES: Type = Type::Map(&Type::Quantity);
pub(super) const EXPRESSIONS: Type =
    List(&Struct(&[("key", Always(&Text)), ("operator", Always(&Text)), ("values", List(&Text))]));
pub(super) const NODE_SELECTOR: Type =
    Struct(&[("nodeSelectorTerms", List(&Struct(&[("matchExpressions", EXPRESSIONS), ("matchFields", EXPRESSIONS)])))]);
pub(super) const TOLERATIONS: Type = List(&Struct(&[
    ("key", Text),
    ("operator", Text),
    ("value", Text),
    ("effect", Text),
    ("tolerationSeconds", Integer),
]));
const NODE_CLAIM: Type =
    Struct(&[("hardNodeAffinity", NODE_SELECTOR), ("nodeSelector", LABELS), ("tolerations", TOLERATIONS)]);

/// What one replica needs.
pub(crate) const REQUIREMENTS: Type = Struct(&[
    ("nodeClaim", NODE_CLAIM),
    ("resourceRequest", RESOURCES),
    ("namespace", Text),
    ("priorityClassName", Text),
]);

/// One pod template of a workload that has several.
pub(crate) const COMPONENT: Type = Struct(&[
    ("name", Always(&Text)),
    ("replicas", Always(&Int32)),
    (
        "replicaRequirements",
        Struct(&[("nodeClaim", NODE_CLAIM), ("resourceRequest", RESOURCES), ("priorityClassName", Text)]),
    ),
]);
