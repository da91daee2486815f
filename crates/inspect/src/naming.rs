//! From what a user calls a kind to the resources that it may mean, as kubectl reads it.

use std::{collections::HashSet, time::Duration};

use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use vitals_core::Kind;

use super::{Session, unreadable};
use vitals_client::Resource;
use vitals_controller::Error;

const GROUPS_AT_ONCE: usize = 32;
/// An aggregated API that is down may keep a request waiting, and must not hold up the kinds of other groups.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Listing {
    group_version: String,
    resources: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Entry {
    name: String,
    singular_name: String,
    short_names: Vec<String>,
    kind: String,
    namespaced: bool,
    verbs: Vec<String>,
}

/// Whether Karmada would give an object of this kind a binding. It sends namespaces to every member without one.
pub fn is_propagated(kind: &Kind) -> bool {
    let own = kind.group().ends_with(".karmada.io") || matches!(kind.group(), "vitals.dev" | "events.k8s.io");
    !(own || (kind.group().is_empty() && matches!(kind.name(), "Namespace" | "Event")))
}

impl Session<'_> {
    /// The resources that `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP` may mean, the likeliest first. There is one at
    /// least. `NAME` is a kind, a plural, a singular or a short name, in any case.
    pub(super) async fn resolve(&self, spelling: &str) -> Result<Vec<Resource>, Error> {
        let lower = spelling.to_lowercase();
        let (word, qualifier) = lower.split_once('.').unwrap_or((&lower, ""));
        let (mut by_name, mut by_short_name) = (Vec::new(), Vec::new());
        for (resource, entry) in self.resources(qualifier).await? {
            let names = [&entry.name, &entry.singular_name, &entry.kind];
            if names.iter().any(|name| !name.is_empty() && name.eq_ignore_ascii_case(word)) {
                by_name.push(resource);
            } else if entry.short_names.iter().any(|name| name == word) {
                by_short_name.push(resource);
            }
        }
        let found = if by_name.is_empty() { by_short_name } else { by_name };
        if found.is_empty() {
            let server = self.client.address();
            return Err(Error::new(format!(
                "{server} has no resource type {spelling:?}; `kubectl api-resources` lists those that it has"
            )));
        }
        Ok(found)
    }

    /// The namespaced resources that can be listed and propagated.
    pub(super) async fn template_resources(&self) -> Result<Vec<Resource>, Error> {
        let fits = |(resource, entry): &(Resource, Entry)| {
            resource.namespaced && is_propagated(&resource.kind) && entry.verbs.iter().any(|verb| verb == "list")
        };
        Ok(self.resources("").await?.into_iter().filter(fits).map(|(resource, _)| resource).collect())
    }

    /// The resources of the groups and versions that `qualifier` stands for, each at the first version that has it.
    async fn resources(&self, qualifier: &str) -> Result<Vec<(Resource, Entry)>, Error> {
        let groups = self.client.find::<Value>("/apis").await.map_err(|error| unreadable(&self.client, &error))?;
        let groups = groups.unwrap_or_default();
        let groups = groups["groups"].as_array().into_iter().flatten();
        let versions = groups.flat_map(|group| group["versions"].as_array().into_iter().flatten());
        let versions = ["v1"].into_iter().chain(versions.filter_map(|version| version["groupVersion"].as_str()));

        let list = async |api_version: &str| {
            let path = Resource::known(Kind::new(api_version, "")).discovery_path();
            tokio::time::timeout(PATIENCE, self.client.find::<Listing>(&path)).await.ok()?.ok()?
        };
        let mut listings = stream::iter(versions.filter(|api_version| qualifies(qualifier, api_version)))
            .map(list)
            .buffered(GROUPS_AT_ONCE);
        let (mut found, mut known) = (Vec::new(), HashSet::new());
        while let Some(listing) = listings.next().await {
            let Listing { group_version, resources } = listing.unwrap_or_default();
            for entry in resources.into_iter().filter(|entry| !entry.name.contains('/')) {
                let resource = Resource::known(Kind::new(&group_version, &entry.kind));
                let resource = Resource { plural: entry.name.clone(), namespaced: entry.namespaced, ..resource };
                found.extend(known.insert(resource.to_string()).then_some((resource, entry)));
            }
        }
        Ok(found)
    }
}

/// Whether `qualifier` is the start of the group, or is `VERSION.GROUP`.
fn qualifies(qualifier: &str, api_version: &str) -> bool {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    group.starts_with(qualifier) || qualifier.split_once('.').unwrap_or((qualifier, "")) == (version, group)
}
