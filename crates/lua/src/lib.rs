//! A sandbox that runs Lua as Karmada does: JSON in, JSON out, within limits, and the same result every time.
//!
//! Karmada's Lua is gopher-lua, a dialect of 5.1 that is written in Go. This crate gives Lua 5.2 the same behaviour.
//!
//! ```text
//! source --lexer, translate, compile--> chunk, cached in each state of the sandbox's pool
//!                                         |
//! JSON --input--> tables ------------> the script ------------> tables --output, returned--> JSON
//!                                         |
//!                  library: its functions | meter: its limits
//! ```
//!
//! Start at [`Sandbox::run`]. Two parts are written in Lua: `tables.lua` gives tables Karmada's key order and length, and
//! `environment.lua` builds each call's own globals. `api` and `quantity` are the Kubernetes types that scripts handle.

mod api;
mod compile;
mod error;
mod input;
mod lexer;
mod library;
mod limits;
mod meter;
pub mod names;
mod number;
mod output;
mod program;
mod quantity;
mod returned;
mod sandbox;
mod state;
mod stopwatch;
mod surroundings;
mod translate;
mod value;

pub use compile::check_syntax;
pub use error::ScriptError;
pub use limits::Limits;
pub use program::{Argument, EntryPoint, Program};
pub use quantity::{Quantity, QuantityError};
pub use returned::{Replicas, Returned};
pub use sandbox::Sandbox;
pub use stopwatch::Stopwatch;
pub use surroundings::{Clock, Surroundings};
