//! From a path on the command line to the files that it stands for.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;

const MANIFEST_EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// What becomes of the folders inside a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subfolders {
    Skipped,
    Searched,
}

impl Subfolders {
    /// The choice that the flag `-R` makes.
    pub(crate) fn searched_if(recursive: bool) -> Self {
        if recursive { Self::Searched } else { Self::Skipped }
    }
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call a path.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Whether a file is named as YAML or JSON.
pub(crate) fn is_manifest(file: &Path) -> bool {
    let Some(extension) = file.extension() else { return false };
    MANIFEST_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The path itself, or the YAML and JSON files of a folder in name order. Links to folders are not followed.
pub(crate) fn files(path: &Path, subfolders: Subfolders) -> anyhow::Result<Vec<PathBuf>> {
    if is_stdin(path) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in folder_entries(path)? {
        if entry.is_dir() {
            if subfolders == Subfolders::Searched && !entry.is_symlink() {
                found.extend(files(&entry, subfolders)?);
            }
        } else if is_manifest(&entry) {
            found.push(entry);
        }
    }
    Ok(found)
}

/// Everything in a folder, in name order.
pub(crate) fn folder_entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let cannot_list = || format!("cannot list {}", folder.display());
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(cannot_list)? {
        paths.push(entry.with_context(cannot_list)?.path());
    }
    paths.sort();
    Ok(paths)
}
