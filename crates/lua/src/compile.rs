//! From a script's source to a chunk that can be run.

use mlua::{Function, Lua, LuaOptions, StdLib, Table, chunk::ChunkMode};

use crate::{
    ScriptError,
    error::SCRIPT_CHUNK,
    lexer::{self, Token},
    limits::byte_count,
    names, translate,
};

/// Compiling cannot be interrupted, so its input is bounded instead.
const SOURCE_LIMIT: usize = 512 << 10;
/// Lua takes quadratic time over a chain of jumps, so the words that make them are bounded too.
const JUMP_LIMIT: usize = 10_000;
const JUMPS: [&str; 5] = ["and", "or", "elseif", "break", "goto"];
/// The globals through which a script can reach a global that it does not name.
const REFLECTIVE: [&str; 4] = ["_ENV", "_G", "package", "require"];

/// A script that is compiled in one Lua state.
pub(crate) struct Compiled {
    pub(crate) chunk: Function,
    /// The predefined globals that the script names, which are all that a call needs to set up. `None` if it may use
    /// any of them.
    pub(crate) mentioned_globals: Option<Table>,
}

/// Checks a script's syntax and size.
pub fn check_syntax(source: &str) -> Result<(), ScriptError> {
    // Compiling needs no library, and a bare state is far cheaper than one that can run scripts.
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new())?;
    compile(&lua, source)?;
    Ok(())
}

pub(crate) fn compile(lua: &Lua, source: &str) -> Result<Compiled, ScriptError> {
    if source.len() > SOURCE_LIMIT {
        return Err(ScriptError::unplaced(format!("the script is longer than {}", byte_count(SOURCE_LIMIT))));
    }
    let tokens = lexer::tokens(source)?;
    check_jumps(&tokens)?;
    // The translator needs valid syntax, and a syntax error should quote what the author wrote.
    load(lua, translate::verbatim(&tokens))?;
    let chunk = load(lua, translate::translated(&tokens))?;
    Ok(Compiled { chunk, mentioned_globals: mentioned_globals(lua, &tokens)? })
}

fn check_jumps(tokens: &[Token]) -> Result<(), ScriptError> {
    let mut jumps = tokens.iter().filter(|token| JUMPS.contains(&&*token.text));
    let Some(first_too_many) = jumps.nth(JUMP_LIMIT) else { return Ok(()) };
    let message = format!("the script has more than {JUMP_LIMIT} of {}", JUMPS.join(", "));
    Err(ScriptError::at(first_too_many.line, message))
}

fn load(lua: &Lua, text: String) -> mlua::Result<Function> {
    lua.load(text).set_name(SCRIPT_CHUNK).set_mode(ChunkMode::Text).into_function()
}

fn mentioned_globals(lua: &Lua, tokens: &[Token]) -> mlua::Result<Option<Table>> {
    let is_mentioned = |name: &&str| tokens.iter().any(|token| token.text == *name);
    if REFLECTIVE.iter().any(is_mentioned) {
        return Ok(None);
    }
    lua.create_sequence_from(names::known_globals().filter(is_mentioned)).map(Some)
}
