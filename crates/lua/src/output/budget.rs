//! Holds a result to its limits while it is built: its depth, its size as JSON text, and the memory that it takes.

use serde_json::Value;

use super::error::EncodeError;
use crate::{Limits, limits::byte_count};

/// Roughly what a value takes in memory beyond its text.
const VALUE_FOOTPRINT: usize = 96;
/// Roughly what the first node of a map takes in memory.
const MAP_FOOTPRINT: usize = 640;
/// The least text that an entry of a table takes: a digit and a comma.
const SMALLEST_ENTRY: usize = "0,".len();
/// What a number that is no `i64` counts as.
const DOUBLE_SIZE: usize = 18;

/// How much of the limits a result has used so far.
pub(super) struct Budget {
    limits: Limits,
    depth: usize,
    size: usize,
    memory: usize,
}

impl Budget {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, depth: 0, size: 0, memory: 0 }
    }

    pub(super) fn enter_list(&mut self) -> Result<(), EncodeError> {
        self.enter(VALUE_FOOTPRINT)
    }

    pub(super) fn enter_map(&mut self) -> Result<(), EncodeError> {
        self.enter(MAP_FOOTPRINT)
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn charge_scalar(&mut self, scalar: &Value) -> Result<(), EncodeError> {
        let size = match scalar {
            Value::String(text) => text.len() + r#""""#.len(),
            Value::Number(number) => number.as_i64().map_or(DOUBLE_SIZE, digit_count),
            _ => "true".len(),
        };
        self.charge(size + ",".len(), VALUE_FOOTPRINT)
    }

    pub(super) fn charge_keys<'k>(&mut self, keys: impl IntoIterator<Item = &'k String>) -> Result<(), EncodeError> {
        self.charge(keys.into_iter().map(|key| key.len() + r#""":"#.len()).sum(), 0)
    }

    pub(super) fn charge_empty_table(&mut self) -> Result<(), EncodeError> {
        self.charge("{},".len(), 0)
    }

    /// A table with more entries than this breaks a limit, whatever they are.
    pub(super) fn most_entries(&self) -> usize {
        (self.limits.result_size / SMALLEST_ENTRY).min(self.limits.memory / VALUE_FOOTPRINT)
    }

    /// Refuses more than [`Self::most_entries`]. Charging the least that they can take shows which limit is broken.
    pub(super) fn check_entries(&mut self, count: usize) -> Result<(), EncodeError> {
        if count > self.most_entries() {
            return self.charge(count * SMALLEST_ENTRY, count * VALUE_FOOTPRINT);
        }
        Ok(())
    }

    /// Refuses a string that is too large by itself, before it is copied.
    pub(super) fn check_string(&self, bytes: &[u8]) -> Result<(), EncodeError> {
        if bytes.len() > self.limits.result_size { Err(self.too_large()) } else { Ok(()) }
    }

    fn enter(&mut self, footprint: usize) -> Result<(), EncodeError> {
        let limit = self.limits.result_depth.min(Limits::MAX_RESULT_DEPTH);
        self.depth += 1;
        if self.depth > limit {
            return Err(EncodeError::Whole(format!("the result is nested deeper than its limit of {limit} tables")));
        }
        self.charge("{}".len(), footprint)
    }

    fn charge(&mut self, size: usize, footprint: usize) -> Result<(), EncodeError> {
        self.size += size;
        self.memory += size + footprint;
        if self.size > self.limits.result_size {
            return Err(self.too_large());
        }
        if self.memory > self.limits.memory {
            let limit = byte_count(self.limits.memory);
            return Err(EncodeError::Whole(format!("the result needs more than the memory limit of {limit}")));
        }
        Ok(())
    }

    fn too_large(&self) -> EncodeError {
        let limit = byte_count(self.limits.result_size);
        EncodeError::Whole(format!("the result is larger than its size limit of {limit}"))
    }
}

fn digit_count(integer: i64) -> usize {
    integer.unsigned_abs().max(1).ilog10() as usize + 1
}
