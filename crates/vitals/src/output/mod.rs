//! What the commands write to a terminal or a pipe. Nothing here lets a control character of the input through.

mod console;
mod diff;
mod escape;
mod format;
mod table;
mod yaml;

pub(crate) use console::{
    ERROR_CODE, code_or_error, exit_code, line, note, paint, print, report, script_output, stream, warn,
};
pub(crate) use diff::diff;
pub(crate) use format::Format;
pub(crate) use table::{table, table_lines};
pub(crate) use yaml::yaml;
