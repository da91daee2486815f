//! A copy's request for its pods and Events, and the reply.

use std::{sync::Arc, time::Duration};

use super::{Id, Surroundings, Unread};

/// What is to be read of one copy's pods and Events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// The copy.
    pub id: Id,
    /// The copy's namespace; empty at cluster scope.
    pub namespace: Arc<str>,
    /// What lies between the copy and its pods.
    pub reach: Reach,
    /// Whether the read is worth a request. For a sound copy it is not.
    pub is_needed: bool,
    /// How long the read had best wait, since there may be nothing to find yet.
    pub delay: Duration,
    /// Changes with the copy's pod template, so that a read for one template is not taken for another's.
    pub spec: u64,
    /// The copy's identity by name. A pod names its Deployment in this way when their `ReplicaSet` is not read.
    pub(super) id_by_name: Id,
    /// Whether the copy is a `CronJob` with a run that has no Job, which only an Event can explain.
    pub(super) misses_a_run: bool,
}

/// What lies between a copy and its pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The copy has no pods, so only its Events are read.
    Events,
    /// The copy owns its pods directly.
    Pods,
    /// A Deployment's `ReplicaSet`s.
    ReplicaSets,
    /// A `CronJob`'s Jobs.
    Jobs,
    /// Objects of any kind, at any depth.
    AnyOwner,
}

/// What has just been read of a copy's pods and Events.
#[derive(Clone, Debug)]
pub enum PodRead {
    /// Nothing was read, so what was last seen of them stands.
    None,
    /// The read failed.
    Failed(Unread),
    /// The read found these.
    Found(Arc<Surroundings>),
    /// The read found these, but some time ago. They give the cause and can start a wait, but they end none.
    Late(Arc<Surroundings>),
}
