//! Sorting Works under their bindings.

use std::{collections::HashMap, sync::Arc};

use vitals_core::{Binding, Kind, Name, Reference, Work};

/// What one reconcile covers: a binding and its Works, or a Work that has no binding.
pub(crate) struct ReconcileUnit {
    pub(crate) binding: Option<Arc<Binding>>,
    pub(crate) works: Vec<Arc<Work>>,
}

/// An object that a Work puts in its member.
#[derive(Clone, Copy)]
pub(crate) struct MemberObject<'a> {
    pub(crate) work: &'a Work,
    pub(crate) object: &'a Reference,
}

impl ReconcileUnit {
    /// One unit for each binding, in the order of their names, and then one for each Work that none of them owns.
    pub(crate) fn all(mut bindings: Vec<Binding>, works: Vec<Work>) -> Vec<Self> {
        bindings.sort_by(|a, b| a.name.cmp(&b.name));
        let mut units = Vec::new();
        let mut positions = HashMap::<Name, usize>::new();
        for binding in bindings {
            positions.insert(binding.name.clone(), units.len());
            units.push(Self { binding: Some(Arc::new(binding)), works: Vec::new() });
        }
        for work in works {
            let position = work.binding.as_ref().and_then(|name| positions.get(name));
            match position.and_then(|position| units.get_mut(*position)) {
                Some(unit) if unit.owns(&work) => unit.works.push(Arc::new(work)),
                _ => units.push(Self { binding: None, works: vec![Arc::new(work)] }),
            }
        }
        units
    }

    fn owns(&self, work: &Work) -> bool {
        self.binding.as_ref().is_some_and(|binding| binding.owns(work))
    }

    pub(crate) fn template(&self) -> Option<&Reference> {
        self.binding.as_ref().map(|binding| &binding.template)
    }

    pub(crate) fn member_objects(&self) -> impl Iterator<Item = MemberObject<'_>> {
        self.works.iter().flat_map(|work| work.member_objects().map(move |object| MemberObject { work, object }))
    }

    /// Its member objects and its template, with repeats.
    pub(crate) fn objects(&self) -> impl Iterator<Item = &Reference> {
        self.member_objects().map(|each| each.object).chain(self.template())
    }

    /// The kinds of those objects, with repeats.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.objects().map(|object| &object.kind)
    }
}
