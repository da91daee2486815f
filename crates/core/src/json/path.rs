//! Places inside a JSON value.

use std::fmt;

use serde_json::Value;

/// A place inside a JSON value. The default is the value itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Segment {
    Key(String),
    Index(usize),
}

impl Path {
    /// The same place, as seen from the object that has this path's root under `key`.
    pub(crate) fn under_key(mut self, key: &str) -> Self {
        self.0.insert(0, Segment::Key(key.to_owned()));
        self
    }

    /// The same place, as seen from the list that has this path's root at `index`.
    pub(crate) fn under_index(mut self, index: usize) -> Self {
        self.0.insert(0, Segment::Index(index));
        self
    }

    /// Whether `other` is this place or lies inside it.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    /// The value at this place, unless it is absent or null.
    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let found = self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        });
        found.filter(|value| !value.is_null())
    }

    /// The value at this place, to change it.
    pub(crate) fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get_mut(key),
            Segment::Index(index) => value.get_mut(index),
        })
    }

    /// This place as a JSON Pointer.
    pub(crate) fn pointer(&self) -> String {
        let spell = |segment: &Segment| match segment {
            Segment::Key(key) => format!("/{}", escape_key(key)),
            Segment::Index(index) => format!("/{index}"),
        };
        self.0.iter().map(spell).collect()
    }
}

/// Prints as a suffix, such as `.conditions[0].message`; the root prints as nothing.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for segment in &self.0 {
            match segment {
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// A key as a JSON Pointer spells it.
pub(crate) fn escape_key(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Makes the value at a JSON Pointer null, if there is one. It then compares as absent.
pub(crate) fn erase_at(root: &mut Value, pointer: &str) {
    if let Some(value) = root.pointer_mut(pointer) {
        *value = Value::Null;
    }
}
