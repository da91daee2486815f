//! A script's tables on their way back to JSON, by Karmada's rules and within the limits on a result.

mod budget;
mod empties;
mod encoder;
mod error;

pub(crate) use self::{empties::Empties, encoder::Encoder};
