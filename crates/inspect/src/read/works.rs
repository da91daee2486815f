//! Reading Works.

use std::collections::{BTreeMap, HashMap, HashSet};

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
    let mut listed = ListedWorks::default();
    list(connection, &Scope::default(), |_| true, &mut listed).await?;
    Ok(listed)
}

/// The Works that name one of these bindings as theirs.
pub(crate) async fn of_bindings(
    connection: &Connection<'_>,
    bindings: &[Binding],
) -> Result<ListedWorks, client::Error> {
    let names: HashSet<&Name> = bindings.iter().map(|binding| &binding.name).collect();
    let is_wanted = |work: &Work| work.binding.as_ref().is_some_and(|name| names.contains(name));
    let mut listed = ListedWorks::default();
    for labels in selectors(bindings).unwrap_or_else(|| vec![String::new()]) {
        list(connection, &Scope { labels, ..Scope::default() }, is_wanted, &mut listed).await?;
    }
    Ok(listed)
}

async fn list(
    connection: &Connection<'_>,
    scope: &Scope,
    is_wanted: impl Fn(&Work) -> bool,
    listed: &mut ListedWorks,
) -> Result<(), client::Error> {
    let keep = |work: Work, raw: &RawObject<'_>| {
        if !is_wanted(&work) {
            return;
        }
        if work.may_be_needed_whole() {
            listed.whole.0.insert(work.name.clone(), Cached::new(raw));
        }
        listed.works.push(work);
    };
    connection.list_parsed(Work::kind(), scope, Work::parse, keep).await
}

/// The label selectors for the Works of these bindings: one for each kind of binding, since their labels differ. There
/// are none for many bindings, or if a binding has no permanent id.
fn selectors(bindings: &[Binding]) -> Option<Vec<String>> {
    if bindings.len() > MOST_SELECTED {
        return None;
    }
    let of_each: Vec<String> = bindings.iter().map(Binding::works_selector).collect::<Option<_>>()?;
    let mut ids_by_label = BTreeMap::<&str, Vec<&str>>::new();
    for selector in &of_each {
        let (label, id) = selector.split_once('=')?;
        ids_by_label.entry(label).or_default().push(id);
    }
    let selector = |(label, ids): (&str, Vec<&str>)| match ids[..] {
        [only] => format!("{label}={only}"),
        _ => format!("{label} in ({})", ids.join(",")),
    };
    Some(ids_by_label.into_iter().map(selector).collect())
}
