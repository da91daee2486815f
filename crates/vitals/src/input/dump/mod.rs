//! A file of objects that may be far too large to hold, such as a dump of a whole cluster.
//!
//! It gives the same objects as any other file. Each is handed over as soon as it ends, and then forgotten.
//!
//! ```text
//! blocks --kubectl--> blocks without kubectl's messages --text, json_value--> characters --reader--> objects
//! ```
//!
//! `complete` refuses a document that shows that some objects are missing.

mod complete;
mod json_value;
mod kubectl;
mod reader;
mod text;

pub(crate) use reader::{Item, each_item};
