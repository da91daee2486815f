//! What the text of one Lua script shows, without running it.
//!
//! ```text
//! text --tokens--> folding: comments that swallow code
//!      --source--> syntax tree --walk, environment, tables--> survey --names, dialect--> findings
//! ```

mod dialect;
mod environment;
mod folding;
mod names;
mod source;
mod survey;
mod tables;
mod tokens;
mod walk;

pub(super) use source::{ScriptSource, offset_of_error};
pub(super) use tables::StatusWrite;
