//! A fleet in which every placement is Degraded: what that costs a scrape, the Events, and `vitals status -A`.

use clap::Args;

use super::{
    command::Measured,
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family};

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings.
    #[arg(long, default_value_t = 10_000, value_parser = count(9_999_999))]
    bindings: usize,
}

pub(crate) fn run(&Size { bindings }: &Size, setup: &Setup) {
    let family = Family::widgets(Content::Varied, bindings, setup.placements);
    let stage = Stage::new(setup.plan(vec![family]));
    stage.set_all_ready(0);
    let run = Run::start("Start-up, with every member object failing", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, bindings);
    row("A scrape", format_args!("{} kB", run.vitals.metrics().len() / 1000));

    for arguments in [&["status", "-A"][..], &["status", "-A", "-o", "wide"]] {
        println!("\nvitals {}", arguments.join(" "));
        let status = Measured::run(&run.vitals, arguments);
        row("Time", format_args!("{:.2?}", status.time));
        row("Peak memory", format_args!("{} MiB", status.peak));
        assert_eq!(status.lines_with(" Degraded "), bindings, "{}", status.beginning());
    }
    run.stop();
}
