//! `make bench-scale`.

use std::process::Command;

use vitals_e2e::*;

use crate::scene::assert_mentions;

#[test]
fn the_generator_serves_all_that_vitals_asks_for_and_finds_its_statuses_right() {
    let mut scale = Command::new(env!("CARGO_BIN_EXE_scale"));
    let output = Output::of(scale.args(["fleet", "--bindings=12", "--clusters=3"]));
    assert_eq!(output.code, 0, "{}\n{}", output.stdout, output.stderr);
    assert_mentions(&output.stdout, &["bindings 1, events 1, templates 1, works 1", "A restart"]);
}
