//! Runs scripts on a pool of Lua states.

use std::fmt;

use parking_lot::Mutex;

use crate::{Argument, Limits, Program, Returned, ScriptError, Surroundings, state::LuaState};

/// How many states are kept between calls. More are made when more calls run at once.
const IDLE_STATES: usize = 8;

/// Runs scripts within limits. Any number of threads may call at once, and no call sees anything of another.
pub struct Sandbox {
    limits: Limits,
    idle: Mutex<Vec<LuaState>>,
}

impl Sandbox {
    /// A sandbox whose scripts run within these limits.
    pub fn new(limits: Limits) -> Self {
        Self { limits, idle: Mutex::default() }
    }

    /// The limits on each call.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Compiles a script for the calls to come, without running it.
    pub fn compile(&self, program: Program) -> Result<(), ScriptError> {
        self.with_state(|state| state.compile(program))?;
        Ok(())
    }

    /// Calls a script, and gives what it returned to `read`.
    ///
    /// To find the line of an error, the script may be run a second time, and `read` with it.
    pub fn run<T>(
        &self,
        program: Program,
        arguments: &[Argument],
        surroundings: &mut Surroundings,
        read: impl Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T, ScriptError> {
        self.with_state(|state| state.run(program, arguments, surroundings, &read))
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut LuaState) -> Result<T, ScriptError>) -> Result<T, ScriptError> {
        let idle = self.idle.lock().pop();
        let mut state = match idle {
            Some(state) => state,
            None => LuaState::new(self.limits)?,
        };
        let outcome = work(&mut state);
        if state.is_worth_keeping() {
            let mut idle = self.idle.lock();
            if idle.len() < IDLE_STATES {
                idle.push(state);
            }
        }
        outcome
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.limits).finish_non_exhaustive()
    }
}
