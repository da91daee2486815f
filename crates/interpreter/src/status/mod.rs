//! Reading a status of any kind. The built-in rules, the convention, the facts and the merge all build on this.
//!
//! ```text
//! read       the fields of one status
//! members    the statuses of all of a template's members
//! words      what the words in types, reasons and phases mean
//! ```
//!
//! Conditions are read by [`vitals_core::condition`], and generations by [`crate::generation`].

pub(crate) mod members;
pub(crate) mod read;
pub(crate) mod words;
