//! How far a change of rule reaches.

use std::time::Duration;

use serde_json::json;

use super::{health, settled};
use crate::{
    karmada::set_report,
    members::SHORT,
    rules::{Rules, Scripts},
    servers::Placement,
    setup::{BESIDE_KARMADA, Setup},
};

#[test]
fn beside_karmada_a_deleted_script_leaves_vitals_only_what_is_unswept() {
    let setup = Setup { apps: 1, replace: BESIDE_KARMADA, ..Setup::DEFAULT };
    let mut world = settled(setup, Rules { scripts: Scripts { least: Some(SHORT), offset: None }, ..Rules::default() });
    let east = Placement { app: 0, cluster: "east" };
    let west = Placement { app: 0, cluster: "west" };
    set_report(&mut world.env.servers, setup.workload, west, "Unhealthy", &json!({}));
    world.env.network.cut_off.insert("west");
    world.wait(Duration::ZERO);
    world.edit_rules(|rules| *rules = Rules::default());
    world.catch_up();

    // Karmada's own rule for the kind may differ from Vitals'.
    set_report(&mut world.env.servers, setup.workload, east, "Unhealthy", &json!({}));
    world.catch_up();
    world.restore("west");
    world.catch_up();
    assert_eq!(health(&world, east), "Unhealthy", "east is Karmada's again");
    assert_eq!(health(&world, west), "Healthy", "west is swept");
}
