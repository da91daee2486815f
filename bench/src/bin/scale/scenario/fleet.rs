//! A whole fleet through start-up, a sweep, live changes and a restart.

use std::time::Duration;

use clap::Args;

use super::{
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family, Plan};

/// The even ones are scripted.
const KINDS: [(&str, &str); 6] = [
    ("Widget", "widgets"),
    ("Gadget", "gadgets"),
    ("Sprocket", "sprockets"),
    ("Gizmo", "gizmos"),
    ("Lever", "levers"),
    ("Pulley", "pulleys"),
];

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings, of all kinds together.
    #[arg(long, default_value_t = 100_000, value_parser = count(9_999_999))]
    bindings: usize,
    /// Serve the fleet of `make bench-sweep`: its one kind, objects and scripts, two members, and no policy.
    #[arg(long)]
    like_sweep: bool,
    /// How many milliseconds each write of a status takes.
    #[arg(long, default_value_t = 0)]
    write_delay: u64,
}

fn plan(size: &Size, setup: &Setup) -> Plan {
    let placements = setup.placements;
    if size.like_sweep {
        let widgets = Family { scripted: true, ..Family::widgets(Content::Settings, size.bindings, placements) };
        return Plan::new(2, vec![widgets], false);
    }
    let mut families = Vec::new();
    for (index, (kind, plural)) in KINDS.into_iter().enumerate() {
        // The first kinds take the remainder.
        let bindings = size.bindings / KINDS.len() + usize::from(index < size.bindings % KINDS.len());
        families.push(Family {
            kind,
            plural,
            content: Content::Varied,
            scripted: index % 2 == 0,
            bindings,
            placements,
        });
    }
    setup.plan(families)
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    let mut stage = Stage::new(plan(size, setup));
    *stage.api.write_delay.lock() = Duration::from_millis(size.write_delay);
    let mut run = Run::start("Start-up, with nothing written yet", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, size.bindings);

    run.begin("A sweep: one edit of each scripted kind", &stage);
    stage.edit_all();
    let scripted = stage.plan().families.iter().filter(|family| family.scripted);
    run.finish(&stage, scripted.map(|family| family.bindings).sum());

    for (family, Family { kind, .. }) in stage.plan().families.clone().into_iter().enumerate().take(2) {
        for number in stage.some_of(family, 1) {
            run.begin(&format!("A live change: the health of one {kind} turns over in one member"), &stage);
            stage.change(number, |ready| u64::from(ready == 0));
            run.finish(&stage, 1);
        }
    }
    run.stop();

    let run = Run::start("A restart", &stage, setup, Mode::ReplacingBoth);
    assert_eq!(run.finish(&stage, size.bindings).writes(), 0, "a restart must write nothing");
    run.stop();
}
