//! Asking a server how it serves a kind. Only the kind's own group is asked, since kube's `Discovery` fails if any one
//! group does.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroup;
use serde::Deserialize;
use vitals_core::Kind;

use crate::{
    error::Error,
    reader::Reader,
    resource::{Resource, group_path, group_version_path},
};

#[derive(Deserialize)]
struct ApiResourceList {
    resources: Option<Vec<ApiResource>>,
}

#[derive(Deserialize)]
struct ApiResource {
    /// The plural, such as `pods`, or a subresource, such as `pods/status`.
    name: String,
    kind: String,
    namespaced: bool,
}

impl ApiResource {
    fn is_subresource(&self) -> bool {
        self.name.contains('/')
    }
}

pub(crate) async fn discover(reader: Reader<'_>, kind: &Kind) -> Result<Resource, Error> {
    let list: Option<ApiResourceList> = reader.find(&group_version_path(kind)).await?;
    let served = list.and_then(|list| list.resources).unwrap_or_default();
    let Some(found) = served.iter().find(|resource| resource.kind == kind.name() && !resource.is_subresource()) else {
        return Err(Error::NoSuchKind(kind.clone()));
    };
    let status_subresource = format!("{}/status", found.name);
    Ok(Resource {
        kind: kind.clone(),
        plural: found.name.clone(),
        namespaced: found.namespaced,
        has_status: served.iter().any(|resource| resource.name == status_subresource),
    })
}

pub(crate) async fn serves_any_version(reader: Reader<'_>, kind: &Kind) -> Result<bool, Error> {
    for api_version in api_versions(reader, kind.group()).await? {
        match discover(reader, &Kind::new(&api_version, kind.name())).await {
            Ok(_) => return Ok(true),
            Err(Error::NoSuchKind(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(false)
}

/// The `apiVersion`s that the server has in a group, such as `apps/v1`.
async fn api_versions(reader: Reader<'_>, group: &str) -> Result<Vec<String>, Error> {
    if group.is_empty() {
        return Ok(vec!["v1".into()]);
    }
    let group: APIGroup = reader.find(&group_path(group)).await?.unwrap_or_default();
    Ok(group.versions.into_iter().map(|version| version.group_version).collect())
}
