//! A few objects with large contents and no status.

use clap::Args;

use super::{
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family};

#[derive(Args)]
pub(crate) struct Size {
    /// Secrets and config maps, together.
    #[arg(long, default_value_t = 150, value_parser = count(100_000))]
    bindings: usize,
    /// The size of each one's data, as JSON.
    #[arg(long, default_value_t = 500, value_parser = count(1500))]
    kilobytes: usize,
    /// The speed of the slow link, in Mbit/s.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=4000))]
    megabits: u32,
}

pub(crate) fn run(&Size { bindings, kilobytes, megabits }: &Size, setup: &Setup) {
    let content = Content::Data(1000 * kilobytes);
    let family = |kind, plural, bindings| Family {
        kind,
        plural,
        content,
        scripted: false,
        bindings,
        placements: setup.placements,
    };
    let families =
        vec![family("Secret", "secrets", bindings.div_ceil(2)), family("ConfigMap", "configmaps", bindings / 2)];
    let stage = Stage::new(setup.plan(families));

    let run = Run::start("With both controllers replaced", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, bindings);
    run.stop();

    // What the first run wrote stands for what Karmada's controllers would have.
    stage.api.throttle(megabits * 1_000_000);
    let run =
        Run::start(&format!("Beside Karmada, over {megabits} Mbit/s, until ready"), &stage, setup, Mode::BesideKarmada);
    run.report(&stage);
    run.stop();
}
