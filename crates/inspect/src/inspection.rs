//! What every command on a live fleet is given.

use std::time::Duration;

use vitals_client::Kubeconfig;
use vitals_core::Name;
use vitals_interpreter::Limits;

/// A fleet to look at, and how.
pub struct Inspection<'a> {
    /// The Karmada API server.
    pub control_plane: Kubeconfig,
    /// The sandbox's limits.
    pub limits: Limits,
    /// How long a member may be silent before it counts as unreachable.
    pub member_timeout: Duration,
    /// The controller's Lease, after which its record of kinds is named.
    pub lease: Name,
    /// Who is told of the progress, and of warnings.
    pub observer: &'a dyn Observer,
}

/// Hears from a command while it runs.
pub trait Observer {
    /// The command has begun to read something, such as `Works`.
    fn reading(&self, what: &str);
    /// The command has evaluated `done` of `total` objects.
    fn evaluated(&self, done: usize, total: usize);
    /// Something makes the result less than complete. The same warning may come once for each object.
    fn warn(&self, warning: &str);
}

/// An object as a user names it. Only the API server can say which kind that is.
#[derive(Debug)]
pub struct SpeltName {
    /// Its kind, spelt as for kubectl.
    pub kind: String,
    /// Its namespace, if the user gave one.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
}
