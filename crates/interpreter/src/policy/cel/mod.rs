//! Health checks in CEL, as Flux evaluates them, on the `cel` crate.
//!
//! ```text
//! text --parse--> tree --dialect--> tree that means what it does in Flux --metered--> tree that pays `budget`
//!      --evaluate, with `library` and the object's fields--> value
//! ```
//!
//! `expression` takes one expression through those steps, and `expressions` makes a verdict of a policy's four.

mod budget;
mod dialect;
mod empty_all;
mod expression;
mod expressions;
mod function;
mod library;
mod metered;
mod names;
mod nesting;
mod optional;
mod regex_size;
mod tree;

pub(super) use expressions::Expressions;
