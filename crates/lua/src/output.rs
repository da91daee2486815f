//! A script's tables on their way back to JSON, by Karmada's rules and within the limits on a result.

use std::collections::{BTreeMap, HashSet};

use mlua::{Lua, Table, Value};
use serde_json::{Map, Number, Value as Json};

use crate::{
    Limits,
    error::message_of,
    input::{Inputs, TOP},
    limits::byte_count,
    meter::{self, Meter},
    number,
    value::{decoded, type_of},
};

/// Roughly what a value, and the first node of a map, take in memory beyond their text.
const VALUE_FOOTPRINT: usize = 96;
const MAP_FOOTPRINT: usize = 640;
const MAX_WARNINGS: usize = 16;

/// Where some objects have `{}` or `[]`, list positions aside. Lua has one empty table for both, so a result keeps an
/// empty table only at such a place.
#[derive(Default)]
pub(crate) struct Empties<'a> {
    here: Option<&'a Json>,
    below: BTreeMap<&'a str, Self>,
}

impl<'a> Empties<'a> {
    pub(crate) fn of(objects: &[&'a Json]) -> Self {
        let mut empties = Self::default();
        for object in objects {
            empties.note(object);
        }
        empties
    }

    fn note(&mut self, value: &'a Json) {
        match value {
            Json::Object(fields) if fields.is_empty() => self.here = Some(value),
            Json::Array(values) if values.is_empty() => _ = self.here.get_or_insert(value),
            Json::Object(fields) => {
                fields.iter().for_each(|(key, value)| self.below.entry(key).or_default().note(value));
            }
            Json::Array(values) => values.iter().for_each(|value| self.note(value)),
            _ => {}
        }
    }
}

/// Why a value has no JSON form.
pub(crate) enum Fault {
    /// Something at a place, which is put together on the way out.
    At {
        path: String,
        problem: String,
    },
    Whole(String),
}

impl Fault {
    fn here(problem: impl Into<String>) -> Self {
        Self::At { path: String::new(), problem: problem.into() }
    }

    pub(crate) fn under(self, step: &str) -> Self {
        match self {
            Self::At { path, problem } => Self::At { path: format!("{step}{path}"), problem },
            whole @ Self::Whole(_) => whole,
        }
    }

    /// The message, given a name for the outermost value.
    pub(crate) fn about(self, root: &str) -> String {
        match self {
            Self::At { path, problem } => format!("{root}{path} {problem}"),
            Self::Whole(message) => message,
        }
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        Self::Whole(message_of(&error))
    }
}

/// A value of the result: the script's own, or a part of the input that it never read.
enum Node<'a> {
    Lua(Value),
    Input(&'a Json),
}

/// A converted value; `None` for an empty table that is left out.
type Encoded = Result<Option<Json>, Fault>;

pub(crate) struct Encoder<'a> {
    lua: &'a Lua,
    /// Without these, unread tables are filled first.
    inputs: Option<&'a Inputs<'a>>,
    limits: Limits,
    /// The tables from the root down to here, and all that were met.
    open: Vec<usize>,
    seen: HashSet<usize>,
    depth: usize,
    size: usize,
    footprint: usize,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(lua: &'a Lua, inputs: Option<&'a Inputs<'a>>, limits: Limits) -> Self {
        Self { lua, inputs, limits, open: Vec::new(), seen: HashSet::new(), depth: 0, size: 0, footprint: 0 }
    }

    /// An outermost table, which is `{}` if it is empty.
    pub(crate) fn root(&mut self, table: &Table, empties: Option<&Empties>) -> Result<Json, Fault> {
        Ok(self.table(table, empties)?.unwrap_or_else(|| Map::new().into()))
    }

    /// One field of a table; null if it is absent or empty.
    pub(crate) fn field(&mut self, table: &Table, key: &str) -> Result<Json, Fault> {
        let node = match self.inputs.and_then(|inputs| inputs.unread(table)) {
            Some(input) => {
                self.mark_opened(input);
                Node::Input(&input[key])
            }
            None => Node::Lua(table.raw_get(key)?),
        };
        Ok(self.node(node, None).map_err(|fault| fault.under(&format!(".{key}")))?.unwrap_or_default())
    }

    fn mark_opened(&self, input: &'a Json) {
        if let Some(inputs) = self.inputs {
            inputs.mark_opened(input);
        }
    }

    fn node(&mut self, node: Node<'a>, empties: Option<&Empties>) -> Encoded {
        if let Node::Input(input) = node {
            self.mark_opened(input);
        }
        let scalar = match node {
            Node::Lua(Value::Nil) | Node::Input(Json::Null) => return Ok(None),
            Node::Lua(Value::Table(table)) => return self.table(&table, empties),
            Node::Input(Json::Array(values)) => {
                return self.list(values.iter().filter(|value| !value.is_null()).map(Node::Input).collect(), empties);
            }
            Node::Input(Json::Object(fields)) => {
                self.charge(fields.keys().map(|key| key.len() + 3).sum(), 0)?;
                let present = fields.iter().filter(|(_, value)| !value.is_null());
                return self.map(present.map(|(key, value)| (key.clone(), Node::Input(value))).collect(), empties);
            }
            Node::Input(Json::Number(number)) if number.is_f64() => self.number(number.as_f64().unwrap_or_default())?,
            Node::Input(value) => value.clone(),
            Node::Lua(Value::Boolean(value)) => value.into(),
            Node::Lua(Value::String(text)) => self.text(&text.as_bytes())?.into(),
            Node::Lua(other) => match number::of(&other) {
                Some(double) => self.number(double)?,
                None => return Err(Fault::here(format!("is a {}, which JSON cannot hold", type_of(&other)))),
            },
        };
        let size = match &scalar {
            Json::String(text) => text.len() + 2,
            Json::Number(number) => number.as_i64().map_or(18, |n| n.unsigned_abs().max(1).ilog10() as usize + 1),
            _ => 4,
        };
        self.charge(size + 1, VALUE_FOOTPRINT)?;
        Ok(Some(scalar))
    }

    fn table(&mut self, table: &Table, empties: Option<&Empties>) -> Encoded {
        let address = table.to_pointer().addr();
        if self.open.contains(&address) {
            return Err(Fault::here("is a table that contains itself"));
        }
        if !self.seen.insert(address) {
            self.warn("the result holds the same table twice, which Karmada refuses; copy the table".to_owned())?;
        }
        if let Some(input) = self.inputs.and_then(|inputs| inputs.unread(table)) {
            return self.node(Node::Input(input), empties);
        }
        meter::check_time(self.lua)?;
        // Reading an absent key fills a table that is still unread.
        table.get::<Value>(TOP)?;

        let (mut elements, mut fields, mut foreign) = (Vec::new(), Vec::new(), false);
        let room = (self.limits.result_size / 2).min(self.limits.memory / VALUE_FOOTPRINT);
        table.for_each(|key: Value, value: Value| {
            match key {
                _ if elements.len() + fields.len() > room => {}
                Value::LightUserData(_) => {}
                Value::String(key) => fields.push((key, value)),
                Value::Integer(index) => elements.push((index, value)),
                _ => foreign = true,
            }
            Ok(())
        })?;
        let count = elements.len() + fields.len();
        if count > room {
            // One of the two limits is broken, and charging the least that so many values take says which.
            self.charge(count * 2, count * VALUE_FOOTPRINT)?;
        }
        if foreign || !(elements.is_empty() || fields.is_empty()) {
            return Err(Fault::here("has keys that are neither all strings nor all list positions"));
        }

        self.open.push(address);
        let encoded =
            if elements.is_empty() { self.lua_map(fields, empties) } else { self.lua_list(elements, empties) };
        self.open.pop();
        encoded
    }

    fn lua_list(&mut self, mut elements: Vec<(i64, Value)>, empties: Option<&Empties>) -> Encoded {
        elements.sort_unstable_by_key(|(index, _)| *index);
        if let Some(((found, _), expected)) = elements.iter().zip(1..).find(|((index, _), expected)| index != expected)
        {
            return Err(Fault::here(format!("is a list with a hole: [{found}] is where [{expected}] should be")));
        }
        self.list(elements.into_iter().map(|(_, value)| Node::Lua(value)).collect(), empties)
    }

    /// Sorted, so that of two faults the same one is reported each time.
    fn lua_map(&mut self, fields: Vec<(mlua::LuaString, Value)>, empties: Option<&Empties>) -> Encoded {
        let named = fields.into_iter().map(|(key, value)| {
            let key = self.text(&key.as_bytes())?;
            self.charge(key.len() + 3, 0).map(|()| (key, Node::Lua(value)))
        });
        let mut fields = named.collect::<Result<Vec<_>, Fault>>()?;
        fields.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self.map(fields, empties)
    }

    fn list(&mut self, elements: Vec<Node<'a>>, empties: Option<&Empties>) -> Encoded {
        if elements.is_empty() {
            return self.empty(empties);
        }
        self.descend(VALUE_FOOTPRINT)?;
        let mut list = Vec::with_capacity(elements.len());
        for (element, index) in elements.into_iter().zip(1..) {
            list.extend(self.node(element, empties).map_err(|fault| fault.under(&format!("[{index}]")))?);
        }
        self.depth -= 1;
        Ok(Some(list.into()))
    }

    fn map(&mut self, fields: Vec<(String, Node<'a>)>, empties: Option<&Empties>) -> Encoded {
        if fields.is_empty() {
            return self.empty(empties);
        }
        self.descend(MAP_FOOTPRINT)?;
        let mut map = Map::new();
        for (key, value) in fields {
            let below = empties.and_then(|empties| empties.below.get(key.as_str()));
            if let Some(value) = self.node(value, below).map_err(|fault| fault.under(&format!(".{key}")))? {
                map.insert(key, value);
            }
        }
        self.depth -= 1;
        Ok(Some(map.into()))
    }

    fn empty(&mut self, empties: Option<&Empties>) -> Encoded {
        self.charge(3, 0)?;
        Ok(empties.and_then(|empties| empties.here.cloned()))
    }

    fn text(&self, bytes: &[u8]) -> Result<String, Fault> {
        if bytes.len() > self.limits.result_size { Err(self.too_large()) } else { Ok(decoded(bytes)) }
    }

    fn number(&mut self, double: f64) -> Result<Json, Fault> {
        let rounded = number::json(double)
            .ok_or_else(|| Fault::here(format!("is {}, which JSON cannot hold", number::text(double))))?;
        let given = self.inputs.map(|inputs| inputs.rounded_to(double)).unwrap_or_default();
        match given[..] {
            [] => {}
            [only] => return Ok(Number::from_i128(only).unwrap_or(rounded).into()),
            [first, second, ..] => self.warn(format!(
                "{first} and {second} are the same number in Lua, which is exact only to 2^53; the result has {rounded}"
            ))?,
        }
        Ok(rounded.into())
    }

    fn warn(&self, warning: String) -> Result<(), Fault> {
        let warnings = &mut Meter::of(self.lua)?.surroundings.warnings;
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        Ok(())
    }

    fn descend(&mut self, footprint: usize) -> Result<(), Fault> {
        let limit = self.limits.result_depth.min(Limits::MAX_RESULT_DEPTH);
        self.depth += 1;
        if self.depth > limit {
            return Err(Fault::Whole(format!("the result is nested deeper than its limit of {limit} tables")));
        }
        self.charge(2, footprint)
    }

    fn charge(&mut self, size: usize, footprint: usize) -> Result<(), Fault> {
        self.size += size;
        self.footprint += size + footprint;
        if self.size > self.limits.result_size {
            return Err(self.too_large());
        }
        if self.footprint > self.limits.memory {
            let limit = byte_count(self.limits.memory);
            return Err(Fault::Whole(format!("the result needs more than the memory limit of {limit}")));
        }
        Ok(())
    }

    fn too_large(&self) -> Fault {
        Fault::Whole(format!("the result is larger than its size limit of {}", byte_count(self.limits.result_size)))
    }
}
