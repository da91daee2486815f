//! Names that earlier releases exported.

/// When a stale status may be written.
#[deprecated = "`decide::Reconcile` makes these decisions"]
pub mod pace {
    pub use crate::decide::{
        released::{Breaker, Turn, Turns},
        remaining,
    };
}
