//! How a condition is read, found, dated and merged. What a condition means is left to the rule that asks.
//!
//! ```text
//! typed    Condition: a standard one, as on a Work, a binding or a pod
//! view     Conditions, ConditionView: those in a status of any kind, which stays JSON
//! edit     making conditions in such a status, and changing them
//! dating   times that move only when a condition's status does
//! merge    one condition of each type, from those of several members
//! ```

mod dating;
mod edit;
mod merge;
mod typed;
mod view;

pub(crate) use dating::update;
pub use dating::{UNDATED, date, date_merged, date_true, date_unknown, time_to_json};
pub use edit::{compose, for_each_mut, list_mut, replace_all};
pub use merge::{MemberCondition, MergeRule, merge, move_stalled_first, newest_by_key, swap_stalled_forward};
pub use typed::Condition;
pub(crate) use typed::{DOMAIN, HEALTHY, digest, find, is_ours};
pub use view::{ConditionView, Conditions, LAST_TRANSITION_TIME};
