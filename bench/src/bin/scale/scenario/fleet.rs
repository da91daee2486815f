//! A whole fleet through start-up, a sweep, live changes and a restart.

use std::time::Duration;

use clap::Args;

use super::{Setup, count, run::Run, stage::Stage};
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
    /// The clusters that each is in.
    #[arg(long, default_value_t = 2, value_parser = count(1000))]
    placements: usize,
    /// Serve the fleet of `make bench-sweep`: its one kind, objects and scripts, two members, and no policy.
    #[arg(long)]
    like_sweep: bool,
    /// How many milliseconds each write of a status takes.
    #[arg(long, default_value_t = 0)]
    write_delay: u64,
}

fn plan(&Size { bindings, placements, like_sweep, .. }: &Size, setup: &Setup) -> Plan {
    let family = |(index, (kind, plural)): (usize, _)| {
        let bindings = (bindings + KINDS.len() - 1 - index) / KINDS.len();
        Family { kind, plural, content: Content::Varied, scripted: index % 2 == 0, bindings, placements }
    };
    if like_sweep {
        Plan::new(2, vec![Family { content: Content::Settings, bindings, ..family((0, KINDS[0])) }], false)
    } else {
        Plan::new(setup.clusters, KINDS.into_iter().enumerate().map(family).collect(), !setup.no_policy)
    }
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    let mut stage = Stage::new(plan(size, setup));
    *stage.api.write_delay.lock() = Duration::from_millis(size.write_delay);
    let mut run = Run::start("Start-up, with nothing written yet", &stage, setup, true);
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

    let run = Run::start("A restart", &stage, setup, true);
    assert_eq!(run.finish(&stage, size.bindings).writes(), 0, "a restart must write nothing");
    run.stop();
}
