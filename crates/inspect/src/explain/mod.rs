//! `vitals explain`: all that there is to say of one template, or of each in an application.

mod command;
mod last_warning;

pub use command::{explain, explain_application};
