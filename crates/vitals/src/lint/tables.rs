//! A rough picture of a script's tables: which fields are written, and which table is stored in which.
//!
//! Branches and loops are taken as if each ran once, so this finds the fields that a script *may* set.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

/// A table that holds itself has fields without end, so a search stops at these bounds.
const DEEPEST: usize = 12;
const MOST_FIELDS: usize = 10_000;

/// A value that may be a table.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Id(usize);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Name(String),
    /// An index, or a key that is computed.
    Element,
}

struct Field {
    value: Id,
    /// The byte of the script that sets it; none for a field that is only read.
    written_at: Option<usize>,
}

/// A place that the script sets.
pub(super) struct Write {
    pub(super) path: Vec<Key>,
    pub(super) offset: usize,
}

/// Every value met so far. The default [`Id`] is the table of globals.
#[derive(Default)]
pub(super) struct Tables {
    last: usize,
    fields: HashMap<Id, BTreeMap<Key, Vec<Field>>>,
}

impl Tables {
    /// A value of which nothing is known.
    pub(super) fn fresh(&mut self) -> Id {
        self.last += 1;
        Id(self.last)
    }

    pub(super) fn has(&self, table: Id, key: &Key) -> bool {
        self.fields.get(&table).is_some_and(|fields| fields.contains_key(key))
    }

    pub(super) fn read(&mut self, table: Id, key: Key) -> Id {
        let unknown = self.fresh();
        let values = self.fields.entry(table).or_default().entry(key).or_default();
        if values.is_empty() {
            values.push(Field { value: unknown, written_at: None });
        }
        values.last().map_or(unknown, |field| field.value)
    }

    /// Sets a field, or clears it if there is no `value`.
    pub(super) fn write(&mut self, table: Id, key: Key, value: Option<Id>, offset: usize) {
        let values = self.fields.entry(table).or_default().entry(key).or_default();
        match value {
            Some(value) => values.push(Field { value, written_at: Some(offset) }),
            None => values.clear(),
        }
    }

    /// The writes to the `status` of any of these objects, with paths relative to it.
    pub(super) fn status_writes(&self, objects: &[Id]) -> Vec<Write> {
        let status = Key::Name("status".to_owned());
        let roots = objects.iter().filter_map(|object| self.fields.get(object)?.get(&status)).flatten();
        let mut reached: Vec<(Vec<Key>, &Field)> = roots.map(|field| (Vec::new(), field)).collect();
        let mut next = 0;
        while let Some((path, field)) = reached.get(next).filter(|(path, _)| path.len() < DEEPEST) {
            let inner = self.fields.get(&field.value).into_iter().flatten();
            let inner = inner.flat_map(|(key, fields)| fields.iter().map(move |field| (key, field)));
            let inner = inner.map(|(key, field)| (path.iter().chain([key]).cloned().collect(), field));
            let inner: Vec<_> = inner.take(MOST_FIELDS.saturating_sub(reached.len())).collect();
            reached.extend(inner);
            next += 1;
        }
        reached.into_iter().filter_map(|(path, field)| Some(Write { path, offset: field.written_at? })).collect()
    }
}

impl Write {
    /// The smallest status that has this place.
    pub(super) fn sample(&self) -> Value {
        self.path.iter().rev().fold(json!(true), |inner, key| match key {
            Key::Name(name) => json!({name: inner}),
            Key::Element => json!([inner]),
        })
    }

    /// The place as in `.conditions[].type`.
    pub(super) fn place(&self) -> String {
        let steps = self.path.iter().flat_map(|key| match key {
            Key::Name(name) => [".", name],
            Key::Element => ["[", "]"],
        });
        steps.collect()
    }
}
