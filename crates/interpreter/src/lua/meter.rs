//! Holds the running call to its limits, and keeps what library functions need to know of it.

use std::collections::HashMap;

use mlua::{
    AppDataRefMut, HookTriggers, Lua, Value, VmState,
    debug::{Debug, DebugEvent},
};

use super::{Failure, SCRIPT_CHUNK, message_of, type_of};
use crate::{Call, Limits, stopwatch::Stopwatch};

/// Lua's own words for a refused allocation.
pub(super) const OUT_OF_MEMORY: &str = "not enough memory";
/// Instructions between checks. One instruction can copy megabytes, so they cannot be many.
const CHECK_INTERVAL: u32 = 200;
/// Room for the sandbox's own frames, below and above a script's.
const RUNTIME_FRAMES: usize = 8;
/// Each level of Rust calling back into Lua takes many kilobytes of the thread's stack.
const MAX_HELD: usize = 16;

/// The state of one call.
pub(super) struct Meter {
    pub(super) call: Call,
    pub(super) limits: Limits,
    /// Stand-ins for the addresses of tables and functions, which would differ from run to run.
    pub(super) identities: HashMap<usize, usize>,
    /// Bytes in the lines printed so far.
    pub(super) printed: usize,
    /// The script's line at the error, or the last line run when tracing.
    pub(super) line: Option<usize>,
    /// The limit that ended the call. Once set, no `pcall` can clear it.
    pub(super) broken: Option<Failure>,
    /// The size of each buffer that a [`Held`] stands for, outermost first.
    held: Vec<usize>,
    stopwatch: Stopwatch,
}

impl Meter {
    /// Starts metering. With `tracing`, which is slow, each line is noted as it runs.
    pub(super) fn start(
        lua: &Lua,
        limits: Limits,
        call: Call,
        stopwatch: Stopwatch,
        tracing: bool,
    ) -> mlua::Result<()> {
        let identities = HashMap::new();
        lua.set_app_data(Self {
            call,
            limits,
            identities,
            printed: 0,
            line: None,
            broken: None,
            held: Vec::new(),
            stopwatch,
        });
        let triggers =
            HookTriggers { every_line: tracing, ..HookTriggers::new().every_nth_instruction(CHECK_INTERVAL) };
        lua.set_global_hook(triggers, on_hook)?;
        lua.set_memory_limit(lua.used_memory().saturating_add(limits.memory)).map(drop)
    }

    /// Lifts the memory limit, so that a script that used it all can still have its result read.
    pub(super) fn release(lua: &Lua) -> mlua::Result<()> {
        lua.set_memory_limit(0).map(drop)
    }

    pub(super) fn of(lua: &Lua) -> mlua::Result<AppDataRefMut<'_, Self>> {
        lua.app_data_mut().ok_or_else(|| mlua::Error::runtime("no call is running"))
    }

    pub(super) fn out_of_memory(&self) -> String {
        format!("the script needs more than its memory limit of {}", byte_count(self.limits.memory))
    }
}

fn on_hook(lua: &Lua, debug: &Debug) -> mlua::Result<VmState> {
    if debug.event() == DebugEvent::Line {
        if let Some(line) = line_in_script(debug) {
            Meter::of(lua)?.line = Some(line);
        }
        return Ok(VmState::Continue);
    }
    check_time(lua)?;
    let depth = Meter::of(lua)?.limits.call_depth;
    match lua.inspect_stack(depth.saturating_add(RUNTIME_FRAMES), |_| ()) {
        Some(()) => Err(mlua::Error::runtime(format!("stack overflow: calls are nested more than {depth} deep"))),
        None => Ok(VmState::Continue),
    }
}

/// Fails once the time is up. Hooks do not fire in Rust, so library functions that can run long call this.
pub(super) fn check_time(lua: &Lua) -> mlua::Result<()> {
    let mut meter = Meter::of(lua)?;
    if meter.broken.is_none() && meter.stopwatch.is_up() {
        let message = format!("the script ran past its time limit of {:?}", meter.limits.time);
        meter.broken = Some(Failure { line: current_line(lua), message });
    }
    meter.broken.as_ref().map_or(Ok(()), |failure| Err(mlua::Error::runtime(&failure.message)))
}

/// Converts input without mlua's guard against a refused allocation, which doubles the cost of each field. The input
/// bounds what this takes, and it counts against the script's next allocation.
pub(super) fn unguarded<T>(lua: &Lua, convert: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
    let limit = lua.set_memory_limit(0)?;
    let converted = convert();
    lua.set_memory_limit(limit).and(converted)
}

/// Fails if a buffer of this size would not fit the memory limit. Lua counts only what it allocates itself.
pub(super) fn check_size(lua: &Lua, bytes: usize) -> mlua::Result<()> {
    if bytes > Meter::of(lua)?.limits.memory { Err(mlua::Error::MemoryError(OUT_OF_MEMORY.to_owned())) } else { Ok(()) }
}

/// A buffer of `gsub`, which lives while a replacement function runs. That can call `gsub` again, so the buffers must
/// fit the memory limit together.
pub(super) struct Held<'a>(&'a Lua);

impl<'a> Held<'a> {
    pub(super) fn new(lua: &'a Lua) -> mlua::Result<Self> {
        let held = &mut Meter::of(lua)?.held;
        if held.len() == MAX_HELD {
            return Err(mlua::Error::runtime(format!("stack overflow: gsub is nested more than {MAX_HELD} deep")));
        }
        held.push(0);
        Ok(Self(lua))
    }

    pub(super) fn grow_to(&self, bytes: usize) -> mlua::Result<()> {
        let total = Meter::of(self.0).map(|mut meter| {
            meter.held.pop();
            meter.held.push(bytes);
            meter.held.iter().sum()
        });
        check_size(self.0, total?)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if let Ok(mut meter) = Meter::of(self.0) {
            meter.held.pop();
        }
    }
}

/// Notes the line of an error that is about to end the call.
pub(super) fn locate(lua: &Lua, error: Value) -> mlua::Result<Value> {
    if let Some(line) = current_line(lua) {
        Meter::of(lua)?.line = Some(line);
    }
    Ok(error)
}

/// Marks the coming error as one that no line is to blame for.
pub(super) fn forget_line(lua: &Lua, (): ()) -> mlua::Result<()> {
    Meter::of(lua).map(|mut meter| meter.line = None)
}

/// What `pcall` returns for an error, unless it is a broken limit.
pub(super) fn caught(lua: &Lua, error: Value) -> mlua::Result<Value> {
    let error = match error {
        Value::Error(error) => Value::String(lua.create_string(message_of(&error))?),
        other => other,
    };
    if error.as_string().is_some_and(|text| *text == OUT_OF_MEMORY) {
        let mut meter = Meter::of(lua)?;
        let failure = meter.out_of_memory().into();
        meter.broken.get_or_insert(failure);
    }
    check_time(lua).map(|()| error)
}

/// An error value that no `pcall` caught.
pub(super) fn uncaught(error: &Value) -> Failure {
    match error {
        Value::Error(error) => Failure::parse(&message_of(error)),
        Value::String(text) => Failure::parse(&text.to_string_lossy()),
        other => format!("the script raised a {} value as an error", type_of(other)).into(),
    }
}

fn current_line(lua: &Lua) -> Option<usize> {
    (0..).map_while(|level| lua.inspect_stack(level, line_in_script)).flatten().next()
}

fn line_in_script(frame: &Debug) -> Option<usize> {
    frame.current_line().filter(|_| frame.source().source.as_deref() == Some(SCRIPT_CHUNK))
}

/// A size in the largest unit that it is a whole number of.
pub(super) fn byte_count(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
