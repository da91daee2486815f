//! What each name of a script stands for at a point of the walk, by Lua's scoping.
//!
//! A global is a field of the table of globals. Each use of one, or of a library's member, is noted as it happens.

use std::collections::HashMap;

use super::{
    dialect,
    survey::{Access, NameUse},
    tables::{Key, Tables, ValueId},
};

/// A variable or a field, before it is known whether it is read or written.
pub(super) enum Place {
    Local(String),
    Field {
        table: ValueId,
        key: Key,
        /// The byte of the script at which the key stands.
        offset: usize,
    },
    /// A value that no variable holds, such as the result of a call.
    Temporary(ValueId),
}

#[derive(Default)]
pub(super) struct Environment {
    pub(super) tables: Tables,
    pub(super) uses: Vec<NameUse>,
    /// The locals of each block that the walk is inside, the outermost first.
    scopes: Vec<HashMap<String, ValueId>>,
    /// The values that are libraries, such as `string`, with their names.
    libraries: HashMap<ValueId, String>,
    /// The values that have been read from a global or a library's member, with the first name of each.
    names: HashMap<ValueId, String>,
}

impl Environment {
    pub(super) fn enter_scope(&mut self) {
        self.scopes.push(HashMap::new());
    }

    pub(super) fn leave_scope(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn is_in_outermost_scope(&self) -> bool {
        self.scopes.len() == 1
    }

    /// Declares a local in the innermost scope.
    pub(super) fn declare(&mut self, name: String, value: ValueId) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, value);
        }
    }

    /// The local of this name if one is in scope, and otherwise the global.
    pub(super) fn variable(&self, name: String, offset: usize) -> Place {
        if self.scopes.iter().any(|scope| scope.contains_key(&name)) {
            Place::Local(name)
        } else {
            Place::Field { table: ValueId::GLOBALS, key: Key::Name(name), offset }
        }
    }

    /// The name of a place that is a global or a library's member.
    pub(super) fn name_of_place(&self, place: &Place) -> Option<String> {
        let Place::Field { table, key: Key::Name(name), .. } = place else { return None };
        if *table == ValueId::GLOBALS {
            return Some(name.clone());
        }
        let library = self.libraries.get(table)?;
        Some(format!("{library}.{name}"))
    }

    /// The name of the global or library's member that a value came from, even by way of a local.
    pub(super) fn name_of_value(&self, value: ValueId) -> Option<&str> {
        self.names.get(&value).map(String::as_str)
    }

    pub(super) fn read(&mut self, place: Place) -> ValueId {
        let name = self.name_of_place(&place);
        match place {
            Place::Temporary(value) => value,
            Place::Local(local) => self.local_mut(&local).copied().unwrap_or_else(|| self.tables.unknown()),
            Place::Field { table, key, offset } => {
                let value = self.tables.read(table, key);
                match name {
                    Some(name) => self.read_named(name, offset, value),
                    None => value,
                }
            }
        }
    }

    /// Notes that a global or a library's member is read, and gives its value.
    fn read_named(&mut self, name: String, offset: usize, value: ValueId) -> ValueId {
        self.uses.push(NameUse { name: name.clone(), offset, access: Access::Read });
        if name == "_G" {
            return ValueId::GLOBALS;
        }
        if dialect::is_library(&name) {
            self.libraries.insert(value, name.clone());
        }
        self.names.entry(value).or_insert(name);
        value
    }

    /// Sets a place. No `value` stands for nil. `access` is noted if the place is a global or a library's member.
    pub(super) fn write(&mut self, place: Place, value: Option<ValueId>, access: Access) {
        let name = self.name_of_place(&place);
        match place {
            Place::Temporary(_) => {}
            Place::Local(local) => {
                let value = value.unwrap_or_else(|| self.tables.unknown());
                if let Some(local) = self.local_mut(&local) {
                    *local = value;
                }
            }
            Place::Field { table, key, offset } => {
                if let Some(name) = name {
                    self.uses.push(NameUse { name, offset, access });
                }
                self.tables.write(table, key, value, offset);
            }
        }
    }

    /// Notes a call of `require`, and gives the module.
    pub(super) fn require(&mut self, module: String, offset: usize) -> ValueId {
        let value = self.tables.unknown();
        if dialect::members(&module).is_some() {
            self.libraries.insert(value, module.clone());
        }
        self.uses.push(NameUse { name: module, offset, access: Access::Required });
        value
    }

    /// Notes a call such as `text:rep(3)`, if it is of one of the string functions that Karmada refuses.
    pub(super) fn call_method(&mut self, receiver: ValueId, method: &str, offset: usize) {
        // Only strings have methods that the script did not give them.
        let is_given_by_script = self.tables.has(receiver, &Key::Name(method.to_owned()));
        if matches!(method, "gsub" | "rep") && !is_given_by_script {
            self.uses.push(NameUse { name: format!("string.{method}"), offset, access: Access::Read });
        }
    }

    /// Notes that the variable that has just been read, as `value`, stands on the left of `or`.
    pub(super) fn note_fallback(&mut self, value: ValueId) {
        if self.names.contains_key(&value)
            && let Some(last) = self.uses.last_mut()
            && last.access == Access::Read
        {
            last.access = Access::ReadWithFallback;
        }
    }

    fn local_mut(&mut self, name: &str) -> Option<&mut ValueId> {
        self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name))
    }
}
