//! A key of `resource.customizations`, which is a pattern for `GROUP/KIND`, as a policy's targets.
//!
//! Targets have only `*` and `?`, so Argo CD's `{a,b}`, `[abc]`, `[a-c]` and `[!abc]` are written out.

use std::{mem, str::Chars};

use vitals_interpreter::Policy;

use super::rule::outside_core;
use crate::import::policies::Target;

const LONGEST_KEY: usize = 4096;
const MOST_PATTERNS: usize = 4096;
/// In a key with no slash, where each of them may stand for it.
const MOST_WILDCARDS: usize = 8;
const WILDCARDS: [char; 2] = ['*', '?'];

/// Whether a key has syntax that is written out.
pub(super) fn has_alternatives(key: &str) -> bool {
    key.contains(['{', '[', '\\'])
}

pub(super) fn targets(key: &str) -> Result<Vec<Target>, String> {
    if key.len() > LONGEST_KEY {
        return Err(format!("the key is longer than {LONGEST_KEY} bytes"));
    }
    let mut targets = Vec::new();
    for pattern in written_out(key)? {
        targets.extend(split(&pattern)?);
    }
    // The mistake in a plain key is left for the policy to name.
    if has_alternatives(key) {
        targets.retain(can_match);
    }
    Ok(targets)
}

/// A pair of braces that has not been closed yet.
struct Braces {
    /// The patterns for the text before it.
    before: Vec<String>,
    /// Those for its alternatives up to the last comma.
    alternatives: Vec<String>,
}

fn written_out(key: &str) -> Result<Vec<String>, String> {
    let mut open: Vec<Braces> = Vec::new();
    let mut patterns = vec![String::new()];
    let mut rest = key.chars();
    while let Some(c) = rest.next() {
        if c == '{' {
            open.push(Braces { before: mem::replace(&mut patterns, vec![String::new()]), alternatives: Vec::new() });
        } else if let Some(braces) = open.last_mut().filter(|_| c == ',') {
            braces.alternatives.append(&mut patterns);
            check_count(braces.alternatives.len())?;
            patterns.push(String::new());
        } else if let Some(mut braces) = open.pop_if(|_| c == '}') {
            braces.alternatives.append(&mut patterns);
            patterns = joined(&braces.before, &braces.alternatives)?;
        } else if c == '[' {
            patterns = joined(&patterns, &class(&mut rest)?)?;
        } else if c == '\\' {
            let escaped = rest.next();
            patterns = joined(&patterns, &characters(|c| Some(c) == escaped))?;
        } else {
            for pattern in patterns.iter_mut().filter(|pattern| !(c == '*' && pattern.ends_with('*'))) {
                pattern.push(c);
            }
        }
    }
    if open.is_empty() { Ok(patterns) } else { Err("the key has a { with no }".to_owned()) }
}

/// The characters that a class stands for, given the text after its `[`. It is either one range or a list.
fn class(rest: &mut Chars<'_>) -> Result<Vec<String>, String> {
    let (inside, after) = rest.as_str().split_once(']').ok_or("the key has a [ with no ]")?;
    *rest = after.chars();
    let is_negated = inside.starts_with('!');
    let members: Vec<char> = inside.chars().skip(usize::from(is_negated)).collect();
    match members[..] {
        [low, '-', high] if low <= high => Ok(characters(|c| (low..=high).contains(&c) != is_negated)),
        [] | [_, '-', ..] => Err(format!("Argo CD cannot read [{inside}]; write one range, or a list of characters")),
        _ => Ok(characters(|c| members.contains(&c) != is_negated)),
    }
}

/// The wanted ones among the characters that `GROUP/KIND` can hold.
fn characters(is_wanted: impl Fn(char) -> bool) -> Vec<String> {
    let all = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['-', '.', '/']);
    all.filter(|c| is_wanted(*c)).map(String::from).collect()
}

fn joined(starts: &[String], ends: &[String]) -> Result<Vec<String>, String> {
    check_count(starts.len() * ends.len())?;
    Ok(starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect())
}

fn check_count(patterns: usize) -> Result<(), String> {
    if patterns > MOST_PATTERNS {
        return Err(format!("the key stands for more than {MOST_PATTERNS} patterns; use * or ? for some"));
    }
    Ok(())
}

/// A pattern with no slash is a kind of the core group, unless one of its wildcards stands for the slash.
fn split(pattern: &str) -> Result<Vec<Target>, String> {
    if let Some((group, kind)) = pattern.split_once('/') {
        return Ok(vec![outside_core(Target::new(group, kind))]);
    }
    match pattern.matches(WILDCARDS).count() {
        0 => return Ok(vec![Target::new("", pattern)]),
        1..=MOST_WILDCARDS => {}
        _ => return Err(format!("the key has no / and more than {MOST_WILDCARDS} wildcards")),
    }
    let mut targets = Vec::new();
    for (at, wildcard) in pattern.match_indices(WILDCARDS) {
        let before = &pattern[..at];
        let after = &pattern[at + 1..];
        if wildcard == "*" {
            targets.push(Target::new(&format!("{before}*"), &format!("*{after}")));
        } else if !before.is_empty() {
            targets.push(outside_core(Target::new(before, after)));
        }
    }
    if pattern.starts_with(|c: char| c.is_uppercase() || c == '?') {
        targets.push(Target::new("", pattern));
    }
    targets.retain(can_match);
    Ok(targets)
}

fn can_match(target: &Target) -> bool {
    Policy::is_valid_target(&target.group, &target.kind)
}
