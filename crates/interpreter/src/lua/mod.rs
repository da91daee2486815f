//! Karmada's dialect of Lua, on Lua 5.2.
//!
//! ```text
//! source --lexer, translate--> chunk, compiled once for each state
//! JSON --input--> tables, filled when first read --script--> tables --output--> JSON
//! ```
//!
//! `tables.lua` gives tables Karmada's key order and length, `environment.lua` builds each call's own globals from
//! `library`, and `meter` holds a call to its limits.

mod input;
mod lexer;
mod library;
mod meter;
pub mod names;
mod number;
mod output;
mod returned;
mod state;
mod translate;

use std::{fmt, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;

pub(crate) use self::input::Argument;
pub(crate) use self::returned::Returned;
use self::state::State;
use crate::{Call, Error, Limits, Script, secret};

/// States kept between calls. More are made when more calls run at once.
const IDLE_STATES: usize = 8;

/// Lua to run, and how to call it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    /// What the compiled form is kept under.
    pub(crate) digest: &'a Arc<str>,
    pub(crate) entry: Entry,
}

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// Karmada's way: the top level defines this function, which gets the arguments.
    Function(&'static str),
    /// Argo CD's way: the top level finds the argument in `obj`, and returns the result.
    Chunk { open_libs: bool },
}

impl<'a> From<&'a Script> for Source<'a> {
    fn from(script: &'a Script) -> Self {
        Self { text: &script.source, digest: &script.digest, entry: Entry::Function(script.operation.function()) }
    }
}

/// Checks a script's syntax and size.
pub(crate) fn check_syntax(text: &str) -> Result<(), Failure> {
    state::check_syntax(text)
}

/// Runs scripts on a pool of Lua states.
pub(crate) struct Sandbox {
    limits: Limits,
    idle: Mutex<Vec<State>>,
}

impl Sandbox {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, idle: Mutex::default() }
    }

    pub(crate) fn compile(&self, script: &Script) -> Result<(), Error> {
        self.with_state(|state| state.compile(script.into()).map(drop)).map_err(|failure| failure.in_script(script))
    }

    /// Calls a script's function, and gives what it returned to `read`.
    pub(crate) fn run<T>(
        &self,
        script: &Script,
        arguments: &[Argument],
        call: &mut Call,
        read: impl Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, Error> {
        let run = |arguments: &[Argument], call: &mut Call| self.run_source(script.into(), arguments, call, &read);
        let on_masked_copies = |stand_in: &str, call: &mut Call| {
            // Status items are left out, since a script may have reflected the data into them.
            let copies: Vec<_> = arguments
                .iter()
                .map(|argument| argument.json().map_or(Value::Null, |object| secret::masked_copy(object, stand_in)))
                .collect();
            run(&copies.iter().map(Argument::Json).collect::<Vec<_>>(), call)
        };
        let outcome = if arguments.iter().filter_map(Argument::json).any(secret::is_secret) {
            secret::screen(call, |call| run(arguments, call), on_masked_copies, Failure::text_of)
        } else {
            run(arguments, call)
        };
        outcome.map_err(|failure| failure.in_script(script))
    }

    /// As [`Self::run`], for Lua that is no customization's. It is for the caller to guard a Secret.
    pub(crate) fn run_source<T>(
        &self,
        source: Source,
        arguments: &[Argument],
        call: &mut Call,
        read: impl Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, Failure> {
        self.with_state(|state| state.run(source, arguments, call, &read))
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> Result<T, Failure>) -> Result<T, Failure> {
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| State::new(self.limits), Ok).and_then(|mut state| {
            let outcome = work(&mut state);
            if state.is_worth_keeping() {
                let mut idle = self.idle.lock();
                if idle.len() < IDLE_STATES {
                    idle.push(state);
                }
            }
            outcome
        })
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.limits).finish_non_exhaustive()
    }
}

/// The name that Karmada gives a script, which shows in the errors that `pcall` catches.
const SCRIPT_CHUNK: &str = "=<string>";
/// The name of the sandbox's own Lua, whose lines mean nothing to a script's author.
const RUNTIME_CHUNK: &str = "=<runtime>";

/// An error that does not know its script yet.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
}

impl Failure {
    fn in_script(&self, script: &Script) -> Error {
        Error::in_script(script, self.line, &self.message)
    }

    fn text_of<T>(outcome: &mut Result<T, Self>) -> Option<&mut String> {
        outcome.as_mut().err().map(|failure| &mut failure.message)
    }

    fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }

    /// Takes apart a message to which Lua may have added a position.
    fn parse(text: &str) -> Self {
        let after = |chunk: &str| {
            let (line, message) =
                text.strip_prefix(chunk.trim_start_matches('='))?.strip_prefix(':')?.split_once(": ")?;
            Some((line.parse().ok()?, message))
        };
        match (after(SCRIPT_CHUNK), after(RUNTIME_CHUNK)) {
            (Some((line, message)), _) => Self::at(line, message),
            (_, Some((_, message))) => message.to_owned().into(),
            _ => text.to_owned().into(),
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { line: None, message }
    }
}

impl From<mlua::Error> for Failure {
    fn from(error: mlua::Error) -> Self {
        Self::parse(&message_of(&error))
    }
}

/// An error's own words, without the wrapping and the traceback that mlua adds.
fn message_of(error: &mlua::Error) -> String {
    use mlua::Error::{CallbackError, MemoryError, RuntimeError, SyntaxError};
    match error {
        CallbackError { cause, .. } => message_of(cause),
        RuntimeError(text) | SyntaxError { message: text, .. } => {
            text.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        MemoryError(_) => meter::OUT_OF_MEMORY.to_owned(),
        other => other.to_string(),
    }
}

/// A value's type, as a script's `type` gives it.
fn type_of(value: &mlua::Value) -> &'static str {
    if value.is_integer() { "number" } else { value.type_name() }
}

/// A Lua string as text. As in Go, each byte that is not UTF-8 becomes U+FFFD.
fn decoded(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}
