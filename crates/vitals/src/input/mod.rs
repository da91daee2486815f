//! Files, read as kubectl reads them.
//!
//! ```text
//! path --decoder--> text --builder, scalar--> nodes, with their lines --list--> objects
//! ```
//!
//! Two readers take those steps. `document` holds a whole file, so that `lint` can name the line of any key or script.
//! `dump` holds one object at a time, so that `judge` can read everything that a cluster has.

mod builder;
mod decoder;
mod document;
mod dump;
mod file;
mod json;
mod lines;
mod list;
mod node;
mod path;
mod rules;
mod scalar;

pub(crate) use document::{Document, ReplacedKey, objects, parse, read, read_all};
pub(crate) use dump::{Item, each_item};
pub(crate) use file::text;
pub(crate) use lines::Lines;
pub(crate) use path::{Subfolders, files, folder_entries, is_manifest, name};
pub(crate) use rules::{RuleFiles, policy};
