//! A `resource_customizations` folder: `GROUP/KIND/health.lua`, with `_` for a wildcard.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};

use super::{
    overlap::{self, Reach},
    rule::{Libraries, health, outside_core},
};
use crate::{
    import::{
        policies::{Policies, Target},
        skip::skip,
    },
    input,
};

pub(super) const ROOT: &str = "resource_customizations";
pub(super) const SCRIPT: &str = "health.lua";
/// How far below the root a kind's folder is: `GROUP/KIND`.
const KIND_DEPTH: usize = 2;

/// A folder at or below the root.
struct Folder {
    path: PathBuf,
    /// The names that lead to it from the root.
    names: Vec<String>,
}

/// The script of a kind's folder.
struct FolderScript {
    place: String,
    target: Target,
    lua: String,
}

/// Imports the scripts at or below `path`. Each one that is imported, or named as skipped, is taken out of `unread`.
pub(super) fn import(path: &Path, unread: &mut BTreeSet<PathBuf>) -> anyhow::Result<Policies> {
    let mut policies = Policies::named("argo-cd-folder");
    let folders = folders_in_order(path)?;
    if !folders.iter().any(|folder| has_script(&folder.path)) {
        return Ok(policies);
    }
    let scripts = read_scripts(&folders, unread);
    let targets: Vec<_> = scripts.iter().map(|script| script.target.clone()).collect();
    for (script, reach) in scripts.iter().zip(overlap::first_wins(&targets)) {
        match reach {
            Reach::Targets(targets) => {
                let targets: Vec<_> = targets.into_iter().map(outside_core).collect();
                policies.add(&script.place, &targets, &health(&script.lua, Libraries::Open));
            }
            Reach::HiddenBy(Target { group, kind }) => {
                skip(&script.place, format!("Argo CD never runs it: {group}/{kind} comes first"));
            }
        }
    }
    Ok(policies)
}

/// The folders at or below `path`, in the order in which Argo CD tries wildcards.
fn folders_in_order(path: &Path) -> anyhow::Result<Vec<Folder>> {
    let path = if path.join(ROOT).is_dir() { path.join(ROOT) } else { path.to_owned() };
    let names = names_from_root(&path)?;
    let mut folders = Vec::new();
    collect_folders(Folder { path, names }, &mut folders)?;
    folders.sort_by_cached_key(|folder| folder.names.join("/"));
    Ok(folders)
}

/// Goes one level below the kinds, so that a script that lies too deep is named as skipped.
fn collect_folders(folder: Folder, found: &mut Vec<Folder>) -> anyhow::Result<()> {
    if folder.names.len() <= KIND_DEPTH {
        for path in visible_subfolders(&folder.path)? {
            let mut names = folder.names.clone();
            names.push(last_name(&path));
            collect_folders(Folder { path, names }, found)?;
        }
    }
    found.push(folder);
    Ok(())
}

/// The names that lead from the root to the folder that the user gave, which may be that of one group or one kind.
fn names_from_root(path: &Path) -> anyhow::Result<Vec<String>> {
    let absolute = path.canonicalize().with_context(|| format!("cannot list {}", path.display()))?;
    let mut names: Vec<_> = absolute.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    let depth = match names.iter().rev().take(KIND_DEPTH + 1).position(|name| name == ROOT) {
        Some(depth) => depth,
        // The root has another name, so only what the folder holds can tell.
        None if has_script(path) => KIND_DEPTH,
        None if looks_like_a_group(&last_name(&absolute), &visible_subfolders(path)?) => 1,
        None => 0,
    };
    Ok(names.split_off(names.len().saturating_sub(depth)))
}

/// Whether a folder is named as an API group is, and holds nothing but kinds.
fn looks_like_a_group(name: &str, subfolders: &[PathBuf]) -> bool {
    let holds_only_kinds = !subfolders.is_empty() && subfolders.iter().all(|folder| has_script(folder));
    holds_only_kinds && name.contains('.') && !name.starts_with('.')
}

fn read_scripts(folders: &[Folder], unread: &mut BTreeSet<PathBuf>) -> Vec<FolderScript> {
    let mut scripts = Vec::new();
    for folder in folders {
        let file = folder.path.join(SCRIPT);
        unread.remove(&file);
        if file.is_file() {
            match read_script(&file, &folder.names) {
                Ok(script) => scripts.push(script),
                Err(reason) => skip(&file.display().to_string(), format!("{reason:#}")),
            }
        } else if folder.names.len() == KIND_DEPTH && holds_other_lua(&folder.path, unread) {
            skip(&folder.path.display().to_string(), format!("it has no {SCRIPT}"));
        }
    }
    scripts
}

/// The error is the reason why the script is left out.
fn read_script(file: &Path, folder_names: &[String]) -> anyhow::Result<FolderScript> {
    let target = target(folder_names)?;
    let lua = input::text(file)?;
    ensure!(!lua.trim().is_empty(), "it is empty");
    Ok(FolderScript { place: file.display().to_string(), target, lua })
}

fn target(folder_names: &[String]) -> anyhow::Result<Target> {
    let patterns: Vec<_> = folder_names.iter().map(|name| name.replace('_', "*")).collect();
    let target = match patterns.as_slice() {
        [group, kind] => Target::new(group, kind),
        [kind] => Target::new("", kind),
        _ => bail!("it is not in a folder GROUP/KIND"),
    };
    // Either sign is enough, since a few kinds begin with a small letter, as in `acid.zalan.do/postgresql`.
    ensure!(
        target.group.contains('.') || target.kind.starts_with(|c: char| c.is_ascii_uppercase() || c == '*'),
        "it is not in a folder GROUP/KIND: a group has a dot, or its kind starts with a capital"
    );
    Ok(target)
}

fn has_script(folder: &Path) -> bool {
    folder.join(SCRIPT).is_file()
}

/// Whether a folder has actions, or a script under another name. One with neither has nothing to leave out.
fn holds_other_lua(folder: &Path, files: &BTreeSet<PathBuf>) -> bool {
    let mut inside = files.range(folder.to_owned()..).take_while(|file| file.starts_with(folder));
    inside.any(|file| file.extension().is_some_and(|extension| extension == "lua") && !file.ends_with(SCRIPT))
}

/// The folders in a folder, but for hidden ones such as `.git`.
fn visible_subfolders(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut entries = input::folder_entries(folder)?;
    entries.retain(|entry| entry.is_dir() && !last_name(entry).starts_with('.'));
    Ok(entries)
}

fn last_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
