//! From kinds to URLs.

use std::fmt::Write;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroup;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use vitals_core::{Kind, Name};

use super::{Client, Error};

/// A kind as one server serves it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    pub kind: Kind,
    pub plural: String,
    pub namespaced: bool,
    pub has_status: bool,
}

/// Which objects of a kind to list or watch. Empty parts select everything.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub namespace: String,
    pub name: String,
    pub labels: String,
    /// A field selector, if no `name` is given.
    pub fields: String,
    /// Asks for each object's metadata alone.
    pub metadata_only: bool,
    /// The items in the first page, if they are known to be small.
    pub first_page: Option<usize>,
    /// A bound on the items in a page, below the usual one.
    pub longest_page: Option<usize>,
}

impl Scope {
    pub(super) fn fields(&self) -> Option<String> {
        if self.name.is_empty() {
            return Some(self.fields.clone()).filter(|fields| !fields.is_empty());
        }
        Some(format!("metadata.name={}", self.name))
    }
}

/// Names come from users' objects, so they are escaped.
fn segment(text: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    utf8_percent_encode(text, RESERVED)
}

fn root(kind: &Kind) -> String {
    match kind.group() {
        "" => format!("/api/{}", segment(kind.version())),
        group => format!("/apis/{}/{}", segment(group), segment(kind.version())),
    }
}

impl Resource {
    /// A resource that every control plane serves, under the plural of its kind's name.
    pub fn known(kind: Kind) -> Self {
        let name = kind.name().to_lowercase();
        Self {
            plural: name.strip_suffix("cy").map_or(format!("{name}s"), |stem| format!("{stem}cies")),
            kind,
            namespaced: true,
            has_status: true,
        }
    }

    /// The path of the objects in `namespace`, or of all objects if that is empty.
    pub fn collection_path(&self, namespace: &str) -> String {
        let mut path = root(&self.kind);
        if self.namespaced && !namespace.is_empty() {
            _ = write!(path, "/namespaces/{}", segment(namespace));
        }
        _ = write!(path, "/{}", segment(&self.plural));
        path
    }

    /// The path of the list of resources in its group and version.
    pub fn discovery_path(&self) -> String {
        root(&self.kind)
    }

    /// The path of their schemas.
    pub fn openapi_path(&self) -> String {
        format!("/openapi/v3{}", root(&self.kind))
    }

    pub fn object_path(&self, name: &Name) -> String {
        format!("{}/{}", self.collection_path(&name.namespace), segment(&name.name))
    }

    /// The path and query for `scope`, with `more` parameters; those with no value are left out.
    pub fn list_path(&self, scope: &Scope, more: &[(&str, &str)]) -> String {
        let fields = scope.fields().unwrap_or_default();
        let selectors = [("labelSelector", scope.labels.as_str()), ("fieldSelector", &fields)];
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(selectors.iter().chain(more).filter(|(_, value)| !value.is_empty()));
        format!("{}?{}", self.collection_path(&scope.namespace), query.finish())
    }

    /// The RBAC rule that allows `verbs` on this resource or on one of its subresources.
    pub fn rbac_rule(&self, subresource: &str, verbs: &str) -> String {
        format!("{{apiGroups: [{:?}], resources: [{}{subresource}], verbs: [{verbs}]}}", self.kind.group(), self.plural)
    }
}

/// As kubectl names it: `deployments.apps`, or `services` in the core group.
impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind.group() {
            "" => f.write_str(&self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

impl Client {
    /// Whether any version of the kind's group has a kind of that name.
    pub async fn serves_any_version(&self, kind: &Kind) -> Result<bool, Error> {
        let versions = match kind.group() {
            "" => vec!["v1".into()],
            group => {
                let group = self.find::<APIGroup>(&format!("/apis/{}", segment(group))).await?;
                group.unwrap_or_default().versions.into_iter().map(|version| version.group_version).collect()
            }
        };
        for version in versions {
            match self.discover(&Kind::new(&version, kind.name())).await {
                Err(Error::NoSuchKind(_)) => {}
                found => return found.map(|_| true),
            }
        }
        Ok(false)
    }

    /// Asks how a kind is served. Only its own group is asked: kube's `Discovery` fails if any one group does.
    pub async fn discover(&self, kind: &Kind) -> Result<Resource, Error> {
        #[derive(Deserialize)]
        struct Listing {
            resources: Option<Vec<Entry>>,
        }
        #[derive(Deserialize)]
        struct Entry {
            name: String,
            kind: String,
            namespaced: bool,
        }
        let entries = self.find::<Listing>(&root(kind)).await?.and_then(|list| list.resources).unwrap_or_default();
        let entry = entries.iter().find(|entry| entry.kind == kind.name() && !entry.name.contains('/'));
        let entry = entry.ok_or_else(|| Error::NoSuchKind(kind.clone()))?;
        let status = format!("{}/status", entry.name);
        Ok(Resource {
            kind: kind.clone(),
            plural: entry.name.clone(),
            namespaced: entry.namespaced,
            has_status: entries.iter().any(|entry| entry.name == status),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_change_the_path_or_the_query() {
        let pods = Resource::known(Kind::new("v1", "Pod"));
        assert_eq!(pods.object_path(&Name::new("a", "../b?c")), "/api/v1/namespaces/a/pods/..%2Fb%3Fc");
    }
}
