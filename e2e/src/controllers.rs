//! Kubernetes' own controllers and scheduler in a member, so that its statuses are real ones.

use std::{marker::PhantomData, thread};

use crate::{
    fleet::Fleet,
    kubelet::Kubelet,
    process::{Process, tool},
    server::Server,
};

/// There is no node lifecycle controller, so Nodes need no heartbeat; and no garbage collector, so pods outlive their owner.
const CONTROLLERS: &str =
    "deployment,replicaset,statefulset,daemonset,job,cronjob,resourcequota,horizontalpodautoscaling";

/// kube-controller-manager, kube-scheduler and a [`Kubelet`] in one member. Dropping this ends all three.
#[must_use = "dropping it ends the controllers"]
pub struct Controllers<'a> {
    kubelet: Kubelet,
    manager: Process,
    scheduler: Process,
    /// They must end before the fleet goes to the next test.
    fleet: PhantomData<&'a Fleet>,
}

/// Starts [`Controllers`] in a [`Fleet`].
pub trait RunControllers {
    /// Starts the controllers of a member, and does not wait. They bypass its proxy, and listen on no port.
    #[track_caller]
    fn run_controllers(&self, member: &str) -> Controllers<'_>;
}

impl RunControllers for Fleet {
    fn run_controllers(&self, member: &str) -> Controllers<'_> {
        let server = self.member(member);
        let kubelet = Kubelet::start(server);
        let manager = run(self, server, "kube-controller-manager", &[&format!("--controllers={CONTROLLERS}")]);
        let scheduler = run(self, server, "kube-scheduler", &[]);
        Controllers { kubelet, manager, scheduler, fleet: PhantomData }
    }
}

fn run(fleet: &Fleet, server: &Server, program: &str, flags: &[&str]) -> Process {
    let mut command = fleet.command(tool(program));
    command.arg("--kubeconfig").arg(server.admin_kubeconfig());
    command.args(["--bind-address=127.0.0.1", "--secure-port=0", "--leader-elect=false"]).args(flags);
    // A CronJob's schedule is read in the controller's time zone.
    command.env("TZ", "UTC");
    fleet.spawn(&mut command)
}

impl Controllers<'_> {
    /// What runs the member's pods.
    pub fn kubelet(&self) -> &Kubelet {
        &self.kubelet
    }
}

impl Drop for Controllers<'_> {
    fn drop(&mut self) {
        for process in [&self.manager, &self.scheduler] {
            if process.exit_status().is_some() {
                eprintln!("{}", process.last_words());
                assert!(thread::panicking(), "kube-controller-manager or kube-scheduler ended by itself");
            }
        }
    }
}
