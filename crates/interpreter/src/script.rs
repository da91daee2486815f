//! One Lua script of a customization, and how it is run.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::Operation;
use vitals_lua::{Argument, EntryPoint, Program, Returned, Sandbox, ScriptError};

use crate::{
    Call, Error, Origin,
    secret::{self, View},
};

/// The Lua source for one operation.
#[derive(Debug)]
pub struct Script {
    /// The customization that holds it.
    pub origin: Arc<Origin>,
    /// The operation that it performs.
    pub operation: Operation,
    /// The source, as written.
    pub source: String,
    /// SHA-256 of the source, in hex. It has a prefix if the customization is a placeholder.
    pub digest: Arc<str>,
}

impl Script {
    pub(crate) fn compile(&self, sandbox: &Sandbox) -> Result<(), Error> {
        sandbox.compile(self.program()).map_err(|error| self.named(&error))
    }

    /// Calls the script's function, and gives what it returned to `read`. No text that comes of it quotes a Secret.
    pub(crate) fn run<T>(
        &self,
        sandbox: &Sandbox,
        arguments: &[Argument],
        call: &mut Call,
        read: impl Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, Error> {
        let run_with = |arguments: &[Argument], call: &mut Call| {
            call.with_surroundings(|surroundings| sandbox.run(self.program(), arguments, surroundings, &read))
        };
        let run = |view: View, call: &mut Call| {
            if view == View::Real {
                return run_with(arguments, call);
            }
            let copies: Vec<Value> = arguments.iter().map(|argument| masked(*argument, view)).collect();
            let arguments: Vec<Argument> = copies.iter().map(Argument::Json).collect();
            run_with(&arguments, call)
        };
        let objects = arguments.iter().filter_map(Argument::json);
        secret::guard(objects, call, run, text_of).map_err(|error| self.named(&error))
    }

    fn program(&self) -> Program<'_> {
        let entry_point = EntryPoint::Function(self.operation.function());
        Program { source: &self.source, digest: &self.digest, entry_point }
    }

    /// The error, with the names of the customization and the function.
    fn named(&self, error: &ScriptError) -> Error {
        Error::in_customization(&self.origin, self.operation, error)
    }
}

fn masked(argument: Argument, view: View) -> Value {
    match argument {
        Argument::Json(object) => view.of(object).into_owned(),
        // Status items are left out, since another script may have reflected the Secret's data into them.
        Argument::Items(_) => Value::Null,
    }
}

fn text_of<T>(outcome: &mut Result<T, ScriptError>) -> Option<&mut String> {
    outcome.as_mut().err().map(|error| &mut error.message)
}
