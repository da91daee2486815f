//! A Karmada fleet on loopback: real etcd and kube-apiserver processes, and the objects that Karmada would write.
//!
//! ```text
//!            +--> Proxy --> control plane --+
//!   vitals --+--> Proxy --> member1 --------+--> etcd
//!            +--> Proxy --> member2 --------+
//!                              ^
//!   the test ------------------+   (directly, as an administrator)
//! ```
//!
//! Vitals reaches each [`Server`] through its [`Proxy`], which records requests and injects faults. Start at
//! [`Fleet::lease`]. Every call blocks, so tests are plain `#[test]` functions, and a call that fails panics.
//!
//! A [`Fleet`] is only the servers. What a test does with one comes from four traits, which `use vitals_e2e::*` brings in:
//!
//! | Trait | Job |
//! |---|---|
//! | [`Propagation`] | Writes the bindings, Works and member objects that Karmada would |
//! | [`RunVitals`] | Starts the controller or an agent, or runs a command |
//! | [`RunControllers`] | Starts Kubernetes' own controllers in a member. Without them, a test writes its statuses |
//! | [`Checks`] | Checks that Vitals has come to rest, and what it has written |

#![expect(
    clippy::expect_used,
    clippy::panic,
    clippy::missing_panics_doc,
    reason = "a panic is how test support fails a test"
)]

mod api;
mod checks;
mod consistency;
mod controllers;
mod customization;
mod document;
mod etcd;
mod failure;
mod fleet;
mod history;
mod kinds;
mod kubelet;
mod launch;
mod manifest;
mod multiply;
mod names;
pub mod net;
mod object;
mod placement;
mod policy;
mod pool;
mod process;
mod prometheus;
mod propagation;
mod proxy;
mod rbac;
mod replicas;
mod rest;
mod server;
mod stack;
pub mod tls;
mod tunnel;
mod usage;
mod vitals;
mod wait;
mod webhook;
mod workload;

pub use api::{Api, Refusal};
pub use checks::Checks;
pub use controllers::{Controllers, RunControllers};
pub use customization::Customization;
pub use document::documents;
pub use failure::failure_of;
pub use fleet::{Fleet, MEMBER1, MEMBER2};
pub use history::{History, Watch};
pub use kinds::*;
pub use kubelet::{Behaviour, Kubelet, TERMINATION_MESSAGE};
pub use launch::{Launch, RunVitals, binary};
pub use names::execution_namespace;
pub use object::Object;
pub use placement::Placement;
pub use policy::Policy;
pub use process::{Output, Process, Sandbox, built, repository, tool};
pub use prometheus::Prometheus;
pub use propagation::{Propagation, Replicas};
pub use proxy::{Fault, Injected, Outage, Proxy, Request, Requests, Verb};
pub use rbac::Account;
pub use server::Server;
pub use tunnel::Tunnel;
pub use usage::Usage;
pub use vitals::Vitals;
pub use wait::{Background, eventually, eventually_eq, eventually_some, eventually_within, keep_doing, stays};
pub use webhook::{Reply, Webhook, WebhookCall};
pub use workload::{Reapply, Workload};
