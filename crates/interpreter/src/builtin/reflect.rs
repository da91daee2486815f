//! Ways to reflect a member object's status that several kinds share.

use serde_json::{Map, Value};

use super::spelling;
use crate::status::read::{self, Fields};

/// The object's whole status, if it has one.
pub(super) fn whole_status(object: &Value) -> Result<Option<Value>, String> {
    Ok(read::status(object)?.cloned())
}

/// These counts of a status, with a 0 for any that is absent.
pub(super) fn counts(status: &Value, fields: Fields) -> Result<Map<String, Value>, String> {
    let mut counts = Map::new();
    for field in fields {
        counts.insert((*field).to_owned(), read::count(status, field)?.into());
    }
    Ok(counts)
}

/// What `choose` takes from a custom resource's status. As with Karmada's scripts, an object with no status reflects `{}`.
pub(super) fn chosen(
    object: &Value,
    choose: impl FnOnce(&Value) -> Map<String, Value>,
) -> Result<Option<Value>, String> {
    let reflected = read::status(object)?.map(choose).unwrap_or_default();
    Ok(Some(spelling::like_lua(reflected.into())))
}

/// These fields of a custom resource's status.
pub(super) fn fields(object: &Value, fields: &[&str]) -> Result<Option<Value>, String> {
    chosen(object, |status| read::pick(status, fields))
}
