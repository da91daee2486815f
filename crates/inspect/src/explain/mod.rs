//! `vitals explain`: all that there is to say of one template.

mod command;
mod last_warning;

pub use command::explain;
