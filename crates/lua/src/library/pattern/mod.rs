//! Lua patterns, as Karmada reads them. Lua's own matcher cannot be stopped, and some patterns backtrack for hours.

mod parse;
mod search;
mod set;

pub(super) use self::{
    parse::Pattern,
    search::{Capture, Match, search},
};
