//! `vitals status -A --unhealthy` beside a live controller, as the fleet grows.

use clap::Args;

use super::{
    command::Measured,
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family};

const BROKEN: usize = 10;
const RUNS: usize = 3;

#[derive(Args)]
pub(crate) struct Size {
    /// The bindings of each fleet.
    #[arg(long, num_args = 1.., default_values_t = [10_000, 100_000], value_parser = count(9_999_999))]
    bindings: Vec<usize>,
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    for &bindings in &size.bindings {
        let mut stage = Stage::new(setup.plan(vec![Family::widgets(Content::Varied, bindings, setup.placements)]));
        // Some member objects start out failing.
        stage.set_all_ready(1);
        let broken = stage.some_of(0, BROKEN);
        for number in &broken {
            stage.change(*number, |_| 0);
        }
        let run = Run::start("Start-up", &stage, setup, Mode::ReplacingBoth);
        run.finish(&stage, bindings);

        println!("\nvitals status -A --unhealthy");
        for _ in 0..RUNS {
            let status = Measured::run(&run.vitals, &["status", "-A", "--unhealthy"]);
            assert_eq!(status.lines_with(" Degraded "), broken.len(), "{}", status.beginning());
            assert_eq!(status.lines_with(""), broken.len() + 1, "{}", status.beginning());
            let each = status.time / u32::try_from(bindings).unwrap_or(u32::MAX);
            row(
                "Time, and peak memory",
                format_args!("{:.2?}, or {each:.1?} a binding; {} MiB", status.time, status.peak),
            );
        }
        run.stop();
    }
}
