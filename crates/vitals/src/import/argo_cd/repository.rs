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

/// The extensions of files that may speak of a check, and cannot set one in `argocd-cm`.
const NEVER_SETTINGS: [&str; 2] = ["lua", "md"];
const ARGO_CD_MODULE: &str = "github.com/argoproj/argo-cd";

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    // The manifests in a checkout of Argo CD itself are examples and tests.
    let is_checkout = path.join(ROOT).is_dir() && is_argo_cd_module(path);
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
            Ok(found) => settings.push(found),
            Err(error) => skip(&name, format!("{error:#}")),
        }
    }
    policies.objects.extend(config_map::import(settings).objects);
    Ok(policies)
}

fn is_argo_cd_module(folder: &Path) -> bool {
    let text = input::text(&folder.join("go.mod")).unwrap_or_default();
    let module = text.lines().find_map(|line| line.strip_prefix("module ")).unwrap_or_default();
    module.trim().strip_prefix(ARGO_CD_MODULE).is_some_and(|version| version.is_empty() || version.starts_with("/v"))
}

/// Whether Helm has yet to render a file. It may pass for YAML, if each `{{` is inside a script.
pub(super) fn is_helm_template(file: &Path) -> bool {
    let Ok(file) = file.canonicalize() else { return false };
    let is_in_chart =
        file.ancestors().any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file());
    is_in_chart && input::text(&file).is_ok_and(|text| text.contains("{{"))
}

/// A file that is no YAML is an error only if it mentions a check.
fn settings_in(file: &Path) -> anyhow::Result<Vec<Setting>> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if !input::is_manifest(file) {
        let may_hold_settings = file.is_file() && !NEVER_SETTINGS.contains(&extension.as_str());
        if may_hold_settings && input::text(file).is_ok_and(|text| settings::mentions_a_check(&text)) {
            anyhow::bail!(UNRENDERED);
        }
        return Ok(Vec::new());
    }
    let name = input::name(file);
    let text = input::text(file)?;
    if settings::mentions_a_check(&text) {
        anyhow::ensure!(!is_helm_template(file), UNRENDERED);
        return Ok(settings::find(&input::parse(&name, &text).context(UNRENDERED)?));
    }
    if settings::may_nest_the_key(&text) {
        return Ok(settings::find(&input::parse(&name, &text).unwrap_or_default()));
    }
    Ok(Vec::new())
}

/// The files under a folder, but for Git's own and the objects that scripts are tested on.
fn list(folder: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    let cannot_list = || format!("cannot list {}", folder.display());
    for entry in fs::read_dir(folder).with_context(cannot_list)? {
        let path = entry.with_context(cannot_list)?.path();
        let is_test_data = path.ends_with("testdata") && folder.join(SCRIPT).is_file();
        if !path.is_dir() {
            files.insert(path);
        } else if path.is_symlink() {
            skip(&input::name(&path), "it is a link, which is not searched for manifests; import the folder itself");
        } else if !(path.ends_with(".git") || is_test_data) {
            list(&path, files)?;
        }
    }
    Ok(())
}
