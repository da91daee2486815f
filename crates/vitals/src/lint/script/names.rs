//! Checks on the globals and library functions that a script uses.

use std::collections::HashSet;

use vitals_core::Operation;

use super::{
    dialect,
    survey::{Access, NameUse, Survey},
};
use crate::{
    lint::finding::{Check, Mistake},
    spelling,
};

pub(super) fn check(survey: &Survey, operation: Operation) -> Vec<Mistake> {
    let set_at_top_level = names_with(survey, &[Access::SetAtTopLevel]);
    let defined = names_with(survey, &[Access::SetAtTopLevel, Access::SetInFunction]);
    let mut mistakes = Vec::new();
    if !defined.contains(operation.function()) {
        mistakes.push(missing_entry_function(survey, operation));
    }
    let mut already_set = HashSet::new();
    for used in &survey.uses {
        let name = used.name.as_str();
        let mistake = match used.access {
            Access::Read | Access::ReadWithFallback if defined.contains(name) => None,
            Access::Read | Access::ReadWithFallback => check_read(used),
            Access::Required => check_require(used),
            Access::SetAtTopLevel | Access::SetInFunction | Access::Updated => {
                let is_first_write = already_set.insert(name);
                if is_first_write { check_write(used, &set_at_top_level) } else { None }
            }
        };
        if let Some(mistake) = mistake {
            mistakes.push(mistake);
        }
    }
    mistakes
}

fn names_with<'a>(survey: &'a Survey, accesses: &[Access]) -> HashSet<&'a str> {
    survey.uses.iter().filter(|used| accesses.contains(&used.access)).map(|used| used.name.as_str()).collect()
}

fn missing_entry_function(survey: &Survey, operation: Operation) -> Mistake {
    let entry = operation.function();
    let missing = |offset, cure: &str| {
        let message = format!("the {} script must define the global function `{entry}`{cure}", operation.key());
        Mistake { offset, check: Check::MissingFunction, message }
    };
    if let Some(local) = survey.top_level_locals.iter().find(|local| local.name == entry) {
        return missing(local.offset, "; remove `local`");
    }
    let mut globals = survey.uses.iter().filter(|used| used.access == Access::SetAtTopLevel);
    match globals.find(|global| may_be_meant_as(&global.name, entry)) {
        Some(global) => missing(global.offset, &format!(", and defines `{}` instead", global.name)),
        None => missing(0, ""),
    }
}

/// Whether a name is a slip for the entry function's, or that of an operation or of another operation's function.
fn may_be_meant_as(name: &str, entry: &str) -> bool {
    Operation::ALL.iter().any(|operation| name == operation.function() || name == operation.name())
        || spelling::nearest(name, [entry]).is_some()
}

/// Checks a read of a name that the script does not define.
fn check_read(used: &NameUse) -> Option<Mistake> {
    let name = used.name.as_str();
    let mistake = |check, message| Some(Mistake { offset: used.offset, check, message });
    if dialect::provides(name) {
        return None;
    }
    if dialect::raises(name) {
        return mistake(Check::RefusedFunction, format!("Karmada v1.18 refuses `{name}`: calling it raises an error"));
    }
    let is_library_member = name.contains('.');
    if is_library_member || dialect::lacks(name) {
        // `table.unpack or unpack` is how a script runs on more than one Lua.
        if used.access == Access::ReadWithFallback {
            return None;
        }
        let hint = nearest_member(name).map(|member| format!("; did you mean {member}?")).unwrap_or_default();
        return mistake(Check::RefusedFunction, format!("Karmada v1.18 has no `{name}`{hint}"));
    }
    let cure = if name == "kube" { "add `local kube = require(\"kube\")`" } else { "declare it, or mend its spelling" };
    mistake(Check::UndefinedGlobal, format!("`{name}` is an undefined global, so it reads as nil; {cure}"))
}

/// For a name such as `string.lenn`, the member of that library that was probably meant.
fn nearest_member(name: &str) -> Option<&'static str> {
    let (library, member) = name.split_once('.')?;
    spelling::nearest(member, dialect::members(library)?.iter().copied())
}

fn check_require(used: &NameUse) -> Option<Mistake> {
    if dialect::members(&used.name).is_some() {
        return None;
    }
    let message = format!("Karmada has no module `{}`; it has only kube", used.name);
    Some(Mistake { offset: used.offset, check: Check::RefusedFunction, message })
}

/// Checks a write to a global. One that the top level sets is meant to be global, and starts afresh on every call.
fn check_write(used: &NameUse, set_at_top_level: &HashSet<&str>) -> Option<Mistake> {
    let name = used.name.as_str();
    let message = if dialect::provides(name) {
        format!("this replaces Lua's own `{name}`, which in Karmada other scripts share; use a local")
    } else if set_at_top_level.contains(name) || name == "_" {
        return None;
    } else {
        format!("`{name}` is set as a global, which in Karmada leaks into later calls; declare it with `local`")
    };
    Some(Mistake { offset: used.offset, check: Check::LeakedGlobal, message })
}
