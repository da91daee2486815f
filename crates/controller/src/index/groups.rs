//! The binding and the Works of each key. All but the latest to change are packed.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use vitals_core::{
    Binding, Kind, State, Verdict, Work,
    decide::{Key, Memo},
};

use super::packed::{Damaged, Packed};

/// How many bindings and Works stay unpacked, so that a reconcile's own writes do not each pack its group again.
const UNPACKED: usize = 512;

pub(crate) type Objects = (Option<Arc<Binding>>, Vec<Arc<Work>>);

enum Form {
    Open(Box<Objects>),
    Packed(Packed),
}

/// The objects of one [`Key`], and what is asked of all groups at once.
pub(crate) struct Group {
    form: Form,
    /// That of its template, or else of its first manifest.
    pub(crate) kind: Option<Kind>,
    pub(crate) works: usize,
    /// If its binding has application failover, the number of clusters.
    pub(crate) fails_over_in: Option<u32>,
    /// The worst that its binding has stored.
    pub(crate) worst: Option<Harm>,
    pub(crate) memo: Option<Arc<Memo>>,
}

/// Orders verdicts by how much they matter on call, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Harm {
    is_up: bool,
    pub(crate) state: State,
}

impl Harm {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        Self { is_up: !verdict.is_down(), state: verdict.state }
    }
}

impl Group {
    pub(crate) fn objects(&self) -> Result<Objects, Damaged> {
        match &self.form {
            Form::Open(objects) => Ok(Objects::clone(objects)),
            Form::Packed(packed) => packed.unpack(),
        }
    }
}

#[derive(Default)]
pub(super) struct Groups {
    pub(super) all: HashMap<Arc<Key>, Group>,
    /// The open groups, oldest first, each with its number of objects when it was opened.
    open: VecDeque<(Arc<Key>, usize)>,
    open_objects: usize,
    /// Set if a group could not be unpacked. What is known can then no longer be trusted.
    pub(super) damage: Option<Damaged>,
    /// One copy of each kind, for all its groups to share.
    kinds: HashMap<Kind, Kind>,
}

impl Groups {
    /// Changes the objects of `key`. A group that is left with none is dropped. Returns the key, to be shared.
    pub(super) fn change<T>(&mut self, key: &Key, change: impl FnOnce(&mut Objects) -> T) -> (Arc<Key>, T) {
        let (key, old) =
            self.all.remove_entry(key).map_or_else(|| (Arc::new(key.clone()), None), |(key, old)| (key, Some(old)));
        let (worst, memo, form) = old.map_or((None, None, None), |old| (old.worst, old.memo, Some(old.form)));
        let was_open = matches!(form, Some(Form::Open(_)));
        let mut objects = match form {
            Some(Form::Open(objects)) => objects,
            Some(Form::Packed(packed)) => {
                packed.unpack().map_err(|damage| self.damage = Some(damage)).unwrap_or_default().into()
            }
            None => Box::default(),
        };
        let result = change(&mut objects);
        let (binding, works) = &*objects;
        if binding.is_some() || !works.is_empty() {
            let of_works = || works.iter().flat_map(|work| work.manifests.iter().flatten()).next();
            let kind = binding.as_ref().map(|binding| &binding.template).or_else(of_works).map(|object| &object.kind);
            let kind = kind.map(|kind| self.kinds.entry(kind.clone()).or_insert_with(|| kind.clone()).clone());
            let failing_over = binding.as_ref().filter(|binding| binding.fails_over);
            let fails_over_in = failing_over.and_then(|binding| binding.clusters.len().try_into().ok());
            let works = works.len();
            self.all.insert(key.clone(), Group { form: Form::Open(objects), kind, works, fails_over_in, worst, memo });
            if !was_open {
                self.open.push_back((key.clone(), works + 1));
                self.open_objects += works + 1;
                self.pack_oldest();
            }
        }
        (key, result)
    }

    fn pack_oldest(&mut self) {
        // The simulation's few groups must be packed too. The newest never is, however wide.
        while self.open_objects > if cfg!(test) { 4 } else { UNPACKED }
            && self.open.len() > 1
            && let Some((key, objects)) = self.open.pop_front()
        {
            self.open_objects -= objects;
            if let Some(form) = self.all.get_mut(&key).map(|group| &mut group.form)
                && let Form::Open(objects) = form
                && let Some(packed) = Packed::new(objects.0.as_deref(), &objects.1)
            {
                *form = Form::Packed(packed);
            }
        }
    }
}
