//! Walks a script's result and builds its JSON.

use std::collections::HashSet;

use mlua::{Lua, LuaString, Table, Value};
use serde_json::{Map, Number, Value as Json};

use super::{budget::Budget, empties::Empties, error::EncodeError};
use crate::{
    Limits,
    input::{Inputs, TOP},
    meter::{self, Meter},
    number,
    value::{decoded, type_of},
};

const MAX_WARNINGS: usize = 16;

/// A converted value. It is `None` for `nil`, and for an empty table that is left out.
type Encoded = Result<Option<Json>, EncodeError>;

/// A value in the result.
enum Node<'a> {
    /// One that Lua holds.
    Lua(Value),
    /// A part of the input that the script passed on without reading it.
    Input(&'a Json),
}

/// A Lua table's entries, by the type of their keys and in no order.
#[derive(Default)]
struct Entries {
    by_index: Vec<(i64, Value)>,
    by_name: Vec<(LuaString, Value)>,
    has_other_keys: bool,
}

impl Entries {
    /// Collects no more than one entry past `most`.
    fn of(table: &Table, most: usize) -> mlua::Result<Self> {
        let mut entries = Self::default();
        table.for_each(|key: Value, value: Value| {
            if entries.count() > most {
                return Ok(());
            }
            match key {
                // These are the private keys of `tables.lua`.
                Value::LightUserData(_) => {}
                Value::Integer(index) => entries.by_index.push((index, value)),
                Value::String(name) => entries.by_name.push((name, value)),
                _ => entries.has_other_keys = true,
            }
            Ok(())
        })?;
        Ok(entries)
    }

    fn count(&self) -> usize {
        self.by_index.len() + self.by_name.len()
    }

    fn is_list_or_map(&self) -> bool {
        !self.has_other_keys && (self.by_index.is_empty() || self.by_name.is_empty())
    }
}

/// Converts the tables of one result. Together they must fit the limits.
pub(crate) struct Encoder<'a> {
    lua: &'a Lua,
    /// With these, an unread table is copied straight from the input. Without them, it is filled first.
    inputs: Option<&'a Inputs<'a>>,
    budget: Budget,
    /// The addresses of the tables from the root down to the current one.
    ancestors: Vec<usize>,
    /// The addresses of all the tables so far.
    seen: HashSet<usize>,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(lua: &'a Lua, inputs: Option<&'a Inputs<'a>>, limits: Limits) -> Self {
        Self { lua, inputs, budget: Budget::new(limits), ancestors: Vec::new(), seen: HashSet::new() }
    }

    /// An outermost table, which is `{}` if it is empty.
    pub(crate) fn root(&mut self, table: &Table, empties: &Empties) -> Result<Json, EncodeError> {
        Ok(self.table(table, empties)?.unwrap_or_else(|| Map::new().into()))
    }

    /// One field of a table, which is null if it is absent or empty.
    pub(crate) fn field(&mut self, table: &Table, key: &str) -> Result<Json, EncodeError> {
        let node = match self.unread(table) {
            Some(input) => {
                self.mark_opened(input);
                Node::Input(&input[key])
            }
            None => Node::Lua(table.raw_get(key)?),
        };
        let field = self.node(node, &Empties::default()).map_err(|error| error.under_key(key))?;
        Ok(field.unwrap_or_default())
    }

    fn unread(&self, table: &Table) -> Option<&'a Json> {
        self.inputs?.unread(table)
    }

    fn mark_opened(&self, input: &'a Json) {
        if let Some(inputs) = self.inputs {
            inputs.mark_opened(input);
        }
    }

    fn node(&mut self, node: Node<'a>, empties: &Empties) -> Encoded {
        match node {
            Node::Lua(value) => self.lua_value(value, empties),
            Node::Input(input) => self.input(input, empties),
        }
    }

    /// An unread input must come out just as it would have if the script had read it, so its nulls are dropped too.
    fn input(&mut self, input: &'a Json, empties: &Empties) -> Encoded {
        self.mark_opened(input);
        match input {
            Json::Null => Ok(None),
            Json::Array(elements) => {
                let present = elements.iter().filter(|element| !element.is_null());
                self.list(present.map(Node::Input).collect(), empties)
            }
            Json::Object(fields) => {
                self.budget.charge_keys(fields.keys())?;
                let present = fields.iter().filter(|(_, value)| !value.is_null());
                self.map(present.map(|(key, value)| (key.clone(), Node::Input(value))).collect(), empties)
            }
            Json::Number(number) if number.is_f64() => self.double(number.as_f64().unwrap_or_default()),
            _ => self.scalar(input.clone()),
        }
    }

    fn lua_value(&mut self, value: Value, empties: &Empties) -> Encoded {
        match value {
            Value::Nil => Ok(None),
            Value::Table(table) => self.table(&table, empties),
            Value::Boolean(truth) => self.scalar(truth.into()),
            Value::String(text) => self.scalar(self.text(&text)?.into()),
            other => match number::of(&other) {
                Some(double) => self.double(double),
                None => Err(EncodeError::here(format!("is a {}, which JSON cannot hold", type_of(&other)))),
            },
        }
    }

    fn table(&mut self, table: &Table, empties: &Empties) -> Encoded {
        let address = table.to_pointer().addr();
        if self.ancestors.contains(&address) {
            return Err(EncodeError::here("is a table that contains itself"));
        }
        if !self.seen.insert(address) {
            self.warn("the result holds the same table twice, which Karmada refuses; copy the table".to_owned())?;
        }
        if let Some(input) = self.unread(table) {
            return self.input(input, empties);
        }

        let entries = self.entries(table)?;
        self.ancestors.push(address);
        let encoded = if entries.by_index.is_empty() {
            self.lua_map(entries.by_name, empties)
        } else {
            self.lua_list(entries.by_index, empties)
        };
        self.ancestors.pop();
        encoded
    }

    fn entries(&mut self, table: &Table) -> Result<Entries, EncodeError> {
        meter::check_limits(self.lua)?;
        // Reading an absent key fills a table that is still unread.
        table.get::<Value>(TOP)?;
        let entries = Entries::of(table, self.budget.most_entries())?;
        self.budget.check_entries(entries.count())?;
        if !entries.is_list_or_map() {
            return Err(EncodeError::here("has keys that are neither all strings nor all list positions"));
        }
        Ok(entries)
    }

    fn lua_list(&mut self, mut by_index: Vec<(i64, Value)>, empties: &Empties) -> Encoded {
        by_index.sort_unstable_by_key(|(index, _)| *index);
        let mut elements = Vec::with_capacity(by_index.len());
        for (expected, (index, value)) in (1..).zip(by_index) {
            if index != expected {
                let problem = format!("is a list with a hole: [{index}] is where [{expected}] should be");
                return Err(EncodeError::here(problem));
            }
            elements.push(Node::Lua(value));
        }
        self.list(elements, empties)
    }

    fn lua_map(&mut self, by_name: Vec<(LuaString, Value)>, empties: &Empties) -> Encoded {
        let mut fields = Vec::with_capacity(by_name.len());
        for (name, value) in by_name {
            let key = self.text(&name)?;
            self.budget.charge_keys([&key])?;
            fields.push((key, Node::Lua(value)));
        }
        // They are sorted so that, of two errors, the same one is reported each time.
        fields.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self.map(fields, empties)
    }

    fn list(&mut self, elements: Vec<Node<'a>>, empties: &Empties) -> Encoded {
        if elements.is_empty() {
            return self.empty(empties);
        }
        self.budget.enter_list()?;
        let mut list = Vec::with_capacity(elements.len());
        for (offset, element) in elements.into_iter().enumerate() {
            if let Some(element) = self.node(element, empties).map_err(|error| error.under_index(offset + 1))? {
                list.push(element);
            }
        }
        self.budget.leave();
        Ok(Some(list.into()))
    }

    fn map(&mut self, fields: Vec<(String, Node<'a>)>, empties: &Empties) -> Encoded {
        if fields.is_empty() {
            return self.empty(empties);
        }
        self.budget.enter_map()?;
        let mut map = Map::new();
        for (key, value) in fields {
            if let Some(value) = self.node(value, empties.below(&key)).map_err(|error| error.under_key(&key))? {
                map.insert(key, value);
            }
        }
        self.budget.leave();
        Ok(Some(map.into()))
    }

    fn empty(&mut self, empties: &Empties) -> Encoded {
        self.budget.charge_empty_table()?;
        Ok(empties.here().cloned())
    }

    fn scalar(&mut self, scalar: Json) -> Encoded {
        self.budget.charge_scalar(&scalar)?;
        Ok(Some(scalar))
    }

    fn text(&self, text: &LuaString) -> Result<String, EncodeError> {
        let bytes = text.as_bytes();
        self.budget.check_string(&bytes)?;
        Ok(decoded(&bytes))
    }

    /// If exactly one large integer of the input became this double, the result gets that integer back.
    fn double(&mut self, double: f64) -> Encoded {
        let Some(rounded) = number::json(double) else {
            return Err(EncodeError::here(format!("is {}, which JSON cannot hold", number::text(double))));
        };
        let originals = self.inputs.map(|inputs| inputs.rounded_to(double)).unwrap_or_default();
        let number = match originals[..] {
            [] => rounded,
            [only] => Number::from_i128(only).unwrap_or(rounded),
            [first, second, ..] => {
                self.warn(format!(
                    "{first} and {second} are the same number in Lua, which is exact only to 2^53; the result has {rounded}"
                ))?;
                rounded
            }
        };
        self.scalar(number.into())
    }

    fn warn(&self, warning: String) -> Result<(), EncodeError> {
        let warnings = &mut Meter::of(self.lua)?.surroundings.warnings;
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        Ok(())
    }
}
