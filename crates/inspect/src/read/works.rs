//! Reading Works.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use vitals_client::{self as client, Client, RawObject, Resource, Scope};
use vitals_controller::index::Cached;
use vitals_core::{
    Binding, Name, Version, Work,
    decide::{Object, ReadError},
};

use super::connection::Connection;

/// Up to this many bindings, their Works are asked for by label.
const MOST_SELECTED: usize = 50;

/// What one list of Works has brought.
#[derive(Default)]
pub(crate) struct ListedWorks {
    pub(crate) works: Vec<Work>,
    pub(crate) whole: WholeWorks,
}

/// A [`Work`] has only the names of its manifests. Those Works whose manifests a preview is likely to ask for are kept
/// here as they were listed, which spares a request for each.
#[derive(Default)]
pub(crate) struct WholeWorks(HashMap<Name, Cached>);

impl WholeWorks {
    /// One Work with its manifests. If it was not kept, the control plane is asked.
    pub(crate) async fn get(&self, control_plane: &Client, name: &Name) -> Result<Object, ReadError> {
        if let Some(work) = self.0.get(name).and_then(|kept| kept.parse(&Work::kind())) {
            return Ok(work);
        }
        match control_plane.find::<Value>(&Resource::known(Work::kind()).object_path(name)).await {
            Ok(Some(work)) => Ok(Object { version: Version::default(), value: work.into() }),
            Ok(None) => Err(ReadError::Gone),
            Err(_) => Err(ReadError::Failed),
        }
    }
}

/// Every Work, whether or not it has a binding.
pub(crate) async fn all(connection: &Connection<'_>) -> Result<ListedWorks, client::Error> {
    list(connection, &Scope::default(), |_| true).await
}

/// The Works that name one of these bindings as theirs.
pub(crate) async fn of_bindings(
    connection: &Connection<'_>,
    bindings: &[Binding],
) -> Result<ListedWorks, client::Error> {
    let scope = Scope { labels: selector(bindings).unwrap_or_default(), ..Scope::default() };
    let names: HashSet<&Name> = bindings.iter().map(|binding| &binding.name).collect();
    list(connection, &scope, |work| work.binding.as_ref().is_some_and(|name| names.contains(name))).await
}

async fn list(
    connection: &Connection<'_>,
    scope: &Scope,
    is_wanted: impl Fn(&Work) -> bool,
) -> Result<ListedWorks, client::Error> {
    let mut listed = ListedWorks::default();
    let keep = |work: Work, raw: &RawObject<'_>| {
        if !is_wanted(&work) {
            return;
        }
        if work.may_be_needed_whole() {
            listed.whole.0.insert(work.name.clone(), Cached::new(raw));
        }
        listed.works.push(work);
    };
    connection.list_parsed(Work::kind(), scope, Work::parse, keep).await?;
    Ok(listed)
}

/// A label selector for the Works of these bindings. There is none for many bindings, for bindings of both kinds, whose
/// labels differ, or for a binding with no permanent id.
fn selector(bindings: &[Binding]) -> Option<String> {
    if bindings.len() > MOST_SELECTED {
        return None;
    }
    let selectors: Vec<String> = bindings.iter().map(Binding::works_selector).collect::<Option<_>>()?;
    if let [only] = selectors.as_slice() {
        return Some(only.clone());
    }
    let (label, _) = selectors.first()?.split_once('=')?;
    let mut ids = Vec::new();
    for selector in &selectors {
        ids.push(selector.strip_prefix(label)?.strip_prefix('=')?);
    }
    Some(format!("{label} in ({})", ids.join(",")))
}
