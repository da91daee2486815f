//! Reading a fleet once. Nothing here runs a rule or decides anything.
//!
//! ```text
//! connection --+--> discovery, locate, marked  what a user's words stand for
//!              +--> configuration, record      the rules, and what the controller remembers of them
//!              +--> bindings, works, templates
//!              '--> clusters --> members --> pods
//! ```

pub(crate) mod bindings;
pub(crate) mod clusters;
pub(crate) mod configuration;
pub(crate) mod connection;
pub(crate) mod discovery;
pub(crate) mod locate;
pub(crate) mod marked;
pub(crate) mod members;
pub(crate) mod objects;
pub(crate) mod pods;
pub(crate) mod record;
pub(crate) mod templates;
pub(crate) mod works;
