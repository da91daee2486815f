//! What one evaluation may cost. The `cel` crate counts nothing, so expressions are rewritten to call these functions.
//!
//! A unit is one step of a loop's body, one value that is read or made, or 16 bytes of text. The cost depends only on
//! the expression and the object.

use std::{cell::RefCell, time::Duration};

use cel::{
    ExecutionError,
    common::{
        types::{CelBytes, CelInt, CelList, CelMap, CelOptional, CelString},
        value::{CowVal, Val},
    },
};
use vitals_lua::Stopwatch;

use super::{
    function::{Arguments, FunctionResult, take_last},
    regex_size::expanded_length,
};

const COST_LIMIT: usize = 1_000_000;
pub(super) const BYTES_PER_UNIT: usize = 16;

// What `metered` rewrites expressions to call. No expression can spell these names.
pub(super) const VALUE: &str = "@value";
pub(super) const LOOP: &str = "@loop";
pub(super) const PRODUCT: &str = "@product";
pub(super) const SEARCH: &str = "@search";

/// What is left to the evaluation that is running on this thread.
struct Budget {
    units_left: usize,
    time_limit: Duration,
    /// Stops the work that no argument shows and so no cost counts, such as compiling a class of Unicode.
    stopwatch: Stopwatch,
    /// The error of the limit that was broken.
    broken_limit: Option<String>,
}

impl Budget {
    fn spend(&mut self, units: usize) -> Result<(), String> {
        let Some(units_left) = self.units_left.checked_sub(units) else {
            return Err(format!("the expression ran past its cost limit of {COST_LIMIT} units"));
        };
        if self.stopwatch.is_up() {
            return Err(format!("the expression ran past its time limit of {:?}", self.time_limit));
        }
        self.units_left = units_left;
        Ok(())
    }
}

thread_local! {
    // The crate's functions are plain pointers, with no place for state.
    static BUDGET: RefCell<Option<Budget>> = const { RefCell::new(None) };
}

/// Runs an evaluation. A broken limit is its result, even if `||` or `exists` absorbed the error.
pub(super) fn within<T>(time_limit: Duration, evaluate: impl FnOnce() -> T) -> Result<T, String> {
    let stopwatch = Stopwatch::start(time_limit);
    BUDGET.set(Some(Budget { units_left: COST_LIMIT, time_limit, stopwatch, broken_limit: None }));
    let outcome = evaluate();
    match BUDGET.take().and_then(|budget| budget.broken_limit) {
        Some(error) => Err(error),
        None => Ok(outcome),
    }
}

/// Pays for some work. Counting the `units` is work too, so once a limit is broken they are no longer counted.
pub(super) fn charge(units: impl FnOnce() -> usize) -> Result<(), ExecutionError> {
    let is_paid = BUDGET.with_borrow_mut(|budget| match budget {
        Some(budget) if budget.broken_limit.is_none() => {
            budget.broken_limit = budget.spend(units()).err();
            budget.broken_limit.is_none()
        }
        _ => false,
    });
    if is_paid { Ok(()) } else { Err(ExecutionError::InternalError("a limit is broken".to_owned())) }
}

/// `@value(x)` is `x`, paid for by its size.
pub(super) fn value<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let value = take_last(&mut arguments)?;
    charge(|| weight(value.as_ref()))?;
    Ok(value)
}

/// `@loop(steps, range)` is the range, with every turn paid for. A map gives its keys in order, so that results repeat.
pub(super) fn range<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let range = take_last(&mut arguments)?;
    let steps = take_last(&mut arguments)?;
    let count = |number: &CelInt| usize::try_from(*number.inner()).unwrap_or_default();
    let turns = range.as_sizer().map_or(0, |sized| count(&sized.size()));
    charge(|| turns.saturating_mul(steps.downcast_ref().map_or(1, count)))?;

    let Some(map) = range.downcast_ref::<CelMap>() else { return Ok(range) };
    let mut keys: Vec<_> = map.inner().keys().collect();
    keys.sort();
    Ok(CowVal::owned(CelList::from(keys.into_iter().map(|key| key.inner().clone_as_boxed()).collect::<Vec<_>>())))
}

/// `@product(operands)` is that list, paid for by the length of the first operand times that of the others.
pub(super) fn product<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let operands = take_last(&mut arguments)?;
    if let Some([first, others @ ..]) = operands.downcast_ref::<CelList>().map(CelList::inner) {
        let others: usize = others.iter().map(|other| weight(other.as_ref())).sum();
        charge(|| weight(first.as_ref()).saturating_mul(others).saturating_mul(BYTES_PER_UNIT))?;
    }
    Ok(operands)
}

/// `@search([text, pattern])` is that list, paid for by the size of the text times that of the pattern written out.
pub(super) fn search<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> FunctionResult<'b, 'v> {
    let operands = take_last(&mut arguments)?;
    if let Some([text, pattern]) = operands.downcast_ref::<CelList>().map(CelList::inner) {
        let length = pattern.downcast_ref::<CelString>().map_or(0, |pattern| expanded_length(pattern.inner()));
        charge(|| weight(text.as_ref()).saturating_mul(length))?;
    }
    Ok(operands)
}

/// A value's size in units: one for itself, and those of all that it holds.
pub(super) fn weight(value: &dyn Val) -> usize {
    let inner = if let Some(text) = value.downcast_ref::<CelString>() {
        text.inner().len() / BYTES_PER_UNIT
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        bytes.inner().len() / BYTES_PER_UNIT
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|element| weight(element.as_ref())).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().map(|(key, value)| weight(key.inner()) + weight(value.as_ref())).sum()
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map_or(0, weight)
    };
    inner + 1
}
