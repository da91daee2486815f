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
//! A test writes a member's statuses itself, unless it starts Kubernetes' own [`Controllers`] there.

#![expect(
    clippy::expect_used,
    clippy::panic,
    clippy::missing_panics_doc,
    reason = "a panic is how test support fails a test"
)]

mod checks;
mod controllers;
mod copies;
mod customization;
mod etcd;
mod fleet;
mod history;
mod kinds;
mod kubelet;
pub mod net;
mod object;
mod policy;
mod pool;
mod process;
mod prometheus;
mod proxy;
mod rbac;
mod scheduling;
mod server;
mod stack;
pub mod tls;
mod tunnel;
mod usage;
mod vitals;
mod wait;
mod webhook;
mod workload;

pub use controllers::Controllers;
pub use customization::Customization;
pub use fleet::{Fleet, MEMBER1, MEMBER2, execution_namespace};
pub use history::{History, Watch};
pub use kinds::*;
pub use kubelet::{Behaviour, Kubelet, TERMINATION_MESSAGE};
pub use object::Object;
pub use policy::Policy;
pub use process::{Process, Sandbox, built, repository, tool};
pub use prometheus::Prometheus;
pub use proxy::{Fault, Injected, Outage, Proxy, Request, Requests, Verb};
pub use rbac::Account;
pub use scheduling::Replicas;
pub use server::{Refusal, Server, documents};
pub use tunnel::Tunnel;
pub use usage::Usage;
pub use vitals::{Launch, Output, Vitals, binary};
pub use wait::{Background, eventually, eventually_eq, eventually_some, eventually_within, keep_doing, stays};
pub use webhook::{Reply, Webhook};
pub use workload::{Placement, Reapply, Workload};
