//! Karmada's objects as Vitals reads them, and the pure decisions about their status.
//!
//! ```text
//! member object --reflect, health--> Work --collect--> binding --aggregate--> template
//! ```
//!
//! Nothing here does I/O or reads a clock.

mod item;
pub mod json;
mod kind;
mod operation;
pub mod text;

pub use item::{Health, StatusItem};
pub use kind::Kind;
pub use operation::Operation;
