//! A stand-in for a member's kubelets. It runs nothing, and reports pods as a real kubelet would.
//!
//! ```text
//!   image tag, Kubelet::behave --> behaviour --> container --> report --> pod --> API server
//!                                                (its stages)  (status    (the
//!                                                              and Events) writes)
//! ```

mod behaviour;
mod container;
mod pod;
mod report;

use std::{
    collections::BTreeMap,
    sync::{Arc, mpsc},
};

pub use behaviour::Behaviour;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use pod::Pod;
pub use report::TERMINATION_MESSAGE;
use serde_json::{Value, json};

use crate::{
    history::Watch,
    kinds::Kind,
    server::Server,
    wait::{Background, keep_doing},
};

/// Two, so that a `DaemonSet` can lose a pod and keep one.
const NODES: [&str; 2] = ["node1", "node2"];

/// Runs the pods that the scheduler binds in one member. Each has one container, with a [`Behaviour`].
pub struct Kubelet {
    nodes: Arc<Mutex<Nodes>>,
    _watch: Watch,
    _sync: Background,
}

/// What runs on the nodes, and what the test has asked of them.
#[derive(Default)]
struct Nodes {
    /// By UID, as a `StatefulSet` uses its pods' names again.
    pods: BTreeMap<String, Pod>,
    /// Oldest first.
    orders: Vec<Order>,
    skew: SignedDuration,
}

/// A call of [`Kubelet::behave`].
struct Order {
    name: String,
    behaviour: Behaviour,
}

impl Kubelet {
    pub(crate) fn start(server: &Server) -> Self {
        for node in NODES {
            register(server, node);
        }
        let (sender, changes) = mpsc::channel();
        let watch = Watch::of(server, Kind::new("v1", "Pod"), move |pod| drop(sender.send(pod)));
        let nodes = Arc::new(Mutex::new(Nodes::default()));
        let shared = nodes.clone();
        let server = server.clone();
        let sync = keep_doing(move || {
            let mut nodes = shared.lock();
            for pod in changes.try_iter() {
                nodes.observe(&server, pod);
            }
            nodes.sync();
        });
        Self { nodes, _watch: watch, _sync: sync }
    }

    /// Has one pod, or all that a workload has and will have, behave in this way whatever the image. A workload's
    /// pods are those whose names start with its own and a dash. The last call that covers a pod decides.
    pub fn behave(&self, name: &str, behaviour: Behaviour) {
        self.nodes.lock().orders.push(Order { name: name.to_owned(), behaviour });
    }

    /// Ends a pod as a node that is short of memory does. The pod stays, in the phase Failed.
    #[track_caller]
    pub fn evict(&self, name: &str) {
        let mut nodes = self.nodes.lock();
        let now = Timestamp::now() + nodes.skew;
        nodes.pods.values_mut().find(|pod| pod.name() == name).expect("a pod on a node").evict(now);
    }

    /// Sets the nodes' clock ahead of the true time, or behind it if `skew` is negative.
    pub fn skew_clock(&self, skew: SignedDuration) {
        self.nodes.lock().skew = skew;
    }
}

impl Nodes {
    fn observe(&mut self, server: &Server, pod: Value) {
        if pod["spec"]["nodeName"].is_null() {
            return;
        }
        let uid = pod["metadata"]["uid"].as_str().expect("a UID").to_owned();
        let now = Timestamp::now() + self.skew;
        if pod["metadata"]["deletionTimestamp"].is_null() {
            self.pods.entry(uid).or_insert_with(|| Pod::admit(server, pod, now));
        } else {
            let known = self.pods.remove(&uid);
            known.unwrap_or_else(|| Pod::admit(server, pod, now)).remove(now);
        }
    }

    fn sync(&mut self) {
        for pod in self.pods.values_mut() {
            let order = self.orders.iter().rfind(|order| order.covers(pod.name()));
            let behaviour = order.map_or_else(|| Behaviour::of_image(pod.image()), |order| order.behaviour);
            pod.sync(behaviour, Timestamp::now() + self.skew);
        }
    }
}

impl Order {
    fn covers(&self, pod: &str) -> bool {
        pod.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    }
}

fn register(server: &Server, name: &str) {
    let room = json!({"cpu": "16", "memory": "64Gi", "pods": "110"});
    let node = server.apply(&json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}},
        "status": {
            "capacity": room,
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady"}],
        },
    }));
    // The API server taints a new Node as not ready, and leaves the rest to the node lifecycle controller.
    node.update(|node| node["spec"]["taints"] = Value::Null);
}
