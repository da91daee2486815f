//! Requests in Kubernetes' terms, and patterns that select them.

use std::{fmt, time::Instant};

use serde_json::Value;

use crate::object::Object;

/// What a request does, as RBAC names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are Kubernetes' own verbs")]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
}

/// A request that reached a [`Proxy`](super::Proxy).
#[derive(Clone, Debug)]
pub struct Request {
    /// Discovery is a `Get` with no resource.
    pub verb: Verb,
    /// The plural, such as `works`, without any subresource.
    pub resource: String,
    /// Such as `status`, or empty.
    pub subresource: String,
    /// Empty across namespaces, and for cluster-scoped objects.
    pub namespace: String,
    /// Empty for a collection.
    pub name: String,
    /// The path and query, as sent.
    pub uri: String,
    /// The bearer token, or empty.
    pub token: String,
    /// The JSON that was sent, or `Null`.
    pub body: Value,
    /// The status of the reply, once there is one.
    pub code: Option<u16>,
    /// When it arrived.
    pub at: Instant,
}

impl Request {
    pub(super) fn parse(head: &http::request::Parts, body: &[u8]) -> Self {
        let segments: Vec<_> = head.uri.path().split('/').skip(1).collect();
        let rest = match segments.as_slice() {
            ["api", _, rest @ ..] | ["apis", _, _, rest @ ..] => rest,
            _ => &[],
        };
        let is_namespaced = rest.len() > 2 && rest[0] == "namespaces";
        let namespace = if is_namespaced { rest[1] } else { "" };
        let mut rest = rest.iter().copied().skip(if is_namespaced { 2 } else { 0 });
        let resource = rest.next().unwrap_or_default();
        let name = rest.next().unwrap_or_default();
        let subresource = rest.next().unwrap_or_default();
        let uri = head.uri.path_and_query().map(ToString::to_string).unwrap_or_default();
        let verb = match head.method.as_str() {
            "POST" => Verb::Create,
            "PUT" => Verb::Update,
            "PATCH" => Verb::Patch,
            "DELETE" => Verb::Delete,
            _ if matches!(parameter(&uri, "watch").as_deref(), Some("true" | "1")) => Verb::Watch,
            _ if name.is_empty() && !resource.is_empty() => Verb::List,
            _ => Verb::Get,
        };
        let token = head.headers.get("authorization").and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        Self {
            verb,
            resource: resource.to_owned(),
            subresource: subresource.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            uri,
            token: token.unwrap_or_default().to_owned(),
            body: serde_json::from_slice(body).unwrap_or_default(),
            code: None,
            at: Instant::now(),
        }
    }

    /// Its URI without the query.
    pub(super) fn path(&self) -> &str {
        self.uri.split_once('?').map_or(&self.uri, |(path, _)| path)
    }

    /// A query parameter, decoded.
    pub fn parameter(&self, name: &str) -> Option<String> {
        parameter(&self.uri, name)
    }

    /// Whether it asks to store something. A dry run does not.
    pub fn is_write(&self) -> bool {
        !matches!(self.verb, Verb::Get | Verb::List | Verb::Watch) && self.parameter("dryRun").is_none()
    }
}

fn parameter(uri: &str, name: &str) -> Option<String> {
    let (_, query) = uri.split_once('?')?;
    form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} ({}) {}", self.verb, self.uri, self.code.unwrap_or_default(), self.body)
    }
}

/// The requests, each on a line of its own, for a failure's message.
pub(crate) fn listing(requests: &[Request]) -> String {
    requests.iter().flat_map(|request| ["\n  ".to_owned(), request.to_string()]).collect()
}

/// A pattern over requests, such as `Requests::writes().to("works").first(1)`.
#[must_use]
pub struct Requests {
    test: Box<dyn Fn(&Request) -> bool + Send + Sync>,
    pub(super) limit: usize,
}

impl Requests {
    /// Every request.
    pub fn all() -> Self {
        Self { test: Box::new(|_| true), limit: usize::MAX }
    }

    /// Attempts to store something, whether or not they succeed. Leases are left out, as a leader renews its own for
    /// ever; `Requests::all().to("leases")` has them.
    pub fn writes() -> Self {
        Self::all().matching(|request| request.is_write() && request.resource != "leases")
    }

    /// Those with one verb.
    pub fn verb(verb: Verb) -> Self {
        Self::all().matching(move |request| request.verb == verb)
    }

    /// Only those for a resource, such as `works`, or for its subresources.
    pub fn to(self, resource: &str) -> Self {
        let resource = resource.to_owned();
        self.matching(move |request| request.resource == resource)
    }

    /// Only those for one object, or for its subresources.
    pub fn about(self, object: &Object) -> Self {
        let path = object.path();
        self.matching(move |request| {
            request.uri.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
        })
    }

    /// Only those that pass `test`.
    pub fn matching(self, test: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        Self { test: Box::new(move |request| (self.test)(request) && test(request)), limit: self.limit }
    }

    /// Only the first `limit` of them.
    pub fn first(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub(super) fn matches(&self, request: &Request) -> bool {
        (self.test)(request)
    }
}
