//! The operations that a resource interpreter performs.

use std::fmt;

/// One of Karmada's eight interpreter operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    /// Keeps fields of a member object when its manifest is applied again.
    Retain,
    /// Reads a template's replica count and what each replica needs.
    InterpretReplica,
    /// Sets a manifest's replica count.
    ReviseReplica,
    /// Lists the components of a template that has several pod templates.
    InterpretComponent,
    /// Lists the objects that a template depends on.
    InterpretDependency,
    /// Picks the status that a member object reports to its Work.
    InterpretStatus,
    /// Combines the members' statuses into the template's.
    AggregateStatus,
    /// Judges whether a member object is healthy.
    InterpretHealth,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 8] = [
        Self::Retain,
        Self::InterpretReplica,
        Self::ReviseReplica,
        Self::InterpretComponent,
        Self::InterpretDependency,
        Self::InterpretStatus,
        Self::AggregateStatus,
        Self::InterpretHealth,
    ];

    /// The operations that status passes through, in the order that it does.
    pub const STATUS: [Self; 3] = [Self::InterpretStatus, Self::InterpretHealth, Self::AggregateStatus];

    /// The operation with this name, in any letter case.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operation| operation.name().eq_ignore_ascii_case(name))
    }

    /// Its name in Karmada's API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retain => "Retain",
            Self::InterpretReplica => "InterpretReplica",
            Self::ReviseReplica => "ReviseReplica",
            Self::InterpretComponent => "InterpretComponent",
            Self::InterpretDependency => "InterpretDependency",
            Self::InterpretStatus => "InterpretStatus",
            Self::AggregateStatus => "AggregateStatus",
            Self::InterpretHealth => "InterpretHealth",
        }
    }

    /// Its key under a customization's `spec.customizations`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Retain => "retention",
            Self::InterpretReplica => "replicaResource",
            Self::ReviseReplica => "replicaRevision",
            Self::InterpretComponent => "componentResource",
            Self::InterpretDependency => "dependencyInterpretation",
            Self::InterpretStatus => "statusReflection",
            Self::AggregateStatus => "statusAggregation",
            Self::InterpretHealth => "healthInterpretation",
        }
    }

    /// The Lua function that its script defines.
    pub fn function(self) -> &'static str {
        match self {
            Self::Retain => "Retain",
            Self::InterpretReplica => "GetReplicas",
            Self::ReviseReplica => "ReviseReplica",
            Self::InterpretComponent => "GetComponents",
            Self::InterpretDependency => "GetDependencies",
            Self::InterpretStatus => "ReflectStatus",
            Self::AggregateStatus => "AggregateStatus",
            Self::InterpretHealth => "InterpretHealth",
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
