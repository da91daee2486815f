//! What an expression finds: the functions that Flux enables, and an object's fields.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        functions::Function,
        types::{
            CelBool, CelDouble, CelDuration, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelTimestamp,
            DURATION_TYPE, DYN_TYPE, LIST_TYPE,
        },
        value::{CowVal, Val},
    },
    extensions,
};
use serde_json::Value;

use super::{
    budget,
    function::{Arguments, FunctionResult, take_last},
    optional,
};

/// The first parts of the names of functions, such as `sets.contains`, which look like variables.
pub(super) const NAMESPACES: [&str; 4] = ["base64", "optional", "sets", "strings"];

/// `@utc(timestamp)` is the same moment in UTC. No expression can spell this name.
pub(super) const UTC: &str = "@utc";

/// A declaration fails only if it repeats another. Nothing could be evaluated then, as every test would show.
static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(declare().unwrap_or_default()));

pub(super) fn environment() -> Arc<Env> {
    ENVIRONMENT.clone()
}

fn declare() -> Result<Env, DeclarationError> {
    let mut env = Env::stdlib();
    env.add_extension(extensions::strings)?;
    env.add_extension(extensions::encoders)?;
    env.add_extension(optional::declare)?;
    env.add_overload("int", "duration_to_int64", vec![DURATION_TYPE], nanoseconds)?;
    env.add_extension(declare_sets)?;
    env.add_extension(declare_metering)?;
    Ok(env)
}

fn declare_sets(env: &mut Env) -> Result<(), DeclarationError> {
    let mut declare =
        |name: &str, function: Function| env.add_overload(name, name, vec![LIST_TYPE, LIST_TYPE], function);
    declare("sets.contains", |lists| compare(&lists, includes))?;
    declare("sets.equivalent", |lists| compare(&lists, |a, b| includes(a, b) && includes(b, a)))?;
    declare("sets.intersects", |lists| compare(&lists, |a, b| b.iter().any(|element| a.contains(element))))
}

/// The functions that `metered` rewrites expressions to call.
fn declare_metering(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(budget::VALUE, budget::VALUE, vec![DYN_TYPE], budget::value)?;
    env.add_overload(budget::LOOP, budget::LOOP, vec![DYN_TYPE, DYN_TYPE], budget::range)?;
    env.add_overload(budget::PRODUCT, budget::PRODUCT, vec![DYN_TYPE], budget::product)?;
    env.add_overload(budget::SEARCH, budget::SEARCH, vec![DYN_TYPE], budget::search)?;
    env.add_overload(UTC, UTC, vec![DYN_TYPE], in_utc)
}

fn in_utc<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let moment = take_last(&mut arguments)?;
    let moved = moment.downcast_ref::<CelTimestamp>().map(|moment| moment.inner().to_utc().fixed_offset());
    Ok(moved.map_or(moment, |moved| CowVal::owned(CelTimestamp::from(moved))))
}

/// `int(duration)`.
fn nanoseconds<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let duration = take_last(&mut arguments)?;
    let count = duration.downcast_ref::<CelDuration>().and_then(|duration| duration.inner().num_nanoseconds());
    let count = count.ok_or_else(|| ExecutionError::function_error("int", "the duration is too long"))?;
    Ok(CowVal::owned(CelInt::from(count)))
}

type Elements<'v> = [Box<dyn Val + 'v>];

fn includes<'v>(all: &Elements<'v>, some: &Elements<'v>) -> bool {
    some.iter().all(|element| all.contains(element))
}

/// Whether a relation `holds` between two lists. Each element of one may be compared with all of the other, and is paid
/// for as if it were.
fn compare<'b, 'v>(
    lists: &[CowVal<'b, 'v>],
    holds: fn(&Elements<'v>, &Elements<'v>) -> bool,
) -> FunctionResult<'b, 'v> {
    let list = |index: usize| lists.get(index).and_then(|list| list.downcast_ref::<CelList>());
    let a = list(0).ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let b = list(1).ok_or(ExecutionError::MissingArgumentOrTarget)?;
    budget::charge(|| budget::weight(a).saturating_mul(b.inner().len()))?;
    Ok(CowVal::owned(CelBool::from(holds(a.inner(), b.inner()))))
}

/// JSON as Kubernetes' clients decode it: a whole number is an `int`.
pub(super) fn value(json: &Value) -> Box<dyn Val + '_> {
    match json {
        Value::Null => Box::new(CelNull),
        Value::Bool(truth) => Box::new(CelBool::from(*truth)),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or(f64::NAN))),
        },
        Value::String(text) => Box::new(CelString::from(text.as_str())),
        Value::Array(elements) => Box::new(CelList::from(elements.iter().map(value).collect::<Vec<_>>())),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, field)| (CelMapKey::from(key.as_str()), value(field)));
            Box::new(CelMap::from(entries.collect::<HashMap<_, _>>()))
        }
    }
}
