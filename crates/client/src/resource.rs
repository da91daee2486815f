//! The paths at which a server serves a kind's objects.

use std::fmt::{self, Display};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use vitals_core::{Kind, Name};

/// A kind as one server serves it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// The kind, with its group and version.
    pub kind: Kind,
    /// The name in paths and in RBAC rules, such as `deployments`.
    pub plural: String,
    /// Whether its objects are in namespaces.
    pub namespaced: bool,
    /// Whether it has the status subresource.
    pub has_status: bool,
}

/// Which objects of a kind to list or watch, and in what form. The default is all of them, whole.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The one namespace to look in. Empty stands for all.
    pub namespace: String,
    /// The name of the one object that is wanted. Empty stands for any.
    pub name: String,
    /// A label selector.
    pub labels: String,
    /// A field selector. It is ignored if there is a `name`.
    pub fields: String,
    /// Asks for each object's metadata alone.
    pub metadata_only: bool,
    /// The number of items in the first page of a list, for items that are known to be small. A watch ignores this.
    pub first_page: Option<usize>,
    /// The most items in each later page, in place of the usual 500. It must be at least 1.
    pub longest_page: Option<usize>,
}

impl Scope {
    /// The field selector to send, which is empty if there is none.
    pub(crate) fn field_selector(&self) -> String {
        if self.name.is_empty() { self.fields.clone() } else { format!("metadata.name={}", self.name) }
    }
}

impl Resource {
    /// The resource of a kind that every control plane serves, without asking the server.
    ///
    /// The plural is made from the kind's name. The resource is taken to be namespaced, which does no harm to a
    /// cluster-scoped one, since an empty namespace is left out of every path.
    pub fn known(kind: Kind) -> Self {
        let singular = kind.name().to_lowercase();
        let plural = match singular.strip_suffix("cy") {
            Some(stem) => format!("{stem}cies"),
            None => format!("{singular}s"),
        };
        Self { kind, plural, namespaced: true, has_status: true }
    }

    /// The path of the objects in `namespace`, or of all objects if that is empty.
    pub fn collection_path(&self, namespace: &str) -> String {
        let root = group_version_path(&self.kind);
        let plural = escaped(&self.plural);
        if self.namespaced && !namespace.is_empty() {
            format!("{root}/namespaces/{}/{plural}", escaped(namespace))
        } else {
            format!("{root}/{plural}")
        }
    }

    /// The path of one object.
    pub fn object_path(&self, name: &Name) -> String {
        format!("{}/{}", self.collection_path(&name.namespace), escaped(&name.name))
    }

    /// The path and query that list the objects in `scope`, with `more` parameters. Empty parameters are left out.
    pub fn list_path(&self, scope: &Scope, more: &[(&str, &str)]) -> String {
        let field_selector = scope.field_selector();
        let selectors = [("labelSelector", scope.labels.as_str()), ("fieldSelector", &field_selector)];
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in selectors.iter().chain(more) {
            if !value.is_empty() {
                query.append_pair(name, value);
            }
        }
        format!("{}?{}", self.collection_path(&scope.namespace), query.finish())
    }

    /// The path of the list of resources in its group and version.
    pub fn discovery_path(&self) -> String {
        group_version_path(&self.kind)
    }

    /// The path of the schemas of its group and version.
    pub fn openapi_path(&self) -> String {
        format!("/openapi/v3{}", group_version_path(&self.kind))
    }

    /// The subresource through which its status is written, for the end of a path or for [`Self::rbac_rule`]. It is
    /// empty for a kind that has none, whose status is written through the main resource.
    pub fn status_subresource(&self) -> &'static str {
        if self.has_status { "/status" } else { "" }
    }

    /// The RBAC rule that allows `verbs`, such as `get, list`, as YAML for a message. `subresource` is empty for the
    /// resource itself, and otherwise begins with a slash.
    pub fn rbac_rule(&self, subresource: &str, verbs: &str) -> String {
        format!("{{apiGroups: [{:?}], resources: [{}{subresource}], verbs: [{verbs}]}}", self.kind.group(), self.plural)
    }
}

/// A resource prints as kubectl names it: `deployments.apps`, or `services` in the core group.
impl Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.group() {
            "" => f.write_str(&self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

/// The path of a group other than the core group.
pub(crate) fn group_path(group: &str) -> String {
    format!("/apis/{}", escaped(group))
}

pub(crate) fn group_version_path(kind: &Kind) -> String {
    let version = escaped(kind.version());
    match kind.group() {
        "" => format!("/api/{version}"),
        group => format!("{}/{version}", group_path(group)),
    }
}

/// One segment of a path. Names come from users' objects, so they must not be able to add segments or a query.
fn escaped(segment: &str) -> impl Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    utf8_percent_encode(segment, RESERVED)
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
