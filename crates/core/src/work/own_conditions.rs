//! Vitals' own conditions on a Work, and where they lie among those of other writers.

use serde::{Deserialize, Serialize};

use crate::condition::{self, Condition};

/// Other writers' conditions are only counted. That is enough to patch around them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OwnConditions {
    own: Vec<Condition>,
    /// The index in `status.conditions` of each that the API server has.
    positions: Vec<usize>,
    others: usize,
}

impl OwnConditions {
    /// Picks Vitals' own from `all` the conditions of a Work.
    pub(super) fn among(all: Vec<Condition>) -> Self {
        let mut picked = Self::default();
        for (position, condition) in all.into_iter().enumerate() {
            if condition::is_ours(&condition.r#type) {
                picked.own.push(condition);
                picked.positions.push(position);
            } else {
                picked.others += 1;
            }
        }
        picked
    }

    pub(super) fn as_slice(&self) -> &[Condition] {
        &self.own
    }

    pub(super) fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// The conditions after a patch that removes Vitals' own, and adds these at the end.
    pub(super) fn replaced_by(&self, own: Vec<Condition>) -> Self {
        let positions = (self.others..self.others + own.len()).collect();
        Self { own, positions, others: self.others }
    }

    /// Replaces the condition of this type in memory alone, so the positions stay those that the API server has.
    pub(super) fn suppose(&mut self, r#type: &str, condition: Option<Condition>) {
        self.own.retain(|own| *own.r#type != *r#type);
        self.own.extend(condition);
    }
}
