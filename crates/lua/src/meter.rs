//! Holds the running call to its limits, and keeps what the library's functions need to know of that call.

use std::collections::HashMap;

use mlua::{
    AppDataRefMut, HookTriggers, Lua, Value, VmState,
    debug::{Debug, DebugEvent},
};

use crate::{
    Limits, ScriptError, Stopwatch, Surroundings,
    error::{OUT_OF_MEMORY, SCRIPT_CHUNK, message_of, without_runtime_position},
    limits::byte_count,
};

/// Instructions between checks. One instruction can copy megabytes, so they cannot be many.
const CHECK_INTERVAL: u32 = 200;
/// Room for the sandbox's own frames, below and above a script's.
const RUNTIME_FRAMES: usize = 8;
/// Each level of Rust calling back into Lua takes many kilobytes of the thread's stack.
const MAX_NESTED_GSUBS: usize = 16;
/// To mlua, a memory limit of zero means none.
const NO_MEMORY_LIMIT: usize = 0;

/// Whether each line is noted as it runs, which is slow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracing {
    Off,
    EveryLine,
}

/// The running call. It lives in the Lua state's application data, where hooks and library functions can reach it.
pub(crate) struct Meter {
    pub(crate) surroundings: Surroundings,
    pub(crate) limits: Limits,
    /// The bytes in the lines printed so far.
    pub(crate) printed_bytes: usize,
    /// A serial number for each table and function that has been printed, by its address.
    serial_numbers: HashMap<usize, usize>,
    /// The script's line at the error, or the last line that ran when tracing.
    line: Option<usize>,
    /// The error of the limit that ended the call. Once it is set, no `pcall` can clear it.
    broken_limit: Option<ScriptError>,
    /// The size of each [`GsubBuffer`], outermost first.
    gsub_buffers: Vec<usize>,
    stopwatch: Stopwatch,
}

impl Meter {
    pub(crate) fn new(limits: Limits, surroundings: Surroundings, stopwatch: Stopwatch) -> Self {
        Self {
            surroundings,
            limits,
            printed_bytes: 0,
            serial_numbers: HashMap::new(),
            line: None,
            broken_limit: None,
            gsub_buffers: Vec::new(),
            stopwatch,
        }
    }

    /// Puts the meter into the state, and its limits into force.
    pub(crate) fn start(self, lua: &Lua, tracing: Tracing) -> mlua::Result<()> {
        let memory = self.limits.memory;
        lua.set_app_data(self);
        let mut triggers = HookTriggers::new().every_nth_instruction(CHECK_INTERVAL);
        triggers.every_line = tracing == Tracing::EveryLine;
        lua.set_global_hook(triggers, on_hook)?;
        lua.set_memory_limit(lua.used_memory().saturating_add(memory))?;
        Ok(())
    }

    /// Takes the meter out of the state again.
    pub(crate) fn stop(lua: &Lua) -> mlua::Result<Option<Self>> {
        lift_memory_limit(lua)?;
        Ok(lua.remove_app_data())
    }

    pub(crate) fn of(lua: &Lua) -> mlua::Result<AppDataRefMut<'_, Self>> {
        lua.app_data_mut().ok_or_else(|| mlua::Error::runtime("no call is running"))
    }

    /// The call's outcome with what the meter knows: a broken limit overrules any result, and an error gets its line.
    pub(crate) fn review<T>(&self, outcome: Result<T, ScriptError>) -> Result<T, ScriptError> {
        let mut error = match (&self.broken_limit, outcome) {
            (None, Ok(result)) => return Ok(result),
            (None, Err(error)) => error,
            (Some(broken_limit), _) => broken_limit.clone(),
        };
        error.line = error.line.or(self.line);
        if error.message == OUT_OF_MEMORY {
            error.message = self.out_of_memory();
        }
        Err(error)
    }

    /// What to print in place of a table's or a function's address, which would differ from run to run.
    pub(crate) fn serial_number(&mut self, value: &Value) -> usize {
        let next = self.serial_numbers.len() + 1;
        *self.serial_numbers.entry(value.to_pointer().addr()).or_insert(next)
    }

    fn out_of_memory(&self) -> String {
        format!("the script needs more than its memory limit of {}", byte_count(self.limits.memory))
    }
}

fn on_hook(lua: &Lua, frame: &Debug) -> mlua::Result<VmState> {
    if frame.event() != DebugEvent::Line {
        check_limits(lua)?;
        check_call_depth(lua)?;
    } else if let Some(line) = line_in_script(frame) {
        Meter::of(lua)?.line = Some(line);
    }
    Ok(VmState::Continue)
}

/// Fails once the time is up, or another limit is broken. Hooks do not fire in Rust, so a library function that can run
/// long calls this.
pub(crate) fn check_limits(lua: &Lua) -> mlua::Result<()> {
    let mut meter = Meter::of(lua)?;
    if meter.broken_limit.is_none() && meter.stopwatch.is_up() {
        let message = format!("the script ran past its time limit of {:?}", meter.limits.time);
        meter.broken_limit = Some(ScriptError { line: current_line(lua), message });
    }
    match &meter.broken_limit {
        Some(error) => Err(mlua::Error::runtime(&error.message)),
        None => Ok(()),
    }
}

fn check_call_depth(lua: &Lua) -> mlua::Result<()> {
    let limit = Meter::of(lua)?.limits.call_depth;
    let has_frame_past_limit = lua.inspect_stack(limit.saturating_add(RUNTIME_FRAMES), |_| ()).is_some();
    if has_frame_past_limit {
        return Err(mlua::Error::runtime(format!("stack overflow: calls are nested more than {limit} deep")));
    }
    Ok(())
}

/// Fails if a buffer of this size would not fit the memory limit. Lua counts only what it allocates itself.
pub(crate) fn check_size(lua: &Lua, bytes: usize) -> mlua::Result<()> {
    if bytes > Meter::of(lua)?.limits.memory {
        return Err(mlua::Error::MemoryError(OUT_OF_MEMORY.to_owned()));
    }
    Ok(())
}

pub(crate) fn lift_memory_limit(lua: &Lua) -> mlua::Result<()> {
    lua.set_memory_limit(NO_MEMORY_LIMIT)?;
    Ok(())
}

/// Converts input with no memory limit, since mlua's guard against a refused allocation doubles the cost of each field.
/// The input's size bounds what this takes, and what it takes counts against the script's next allocation.
pub(crate) fn without_memory_limit<T>(lua: &Lua, convert: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
    let limit = lua.set_memory_limit(NO_MEMORY_LIMIT)?;
    let converted = convert();
    lua.set_memory_limit(limit)?;
    converted
}

/// Accounts for the result that one `gsub` is building. A replacement function can call `gsub` again, so several of
/// these can live at once, and they must fit the memory limit together.
pub(crate) struct GsubBuffer<'a> {
    lua: &'a Lua,
}

impl<'a> GsubBuffer<'a> {
    pub(crate) fn new(lua: &'a Lua) -> mlua::Result<Self> {
        let buffers = &mut Meter::of(lua)?.gsub_buffers;
        if buffers.len() == MAX_NESTED_GSUBS {
            let message = format!("stack overflow: gsub is nested more than {MAX_NESTED_GSUBS} deep");
            return Err(mlua::Error::runtime(message));
        }
        buffers.push(0);
        Ok(Self { lua })
    }

    pub(crate) fn grow_to(&self, bytes: usize) -> mlua::Result<()> {
        let mut meter = Meter::of(self.lua)?;
        if let Some(innermost) = meter.gsub_buffers.last_mut() {
            *innermost = bytes;
        }
        let total = meter.gsub_buffers.iter().sum();
        drop(meter);
        check_size(self.lua, total)
    }
}

impl Drop for GsubBuffer<'_> {
    fn drop(&mut self) {
        if let Ok(mut meter) = Meter::of(self.lua) {
            meter.gsub_buffers.pop();
        }
    }
}

/// The outermost error handler. It notes the line of an error that is about to end the call, while the stack shows it.
pub(crate) fn locate(lua: &Lua, error: Value) -> mlua::Result<Value> {
    if let Some(line) = current_line(lua) {
        Meter::of(lua)?.line = Some(line);
    }
    Ok(error)
}

/// Marks the coming error as one that no line is to blame for.
pub(crate) fn forget_line(lua: &Lua, (): ()) -> mlua::Result<()> {
    Meter::of(lua)?.line = None;
    Ok(())
}

/// What a script's `pcall` returns for an error. A broken limit is raised again instead.
pub(crate) fn caught(lua: &Lua, error: Value) -> mlua::Result<Value> {
    let error = match error {
        Value::Error(error) => Value::String(lua.create_string(message_of(&error))?),
        other => other,
    };
    if error.as_string().is_some_and(|text| *text == OUT_OF_MEMORY) {
        let mut meter = Meter::of(lua)?;
        if meter.broken_limit.is_none() {
            meter.broken_limit = Some(ScriptError::unplaced(meter.out_of_memory()));
        }
    }
    check_limits(lua)?;
    // A script may put this text in a status, which must not change whenever the sandbox's own Lua is edited.
    let text = error.as_string().and_then(|text| text.to_str().ok());
    match text.and_then(|text| without_runtime_position(&text)) {
        Some(message) => Ok(Value::String(lua.create_string(message)?)),
        None => Ok(error),
    }
}

/// The line of the innermost frame that is the script's own.
fn current_line(lua: &Lua) -> Option<usize> {
    let mut level = 0;
    loop {
        if let Some(line) = lua.inspect_stack(level, line_in_script)? {
            return Some(line);
        }
        level += 1;
    }
}

fn line_in_script(frame: &Debug) -> Option<usize> {
    let line = frame.current_line()?;
    let is_in_script = frame.source().source.as_deref() == Some(SCRIPT_CHUNK);
    is_in_script.then_some(line)
}
