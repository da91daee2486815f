//! Read-only views of a live fleet, for the commands that work with or without a running controller.
//!
//! ```text
//! groups: bindings, Works --+                                  +--> assess --> explain, status, wait
//! members: their objects ---+--> forecast: the controller's ---+
//! templates, schema --------+    reconcile, as a preview       +--> diff
//! ```
//!
//! Every request to an API server is a GET.

mod advice;
mod assess;
mod configuration;
mod diagnosis;
mod diff;
mod explain;
mod finding;
mod forecast;
mod given;
mod groups;
mod judge;
mod members;
mod naming;
mod objects;
mod pods;
mod status;
mod stored;
mod templates;
mod upkeep;
mod verdicts;
mod wait;

use std::{cell::RefCell, collections::BTreeSet, time::Duration};

use configuration::Configuration;
pub use diff::{
    Change, Delta, Effect, Held, KindPrediction, PlacementChange, Prediction, Problem, RuleChange, Transition,
    VerdictChange, predict,
};
pub use explain::{Aggregate, Explanation, Placement, Stale};
pub use finding::Finding;
pub use given::Given;
pub use judge::{Judge, Judgement, ObjectVerdict};
pub use naming::is_propagated;
pub use status::{Namespaces, Selection, Summary};
pub use verdicts::{Assessed, ClusterVerdict, Evidence};
use vitals_client::{self as client, Client, Kubeconfig};
use vitals_controller::{
    Error,
    evaluate::{Evaluator, Schemas},
    startup,
};
use vitals_core::Name;
pub use vitals_core::notice::Cause;
use vitals_interpreter::{Limits, Registry};
pub use wait::Awaited;

/// A fleet to look at, and how.
pub struct Inspection<'a> {
    /// The Karmada API server.
    pub control_plane: Kubeconfig,
    /// The sandbox's limits.
    pub limits: Limits,
    /// How long a member may be silent before it counts as unreachable.
    pub member_timeout: Duration,
    /// The controller's Lease.
    pub lease: Name,
    /// The `ConfigMap` in which the controller keeps its record of kinds.
    pub record: Name,
    /// Who hears how it goes.
    pub observer: &'a dyn Observer,
}

/// Hears from an inspection while it runs.
pub trait Observer {
    /// It has begun to read something, such as `Works`.
    fn reading(&self, what: &str);
    /// It has evaluated `done` of `total` objects.
    fn evaluated(&self, done: usize, total: usize);
    /// Something makes the result less than complete. No warning is repeated.
    fn warn(&self, warning: &str);
}

/// An inspection that is under way.
struct Session<'a> {
    inspection: &'a Inspection<'a>,
    client: Client,
    evaluator: Evaluator,
    warnings: RefCell<BTreeSet<String>>,
    /// `None` for a command that looks only once.
    histories: RefCell<Option<pods::Histories>>,
    /// Of the Works that were last listed, those that a preview is likely to need whole.
    whole_works: RefCell<objects::Objects>,
}

/// The customizations, webhooks and policies that are in force on a control plane.
pub fn registry(control_plane: &Kubeconfig) -> Result<Registry, Error> {
    registry_with_warnings(control_plane, |_| {})
}

/// The same, with a word to `warn` if the policies may not be listed and are left out.
pub fn registry_with_warnings(control_plane: &Kubeconfig, warn: impl Fn(&str)) -> Result<Registry, Error> {
    startup::block_on(async { Ok(Configuration::read(&control_plane.connect(None).await?, warn).await?.registry()) })
}

impl Inspection<'_> {
    fn run<T>(&self, work: impl AsyncFnOnce(&Session<'_>) -> Result<T, Error>) -> Result<T, Error> {
        startup::block_on(async {
            let client = self.control_plane.connect(None).await?;
            let evaluator = Evaluator::new(self.limits, client.clone(), Schemas::new(client.clone()), None);
            work(&Session {
                inspection: self,
                client,
                evaluator,
                warnings: RefCell::default(),
                histories: RefCell::default(),
                whole_works: RefCell::default(),
            })
            .await
        })
    }
}

impl Session<'_> {
    /// What to do about a list by labels that fails.
    fn unselectable(&self, error: &client::Error) -> Error {
        if error.is(http::StatusCode::BAD_REQUEST) {
            return Error::new(format!("that is not a label selector: {error}"));
        }
        unreadable(&self.client, error)
    }

    fn warn(&self, warning: &str) {
        if self.warnings.borrow_mut().insert(warning.into()) {
            self.inspection.observer.warn(warning);
        }
    }
}

/// What to do about a read from the control plane without which there is no answer.
fn unreadable(client: &Client, error: &client::Error) -> Error {
    if error.is(http::StatusCode::FORBIDDEN) {
        return Error::new(format!("{error}; ask for that permission on {}", client.address()));
    }
    startup::unusable(client, error)
}
