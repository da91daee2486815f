//! What holds whatever the pods do.

use proptest::{prelude::*, test_runner::RngSeed};

use super::{workloads::NEW, *};

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Each spell is so many seconds up, and then so many down. `skew` is how far off the member's clock is.
    #[test]
    fn a_crash_loop_that_is_degraded_stays_the_same_however_it_goes_on(
        spells in prop::collection::vec((0..115_i64, 1..300_i64, any::<bool>()), 10..30),
        skew in -7200..7200_i64,
    ) {
        let mut scene = Scene::healthy("Deployment", 1);
        scene.counts(1, 1, 0);
        scene.pods([crashing("a", NEW, 2)]);
        let failed = scene.fails_after(60);
        for (restarts, (up, down, runs_out_of_memory)) in (3..).zip(spells) {
            scene.counts(1, 1, 1);
            scene.pods([recovered("a", NEW, restarts, scene.elapsed + skew)]);
            prop_assert_eq!(&scene.after(0), &failed);
            prop_assert_eq!(&scene.after(up), &failed);
            scene.counts(1, 1, 0);
            let end = if runs_out_of_memory { "OOMKilled" } else { "Error" };
            scene.pods([restarted(crashing("a", NEW, restarts), restarts, end)]);
            prop_assert_eq!(&scene.after(0), &failed);
            prop_assert_eq!(&scene.after(down), &failed);
        }
    }

    #[test]
    fn nothing_is_degraded_within_a_minute_of_a_new_spec_and_a_second_look_changes_nothing(
        steps in prop::collection::vec((0..6_i64, 0..4_i64, 0..4_usize, -7200..7200_i64), 1..10),
    ) {
        let mut scene = Scene::healthy("Deployment", 3);
        scene.edit("web:2");
        for (pause, available, trouble, skew) in steps {
            let mut pod = [crashing("a", NEW, 40), pod("b", NEW, pulling()), pod("c", NEW, json!({})), recovered("a", NEW, 41, skew)][trouble].clone();
            pod["metadata"]["creationTimestamp"] = json!(at(skew));
            pod["status"]["conditions"][0]["lastTransitionTime"] = json!(at(skew));
            scene.counts(3, 3, available);
            scene.pods([pod]);
            let verdict = scene.after(pause);
            prop_assert!(verdict.state > State::Degraded, "{verdict:?}");
            let history = scene.history.clone();
            prop_assert_eq!((scene.after(0), &scene.history), (verdict, &history));
        }
    }
}
