//! Widely used kinds, each from its creation through an update, a pause, a failure and its repair.
//!
//! The cases are written from each project's source, which their files name, and are model-labelled.

use crate::desk::Desk;

#[test]
fn each_step_in_the_life_of_a_widely_used_kind_gets_its_state() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lifecycles");
    let ran = Desk::new().run(&format!("test {folder}"));
    assert_eq!(ran.code, Some(0), "{}{}", ran.stdout, ran.stderr);
    assert!(!ran.stdout.contains("\n0 passed"), "{}", ran.stdout);
}
