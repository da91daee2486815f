//! Whether a template's placement is the one that it will end in.

/// What an aggregation must know before it says something that cannot be taken back, such as a Job's end. The
/// default is the state of a template that stays where it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlacementState {
    /// Whether a failover may still come, or one has begun and the scheduler has yet to find another cluster.
    pub may_move: bool,
    /// The clusters that the template is evicted from. How a copy ends there says nothing of the template's end.
    pub leaving: Vec<String>,
    /// Whether it wants no replica, and is in no cluster for that reason.
    pub wants_none: bool,
}
