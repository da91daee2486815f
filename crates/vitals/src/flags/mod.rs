//! The flags that several commands share, and the parsers of their values.

mod control_plane;
mod hold;
mod limits;
pub(crate) mod parse;

pub(crate) use control_plane::ControlPlane;
pub(crate) use hold::HoldFlags;
pub(crate) use limits::ScriptLimits;
