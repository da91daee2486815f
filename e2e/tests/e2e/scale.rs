//! `make bench-scale`.

use std::process::Command;

use vitals_e2e::*;

use crate::scene::assert_mentions;

/// Runs a scenario, which must pass its own checks, and gives its report.
fn report_of(arguments: &[&str]) -> String {
    let output = Output::of(Command::new(built("scale")).args(arguments));
    assert_eq!(output.code, 0, "{}\n{}", output.stdout, output.stderr);
    output.stdout
}

#[test]
fn the_generator_serves_all_that_vitals_asks_for_and_finds_its_statuses_right() {
    let report = report_of(&["fleet", "--bindings=12", "--clusters=3"]);
    assert_mentions(&report, &["bindings 1, events 1, templates 1, works 1", "A restart"]);
}

#[test]
fn every_placement_of_a_failed_member_gets_its_cause_within_the_bound_on_requests() {
    let report =
        report_of(&["outage", "--bindings=12", "--clusters=3", "--failing=6", "--namespaces=2", "--degraded-after=2"]);
    assert_mentions(&report, &["6 placements crash in member000, in 2 namespaces", "list pods"]);
}

#[test]
fn a_member_that_goes_down_and_comes_back_costs_each_object_one_write_each_way_and_pages_once() {
    let size = ["--bindings=12", "--clusters=3", "--failing=6"];
    let report = report_of(&[&["unseen", "--stale-after=1", "--scrape-interval=1"], &size[..]].concat());
    assert_mentions(&report, &["6 Works, 6 bindings", "VitalsClusterUnseen for member000, and no other"]);
}

#[test]
fn status_finds_just_the_broken_templates_of_a_generated_fleet() {
    assert_mentions(&report_of(&["status", "--bindings=30", "--clusters=3"]), &["a binding"]);
}

#[test]
fn the_generator_serves_the_works_that_status_selects_for_a_few_bindings() {
    assert_mentions(&report_of(&["oncall", "--bindings=3", "--clusters=2"]), &["vitals status -A"]);
}
