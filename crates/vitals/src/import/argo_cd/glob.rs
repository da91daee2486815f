//! A key of `resource.customizations`, which is a pattern for `GROUP/KIND`, as a policy's targets.
//!
//! Targets have only `*` and `?`, so Argo CD's `{a,b}`, `[abc]`, `[a-c]` and `[!abc]` are written out.

use std::{mem, str::Chars};

use vitals_interpreter::Policy;

use super::rule::outside_core;
use crate::import::{policies::Target, skip::skip};

const LONGEST_KEY: usize = 4096;
const MOST_PATTERNS: usize = 4096;
/// The limit for a key with no slash, in which each wildcard may stand for the slash and so gives a target.
const MOST_WILDCARDS: usize = 8;
const WILDCARDS: [char; 2] = ['*', '?'];

/// Whether a key has syntax that is written out.
pub(super) fn has_alternatives(key: &str) -> bool {
    key.contains(['{', '[', '\\'])
}

/// The targets of a key, or the reason why it is left out. An alternative that no kind can match is named as skipped.
pub(super) fn targets(place: &str, key: &str) -> Result<Vec<Target>, String> {
    if key.len() > LONGEST_KEY {
        return Err(format!("the key is longer than {LONGEST_KEY} bytes"));
    }
    let mut targets = Vec::new();
    let mut unmatched = Vec::new();
    let mut pattern_count = 0;
    for alternative in without_braces(key)? {
        let patterns = without_classes(&alternative)?;
        pattern_count += patterns.len();
        check_count(pattern_count)?;
        let mut found = Vec::new();
        for pattern in patterns {
            found.extend(targets_of_pattern(&pattern)?);
        }
        // The mistake in a plain key is left for the policy to name.
        if has_alternatives(key) {
            found.retain(can_match);
        }
        if found.is_empty() {
            unmatched.push(alternative);
        }
        targets.append(&mut found);
    }
    // A key with no target at all is named as a whole, by the caller.
    if !targets.is_empty() {
        for alternative in unmatched {
            skip(place, format!("no kind can match its alternative {alternative:?}"));
        }
    }
    Ok(targets)
}

/// A pair of braces that has not been closed yet.
struct Braces {
    /// The patterns for the text before the opening brace.
    before: Vec<String>,
    /// The patterns for the alternatives up to the last comma.
    alternatives: Vec<String>,
}

/// One pattern for each choice in the braces. Classes and escapes stay as they are written.
fn without_braces(key: &str) -> Result<Vec<String>, String> {
    let mut open: Vec<Braces> = Vec::new();
    let mut patterns = vec![String::new()];
    let mut rest = key.chars();
    while let Some(c) = rest.next() {
        match (c, open.last_mut()) {
            ('{', _) => {
                let before = mem::replace(&mut patterns, vec![String::new()]);
                open.push(Braces { before, alternatives: Vec::new() });
            }
            (',', Some(braces)) => {
                braces.alternatives.append(&mut patterns);
                check_count(braces.alternatives.len())?;
                patterns.push(String::new());
            }
            ('}', Some(braces)) => {
                braces.alternatives.append(&mut patterns);
                patterns = every_join(&braces.before, &braces.alternatives)?;
                open.pop();
            }
            ('[', _) => append(&mut patterns, &format!("[{}]", inside_class(&mut rest)?)),
            ('\\', _) => {
                let escaped = rest.next().ok_or("the key ends in a \\")?;
                append(&mut patterns, &format!("\\{escaped}"));
            }
            _ => append(&mut patterns, &c.to_string()),
        }
    }
    if open.is_empty() { Ok(patterns) } else { Err("the key has a { with no }".to_owned()) }
}

/// One pattern for each choice in the classes, with no escapes and no `**`.
fn without_classes(pattern: &str) -> Result<Vec<String>, String> {
    let mut patterns = vec![String::new()];
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        match c {
            '[' => {
                let members = class_members(inside_class(&mut rest)?)?;
                patterns = every_join(&patterns, &members)?;
            }
            '\\' => {
                let escaped = rest.next();
                patterns = every_join(&patterns, &characters(|c| Some(c) == escaped)?)?;
            }
            '*' if rest.as_str().starts_with('*') => {}
            _ => append(&mut patterns, &c.to_string()),
        }
    }
    Ok(patterns)
}

fn append(patterns: &mut [String], text: &str) {
    for pattern in patterns {
        pattern.push_str(text);
    }
}

/// Takes the text of a class, and its `]`, from the text after its `[`.
fn inside_class<'a>(rest: &mut Chars<'a>) -> Result<&'a str, String> {
    let (inside, after) = rest.as_str().split_once(']').ok_or("the key has a [ with no ]")?;
    *rest = after.chars();
    Ok(inside)
}

/// The characters that a class stands for. It is either one range or a list.
fn class_members(inside: &str) -> Result<Vec<String>, String> {
    let is_negated = inside.starts_with('!');
    let members: Vec<char> = inside.strip_prefix('!').unwrap_or(inside).chars().collect();
    let is_wanted = |is_listed: bool| if is_negated { !is_listed } else { is_listed };
    match members[..] {
        [low, '-', high] if low <= high => characters(|c| is_wanted((low..=high).contains(&c))),
        [] | [_, '-', ..] => Err(format!("Argo CD cannot read [{inside}]; write one range, or a list of characters")),
        _ => characters(|c| is_wanted(members.contains(&c))),
    }
}

/// The wanted ones among the characters that `GROUP/KIND` can hold.
fn characters(is_wanted: impl Fn(char) -> bool) -> Result<Vec<String>, String> {
    let all = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['-', '.', '/']);
    let wanted: Vec<_> = all.filter(|c| is_wanted(*c)).map(String::from).collect();
    if wanted.is_empty() {
        Err("the key asks for a character that no group or kind has".to_owned())
    } else {
        Ok(wanted)
    }
}

/// Each of the starts, followed by each of the ends.
fn every_join(starts: &[String], ends: &[String]) -> Result<Vec<String>, String> {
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
fn targets_of_pattern(pattern: &str) -> Result<Vec<Target>, String> {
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
            // Besides the slash, the `*` may stand for the end of the group and the start of the kind.
            targets.push(Target::new(&format!("{before}*"), &format!("*{after}")));
        } else if !before.is_empty() {
            targets.push(outside_core(Target::new(before, after)));
        }
    }
    let may_be_core_kind = pattern.starts_with(|c: char| c.is_uppercase() || c == '?');
    if may_be_core_kind {
        targets.push(Target::new("", pattern));
    }
    targets.retain(can_match);
    Ok(targets)
}

fn can_match(target: &Target) -> bool {
    Policy::is_valid_target(&target.group, &target.kind)
}
