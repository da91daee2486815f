//! Lists and watches.

use std::{fmt::Write, ops::Bound, sync::Arc, time::Duration};

use futures::stream;
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use super::{Api, Body, Refusal, Request};
use crate::generator::{Change, Dependent, Form, Key, Keys, PARTIAL, Role, State, Table, parse};

/// A list is rendered as it is sent, in chunks of about this size.
const CHUNK: usize = 64 << 10;
const EVENTS_PER_CHUNK: usize = 16;
const BOOKMARKS: Duration = Duration::from_mins(1);
const LONGEST_WATCH: u64 = 1800;
/// Every member object has this label.
const MANAGED: &str = "karmada.io/managed=true";

/// The objects that a request selects, and the form in which it wants them. Empty parts select everything.
struct Selection {
    api: Arc<Api>,
    table: Arc<Table>,
    form: Form,
    namespace: String,
    name: String,
    labels: Vec<(String, String)>,
}

/// The terms of a selector. Only equality is implemented.
fn terms(selector: &str) -> impl Iterator<Item = Result<(&str, &str), Refusal>> {
    let terms = selector.split(',').filter(|term| !term.is_empty());
    terms.map(|term| term.split_once('=').filter(|(key, _)| !key.ends_with('!')).ok_or(Refusal::Unsupported))
}

impl Selection {
    fn new(api: &Arc<Api>, table: &Arc<Table>, request: &Request<'_>, usual: Form) -> Result<Self, Refusal> {
        let (mut namespace, mut name, mut labels) = (request.namespace.to_owned(), String::new(), Vec::new());
        for term in terms(&request.parameter("fieldSelector")) {
            match term? {
                ("metadata.name", value) => value.clone_into(&mut name),
                ("metadata.namespace", value) => value.clone_into(&mut namespace),
                // Members have no other Events.
                ("type", "Warning") if table.resource.role == Role::Dependent(Dependent::Event) => {}
                _ => return Err(Refusal::Unsupported),
            }
        }
        let selector = request.parameter("labelSelector");
        if table.resource.role != Role::Member || selector != MANAGED {
            for term in terms(&selector) {
                labels.push(term.map(|(key, value)| (key.to_owned(), value.to_owned()))?);
            }
        }
        Ok(Self { api: api.clone(), table: table.clone(), form: request.form(usual), namespace, name, labels })
    }

    fn admits(&self, key: &Key, state: &State) -> bool {
        let named = || {
            let (namespace, name) = self.api.generator.identity(&self.table, key);
            (self.namespace.is_empty() || self.namespace == namespace) && (self.name.is_empty() || self.name == name)
        };
        let labelled = || {
            let object = parse(Some(&self.api.text(&self.table, key, state, Form::Metadata)));
            self.labels.iter().all(|(key, value)| object["metadata"]["labels"][key] == *value)
        };
        (self.namespace.is_empty() && self.name.is_empty() || named()) && (self.labels.is_empty() || labelled())
    }

    /// The keys to look at, and the version to see them at, for the page that `token` asks for.
    fn position(&self, token: &str) -> Result<(Keys, Option<u64>), Refusal> {
        let key = |namespace, name| self.api.generator.key(&self.table, namespace, name);
        let around = self.api.generator.keys_around(&self.table, &self.namespace);
        if let [version, namespace, name] = token.split('/').collect::<Vec<_>>()[..] {
            let version = version.parse().map_err(|_| Refusal::Unsupported)?;
            Ok(((Bound::Excluded(key(namespace, name)), around.1), Some(version)))
        } else if self.name.is_empty() || self.namespace.is_empty() && self.table.resource.namespaced {
            Ok((around, None))
        } else {
            let only = Bound::Included(key(&self.namespace, &self.name));
            Ok(((only.clone(), only), None))
        }
    }

    fn render(&self, out: &mut String, key: &Key, state: &State) {
        self.api.generator.render(out, &self.table, key, state, self.form);
    }

    /// The `apiVersion` and `kind` of an item, with `suffix` after the kind.
    fn types(&self, suffix: &str) -> String {
        let resource = &self.table.resource;
        match self.form {
            Form::Metadata => format!(r#"{}{suffix}""#, PARTIAL.trim_end_matches('"')),
            _ => format!(r#""apiVersion":"{}","kind":"{}{suffix}""#, resource.api_version, resource.kind),
        }
    }
}

impl Api {
    pub(super) fn list(self: &Arc<Self>, table: &Arc<Table>, request: &Request<'_>) -> Result<Body, Refusal> {
        let selection = Selection::new(self, table, request, Form::Item)?;
        let limit = request.parameter("limit").parse().ok().filter(|limit| *limit > 0).unwrap_or(usize::MAX - 1);
        let (range, at) = selection.position(&request.parameter("continue"))?;
        let (mut items, version) = table.page(range, at, limit + 1, |key, state| selection.admits(key, state))?;
        let mut token = String::new();
        if items.len() > limit {
            items.pop();
            let (namespace, name) = self.generator.identity(table, &items[limit - 1].0);
            token = format!("{version}/{namespace}/{name}");
        }
        if self.is_throttled(table) && selection.form != Form::Metadata {
            for (key, _) in &items {
                let (_, name) = self.generator.identity(table, key);
                *self.tally.lock().slow_reads.entry(name).or_default() += 1;
            }
        }
        let metadata = format!(r#"{{"continue":"{token}","resourceVersion":"{version}"}}"#);
        let mut opening = Some(format!(r#"{{{},"metadata":{metadata},"items":["#, selection.types("List")));
        let mut items = items.into_iter().enumerate();
        Ok(self.streamed(stream::iter(std::iter::from_fn(move || {
            let mut out = opening.take()?;
            out.reserve(CHUNK + CHUNK / 4);
            for (index, (key, state)) in items.by_ref() {
                out.push_str(if index > 0 { "," } else { "" });
                selection.render(&mut out, &key, &state);
                if out.len() > CHUNK {
                    opening = Some(String::new());
                    return Some(out);
                }
            }
            Some(out + "]}")
        }))))
    }

    pub(super) fn watch(self: &Arc<Self>, table: &Arc<Table>, request: &Request<'_>) -> Result<Body, Refusal> {
        let version = request.parameter("resourceVersion").parse().ok().filter(|version| *version > 0);
        let seconds = request.parameter("timeoutSeconds").parse().unwrap_or(LONGEST_WATCH).min(LONGEST_WATCH);
        let watch = Watch {
            selection: Selection::new(self, table, request, Form::Whole)?,
            changed: table.subscribe(),
            version: version.ok_or(Refusal::Unsupported)?,
            bookmarks: request.parameter("allowWatchBookmarks") == "true",
            next_bookmark: Instant::now() + BOOKMARKS,
            end: Some(Instant::now() + Duration::from_secs(seconds)),
        };
        Ok(self.streamed(stream::unfold(watch, |mut watch| async { Some((watch.next().await?, watch)) })))
    }
}

struct Watch {
    selection: Selection,
    changed: watch::Receiver<()>,
    version: u64,
    bookmarks: bool,
    next_bookmark: Instant,
    /// `None` once the last event is sent.
    end: Option<Instant>,
}

impl Watch {
    async fn next(&mut self) -> Option<String> {
        let mut out = String::new();
        while out.is_empty() {
            let end = self.end?;
            let Ok((changes, version)) = self.selection.table.since(self.version, EVENTS_PER_CHUNK) else {
                self.end = None;
                return Some(format!("{{\"type\":\"ERROR\",\"object\":{}}}\n", Refusal::Expired.status().1));
            };
            self.version = version;
            out.reserve(changes.len() * (8 << 10));
            for Change { key, before, after } in &changes {
                if self.selection.admits(key, after) {
                    out.extend([r#"{"type":""#, if before.is_some() { "MODIFIED" } else { "ADDED" }, r#"","object":"#]);
                    self.selection.render(&mut out, key, after);
                    out.push_str("}\n");
                }
            }
            let (now, due) = (Instant::now(), self.next_bookmark.min(end));
            if now >= due {
                (self.next_bookmark, self.end) = (now + BOOKMARKS, (now < end).then_some(end));
                if self.bookmarks {
                    let metadata = format!(r#""metadata":{{"resourceVersion":"{}"}}"#, self.version);
                    _ = writeln!(out, r#"{{"type":"BOOKMARK","object":{{{},{metadata}}}}}"#, self.selection.types(""));
                }
            } else if changes.is_empty() {
                _ = timeout_at(due, self.changed.changed()).await;
            }
        }
        Some(out)
    }
}
