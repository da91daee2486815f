//! How many placements a change of rule would move, and when that is too many to let through unconfirmed.

use std::ops::{AddAssign, SubAssign};

use serde::{Deserialize, Serialize};

/// What a health rule does to the placements that have application failover and are not Unhealthy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    /// The placements that the rule would turn Unhealthy.
    pub turning: u32,
    /// All the placements that are counted.
    pub healthy: u32,
    /// The placements for which the rule's result is not known yet.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unknown: u32,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Count {
    /// What would turn, for a person. `of_kind` follows the word "placements".
    pub fn in_words(self, of_kind: &str) -> String {
        let Self { turning, healthy, unknown } = self;
        let doubt = if unknown == 0 { String::new() } else { format!(", and may turn {unknown} more") };
        format!("{turning} of {healthy} Healthy placements{of_kind} with application failover Unhealthy{doubt}")
    }
}

impl SubAssign for Count {
    fn sub_assign(&mut self, other: Self) {
        self.turning -= other.turning;
        self.healthy -= other.healthy;
        self.unknown -= other.unknown;
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.turning += other.turning;
        self.healthy += other.healthy;
        self.unknown += other.unknown;
    }
}

/// When a change of rule is held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// At least this many placements must turn Unhealthy.
    pub placements: u32,
    /// They must also be more than this share of the Healthy ones.
    pub fraction: f64,
}

impl Threshold {
    /// Whether `count` is a mass failover.
    pub fn holds(self, count: Count) -> bool {
        count.turning >= self.placements && f64::from(count.turning) > self.fraction * f64::from(count.healthy)
    }

    /// Whether `count` is a mass failover if every placement that is not known turns too.
    pub fn may_hold(self, count: Count) -> bool {
        self.holds(Count { turning: count.turning + count.unknown, ..count })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hold_needs_the_number_and_more_than_the_share() {
        let threshold = Threshold { placements: 10, fraction: 0.5 };
        let holds = |turning, healthy| threshold.holds(Count { turning, healthy, unknown: 0 });
        assert_eq!([holds(9, 9), holds(10, 20), holds(10, 19)], [false, false, true]);
    }
}
