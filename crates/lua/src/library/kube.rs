//! The `kube` module, which Karmada's scripts get from `require`.

use mlua::Value;
use serde_json::Value as Json;

use super::{arguments::Arguments, builder::Library};
use crate::{
    Quantity,
    api::pod,
    input,
    meter::Meter,
    output::{Empties, Encoder},
    value::decoded,
};

/// The namespace is copied into every reference, so its length is bounded.
const LONGEST_NAMESPACE: usize = 253;

pub(super) fn define(library: &Library) -> mlua::Result<()> {
    library.add("accuratePodRequirements", pod_requirements)?;
    library.add("getPodDependencies", pod_dependencies)?;
    library.add("getResourceQuantity", resource_quantity)?;
    library.add("resourceAdd", resource_add)
}

fn resource_add(arguments: &Arguments) -> mlua::Result<String> {
    let mut sum = Quantity::default();
    for position in 1..=arguments.count() {
        sum = sum.plus(quantity(arguments, position)?).map_err(|error| arguments.bad(position, error))?;
    }
    Ok(sum.to_string())
}

fn resource_quantity(arguments: &Arguments) -> mlua::Result<f64> {
    expect_count(arguments, 1, "a quantity")?;
    match quantity(arguments, 1)?.approximate() {
        amount if amount < 0.0 => Err(arguments.bad(1, "the quantity is negative")),
        amount if amount.is_infinite() => Err(arguments.bad(1, "the quantity is too large")),
        amount => Ok(amount),
    }
}

fn pod_requirements(arguments: &Arguments) -> mlua::Result<Value> {
    expect_count(arguments, 1, "a pod template")?;
    let requirements = pod::requirements(&template(arguments)?).map_err(|problem| arguments.bad(1, problem))?;
    input::convert(arguments.lua, &requirements)
}

fn pod_dependencies(arguments: &Arguments) -> mlua::Result<Value> {
    expect_count(arguments, 2, "a pod template and a namespace")?;
    let namespace = if arguments.get(2).is_some() { decoded(&arguments.text(2)?) } else { "default".to_owned() };
    if namespace.len() > LONGEST_NAMESPACE {
        return Err(arguments.bad(2, "too long for a namespace"));
    }
    input::convert(arguments.lua, &pod::dependencies(&template(arguments)?, &namespace))
}

fn expect_count(arguments: &Arguments, count: usize, wanted: &str) -> mlua::Result<()> {
    if arguments.count() == count {
        return Ok(());
    }
    Err(mlua::Error::runtime(format!("kube.{} takes {wanted}, and nothing else", arguments.name)))
}

/// An argument as a quantity, with `nil` for zero.
fn quantity(arguments: &Arguments, position: usize) -> mlua::Result<Quantity> {
    match arguments.get(position) {
        None => Ok(Quantity::default()),
        Some(Value::String(_)) => decoded(&arguments.text(position)?).parse().map_err(|e| arguments.bad(position, e)),
        Some(_) => Err(arguments.mismatch(position, "string")),
    }
}

/// The first argument, a pod template, as JSON.
fn template(arguments: &Arguments) -> mlua::Result<Json> {
    let limits = Meter::of(arguments.lua)?.limits;
    let template = Encoder::new(arguments.lua, None, limits).root(arguments.table(1)?, &Empties::default());
    template.map_err(|error| arguments.bad(1, error.about("template")))
}
