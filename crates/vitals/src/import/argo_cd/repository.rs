//! A folder, in which scripts and manifests may lie among files of any other sort.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::{
    config_map,
    folder::{self, ROOT, SCRIPT},
    settings::{self, Setting, UNRENDERED},
};
use crate::{
    import::{policies::Policies, skip::skip},
    input,
};

/// The extensions of files that may speak of a check, and cannot set one in `argocd-cm`.
const NEVER_SETTINGS: [&str; 2] = ["lua", "md"];
const ARGO_CD_MODULE: &str = "github.com/argoproj/argo-cd";

pub(super) fn import(path: &Path) -> anyhow::Result<Policies> {
    // The manifests in a checkout of Argo CD itself are examples and tests.
    let is_checkout = path.join(ROOT).is_dir() && is_argo_cd_module(path);
    let searched = if is_checkout { path.join(ROOT) } else { path.to_owned() };
    let mut unread = BTreeSet::new();
    collect_files(&searched, &mut unread)?;
    let mut policies = folder::import(path, &mut unread)?;
    let mut settings = Vec::new();
    for file in unread {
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
    let Some(major_version) = module.trim().strip_prefix(ARGO_CD_MODULE) else { return false };
    major_version.is_empty() || major_version.starts_with("/v")
}

/// Whether Helm has yet to render a file. It may pass for YAML, if each `{{` is inside a script.
pub(super) fn is_helm_template(file: &Path) -> bool {
    let Ok(file) = file.canonicalize() else { return false };
    let is_in_chart =
        file.ancestors().any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file());
    is_in_chart && input::text(&file).is_ok_and(|text| text.contains("{{"))
}

/// The settings in a file. One that is no YAML is an error only if it mentions a check.
fn settings_in(file: &Path) -> anyhow::Result<Vec<Setting>> {
    if !input::is_manifest(file) {
        ensure!(!may_set_a_check_in_another_language(file), UNRENDERED);
        return Ok(Vec::new());
    }
    let name = input::name(file);
    let text = input::text(file)?;
    if settings::mentions_a_check(&text) {
        ensure!(!is_helm_template(file), UNRENDERED);
        let documents = input::parse(&name, &text).context(UNRENDERED)?;
        return Ok(settings::find(&documents));
    }
    if settings::may_nest_the_key(&text) {
        let documents = input::parse(&name, &text).unwrap_or_default();
        return Ok(settings::find(&documents));
    }
    Ok(Vec::new())
}

/// Whether a file such as Terraform's or Jsonnet's mentions a check.
fn may_set_a_check_in_another_language(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    if !file.is_file() || NEVER_SETTINGS.iter().any(|never| extension.eq_ignore_ascii_case(never)) {
        return false;
    }
    input::text(file).is_ok_and(|text| settings::mentions_a_check(&text))
}

/// Adds the files under a folder, but for Git's own and the objects that scripts are tested on.
fn collect_files(folder: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    for path in input::folder_entries(folder)? {
        let is_test_data = path.ends_with("testdata") && folder.join(SCRIPT).is_file();
        if !path.is_dir() {
            files.insert(path);
        } else if path.is_symlink() {
            skip(&input::name(&path), "it is a link, which is not searched for manifests; import the folder itself");
        } else if !(path.ends_with(".git") || is_test_data) {
            collect_files(&path, files)?;
        }
    }
    Ok(())
}
