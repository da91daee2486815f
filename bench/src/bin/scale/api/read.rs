//! Lists and watches.

use std::{fmt::Write, ops::Bound, sync::Arc, time::Duration};

use futures::stream;
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use super::{
    request::{Refusal, Request},
    state::{Api, Body},
};
use crate::generator::{Change, Dependent, Form, Identity, Key, Keys, PARTIAL, Role, State, Table, parse};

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
    labels: Vec<Requirement>,
}

/// A label that must have one of some values.
struct Requirement {
    key: String,
    values: Vec<String>,
}

/// Parses a label selector, which is either terms of equality or a single `key in (a,b)`.
fn requirements(selector: &str) -> Result<Vec<Requirement>, Refusal> {
    if let Some((key, set)) = selector.split_once(" in (") {
        let values = set.strip_suffix(')').ok_or(Refusal::Unsupported)?;
        if key.contains(',') || values.contains(')') {
            return Err(Refusal::Unsupported);
        }
        return Ok(vec![Requirement { key: key.into(), values: values.split(',').map(String::from).collect() }]);
    }
    let mut requirements = Vec::new();
    for term in terms(selector) {
        let (key, value) = term?;
        requirements.push(Requirement { key: key.into(), values: vec![value.into()] });
    }
    Ok(requirements)
}

/// The keys to look at for one page.
struct Position {
    keys: Keys,
    /// The version at which to see them, which for a first page is the newest.
    version: Option<u64>,
}

/// The terms of a selector. Only equality is implemented.
fn terms(selector: &str) -> impl Iterator<Item = Result<(&str, &str), Refusal>> {
    let terms = selector.split(',').filter(|term| !term.is_empty());
    terms.map(|term| term.split_once('=').filter(|(key, _)| !key.ends_with('!')).ok_or(Refusal::Unsupported))
}

impl Selection {
    fn new(api: &Arc<Api>, table: &Arc<Table>, request: &Request<'_>, usual: Form) -> Result<Self, Refusal> {
        let mut namespace = request.namespace.to_owned();
        let mut name = String::new();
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
        let selects_all = table.resource.role == Role::Member && selector == MANAGED;
        let labels = if selects_all { Vec::new() } else { requirements(&selector)? };
        Ok(Self { api: api.clone(), table: table.clone(), form: request.form(usual), namespace, name, labels })
    }

    fn admits(&self, key: &Key, state: &State) -> bool {
        let named = || {
            let Identity { namespace, name } = self.api.generator.identity(&self.table, key);
            (self.namespace.is_empty() || self.namespace == namespace) && (self.name.is_empty() || self.name == name)
        };
        let labelled = || {
            let object = parse(Some(&self.api.generator.text(&self.table, key, state, Form::Metadata)));
            let labels = &object["metadata"]["labels"];
            self.labels.iter().all(|wanted| wanted.values.iter().any(|value| labels[&wanted.key] == *value))
        };
        (self.namespace.is_empty() && self.name.is_empty() || named()) && (self.labels.is_empty() || labelled())
    }

    /// Where the page that `token` asks for lies.
    fn position(&self, token: &str) -> Result<Position, Refusal> {
        let key = |namespace, name| self.api.generator.key(&self.table, namespace, name);
        let around = self.api.generator.keys_around(&self.table, &self.namespace);
        if let [version, namespace, name] = token.split('/').collect::<Vec<_>>()[..] {
            let version = version.parse().map_err(|_| Refusal::Unsupported)?;
            let (_, end) = around;
            Ok(Position { keys: (Bound::Excluded(key(namespace, name)), end), version: Some(version) })
        } else if self.name.is_empty() || self.namespace.is_empty() && self.table.resource.namespaced {
            Ok(Position { keys: around, version: None })
        } else {
            let only = Bound::Included(key(&self.namespace, &self.name));
            Ok(Position { keys: (only.clone(), only), version: None })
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

pub(super) fn list(api: &Arc<Api>, table: &Arc<Table>, request: &Request<'_>) -> Result<Body, Refusal> {
    let selection = Selection::new(api, table, request, Form::Item)?;
    let limit = request.parameter("limit").parse().ok().filter(|limit| *limit > 0).unwrap_or(usize::MAX - 1);
    let position = selection.position(&request.parameter("continue"))?;
    // One item more than the limit shows whether another page follows.
    let (mut items, version) =
        table.page(position.keys, position.version, limit + 1, |key, state| selection.admits(key, state))?;
    let mut token = String::new();
    if items.len() > limit {
        items.pop();
        let (last_key, _) = &items[limit - 1];
        let last = api.generator.identity(table, last_key);
        token = format!("{version}/{}/{}", last.namespace, last.name);
    }
    if api.is_throttled(table) && selection.form != Form::Metadata {
        for (key, _) in &items {
            let name = api.generator.identity(table, key).name;
            *api.tally.lock().slow_reads.entry(name).or_default() += 1;
        }
    }
    let metadata = format!(r#"{{"continue":"{token}","resourceVersion":"{version}"}}"#);
    let opening = format!(r#"{{{},"metadata":{metadata},"items":["#, selection.types("List"));
    Ok(api.streamed(stream::iter(in_chunks(opening, selection, items))))
}

/// The text of a list that begins with `opening`. Each chunk is rendered when it is asked for.
fn in_chunks(opening: String, selection: Selection, items: Vec<(Key, State)>) -> impl Iterator<Item = String> {
    // This is `None` once the last chunk has been given.
    let mut next_chunk = Some(opening);
    let mut items = items.into_iter().enumerate();
    std::iter::from_fn(move || {
        let mut out = next_chunk.take()?;
        out.reserve(CHUNK + CHUNK / 4);
        for (index, (key, state)) in items.by_ref() {
            if index > 0 {
                out.push(',');
            }
            selection.render(&mut out, &key, &state);
            if out.len() > CHUNK {
                next_chunk = Some(String::new());
                return Some(out);
            }
        }
        Some(out + "]}")
    })
}

pub(super) fn watch(api: &Arc<Api>, table: &Arc<Table>, request: &Request<'_>) -> Result<Body, Refusal> {
    let version = request.parameter("resourceVersion").parse().ok().filter(|version| *version > 0);
    let seconds = request.parameter("timeoutSeconds").parse().unwrap_or(LONGEST_WATCH).min(LONGEST_WATCH);
    let watch = Watch {
        selection: Selection::new(api, table, request, Form::Whole)?,
        changed: table.subscribe(),
        version: version.ok_or(Refusal::Unsupported)?,
        bookmarks: request.parameter("allowWatchBookmarks") == "true",
        next_bookmark: Instant::now() + BOOKMARKS,
        end: Some(Instant::now() + Duration::from_secs(seconds)),
    };
    Ok(api.streamed(stream::unfold(watch, |mut watch| async { Some((watch.next().await?, watch)) })))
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
                return Some(format!("{{\"type\":\"ERROR\",\"object\":{}}}\n", Refusal::Expired.status()));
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
            let now = Instant::now();
            let due = self.next_bookmark.min(end);
            if now >= due {
                self.next_bookmark = now + BOOKMARKS;
                if now >= end {
                    self.end = None;
                }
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
