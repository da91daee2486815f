//! From what a user calls a kind to the resources that it may mean, as kubectl reads it.

use std::{collections::HashSet, time::Duration};

use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;
use vitals_client::{Client, Resource};
use vitals_controller::Error;
use vitals_core::{Kind, Reference};

use super::connection::Connection;

const GROUPS_AT_ONCE: usize = 32;
/// An aggregated API that is down may keep a request waiting, and must not hold up the kinds of other groups.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ApiResourceList {
    group_version: String,
    resources: Vec<ApiResource>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ApiResource {
    /// The plural, such as `pods`, or a subresource, such as `pods/status`.
    name: String,
    singular_name: String,
    short_names: Vec<String>,
    kind: String,
    namespaced: bool,
    verbs: Vec<String>,
}

/// A resource, with all that the server says of it.
struct Discovered {
    resource: Resource,
    listed: ApiResource,
}

impl Discovered {
    fn new(api_version: &str, listed: ApiResource) -> Self {
        let known = Resource::known(Kind::new(api_version, &listed.kind));
        Self { resource: Resource { plural: listed.name.clone(), namespaced: listed.namespaced, ..known }, listed }
    }

    fn has_name(&self, word: &str) -> bool {
        let names = [&self.listed.name, &self.listed.singular_name, &self.listed.kind];
        names.iter().any(|name| !name.is_empty() && name.eq_ignore_ascii_case(word))
    }

    fn has_short_name(&self, word: &str) -> bool {
        self.listed.short_names.iter().any(|name| name == word)
    }

    /// Karmada sees only what it can watch, which leaves out such views as metrics.
    fn can_be_watched(&self) -> bool {
        self.listed.verbs.iter().any(|verb| verb == "watch")
    }
}

/// Whether Karmada would give an object of this kind a binding. It sends namespaces to every member without one.
pub fn is_propagated(kind: &Kind) -> bool {
    match kind.group() {
        "" => !matches!(kind.name(), "Namespace" | "Event"),
        "vitals.dev" | "events.k8s.io" => false,
        group => !group.ends_with(".karmada.io"),
    }
}

/// Whether two kinds differ at most in their version.
pub(crate) fn is_same_at_any_version(one: &Kind, other: &Kind) -> bool {
    one.group() == other.group() && one.name() == other.name()
}

/// Whether two references are to one object, at any version of its kind.
pub(crate) fn is_same_template(one: &Reference, other: &Reference) -> bool {
    one.name == other.name && is_same_at_any_version(&one.kind, &other.kind)
}

/// The resources that `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP` may mean, the likeliest first. There is at least
/// one. `NAME` is a kind, a plural, a singular or a short name, in any case.
pub(crate) async fn resolve(connection: &Connection<'_>, spelling: &str) -> Result<Vec<Resource>, Error> {
    Ok(resources_spelt(connection, spelling).await?.resources)
}

/// As [`resolve`], for a search of all that the name may mean. A group that does not answer is a warning.
pub(crate) async fn resources_to_search(
    connection: &Connection<'_>,
    spelling: &str,
) -> Result<TemplateResources, Error> {
    let found = resources_spelt(connection, spelling).await?;
    warn_of_unanswered(connection, &found.unanswered);
    Ok(found)
}

async fn resources_spelt(connection: &Connection<'_>, spelling: &str) -> Result<TemplateResources, Error> {
    let lowercase = spelling.to_lowercase();
    let (word, qualifier) = lowercase.split_once('.').unwrap_or((&lowercase, ""));
    let Discovery { resources: mut candidates, unanswered } = discover(connection, qualifier).await?;
    if candidates.iter().any(|candidate| candidate.has_name(word)) {
        candidates.retain(|candidate| candidate.has_name(word));
    } else {
        candidates.retain(|candidate| candidate.has_short_name(word));
    }
    if candidates.is_empty() {
        let server = connection.client.address();
        let mut message = format!("{server} has no resource type {spelling:?}");
        if !unanswered.is_empty() {
            message = format!("{message}, unless it is in {}, whose discovery fails", unanswered.join(" or "));
        }
        return Err(Error::new(format!("{message}; `kubectl api-resources` lists those that it has")));
    }
    let resources = candidates.into_iter().map(|candidate| candidate.resource).collect();
    Ok(TemplateResources { resources, unanswered })
}

/// The resources in which to look for templates.
pub(crate) struct TemplateResources {
    pub(crate) resources: Vec<Resource>,
    /// Each `apiVersion` whose resources are not known.
    pub(crate) unanswered: Vec<String>,
}

/// All that can be propagated. A group that does not answer is a warning, since that of metrics often does not.
pub(crate) async fn template_resources(connection: &Connection<'_>) -> Result<TemplateResources, Error> {
    let Discovery { mut resources, unanswered } = discover(connection, "").await?;
    warn_of_unanswered(connection, &unanswered);
    resources.retain(|each| is_propagated(&each.resource.kind) && each.can_be_watched());
    Ok(TemplateResources { resources: resources.into_iter().map(|each| each.resource).collect(), unanswered })
}

fn warn_of_unanswered(connection: &Connection<'_>, api_versions: &[String]) {
    for api_version in api_versions {
        connection.warn(&format!("the kinds of {api_version} are not searched, since its discovery fails"));
    }
}

#[derive(Default)]
struct Discovery {
    /// Each is at the first version that has it.
    resources: Vec<Discovered>,
    /// Each `apiVersion` that has failed, or has not answered in time.
    unanswered: Vec<String>,
}

/// The resources of the groups and versions that `qualifier` stands for.
async fn discover(connection: &Connection<'_>, qualifier: &str) -> Result<Discovery, Error> {
    let mut api_versions = api_versions(connection).await?;
    api_versions.retain(|api_version| is_meant_by(qualifier, api_version));
    let reads = api_versions.iter().map(|api_version| resource_list(&connection.client, api_version));
    let lists: Vec<Option<ApiResourceList>> = stream::iter(reads).buffered(GROUPS_AT_ONCE).collect().await;

    let mut found = Discovery::default();
    let mut known = HashSet::new();
    for (api_version, list) in api_versions.into_iter().zip(lists) {
        let Some(list) = list else {
            found.unanswered.push(api_version);
            continue;
        };
        for listed in list.resources {
            let is_subresource = listed.name.contains('/');
            let discovered = Discovered::new(&list.group_version, listed);
            if !is_subresource && known.insert(discovered.resource.to_string()) {
                found.resources.push(discovered);
            }
        }
    }
    Ok(found)
}

/// Every `apiVersion` that the server has, in its order of preference.
async fn api_versions(connection: &Connection<'_>) -> Result<Vec<String>, Error> {
    let list = connection.client.find::<Value>("/apis").await.map_err(|error| connection.read_error(&error))?;
    let list = list.unwrap_or_default();
    let mut api_versions = vec!["v1".to_owned()];
    for group in list["groups"].as_array().into_iter().flatten() {
        let versions = group["versions"].as_array().into_iter().flatten();
        api_versions.extend(versions.filter_map(|version| version["groupVersion"].as_str()).map(str::to_owned));
    }
    Ok(api_versions)
}

/// `None` if the group fails or does not answer.
async fn resource_list(client: &Client, api_version: &str) -> Option<ApiResourceList> {
    let path = Resource::known(Kind::new(api_version, "")).discovery_path();
    match timeout(PATIENCE, client.find(&path)).await {
        Ok(Ok(list)) => list,
        _ => None,
    }
}

/// Whether `qualifier` is the start of the group, or is `VERSION.GROUP`.
fn is_meant_by(qualifier: &str, api_version: &str) -> bool {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let (wanted_version, wanted_group) = qualifier.split_once('.').unwrap_or((qualifier, ""));
    group.starts_with(qualifier) || (wanted_version == version && wanted_group == group)
}
