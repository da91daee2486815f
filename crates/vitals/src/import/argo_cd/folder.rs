//! A `resource_customizations` folder: `GROUP/KIND/health.lua`, with `_` for a wildcard.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Context;

use super::{
    overlap,
    rule::{health, outside_core},
};
use crate::{
    import::{
        policies::{Policies, Target},
        skip,
    },
    input,
};

pub(super) const ROOT: &str = "resource_customizations";
pub(super) const SCRIPT: &str = "health.lua";

/// Takes each script that it imports, or names as skipped, out of `unread`.
pub(super) fn import(path: &Path, unread: &mut BTreeSet<PathBuf>) -> anyhow::Result<Policies> {
    let mut policies = Policies::named("argo-cd-folder");
    let path = &Some(path.join(ROOT)).filter(|inside| inside.is_dir()).unwrap_or_else(|| path.to_owned());
    let mut folders = Vec::new();
    walk(path, names_so_far(path)?, &mut folders)?;
    if !folders.iter().any(|(_, folder)| folder.join(SCRIPT).is_file()) {
        return Ok(policies);
    }
    // Of the wildcards that match, Argo CD takes the first in this order.
    folders.sort_by_cached_key(|(names, _)| names.join("/"));
    let (mut targets, mut scripts) = (Vec::new(), Vec::new());
    for (names, folder) in folders {
        let (script, names) =
            (folder.join(SCRIPT), names.iter().map(|name| name.replace('_', "*")).collect::<Vec<_>>());
        unread.remove(&script);
        let place = script.display().to_string();
        let target = match names.as_slice() {
            [_, _] if !script.is_file() && holds_other_lua(&folder, unread) => {
                skip(&folder.display().to_string(), format!("it has no {SCRIPT}"));
                continue;
            }
            _ if !script.is_file() => continue,
            // A few kinds begin with a small letter, as in `acid.zalan.do/postgresql`.
            [group, kind] if group.contains('.') => Target::new(group, kind),
            [_, kind] | [kind] if !kind.starts_with(|c: char| c.is_ascii_uppercase() || c == '*') => {
                skip(&place, "it is not in a folder GROUP/KIND: a group has a dot, or its kind starts with a capital");
                continue;
            }
            [group, kind] => Target::new(group, kind),
            [kind] => Target::new("", kind),
            _ => {
                skip(&place, "it is not in a folder GROUP/KIND");
                continue;
            }
        };
        match input::text(&script) {
            Ok(lua) if lua.trim().is_empty() => skip(&place, "it is empty"),
            Ok(lua) => {
                targets.push(target);
                scripts.push((place, lua));
            }
            Err(error) => skip(&place, format!("{error:#}")),
        }
    }
    for ((place, lua), targets) in scripts.iter().zip(overlap::first_wins(&targets)) {
        match targets {
            Ok(targets) => {
                policies.add(place, &targets.into_iter().map(outside_core).collect::<Vec<_>>(), &health(lua, true));
            }
            Err(Target { group, kind }) => skip(place, format!("Argo CD never runs it: {group}/{kind} comes first")),
        }
    }
    Ok(policies)
}

/// Whether a folder has actions, or a script under another name. One with neither has nothing to leave out.
fn holds_other_lua(folder: &Path, files: &BTreeSet<PathBuf>) -> bool {
    let mut inside = files.range(folder.to_owned()..).take_while(|file| file.starts_with(folder));
    inside.any(|file| file.extension().is_some_and(|extension| extension == "lua") && !file.ends_with(SCRIPT))
}

/// The group, or the group and the kind, that `path` itself stands for, if it is only a part of the customizations.
fn names_so_far(path: &Path) -> anyhow::Result<Vec<String>> {
    let whole = path.canonicalize().with_context(|| format!("cannot list {}", path.display()))?;
    let names: Vec<_> = whole.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    let count = match names.iter().rev().take(3).position(|name| name == ROOT) {
        Some(count) => count,
        None if path.join(SCRIPT).is_file() => 2,
        None if inside(path)?.iter().any(|folder| folder.join(SCRIPT).is_file()) => {
            let has_groups = inside(path)?.iter().any(|folder| !folder.join(SCRIPT).is_file());
            usize::from(!has_groups && names.last().is_some_and(|name| name.contains('.') && !name.starts_with('.')))
        }
        None => 0,
    };
    Ok(names.iter().skip(names.len().saturating_sub(count)).cloned().collect())
}

/// Each folder down to a level below the kinds, with the names that lead to it.
fn walk(folder: &Path, names: Vec<String>, found: &mut Vec<(Vec<String>, PathBuf)>) -> anyhow::Result<()> {
    if names.len() < 3 {
        for inner in inside(folder)? {
            let name = inner.file_name().unwrap_or_default().to_string_lossy().into_owned();
            walk(&inner, [&names[..], &[name]].concat(), found)?;
        }
    }
    found.push((names, folder.to_owned()));
    Ok(())
}

/// The folders in a folder, but for hidden ones such as `.git`.
fn inside(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut entries = input::folder_entries(folder)?;
    entries
        .retain(|entry| entry.is_dir() && !entry.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    Ok(entries)
}
