//! A script to run, and what it is called with.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::StatusItem;

/// Lua to run, and how to call it.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// The source, as written.
    pub source: &'a str,
    /// The key under which the compiled form is cached. Two different sources must not share one.
    pub digest: &'a Arc<str>,
    /// Where it takes its arguments and returns its result.
    pub entry_point: EntryPoint,
}

/// Where a script takes its arguments and returns its result.
#[derive(Clone, Copy, Debug)]
pub enum EntryPoint {
    /// Karmada's way: the top level defines a function of this name, which gets up to two arguments.
    Function(&'static str),
    /// Argo CD's way: the top level finds its one argument in the global `obj`, and returns the result.
    TopLevel {
        /// Whether the script has the libraries `string`, `math` and `os`.
        open_libs: bool,
    },
}

/// One argument of a script.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// Any value, most often a Kubernetes object.
    Json(&'a Value),
    /// The members' statuses. As in Karmada, a script gets `nil` if there are none.
    Items(&'a [StatusItem]),
}

impl<'a> Argument<'a> {
    /// Its value, unless it is status items.
    pub fn json(&self) -> Option<&'a Value> {
        match self {
            Self::Json(value) => Some(value),
            Self::Items(_) => None,
        }
    }
}
