//! Why a script did not compile, or gave no result.

use mlua::Value;

use crate::value::type_of;

/// The name that Karmada gives a script, which shows in the errors that `pcall` catches.
pub(crate) const SCRIPT_CHUNK: &str = "=<string>";
/// The name of the sandbox's own Lua, whose lines mean nothing to a script's author.
pub(crate) const RUNTIME_CHUNK: &str = "=<runtime>";
/// Lua's own words for a refused allocation.
pub(crate) const OUT_OF_MEMORY: &str = "not enough memory";

/// An error in a script. The script may have chosen the message, so it can be of any length and hold any character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    /// The line that is to blame, counted from 1.
    pub line: Option<usize>,
    /// What went wrong, without the place.
    pub message: String,
}

impl ScriptError {
    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }

    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    /// The error for a value that was raised and that no `pcall` caught.
    pub(crate) fn uncaught(raised: &Value) -> Self {
        match raised {
            Value::Error(error) => Self::parse(&message_of(error)),
            Value::String(text) => Self::parse(&text.to_string_lossy()),
            other => Self::unplaced(format!("the script raised a {} value as an error", type_of(other))),
        }
    }

    /// Takes apart a message to which Lua may have added a position. Only a position in the script itself is kept.
    fn parse(text: &str) -> Self {
        if let Some(in_script) = Self::parse_position(text, SCRIPT_CHUNK) {
            return in_script;
        }
        Self::unplaced(without_runtime_position(text).unwrap_or_else(|| text.into()))
    }

    /// Reads `CHUNK:LINE: MESSAGE`.
    fn parse_position(text: &str, chunk: &str) -> Option<Self> {
        let after_chunk = text.strip_prefix(chunk.trim_start_matches('='))?.strip_prefix(':')?;
        let (line, message) = after_chunk.split_once(": ")?;
        Some(Self::at(line.parse().ok()?, message))
    }
}

/// The message in `text`, if that begins with a position in the sandbox's own Lua.
pub(crate) fn without_runtime_position(text: &str) -> Option<String> {
    ScriptError::parse_position(text, RUNTIME_CHUNK).map(|error| error.message)
}

impl From<mlua::Error> for ScriptError {
    fn from(error: mlua::Error) -> Self {
        Self::parse(&message_of(&error))
    }
}

/// An error's own words, without the wrapping and the traceback that mlua adds.
pub(crate) fn message_of(error: &mlua::Error) -> String {
    use mlua::Error::{CallbackError, MemoryError, RuntimeError, SyntaxError};
    match error {
        CallbackError { cause, .. } => message_of(cause),
        RuntimeError(text) | SyntaxError { message: text, .. } => {
            text.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        MemoryError(_) => OUT_OF_MEMORY.to_owned(),
        other => other.to_string(),
    }
}
