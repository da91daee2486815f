//! What one member cluster reports about one template.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The health of one copy of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Health {
    /// The health rule said yes, or the kind has none.
    Healthy,
    /// The health rule said no.
    Unhealthy,
    /// Not applied, not judged yet, or the health rule failed.
    #[serde(other)]
    Unknown,
}

impl Health {
    /// Its spelling in Karmada's API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Healthy => "Healthy",
            Self::Unhealthy => "Unhealthy",
            Self::Unknown => "Unknown",
        }
    }
}

/// An entry of a binding's `status.aggregatedStatus`, and an input of `AggregateStatus`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct StatusItem {
    /// The member cluster.
    pub cluster_name: String,
    /// The reflected status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Value>,
    /// Whether the Work is applied. Karmada leaves `false` out, so scripts see `true` or `nil`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub applied: bool,
    /// Why the Work is not applied.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub applied_message: String,
    /// The copy's health.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Health>,
    /// Fields that a later Karmada may add, kept as they are.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl StatusItem {
    /// The item of a cluster whose Work is not applied yet.
    pub(crate) fn unapplied(cluster: &str) -> Self {
        Self { cluster_name: cluster.into(), health: Some(Health::Unknown), ..Self::default() }
    }
}
