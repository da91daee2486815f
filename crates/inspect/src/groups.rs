//! Bindings, each with its Works.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_client::{self as client, RawObject, Resource, Scope};
use vitals_controller::{Error, index::Cached};
use vitals_core::{
    Binding, BindingScope, Kind, Name, Reference, Version, Work,
    decide::{Object, ReadError},
};

use super::{Session, unreadable};

/// Up to this many bindings, their Works are asked for by label.
const MOST_SELECTED: usize = 50;

/// What one reconcile covers: a binding and its Works, or a Work that has no binding.
pub(super) struct Group {
    pub(super) binding: Option<Arc<Binding>>,
    pub(super) works: Vec<Arc<Work>>,
}

impl Group {
    /// The groups of these bindings, by name; then, `with_strays`, one for each Work that none of them owns.
    pub(super) fn all(mut bindings: Vec<Binding>, works: Vec<Work>, with_strays: bool) -> Vec<Self> {
        bindings.sort_by(|a, b| a.name.cmp(&b.name));
        let places: HashMap<_, _> = bindings.iter().map(|binding| binding.name.clone()).zip(0..).collect();
        let mut groups: Vec<_> =
            bindings.into_iter().map(|binding| Self { binding: Some(binding.into()), works: Vec::new() }).collect();
        for work in works {
            let place: Option<&usize> = work.binding.as_ref().and_then(|name| places.get(name));
            let group = place.and_then(|place| groups.get_mut(*place));
            match group.filter(|group| group.binding.as_ref().is_some_and(|binding| binding.owns(&work))) {
                Some(group) => group.works.push(Arc::new(work)),
                None if with_strays => groups.push(Self { binding: None, works: vec![Arc::new(work)] }),
                None => {}
            }
        }
        groups
    }

    /// Each member object, with its Work.
    pub(super) fn member_objects(&self) -> impl Iterator<Item = (&Work, &Reference)> {
        self.works.iter().flat_map(|work| work.member_objects().map(move |object| (&**work, object)))
    }

    /// The kinds of its template and its member objects, with repeats.
    pub(super) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        let template = self.binding.iter().map(|binding| &binding.template.kind);
        template.chain(self.member_objects().map(|(_, object)| &object.kind))
    }
}

impl Session<'_> {
    /// The `ClusterResourceBinding`s, or the `ResourceBinding`s, in `scope`.
    pub(super) async fn bindings(&self, binding_scope: BindingScope, scope: &Scope) -> Result<Vec<Binding>, Error> {
        let mut bindings = Vec::new();
        let listed = self.each(binding_scope.kind(), scope, Binding::parse, |binding, _| bindings.push(binding));
        listed.await.map_err(|error| unreadable(&self.client, &error))?;
        Ok(bindings)
    }

    /// The bindings of both kinds.
    pub(super) async fn all_bindings(&self) -> Result<Vec<Binding>, Error> {
        let mut bindings = self.bindings(BindingScope::Cluster, &Scope::default()).await?;
        bindings.append(&mut self.bindings(BindingScope::Namespaced, &Scope::default()).await?);
        Ok(bindings)
    }

    /// Reads the Works for [`Group::all`].
    pub(super) async fn works(&self, bindings: &[Binding], with_strays: bool) -> Result<Vec<Work>, client::Error> {
        let labels = selector(bindings).filter(|_| !with_strays).unwrap_or_default();
        let wanted: HashSet<_> = bindings.iter().map(|binding| &binding.name).collect();
        let mut works = Vec::new();
        self.whole_works.borrow_mut().clear();
        let keep = |work: Work, seen: &RawObject<'_>| {
            if with_strays || work.binding.as_ref().is_some_and(|name| wanted.contains(name)) {
                if work.may_be_needed_whole() {
                    self.whole_works.borrow_mut().insert(work.name.clone(), Cached::new(seen));
                }
                works.push(work);
            }
        };
        self.each(Work::kind(), &Scope { labels, ..Scope::default() }, Work::parse, keep).await?;
        Ok(works)
    }

    /// One Work with its manifests, as it was listed if that was kept.
    pub(super) async fn whole_work(&self, name: &Name) -> Result<Object, ReadError> {
        let listed = self.whole_works.borrow().get(name).and_then(|work| work.parse(&Work::kind()));
        if let Some(work) = listed {
            return Ok(work);
        }
        match self.client.find::<Value>(&Resource::known(Work::kind()).object_path(name)).await {
            Ok(Some(work)) => Ok(Object { version: Version::default(), value: work.into() }),
            Ok(None) => Err(ReadError::Gone),
            Err(_) => Err(ReadError::Failed),
        }
    }

    async fn each<T>(
        &self,
        kind: Kind,
        scope: &Scope,
        parse: fn(&str) -> serde_json::Result<T>,
        mut take: impl FnMut(T, &RawObject<'_>),
    ) -> Result<(), client::Error> {
        self.inspection.observer.reading(&format!("{}s", kind.name()));
        let resource = Resource::known(kind);
        let listed = self.client.list(&resource, scope, |seen| match parse(seen.json) {
            Ok(object) => take(object, &seen),
            Err(error) => self.warn(&format!("{} {} is left out: {error}", resource.kind.name(), seen.name)),
        });
        listed.await
    }
}

/// A label selector for the Works of a few bindings of one kind.
fn selector(bindings: &[Binding]) -> Option<String> {
    let few = Some(bindings).filter(|bindings| bindings.len() <= MOST_SELECTED)?;
    let selectors = few.iter().map(Binding::works_selector).collect::<Option<Vec<_>>>()?;
    if let [only] = selectors.as_slice() {
        return Some(only.clone());
    }
    let (label, _) = selectors.first()?.split_once('=')?;
    let ids = selectors.iter().map(|each| each.strip_prefix(label)?.strip_prefix('=')).collect::<Option<Vec<_>>>()?;
    Some(format!("{label} in ({})", ids.join(",")))
}
