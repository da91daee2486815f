//! What the controller knows of a policy, and has to say in that policy's status.

use vitals_core::{Kind, mass_failover::Count};

/// What the controller knows of one policy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PolicyReport {
    /// The kinds in the fleet that it covers, in any order.
    pub kinds: Vec<Kind>,
    /// Its change, if that is held back.
    pub held: Option<HeldChange>,
    /// Whether Vitals runs without `--replace=bindingStatus`. It matters only if the policy turns `failover` on.
    pub lacks_replace: bool,
    /// The kinds for which it turns `failover` on, but Karmada has no health hook.
    pub lack_placeholder: Vec<Kind>,
}

/// A change of a policy that waits to be confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeldChange {
    /// The placements that the change would turn Unhealthy.
    pub count: Count,
    /// The command that lets the change through.
    pub confirm: String,
}
