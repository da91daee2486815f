//! What a script finds in Karmada v1.18, which is less than it finds in Vitals or in Karmada v1.10.

use vitals_interpreter::names::{GLOBALS, LIBRARIES, REFUSED_BY_KARMADA, UNAVAILABLE};

/// The members of a module that `require` gives.
pub(super) fn members(module: &str) -> Option<&'static [&'static str]> {
    LIBRARIES.iter().find(|(name, _)| *name == module).map(|(_, members)| *members)
}

/// Whether a module is a global from the start. `kube` is not.
pub(super) fn is_library(name: &str) -> bool {
    GLOBALS.contains(&name) && members(name).is_some()
}

/// Whether a global, or a name such as `string.len`, is there and works.
pub(super) fn provides(name: &str) -> bool {
    match name.split_once('.') {
        Some((module, member)) => members(module).is_some_and(|members| members.contains(&member)) && !raises(name),
        None => GLOBALS.contains(&name),
    }
}

/// Whether a name is there, but only to raise an error.
pub(super) fn raises(name: &str) -> bool {
    UNAVAILABLE.contains(&name) || REFUSED_BY_KARMADA.contains(&name)
}

/// Whether a name is a global that someone who knows Lua would expect, and that Karmada does not have.
pub(super) fn lacks(name: &str) -> bool {
    matches!(name, "_ENV" | "bit32" | "coroutine" | "debug" | "io" | "rawlen" | "utf8")
}
