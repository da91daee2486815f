//! The reasons of Vitals' Events.

/// An Event's reason. These names are part of Vitals' interface; docs/reference/monitoring.md says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is documented for users")]
pub enum Reason {
    ReflectStatusFailed,
    InterpretHealthFailed,
    AggregateStatusFailed,
    StatusFieldsPruned,
    StatusDoesNotSettle,
    ResultsDisagree,
    MemberObjectMissing,
    VersionNotServed,
    Reevaluated,
    ReevaluationHeld,
    MemberUnreachable,
    AgentMissing,
    PlacementDegraded,
    PlacementMissing,
    PlacementRecovered,
}
