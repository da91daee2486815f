//! A rough picture of a script's tables: which fields are written, and which table is stored in which.
//!
//! Branches and loops are taken as if each ran once, so this finds the fields that a script *may* set.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

/// A table that holds itself has fields without end, so a search stops at these bounds.
const DEEPEST: usize = 12;
const MOST_FIELDS: usize = 10_000;

/// Stands for one Lua value, which may be a table. Two variables with the same id hold the same table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ValueId(usize);

impl ValueId {
    /// The table of globals, `_G`.
    pub(super) const GLOBALS: Self = Self(0);
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Name(String),
    /// An index, or a key that is computed.
    Element,
}

/// One of the values that a field may hold.
#[derive(Clone, Copy)]
struct FieldValue {
    value: ValueId,
    /// The byte of the script that sets it, or none if the field was read before it was written.
    written_at: Option<usize>,
}

/// The fields of every value met so far.
#[derive(Default)]
pub(super) struct Tables {
    last_id: usize,
    /// Each field has every value that it has been given, since each may be that of another branch.
    fields: HashMap<ValueId, BTreeMap<Key, Vec<FieldValue>>>,
}

/// A field that the search for writes has reached.
struct ReachedField {
    path: Vec<Key>,
    field: FieldValue,
}

impl Tables {
    /// A new value, of which nothing is known.
    pub(super) fn unknown(&mut self) -> ValueId {
        self.last_id += 1;
        ValueId(self.last_id)
    }

    pub(super) fn has(&self, table: ValueId, key: &Key) -> bool {
        self.fields.get(&table).is_some_and(|fields| fields.contains_key(key))
    }

    /// The latest value of a field. One that has none gets an unknown value, which later reads share.
    pub(super) fn read(&mut self, table: ValueId, key: Key) -> ValueId {
        let unknown = self.unknown();
        let values = self.values_mut(table, key);
        if let Some(latest) = values.last() {
            return latest.value;
        }
        values.push(FieldValue { value: unknown, written_at: None });
        unknown
    }

    /// Sets a field at a byte of the script. No `value` stands for nil, which clears the field.
    pub(super) fn write(&mut self, table: ValueId, key: Key, value: Option<ValueId>, offset: usize) {
        let values = self.values_mut(table, key);
        match value {
            Some(value) => values.push(FieldValue { value, written_at: Some(offset) }),
            None => values.clear(),
        }
    }

    fn values_mut(&mut self, table: ValueId, key: Key) -> &mut Vec<FieldValue> {
        self.fields.entry(table).or_default().entry(key).or_default()
    }

    /// The writes to the `status` of any of these objects, found by a breadth-first search.
    pub(super) fn status_writes(&self, objects: &[ValueId]) -> Vec<StatusWrite> {
        let status = Key::Name("status".to_owned());
        let statuses = objects.iter().filter_map(|object| self.fields.get(object)?.get(&status)).flatten();
        let mut reached: Vec<_> = statuses.map(|&field| ReachedField { path: Vec::new(), field }).collect();
        let mut next = 0;
        while let Some(parent) = reached.get(next)
            && parent.path.len() < DEEPEST
        {
            let room = MOST_FIELDS.saturating_sub(reached.len());
            let children: Vec<_> = self.fields_inside(parent).take(room).collect();
            reached.extend(children);
            next += 1;
        }
        reached
            .into_iter()
            .filter_map(|ReachedField { path, field }| Some(StatusWrite { path, offset: field.written_at? }))
            .collect()
    }

    fn fields_inside(&self, parent: &ReachedField) -> impl Iterator<Item = ReachedField> {
        let fields = self.fields.get(&parent.field.value).into_iter().flatten();
        fields.flat_map(move |(key, values)| {
            values.iter().map(move |&field| {
                let mut path = parent.path.clone();
                path.push(key.clone());
                ReachedField { path, field }
            })
        })
    }
}

/// A place in a status that the script sets.
pub(in crate::lint) struct StatusWrite {
    /// The keys that lead from the status to the place.
    path: Vec<Key>,
    /// The byte of the script that sets it.
    pub(in crate::lint) offset: usize,
}

impl StatusWrite {
    /// The smallest status that has this place.
    pub(in crate::lint) fn smallest_status(&self) -> Value {
        self.path.iter().rev().fold(json!(true), |inner, key| match key {
            Key::Name(name) => json!({name: inner}),
            Key::Element => json!([inner]),
        })
    }

    /// The place, spelt as in `.conditions[].type`.
    pub(in crate::lint) fn field(&self) -> String {
        let steps = self.path.iter().map(|key| match key {
            Key::Name(name) => format!(".{name}"),
            Key::Element => "[]".to_owned(),
        });
        steps.collect()
    }
}
