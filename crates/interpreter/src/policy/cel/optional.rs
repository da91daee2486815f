//! The functions on optional values that the `cel` crate lacks.

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelList, CelMap, CelOptional, DYN_TYPE, LIST_TYPE},
        value::{CowVal, Val},
    },
};

use super::function::{Arguments, FunctionResult, take_last};

// What `dialect` rewrites expressions to call. No expression can spell these names.
pub(super) const HAS: &str = "@has";
pub(super) const HELD: &str = "@held";
pub(super) const IS_NONE: &str = "@is_none";

pub(super) fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_member_overload("first", "list_first", LIST_TYPE, Vec::new(), first)?;
    env.add_member_overload("last", "list_last", LIST_TYPE, Vec::new(), last)?;
    env.add_member_overload("unwrapOpt", "list_unwrapOpt", LIST_TYPE, Vec::new(), present_values)?;
    env.add_overload("optional.unwrap", "optional_unwrap", vec![LIST_TYPE], present_values)?;
    env.add_overload(HAS, HAS, vec![DYN_TYPE, DYN_TYPE], has)?;
    env.add_overload(HELD, HELD, vec![DYN_TYPE], held)?;
    env.add_overload(IS_NONE, IS_NONE, vec![DYN_TYPE], is_none)
}

fn elements<'a, 'v>(list: &'a CowVal<'_, 'v>) -> Result<&'a [Box<dyn Val + 'v>], ExecutionError> {
    list.downcast_ref::<CelList>().map(CelList::inner).ok_or(ExecutionError::MissingArgumentOrTarget)
}

fn first<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let list = take_last(&mut arguments)?;
    let element: Option<Box<dyn Val + 'v>> = elements(&list)?.first().map(|element| element.clone_as_boxed());
    Ok(CowVal::owned(CelOptional::from(element)))
}

fn last<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let list = take_last(&mut arguments)?;
    let element: Option<Box<dyn Val + 'v>> = elements(&list)?.last().map(|element| element.clone_as_boxed());
    Ok(CowVal::owned(CelOptional::from(element)))
}

/// The values that a list of optionals holds.
fn present_values<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let list = take_last(&mut arguments)?;
    let mut values: Vec<Box<dyn Val + 'v>> = Vec::new();
    for element in elements(&list)? {
        let Some(optional) = element.downcast_ref::<CelOptional>() else {
            return Err(ExecutionError::function_error("optional.unwrap", "an element of the list is not optional"));
        };
        if let Some(value) = optional.inner() {
            values.push(value.clone_as_boxed());
        }
    }
    Ok(CowVal::owned(CelList::from(values)))
}

/// `@has(value, field)` is whether the value is a map with that field. As in cel-go, only a list is an error.
fn has<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let field = take_last(&mut arguments)?;
    let operand = take_last(&mut arguments)?;
    let value = operand.downcast_ref::<CelOptional>().and_then(CelOptional::inner).unwrap_or(operand.as_ref());
    if value.downcast_ref::<CelList>().is_some() {
        return Err(ExecutionError::function_error("has", "a list has no fields"));
    }
    let is_present = value.downcast_ref::<CelMap>().is_some()
        && value.as_indexer().is_some_and(|fields| fields.get(field.as_ref()).is_ok());
    Ok(CowVal::owned(CelBool::from(is_present)))
}

/// `@held(value)` is what an optional value holds. Any other value stands for itself.
fn held<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let value = take_last(&mut arguments)?;
    let inner: Option<Box<dyn Val + 'v>> =
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map(Val::clone_as_boxed);
    Ok(inner.map_or(value, CowVal::Owned))
}

/// `@is_none(value)` is whether the value is an optional that holds nothing.
fn is_none<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let value = take_last(&mut arguments)?;
    let is_none = value.downcast_ref::<CelOptional>().is_some_and(|optional| optional.inner().is_none());
    Ok(CowVal::owned(CelBool::from(is_none)))
}
