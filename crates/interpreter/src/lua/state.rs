//! One Lua state, and the scripts compiled in it.

use std::{collections::HashMap, mem, sync::Arc};

use jiff::Timestamp;
use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value, chunk::ChunkMode};

use super::{
    Argument, Entry, Failure, RUNTIME_CHUNK, SCRIPT_CHUNK, Source,
    input::{self, Inputs, Metatables},
    lexer, library,
    meter::{self, Meter},
    names,
    returned::Returned,
    translate,
};
use crate::{Call, Limits, stopwatch::Stopwatch};

/// Compiling cannot be interrupted, so its input is bounded instead.
const SOURCE_LIMIT: usize = 512 << 10;
/// Lua takes quadratic time over a chain of jumps, so the words that make them are bounded too.
const JUMP_LIMIT: usize = 10_000;
const JUMPS: [&str; 5] = ["and", "or", "elseif", "break", "goto"];
/// Past this many scripts, most are old versions, and the cache starts again.
const CACHED_SCRIPTS: usize = 512;
/// A state that holds more than this between calls is closed.
const IDLE_MEMORY: usize = 4 << 20;
/// The globals through which a script can reach one that it does not name.
const REFLECTIVE: [&str; 4] = ["_ENV", "_G", "package", "require"];

pub(super) struct State {
    lua: Lua,
    limits: Limits,
    /// The functions that `environment.lua` returns: for Karmada's scripts, and for Argo CD's.
    enter: Function,
    enter_chunk: Function,
    scripts: HashMap<Arc<str>, Result<Arc<Compiled>, Failure>>,
}

pub(super) struct Compiled {
    chunk: Function,
    /// The predefined globals that the script names, which are all that a call needs to set up.
    mentioned: Option<Table>,
}

/// One call of a compiled script.
struct Attempt<'a, T> {
    compiled: &'a Compiled,
    entry: Entry,
    arguments: &'a [Argument<'a>],
    read: &'a dyn Fn(&mut Returned) -> Result<T, String>,
    stopwatch: Stopwatch,
}

impl State {
    pub(super) fn new(limits: Limits) -> Result<Self, Failure> {
        let lua = Lua::new_with(StdLib::MATH | StdLib::STRING | StdLib::TABLE, LuaOptions::new())?;
        let runtime = |source: &'static str| lua.load(source).set_name(RUNTIME_CHUNK);
        let host = library::host(&lua)?;
        let number_text: Function = host.get("number_text")?;
        let tables: Table =
            runtime(include_str!("tables.lua")).call((input::TOP, input::KEYS, input::SOURCE, number_text))?;
        lua.set_app_data(Metatables { ordered: tables.get("Ordered")?, unread: tables.get("Unread")? });
        let parts = (tables, host, library::all(&lua)?, names::UNAVAILABLE);
        let (enter, enter_chunk) = runtime(include_str!("environment.lua")).call(parts)?;
        Ok(Self { lua, limits, enter, enter_chunk, scripts: HashMap::new() })
    }

    pub(super) fn is_worth_keeping(&self) -> bool {
        let is_small = || self.lua.used_memory() <= IDLE_MEMORY;
        is_small() || (self.lua.gc_collect().is_ok() && is_small())
    }

    pub(super) fn compile(&mut self, script: Source) -> Result<Arc<Compiled>, Failure> {
        if let Some(known) = self.scripts.get(script.digest) {
            return known.clone();
        }
        if self.scripts.len() >= CACHED_SCRIPTS {
            self.scripts.clear();
        }
        let compiled = compile(&self.lua, script.text).map(Arc::new);
        self.scripts.insert(script.digest.clone(), compiled.clone());
        compiled
    }

    pub(super) fn run<T>(
        &mut self,
        script: Source,
        arguments: &[Argument],
        call: &mut Call,
        read: &dyn Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let compiled = self.compile(script)?;
        let stopwatch = Stopwatch::start(self.limits.time);
        let attempt = Attempt { compiled: &compiled, entry: script.entry, arguments, read, stopwatch };
        self.metered(&attempt, call, false).map_err(|mut failure| {
            // A wrong result or a refused allocation leaves no stack to look at. Calls are repeatable, so running this
            // one again, in the time that is left, finds the line.
            if failure.line.is_none() && self.lua.gc_collect().is_ok() {
                let now = if call.read_clock() { call.now() } else { Timestamp::UNIX_EPOCH };
                let again = self.metered(&attempt, &mut Call::at(now), true).err();
                failure.line = again.and_then(|again| again.line);
            }
            failure
        })
    }

    fn metered<T>(&self, attempt: &Attempt<T>, call: &mut Call, tracing: bool) -> Result<T, Failure> {
        let lent = mem::replace(call, Call::at(Timestamp::UNIX_EPOCH));
        let started = Meter::start(&self.lua, self.limits, lent, attempt.stopwatch, tracing);
        let outcome = started.map_err(Failure::from).and_then(|()| self.execute(attempt));
        Meter::release(&self.lua)?;
        let Some(meter) = self.lua.remove_app_data::<Meter>() else { return outcome };
        let outcome = meter.broken.clone().map_or(outcome, Err).map_err(|failure| Failure {
            line: failure.line.or(meter.line),
            message: if failure.message == meter::OUT_OF_MEMORY { meter.out_of_memory() } else { failure.message },
        });
        *call = meter.call;
        outcome
    }

    fn execute<T>(&self, attempt: &Attempt<T>) -> Result<T, Failure> {
        let Attempt { compiled, entry, arguments, read, .. } = *attempt;
        let lua = &self.lua;
        let inputs = Inputs::default();
        let argument = |index: usize| arguments.get(index).map_or(Ok(Value::Nil), |given| inputs.pass(lua, given));
        let arguments = meter::unguarded(lua, || Ok((argument(0)?, argument(1)?)))?;
        let (ok, first, second): (bool, Value, Value) = lua.scope(|scope| {
            let fill = scope
                .create_function(|lua, (table, source)| meter::unguarded(lua, || inputs.fill(lua, &table, source)))?;
            let (chunk, mentioned) = (&compiled.chunk, compiled.mentioned.as_ref());
            match entry {
                Entry::Function(name) => self.enter.call((fill, chunk, mentioned, name, arguments.0, arguments.1)),
                Entry::Chunk { open_libs } => self.enter_chunk.call((fill, chunk, mentioned, open_libs, arguments.0)),
            }
        })?;
        if !ok {
            return Err(meter::uncaught(&first));
        }
        Meter::release(lua)?;
        Ok(read(&mut Returned::new(lua, &inputs, self.limits, first, second))?)
    }
}

/// Compiling needs no library, so a bare state will do, which is far cheaper than one that can run scripts.
pub(super) fn check_syntax(source: &str) -> Result<(), Failure> {
    compile(&Lua::new_with(StdLib::NONE, LuaOptions::new())?, source).map(drop)
}

fn compile(lua: &Lua, source: &str) -> Result<Compiled, Failure> {
    if source.len() > SOURCE_LIMIT {
        return Err(format!("the script is longer than {}", meter::byte_count(SOURCE_LIMIT)).into());
    }
    let load = |text: String| lua.load(text).set_name(SCRIPT_CHUNK).set_mode(ChunkMode::Text).into_function();
    let tokens = lexer::tokens(source)?;
    if let Some(token) = tokens.iter().filter(|token| JUMPS.contains(&&*token.text)).nth(JUMP_LIMIT) {
        return Err(Failure::at(token.line, format!("the script has more than {JUMP_LIMIT} of {}", JUMPS.join(", "))));
    }
    load(translate::verbatim(&tokens))?;
    let chunk = load(translate::translated(&tokens))?;
    let is_mentioned = |name: &&str| tokens.iter().any(|token| token.text == *name);
    let mentioned = if REFLECTIVE.iter().any(is_mentioned) {
        None
    } else {
        Some(lua.create_sequence_from(names::known_globals().filter(is_mentioned))?)
    };
    Ok(Compiled { chunk, mentioned })
}
