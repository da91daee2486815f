//! How verdicts are stored as conditions, and read back. Users' clusters have these, so their form must not change.
//!
//! | Type | On | Says |
//! |---|---|---|
//! | `Healthy` | both | The worst state, as its reason. A binding's message is for people |
//! | `vitals.dev/STATE`, `vitals.dev/Serving` | a Work | The cause, since when, and whether it serves, unless Healthy |
//! | `CLUSTER.vitals.dev/STATE`, `CLUSTER.vitals.dev/Serving` | a binding | The same for each cluster |
//! | `vitals.dev/STATE`, `vitals.dev/Serving` | a binding | The same for a failure to place the template |
//! | `vitals.dev/History` | a Work | The waits that are running, and what the member mutates |
//! | `vitals.dev/Rule` | a Work | The health rule that has judged it, and whether as Unhealthy, where the hold needs to know |
//! | `vitals.dev/Running` | a Work | The generation and the images that the member object has |
//! | `vitals.dev/Revisions` | a binding | For each cluster, what is wanted, what runs, and what came before |
//! | `vitals.dev/Application`, `vitals.dev/Ignored` | a binding | What the template's markers say |
//!
//! The first row is the `summary`, and each pair in the next three is the `details` of one verdict.

mod details;
pub(crate) mod markers;
pub(crate) mod on_binding;
pub(crate) mod on_work;
pub(crate) mod revisions;
mod summary;
#[cfg(test)]
mod tests;
