//! A folder, in which scripts and manifests may lie among files of any other sort.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;

use super::{
    config_map,
    folder::{self, ROOT, SCRIPT},
    settings::{self, Setting, UNRENDERED},
};
use crate::{
    import::{policies::Policies, skip},
    input,
};

const MANIFESTS: [&str; 3] = ["json", "yaml", "yml"];
/// The extensions of files from which other tools make manifests.
const TEMPLATES: [&str; 10] = ["cue", "gotmpl", "hcl", "j2", "jsonnet", "libsonnet", "tf", "tftpl", "tmpl", "tpl"];

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    // The manifests in a checkout of Argo CD itself are examples and tests.
    let is_checkout = path.join(ROOT).is_dir() && path.join("go.mod").is_file();
    let mut files = BTreeSet::new();
    list(&if is_checkout { path.join(ROOT) } else { path.to_owned() }, &mut files)?;
    let mut policies = folder::import(path, &mut files)?;
    let mut settings = Vec::new();
    for file in files {
        let name = input::name(&file);
        if file.ends_with(SCRIPT) {
            skip(&name, "it is not in a folder GROUP/KIND here; import the folder that holds the groups");
            continue;
        }
        match settings_in(&file) {
            Ok(found) => settings.extend(found),
            Err(error) => skip(&name, format!("{error:#}")),
        }
    }
    policies.objects.extend(config_map::import(settings).objects);
    Ok(policies)
}

/// Only a file that mentions a check is parsed, since a chart's templates are no YAML.
fn settings_in(file: &Path) -> anyhow::Result<Vec<Setting>> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_template = TEMPLATES.contains(&extension.as_str());
    if !is_template && !MANIFESTS.contains(&extension.as_str()) {
        return Ok(Vec::new());
    }
    let text = input::text(file)?;
    if !settings::mentions_a_check(&text) {
        return Ok(Vec::new());
    }
    anyhow::ensure!(!is_template, UNRENDERED);
    Ok(settings::find(&input::parse(&input::name(file), &text).context(UNRENDERED)?))
}

/// The files under a folder, but for Git's own and the objects that scripts are tested on. Links to folders are not followed.
fn list(folder: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    let cannot_list = || format!("cannot list {}", folder.display());
    for entry in fs::read_dir(folder).with_context(cannot_list)? {
        let path = entry.with_context(cannot_list)?.path();
        let is_test_data = path.ends_with("testdata") && folder.join(SCRIPT).is_file();
        if !path.is_dir() {
            files.insert(path);
        } else if !(path.is_symlink() || path.ends_with(".git") || is_test_data) {
            list(&path, files)?;
        }
    }
    Ok(())
}
