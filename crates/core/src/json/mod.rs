//! Comparing JSON as the API server means it: `1` equals `1.0`, and a null field equals an absent one.

mod compare;
mod digest;
mod path;
#[cfg(test)]
mod tests;

pub(crate) use compare::is_zero_value;
pub use compare::{differences, same};
pub(crate) use digest::digest;
pub use digest::digest_of;
pub use path::Path;
pub(crate) use path::{erase_at, escape_key};
