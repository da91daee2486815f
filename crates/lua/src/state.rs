//! One Lua state, the scripts that are compiled in it, and the steps of a call.

use std::{collections::HashMap, mem, sync::Arc};

use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value};

use crate::{
    Argument, EntryPoint, Limits, Program, Returned, ScriptError, Stopwatch, Surroundings,
    compile::{Compiled, compile},
    error::RUNTIME_CHUNK,
    input::{self, Inputs, Metatables},
    library,
    meter::{self, Meter, Tracing},
    names,
};

/// Past this many scripts, most are old versions, and the cache starts again.
const CACHED_SCRIPTS: usize = 512;
/// A state that holds more bytes than this between calls is closed.
const IDLE_MEMORY: usize = 4 << 20;

pub(crate) struct LuaState {
    lua: Lua,
    limits: Limits,
    /// The function of `environment.lua` that runs an [`EntryPoint::Function`].
    call_function: Function,
    /// The function of `environment.lua` that runs an [`EntryPoint::TopLevel`].
    call_top_level: Function,
    /// The scripts by their digests, those that did not compile included.
    scripts: HashMap<Arc<str>, Result<Arc<Compiled>, ScriptError>>,
}

/// One call of a compiled script.
struct Invocation<'a, T> {
    compiled: &'a Compiled,
    entry_point: EntryPoint,
    arguments: &'a [Argument<'a>],
    read: &'a dyn Fn(&mut Returned) -> Result<T, String>,
    stopwatch: Stopwatch,
}

impl LuaState {
    pub(crate) fn new(limits: Limits) -> Result<Self, ScriptError> {
        let lua = Lua::new_with(StdLib::MATH | StdLib::STRING | StdLib::TABLE, LuaOptions::new())?;
        let runtime = |source: &'static str| lua.load(source).set_name(RUNTIME_CHUNK);
        let host = library::host(&lua)?;
        let libraries = library::all(&lua)?;

        let number_text: Function = host.get("number_text")?;
        let tables: Table =
            runtime(include_str!("tables.lua")).call((input::TOP, input::KEYS, input::SOURCE, number_text))?;
        lua.set_app_data(Metatables { ordered: tables.get("Ordered")?, unread: tables.get("Unread")? });

        let environment: Table =
            runtime(include_str!("environment.lua")).call((tables, host, libraries, names::UNAVAILABLE))?;
        let call_function = environment.get("call_function")?;
        let call_top_level = environment.get("call_top_level")?;
        Ok(Self { lua, limits, call_function, call_top_level, scripts: HashMap::new() })
    }

    /// Whether it is small enough to stay in the pool, after collecting its garbage if need be.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        let is_small = || self.lua.used_memory() <= IDLE_MEMORY;
        is_small() || (self.lua.gc_collect().is_ok() && is_small())
    }

    pub(crate) fn compile(&mut self, program: Program) -> Result<Arc<Compiled>, ScriptError> {
        if let Some(known) = self.scripts.get(program.digest) {
            return known.clone();
        }
        if self.scripts.len() >= CACHED_SCRIPTS {
            self.scripts.clear();
        }
        let compiled = compile(&self.lua, program.source).map(Arc::new);
        self.scripts.insert(program.digest.clone(), compiled.clone());
        compiled
    }

    pub(crate) fn run<T>(
        &mut self,
        program: Program,
        arguments: &[Argument],
        surroundings: &mut Surroundings,
        read: &dyn Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, ScriptError> {
        let compiled = self.compile(program)?;
        let stopwatch = Stopwatch::start(self.limits.time);
        let invocation =
            Invocation { compiled: &compiled, entry_point: program.entry_point, arguments, read, stopwatch };
        let mut outcome = self.metered(&invocation, surroundings, Tracing::Off);
        if let Err(error) = &mut outcome
            && error.line.is_none()
        {
            error.line = self.find_line(&invocation, surroundings);
        }
        outcome
    }

    /// A wrong result or a refused allocation leaves no stack to look at. Calls are repeatable, so tracing the same call
    /// again, in the time that is left, finds the line.
    fn find_line<T>(&self, invocation: &Invocation<T>, surroundings: &Surroundings) -> Option<usize> {
        self.lua.gc_collect().ok()?;
        let mut discarded = Surroundings { clock: surroundings.clock, ..Surroundings::default() };
        self.metered(invocation, &mut discarded, Tracing::EveryLine).err()?.line
    }

    /// Runs a call within the limits. The meter holds the surroundings meanwhile, for the library's functions to use.
    fn metered<T>(
        &self,
        invocation: &Invocation<T>,
        surroundings: &mut Surroundings,
        tracing: Tracing,
    ) -> Result<T, ScriptError> {
        let meter = Meter::new(self.limits, mem::take(surroundings), invocation.stopwatch);
        let outcome = match meter.start(&self.lua, tracing) {
            Ok(()) => self.execute(invocation),
            Err(error) => Err(error.into()),
        };
        let Some(meter) = Meter::stop(&self.lua)? else { return outcome };
        let outcome = meter.review(outcome);
        *surroundings = meter.surroundings;
        outcome
    }

    fn execute<T>(&self, invocation: &Invocation<T>) -> Result<T, ScriptError> {
        let lua = &self.lua;
        let inputs = Inputs::default();
        let argument = |index: usize| match invocation.arguments.get(index) {
            Some(argument) => meter::without_memory_limit(lua, || inputs.argument(lua, *argument)),
            None => Ok(Value::Nil),
        };
        let first_argument = argument(0)?;
        let second_argument = argument(1)?;

        // These are the results of `xpcall`, so after a failure the first value is the error.
        let (succeeded, first, second): (bool, Value, Value) = lua.scope(|scope| {
            let fill = scope.create_function(|lua, (table, source)| {
                meter::without_memory_limit(lua, || inputs.fill(lua, &table, source))
            })?;
            let chunk = &invocation.compiled.chunk;
            let globals = invocation.compiled.mentioned_globals.as_ref();
            match invocation.entry_point {
                EntryPoint::Function(name) => {
                    self.call_function.call((fill, chunk, globals, name, first_argument, second_argument))
                }
                EntryPoint::TopLevel { open_libs } => {
                    self.call_top_level.call((fill, chunk, globals, open_libs, first_argument))
                }
            }
        })?;
        if !succeeded {
            return Err(ScriptError::uncaught(&first));
        }

        // A script that used all of its memory must still have its result read.
        meter::lift_memory_limit(lua)?;
        let mut returned = Returned::new(lua, &inputs, self.limits, first, second);
        (invocation.read)(&mut returned).map_err(ScriptError::unplaced)
    }
}
