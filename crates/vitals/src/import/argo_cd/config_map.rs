//! From the keys of `argocd-cm`, in whichever files they were found, to policies.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    glob,
    overrides::{self, Override},
    rule::health,
    settings::Setting,
};
use crate::import::{policies::Policies, skip::skip};

/// Imports the settings, of which there is one list for each file.
pub(super) fn import(files: Vec<Vec<Setting>>) -> Policies {
    let mut overrides = overrides::read(undisputed(files));
    // In Argo CD, `a.io/A` wins over `{a,b}.io/A`. Both give the target `a.io/A`, so the plain pattern takes it first.
    overrides.sort_by_key(|each| glob::has_alternatives(&each.pattern));
    let mut taken = BTreeSet::new();
    let mut policies = Policies::named("argo-cd-cm");
    for Override { pattern, place, lua, libraries } in overrides {
        let Some(lua) = lua.filter(|lua| !lua.is_empty()) else {
            skip(&place, "it has no health script");
            continue;
        };
        match glob::targets(&place, &pattern) {
            Ok(targets) if !targets.is_empty() && targets.iter().all(|target| taken.contains(target)) => {
                skip(&place, "other keys have a script for every kind that it matches");
            }
            Ok(mut targets) => {
                targets.retain(|target| !taken.contains(target));
                taken.extend(targets.iter().cloned());
                policies.add(&place, &targets, &health(&lua, libraries));
            }
            Err(reason) => skip(&place, reason),
        }
    }
    policies
}

/// The settings that no other file contradicts, in the order of their keys. Nothing says which file overrides which.
fn undisputed(files: Vec<Vec<Setting>>) -> Vec<Setting> {
    let mut by_key = BTreeMap::<String, Vec<Setting>>::new();
    for setting in files.into_iter().flat_map(last_of_each_key) {
        by_key.entry(setting.key.clone()).or_default().push(setting);
    }
    let mut agreed = Vec::new();
    for mut settings in by_key.into_values() {
        let all_agree = settings.array_windows().all(|[one, next]| one.value == next.value);
        if !all_agree {
            for setting in settings {
                skip(&setting.place, "another file gives this key another value; import the rendered argocd-cm");
            }
        } else if let Some(last) = settings.pop() {
            agreed.push(last);
        }
    }
    agreed
}

/// Within one file, a later setting patches an earlier one.
fn last_of_each_key(settings: Vec<Setting>) -> impl Iterator<Item = Setting> {
    let mut last = BTreeMap::<String, Setting>::new();
    for setting in settings {
        if let Some(earlier) = last.get(&setting.key)
            && earlier.value != setting.value
        {
            skip(&earlier.place, format!("{} replaces it", setting.place));
        }
        last.insert(setting.key.clone(), setting);
    }
    last.into_values()
}
