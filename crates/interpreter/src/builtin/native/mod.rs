//! Kubernetes' own kinds.

mod job;
mod load_balancer;
mod phase;
mod scaling;
mod workload;

use serde_json::{Map, Value};

use super::{
    Builtin,
    read::{self, Fields},
};

pub(super) const FAMILIES: &[&[Builtin]] =
    &[workload::KINDS, load_balancer::KINDS, job::KINDS, phase::KINDS, scaling::KINDS];

fn whole_status(object: &Value) -> Result<Option<Value>, String> {
    Ok(read::status(object)?.cloned())
}

/// These counts of a status, with a 0 for any that is absent.
fn counts(status: &Value, fields: Fields) -> Result<Map<String, Value>, String> {
    fields.iter().map(|field| Ok(((*field).to_owned(), read::count(status, field)?.into()))).collect()
}
