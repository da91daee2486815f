//! The faults. Each checks that it really struck, and has ended when it returns.

use std::time::Instant;

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::{Value, json};
use vitals_e2e::*;

use super::{
    model::{READY_LIMIT, Script},
    scene::{Replica, Scene},
    wide,
};

type Named = (&'static str, fn(&mut Scene));

pub(super) const ESSENTIAL: [Named; 9] = [
    ("the leader is killed in mid-sweep", kill_the_leader),
    ("the leader is cut off", cut_off_the_leader),
    ("the control plane restarts", restart_the_control_plane),
    ("etcd is compacted under a watch", compact_under_a_watch),
    ("a member is killed", kill_a_member),
    ("a member goes silent", silence_a_member),
    ("one kind's writes hang", hang_a_kind),
    ("bindings in 100 clusters are swept", sweep_wide_bindings),
    ("409, 429, 500 and lost replies", refuse_requests),
];

/// Those that only `make soak` has time for.
pub(super) const SLOW: [Named; 2] = [
    ("the leader freezes past its Lease", freeze_the_leader),
    ("the control plane goes silent", silence_the_control_plane),
];

fn kill_the_leader(scene: &mut Scene) {
    let barred = scene.elder().proxy.inject(Requests::all().to("leases"), Fault::Status(500));
    scene.replicas[1].vitals.wait_until_leading();
    scene.stop_edits();

    // The sweep gets as far as the Works of its first bindings. No other edit uses an offset this large.
    let victim = &scene.replicas[1];
    let stuck = victim.proxy.inject(Requests::writes().to("resourcebindings"), Fault::Hold);
    let offset = scene.random.u64(1000..1_000_000);
    scene.fleet.customize(Script::Reflect.customization(WIDGET, offset));
    let swept = |workload: &Workload| {
        let ready = workload.work(MEMBER1).at("/status/manifestStatuses/0/status/ready");
        ready.as_u64().is_some_and(|ready| (offset..offset + READY_LIMIT).contains(&ready))
    };
    eventually("the sweep to begin", || scene.workloads.iter().any(|(_, workload)| swept(workload)));
    eventually("the sweep to be stuck", || stuck.hits() > 0 && victim.is_sweeping());
    victim.vitals.signal("KILL");
    victim.vitals.wait_for_exit();

    drop(barred);
    scene.replicas[1] = Replica::start(&scene.fleet);
}

fn cut_off_the_leader(scene: &mut Scene) {
    let [leader, standby] = scene.roles();
    let _cut = leader.proxy.cut();
    standby.vitals.wait_until_leading();
    assert!(!leader.leads(), "there are two leaders");
    scene.let_time_pass();
    scene.stop_edits();
}

fn freeze_the_leader(scene: &mut Scene) {
    let [leader, standby] = scene.roles();
    leader.vitals.signal("STOP");
    standby.vitals.wait_until_leading();
    leader.vitals.signal("CONT");
    eventually("the old leader to stand by", || !leader.leads());
    scene.stop_edits();
}

fn restart_the_control_plane(scene: &mut Scene) {
    scene.fleet.control_plane().kill();
    scene.stop_edits();
    scene.fleet.control_plane().restart();
}

fn silence_the_control_plane(scene: &mut Scene) {
    let _silence = scene.replicas.each_ref().map(|replica| replica.proxy.silence());
    eventually("both replicas to stand by", || !scene.replicas.iter().any(Replica::leads));
    scene.stop_edits();
}

/// While Vitals is between two watches, a Work and a customization are deleted and their history is lost.
fn compact_under_a_watch(scene: &mut Scene) {
    const CRD: Kind = Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    const RESOURCES: [(&str, &str); 2] =
        [("works", "work.karmada.io"), ("resourceinterpretercustomizations", "config.karmada.io")];
    let server = scene.fleet.control_plane().clone();
    let never_healthy = scene.fleet.customize(Script::Health.customization(BEACON, READY_LIMIT));
    let (_, beacon) = scene.workloads.iter().find(|(kind, _)| *kind == BEACON).unwrap();
    beacon.wait_for_health(["Unhealthy", "Unhealthy"]);

    // An API server's cache outlives a compaction, unless a change of the CRD ends the cache and its watches.
    let since = Instant::now();
    let later = |verb, resource| Requests::verb(verb).to(resource).matching(move |request| request.at > since);
    let held = RESOURCES.map(|(resource, _)| server.proxy().inject(later(Verb::Watch, resource), Fault::Hold));
    let end_caches = |random: &mut Rng| {
        for (resource, group) in RESOURCES {
            let description = json!(random.u64(..).to_string());
            server.object(&CRD.named(&format!("{resource}.{group}"))).update(|crd| {
                crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = description.clone();
            });
        }
    };
    end_caches(&mut scene.random);
    eventually("both replicas to be between watches", || held.iter().all(|held| held.hits() >= 2));

    never_healthy.delete();
    let (_, moved) = scene.random.choice(&scene.workloads).unwrap();
    moved.binding.update(|binding| binding["spec"]["clusters"] = json!([{"name": MEMBER1}]));
    moved.work(MEMBER2).delete();
    scene.stop_edits();
    end_caches(&mut scene.random);
    scene.fleet.compact_etcd();

    // The proxy does not record a watch's events, so the test asks for the same watches and sees the answer itself.
    for watch in RESOURCES.iter().flat_map(|(resource, _)| server.proxy().requests(later(Verb::Watch, resource))) {
        let (path, version) = (watch.uri.split('?').next().unwrap(), watch.parameter("resourceVersion").unwrap());
        let again = format!("{path}?watch=true&timeoutSeconds=1&resourceVersion={version}");
        eventually_eq(|| server.request("GET", &again, &Value::Null).unwrap_or_default()["object"]["code"].take(), 410);
    }
    // A watch that resumes asks for one item first, which is no relist.
    let full = |resource| later(Verb::List, resource).matching(|list| list.parameter("limit").as_deref() != Some("1"));
    let lists = || RESOURCES.map(|(resource, _)| server.proxy().requests(full(resource)).len());
    let before = lists();
    drop(held);
    eventually("Vitals to list again", || lists().iter().zip(before).all(|(now, before)| *now > before));
}

fn random_member(scene: &mut Scene) -> Server {
    scene.random.choice(scene.fleet.members()).unwrap().clone()
}

fn kill_a_member(scene: &mut Scene) {
    let member = random_member(scene);
    member.kill();
    let reachable = || scene.roles()[0].vitals.metric("vitals_member_reachable", &[("cluster", member.name())]);
    eventually_eq(reachable, 0.0);
    scene.let_time_pass();
    scene.stop_edits();
    member.restart();
}

/// The connections stay dead afterwards, so the changes made meanwhile arrive only if Vitals gives them up.
fn silence_a_member(scene: &mut Scene) {
    let _silence = random_member(scene).proxy().silence();
    scene.let_time_pass();
    scene.stop_edits();
}

/// More Widgets hang than one kind has places for writes, and the other kinds are served meanwhile.
fn hang_a_kind(scene: &mut Scene) {
    let proxy = scene.fleet.control_plane().proxy();
    let hung = proxy.inject(Requests::writes().to("widgets"), Fault::Hold);
    scene.fleet.customize(Script::Aggregate.customization(WIDGET, scene.random.u64(1000..1_000_000)));
    eventually("the Widgets to fill their places", || hung.hits() >= 16);
    wait_until_another_kind_is_written(scene);
    scene.stop_edits();
}

/// The sweep's writes take every place that it may have, and the other kinds are served meanwhile.
fn sweep_wide_bindings(scene: &mut Scene) {
    let clusters = wide::join(&scene.fleet);
    let to_wide_works = Requests::writes().to("works").matching(|write| write.name.starts_with(wide::NAME));
    let stuck = scene.fleet.control_plane().proxy().inject(to_wide_works, Fault::Hold);
    let healthy = scene.wide[0].health()[0] != "Healthy";
    scene.fleet.customize(Customization::new("gauges", GAUGE).health(&format!("return {healthy}")));
    eventually("the sweep to fill its places", || stuck.hits() >= 16);
    wait_until_another_kind_is_written(scene);
    scene.stop_edits();

    drop(stuck);
    for workload in &scene.wide {
        workload.wait_for_health([if healthy { "Healthy" } else { "Unhealthy" }; wide::CLUSTERS]);
    }
    for (cluster, _) in &clusters {
        cluster.delete();
    }
}

fn wait_until_another_kind_is_written(scene: &Scene) {
    let (proxy, since) = (scene.fleet.control_plane().proxy(), Instant::now());
    let served = move |write: &Request| write.at > since && write.code == Some(200) && write.resource == "beacons";
    eventually("another kind to be written", || !proxy.requests(Requests::writes().matching(served)).is_empty());
}

/// Each fault strikes about one in eight of the requests to the control plane, reads and the Lease included.
fn refuse_requests(scene: &mut Scene) {
    let faults = [Fault::Status(409), Fault::Status(429), Fault::Status(500), Fault::LoseReply, Fault::Disconnect];
    let injected = faults.map(|fault| {
        let (dice, reads_too) = (Mutex::new(Rng::fork(&mut scene.random)), !matches!(fault, Fault::Status(409)));
        let some =
            Requests::all().matching(move |request| (reads_too || request.is_write()) && dice.lock().u8(..8) == 0);
        scene.fleet.control_plane().proxy().inject(some, fault)
    });
    scene.let_time_pass();
    // Lists and watches can be refused only if some are asked for.
    scene.fleet.control_plane().proxy().expire_watches();
    eventually("each fault to strike", || injected.iter().all(|fault| fault.hits() >= 3));
    scene.let_time_pass();
    scene.stop_edits();
}
