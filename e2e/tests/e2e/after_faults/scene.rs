//! The fleet and the two replicas that the faults strike, and the checks that follow each fault.

use std::{
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use vitals_e2e::*;

use super::{
    churn,
    model::{self, KINDS, READY_LIMIT, Script},
    wide,
};

/// Workloads of each of [`KINDS`]. There are more Widgets than Vitals works on at once.
const COUNTS: [usize; 4] = [20, 3, 3, 3];

/// A `vitals run`, and a proxy that only it goes through.
pub(super) struct Replica {
    pub(super) vitals: Vitals,
    pub(super) proxy: Proxy,
}

impl Replica {
    pub(super) fn start(fleet: &Fleet) -> Self {
        let proxy = Proxy::new(&fleet.control_plane().proxy().url());
        let launch = fleet.vitals().replacing_both().through(&proxy);
        let timing = ["lease-duration=5s", "renew-deadline=4500ms", "retry-period=500ms"];
        let launch = timing.iter().fold(launch, |launch, flag| launch.flag(&format!("--leader-elect-{flag}")));
        Self { vitals: launch.start(), proxy }
    }

    pub(super) fn leads(&self) -> bool {
        self.vitals.metric("vitals_leader", &[]) > 0.0
    }

    pub(super) fn is_sweeping(&self) -> bool {
        self.vitals.metric("vitals_stale_objects", &[]) > 0.0
    }
}

pub(super) struct Scene {
    /// The first is never killed, so that a leak has time to show.
    pub(super) replicas: [Replica; 2],
    pub(super) workloads: Vec<(Kind<'static>, Workload)>,
    pub(super) wide: Vec<Workload>,
    pub(super) random: Rng,
    edits: Option<Background>,
    pub(super) fleet: Fleet,
}

impl Scene {
    pub(super) fn new(mut random: Rng) -> Self {
        let (fleet, mut workloads) = (Fleet::lease(), Vec::new());
        fleet.install_policies();
        for (kind, count) in KINDS.into_iter().zip(COUNTS) {
            for script in Script::ALL.into_iter().filter(|_| kind != GADGET) {
                fleet.customize(script.customization(kind, random.u64(..READY_LIMIT)));
            }
            for number in 0..count {
                let template = kind.named(&format!("{}{number}", kind.name.to_lowercase()));
                let statuses = [(); 2].map(|()| churn::member_status(&mut random));
                workloads.push((kind, fleet.propagate(&template, statuses)));
            }
        }
        fleet.enact(model::policy(random.u64(..READY_LIMIT)));
        let wide = wide::propagate(&fleet);
        let replicas = [(); 2].map(|()| Replica::start(&fleet));
        Self { replicas, workloads, wide, random, edits: None, fleet }
    }

    pub(super) fn elder(&self) -> &Replica {
        &self.replicas[0]
    }

    /// The leader, then the standby.
    pub(super) fn roles(&self) -> [&Replica; 2] {
        let [first, second] = &self.replicas;
        eventually_some("a leader", || [[first, second], [second, first]].into_iter().find(|roles| roles[0].leads()))
    }

    /// Lets changes pile up for a second or so.
    pub(super) fn let_time_pass(&mut self) {
        thread::sleep(Duration::from_millis(self.random.u64(500..1500)));
    }

    /// A fault calls this before it ends: the sweep of a later edit would repair whatever Vitals had missed.
    pub(super) fn stop_edits(&mut self) {
        self.edits = None;
    }

    /// Runs a fault amid changes, and checks the outcome. Gives the writes made, and the time from its end until every
    /// status was right.
    pub(super) fn survive(&mut self, fault: fn(&mut Self)) -> (usize, Duration) {
        for replica in &self.replicas {
            eventually_eq(|| replica.vitals.metric("vitals_control_plane_reachable", &[]), 1.0);
        }
        self.place_everywhere();
        self.wait_until_right();
        let replicas = self.replicas.iter().map(|replica| &replica.proxy);
        replicas.chain(self.fleet.servers().iter().map(Server::proxy)).for_each(Proxy::forget_requests);
        let histories = [WORK, BINDING, CLUSTER_BINDING].map(|kind| self.fleet.control_plane().history(kind));

        let changes = churn::change_members(&self.fleet, &self.workloads, self.random.fork());
        self.edits = Some(churn::edit_rules(&self.fleet, self.random.fork()));
        self.let_time_pass();
        fault(self);
        assert!(self.edits.is_none(), "a fault stops the edits");
        drop(changes);

        let ended = Instant::now();
        self.wait_until_right();
        let recovery = ended.elapsed();
        eventually("the leader to finish its sweeps", || !self.roles()[0].is_sweeping());
        self.fleet.assert_settled();
        assert_eq!(model::mistakes(&self.fleet), [""; 0], "at rest");

        // The watches miss what is stored while the control plane restarts, and the proxy's record does not.
        let writes = self.fleet.writes();
        let stored = histories.iter().flat_map(History::versions).map(|version| version["status"].to_string());
        for status in stored.chain(writes.iter().map(ToString::to_string)) {
            assert!(!status.contains(r#""Unknown""#), "a passing Unknown: {status}");
        }
        (writes.len(), recovery)
    }

    fn wait_until_right(&self) {
        eventually_eq(|| model::mistakes(&self.fleet), [""; 0]);
    }

    /// Puts back any Work that a fault has deleted.
    fn place_everywhere(&mut self) {
        for (_, workload) in self.workloads.iter_mut().filter(|(_, workload)| workload.work(MEMBER2).find().is_none()) {
            workload.place(MEMBER2, self.fleet.member(MEMBER2), churn::member_status(&mut self.random));
        }
    }
}
