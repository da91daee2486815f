//! The form that the `cel` crate gives a function which is written in Rust.

use cel::{ExecutionError, common::value::CowVal};

pub(super) type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub(super) type FunctionResult<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// Takes the last of the arguments that are left.
pub(super) fn take_last<'b, 'v>(arguments: &mut Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    arguments.pop().ok_or(ExecutionError::MissingArgumentOrTarget)
}
