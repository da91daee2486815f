//! A fleet whose members run real controllers, and the scenarios that share it.

use std::thread;

use super::*;

/// The policy's `degradedAfter`, of which every other wait is a multiple.
pub(super) const WAIT: Duration = Duration::from_secs(3);

pub(super) struct Drill<'a> {
    pub(super) fleet: &'a Fleet,
    /// In the order of the fleet's members.
    controllers: Vec<Controllers<'a>>,
}

impl<'a> Drill<'a> {
    /// Runs controllers in [`MEMBER1`] alone.
    pub(super) fn in_one_member(fleet: &'a Fleet) -> Self {
        fleet.enact(Policy::for_everything("everything").with("failover", true).with("degradedAfter", seconds(WAIT)));
        Self { fleet, controllers: vec![fleet.run_controllers(MEMBER1)] }
    }

    pub(super) fn in_both_members(fleet: &'a Fleet) -> Self {
        let mut drill = Self::in_one_member(fleet);
        drill.controllers.push(fleet.run_controllers(MEMBER2));
        drill
    }

    /// Gives one kind a `degradedAfter` or a `progressDeadline` of its own.
    pub(super) fn set_wait(&self, kind: Kind, field: &str, wait: Duration) {
        let name = format!("{}-{field}", kind.name).to_lowercase();
        self.fleet.enact(Policy::new(&name, &[kind]).with(field, seconds(wait)));
    }

    pub(super) fn start_vitals(&self) -> Vitals {
        let vitals = self.fleet.vitals().replacing_both().start();
        vitals.wait_until_leading();
        vitals
    }

    pub(super) fn kubelet(&self, member: &str) -> &Kubelet {
        let position = self.fleet.members().iter().position(|server| server.name() == member).unwrap();
        self.controllers[position].kubelet()
    }

    /// Propagates a template, with application failover, to each member that runs controllers.
    pub(super) fn deploy(&self, template: &Value) -> App {
        let workload = self.fleet.propagate(template, vec![Value::Null; self.controllers.len()]);
        workload.enable_failover();
        if let Some(replicas) = template["spec"]["replicas"].as_i64() {
            workload.duplicate(replicas);
        }
        App::new(self.fleet, workload)
    }

    /// Deploys it to a namespace of its own, where the first member's quota allows none of a `resource`.
    pub(super) fn deploy_with_no_room_for(&self, resource: &str, mut template: Value) -> App {
        let namespace = name_of(&template);
        let member = self.fleet.member(MEMBER1);
        self.fleet.control_plane().namespace(&namespace);
        member.namespace(&namespace);
        let used = format!("/status/used/{}", resource.replace('/', "~1"));
        member.apply(&quota(&namespace, resource, 0)).wait_for(&used, "0");

        template["metadata"]["namespace"] = json!(namespace);
        self.deploy(&template)
    }

    /// [`Self::deploy`], and waits until it is Healthy.
    #[track_caller]
    pub(super) fn roll_out(&self, template: &Value) -> App {
        let app = self.deploy(template);
        app.wait_until_healthy();
        app
    }

    /// Runs each scenario on a thread of its own. One that fails does not stop the others.
    pub(super) fn side_by_side(&self, scenarios: &[fn(&Drill)]) {
        let failures: Vec<_> = thread::scope(|scope| {
            let run = |scenario: fn(&Drill)| scope.spawn(move || failure_of(|| scenario(self)));
            let running: Vec<_> = scenarios.iter().copied().map(run).collect();
            running.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
        });
        assert!(failures.is_empty(), "a scenario {}", failures.join("\na scenario "));
    }
}

fn seconds(duration: Duration) -> String {
    format!("{}s", duration.as_secs())
}
