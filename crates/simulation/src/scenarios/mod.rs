//! The tests: runs at random, and scripted ones for faults that Vitals has had.

mod diff;
mod evidence;
mod hold;
mod random;
mod seeds;
mod sweep;

use serde_json::Value;

use super::{
    objects::item,
    rules::Rules,
    servers::{Cluster, Id, Placement},
    setup::Setup,
    world::World,
};

/// A fleet in which every copy is well, and that Vitals has caught up with.
fn settled(setup: Setup, rules: Rules) -> World {
    let mut world = World::new(setup, rules, fastrand::Rng::with_seed(0));
    world.rest();
    world
}

/// Gives every copy in these clusters a score.
fn set_scores(world: &mut World, clusters: &[Cluster], score: i64) {
    for placement in world.setup.placements().filter(|placement| clusters.contains(&placement.cluster)) {
        world.karmada.set_score(placement, score);
    }
}

/// The health that Karmada acts on.
fn health(world: &World, placement: Placement) -> &Value {
    &item(world.env.servers.get(Id::Binding(placement.app)), placement.cluster)["health"]
}

fn unhealthy(world: &World) -> usize {
    world.setup.placements().filter(|placement| health(world, *placement) == "Unhealthy").count()
}
