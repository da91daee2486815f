//! `vitals diff` beside the controller.

use serde_json::{Value, json};
use vitals_client::RawObject;
use vitals_core::{Binding, Work, mass_failover::Threshold};
use vitals_inspect::{
    InMemoryFleet, InMemoryMember, OnRecord,
    diff::{KindDiff, Registries, diff_in_memory},
};
use vitals_interpreter::{Customization, Registry};

use super::{seeds, settled};
use crate::{
    members::{BEST, DOWN},
    objects::report,
    process::{INTERPRETER, decode},
    rules::{Rules, Scripts},
    servers::{Collection, Id},
    setup::{BESIDE_KARMADA, BOTH, Setup},
    world::World,
};

/// What `vitals diff` says of putting `scripts` in force.
fn diff(world: &World, scripts: Scripts) -> KindDiff {
    let servers = &world.env.servers;
    let texts = |collection| servers.list(collection).map(|revision| revision.text.as_str());
    let seen = |collection| texts(collection).map(|text| RawObject::parse(text).unwrap()).collect();
    let member = |cluster: &&'static str| {
        let objects = world.env.network.reaches(Some(cluster)).then(|| seen(Collection::Members(cluster)));
        InMemoryMember { cluster: (*cluster).into(), objects }
    };
    let fleet = InMemoryFleet {
        kind: &world.setup.workload.kind(),
        bindings: texts(Collection::Bindings).map(|text| Binding::parse(text).unwrap()).collect(),
        works: texts(Collection::Works).map(|text| Work::parse(text).unwrap()).collect(),
        templates: seen(Collection::Templates),
        members: world.setup.clusters.iter().map(member).collect(),
        schema: None,
        evaluator: &INTERPRETER,
        pods: &vitals_controller::pods::Listed::default(),
    };
    let edited = json!({"metadata": {"name": "scripts", "generation": 2}, "spec": scripts.spec(world.setup.workload)});
    let registry = |object: &Value| Registry::new(Customization::parse(object), []);
    let registries = Registries { before: registry(servers.get(Id::Customization)), after: registry(&edited) };
    let stored = decode(&world.record);
    let on_record = OnRecord { kinds: stored.record, settings: stored.notes.leader.unwrap_or_default().into() };
    diff_in_memory(fleet, &registries, &on_record, Some(world.setup.threshold)).expect("the scripts have changed")
}

fn healths(world: &World) -> Vec<Value> {
    let health = |placement| report(world.env.servers.get(Id::Work(placement)))["health"].clone();
    world.setup.placements().map(health).collect()
}

fn totals(world: &World) -> Vec<Value> {
    (0..world.setup.apps).map(|app| world.env.servers.get(Id::Template(app))["status"]["total"].clone()).collect()
}

#[test]
fn diff_predicts_what_the_controller_then_does() {
    seeds::for_each(30, |mut random| {
        let replace = if random.bool() { BOTH } else { BESIDE_KARMADA };
        let threshold = Threshold { placements: 3, fraction: 0.0 };
        let setup = Setup { apps: 2, replace, threshold, ..Setup::DEFAULT };
        let first = Scripts { least: random.bool().then_some(DOWN + 1), offset: random.bool().then_some(1) };
        let mut world = settled(setup, Rules { scripts: first, ..Rules::default() });
        for placement in setup.placements() {
            world.karmada.set_score(placement, random.i64(DOWN..=BEST));
        }
        world.rest();
        world.env.network.cut_off.extend(setup.clusters.iter().filter(|_| random.u8(..6) == 0));
        world.rest();

        let scripts = Scripts { least: Some(random.i64(DOWN..=BEST + 1)), offset: Some(random.i64(2..4)) };
        let healths_before = healths(&world);
        let totals_before = totals(&world);
        let prediction = diff(&world, scripts);
        let unsure = prediction.may_be_held.is_some();
        world.edit_rules(|rules| rules.scripts = scripts);
        world.rest();
        assert!(unsure || prediction.held.is_some() == world.held.is_some(), "{:?}", prediction.held);
        assert!(!unsure || !world.env.network.cut_off.is_empty(), "it can tell when every member answers");
        world.confirm_by_generation();
        world.rest();

        let change = |app| prediction.changes.iter().find(|change| change.name == Id::Template(app).name());
        for ((placement, before), after) in setup.placements().zip(healths_before).zip(healths(&world)) {
            let mut copies = change(placement.app).into_iter().flat_map(|change| &change.clusters);
            let predicted = copies.find(|copy| copy.cluster == placement.cluster).and_then(|copy| copy.health);
            assert_eq!(predicted.map_or(before, |health| json!(health.to)), after, "{placement:?}");
        }
        for (app, (before, after)) in totals_before.into_iter().zip(totals(&world)).enumerate() {
            let predicted = change(app).and_then(|change| change.status.as_ref());
            assert_eq!(predicted.map_or(&before, |status| &status.to["total"]), &after, "the template of app{app}");
        }
    });
}
