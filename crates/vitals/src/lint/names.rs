//! Checks on the globals and library functions that a script uses.

use std::collections::HashSet;

use vitals_core::Operation;

use super::{
    dialect,
    finding::Check,
    survey::{How, Survey, Use},
};
use crate::spelling;

/// A byte of the script, and what is wrong there.
type Mistake = (usize, Check, String);

pub(super) fn check(survey: &Survey, operation: Operation) -> Vec<Mistake> {
    let named = |how| survey.uses.iter().filter(move |used| used.how == how).map(|used| used.name.as_str());
    let declared: HashSet<_> = named(How::Declared).collect();
    let defined: HashSet<_> = named(How::Assigned).chain(named(How::Declared)).collect();
    let mut leaked = HashSet::new();
    let mut mistakes = Vec::new();
    if !defined.contains(operation.function()) {
        mistakes.push(missing_entry(survey, operation));
    }
    for Use { name, offset, how } in &survey.uses {
        let mistake = match how {
            How::Read | How::Tried if defined.contains(name.as_str()) || dialect::provides(name) => None,
            How::Read | How::Tried => unknown(name, *how),
            How::Required => (dialect::members(name).is_none())
                .then(|| (Check::RefusedFunction, format!("Karmada has no module `{name}`; it has only kube"))),
            How::Declared | How::Assigned | How::Updated => {
                leak(name, declared.contains(name.as_str())).filter(|_| leaked.insert(name))
            }
        };
        mistakes.extend(mistake.map(|(check, message)| (*offset, check, message)));
    }
    mistakes
}

fn missing_entry(survey: &Survey, operation: Operation) -> Mistake {
    let (key, entry) = (operation.key(), operation.function());
    let local = survey.top_locals.iter().find(|(name, _)| name == entry);
    let near = survey.uses.iter().find(|Use { name, how, .. }| {
        let is_another_entry = Operation::ALL.iter().any(|other| [other.function(), other.name()].contains(&&**name));
        *how == How::Declared && (is_another_entry || spelling::nearest(name, [entry]).is_some())
    });
    let (offset, cure) = match (local, near) {
        (Some((_, offset)), _) => (*offset, "; remove `local`".to_owned()),
        (None, Some(near)) => (near.offset, format!(", and defines `{}` instead", near.name)),
        (None, None) => (0, String::new()),
    };
    (offset, Check::MissingFunction, format!("the {key} script must define the global function `{entry}`{cure}"))
}

/// What is wrong with reading a name that neither the script nor Karmada gives a working value.
fn unknown(name: &str, how: How) -> Option<(Check, String)> {
    if dialect::raises(name) {
        return Some((Check::RefusedFunction, format!("Karmada v1.18 refuses `{name}`: calling it raises an error")));
    }
    let member = name.split_once('.');
    if member.is_some() || dialect::lacks(name) {
        let meant =
            member.and_then(|(module, member)| spelling::nearest(member, dialect::members(module)?.iter().copied()));
        let hint = meant.map(|member| format!("; did you mean {member}?")).unwrap_or_default();
        return (how == How::Read).then(|| (Check::RefusedFunction, format!("Karmada v1.18 has no `{name}`{hint}")));
    }
    let cure = if name == "kube" { "add `local kube = require(\"kube\")`" } else { "declare it, or mend its spelling" };
    Some((Check::UndefinedGlobal, format!("`{name}` is an undefined global, so it reads as nil; {cure}")))
}

/// What is wrong with setting a global. One that the top level sets is meant, and starts afresh on every call.
fn leak(name: &str, is_declared: bool) -> Option<(Check, String)> {
    let message = if dialect::provides(name) {
        format!("this replaces Lua's own `{name}`, which in Karmada other scripts share; use a local")
    } else if is_declared || name == "_" {
        return None;
    } else {
        format!("`{name}` is set as a global, which in Karmada leaks into later calls; declare it with `local`")
    };
    Some((Check::LeakedGlobal, message))
}
