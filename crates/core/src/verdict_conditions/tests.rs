use jiff::Timestamp;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    details::StoredVerdict,
    on_binding::{self, LONGEST_MESSAGE},
    on_work, summary,
};
use crate::{
    CopyVerdict, State, TemplateVerdicts, Verdict,
    condition::{self, Condition, HEALTHY},
};

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn a_bindings_conditions_are_valid_and_read_back_whatever_its_members_say(
        copies in prop::collection::vec(
            (prop::sample::select(State::ALL), "(c1: Healthy| \\| |\n|世{200}|: |9a-){0,4}", any::<bool>(), any::<bool>()),
            1..100,
        ),
    ) {
        let copy_verdict = |(number, (state, text, serving, current)): (usize, &(State, String, bool, bool))| {
            let verdict = Verdict { serving: *serving || *state == State::Healthy, ..Verdict::new(*state, text, text) };
            CopyVerdict { cluster: format!("c{number}"), verdict, current: *current }
        };
        let copies: Vec<_> = copies.iter().enumerate().map(copy_verdict).collect();
        let copy_verdicts = TemplateVerdicts { copies: copies.clone(), placement: None, template_generation: Some(7) };
        let mut conditions = on_binding::conditions(&copy_verdicts, 1);
        condition::date(&mut conditions, &[], Timestamp::UNIX_EPOCH);
        for Condition { r#type, reason, message, .. } in &conditions {
            prop_assert!(condition::is_ours(r#type) && message.len() < LONGEST_MESSAGE && !message.contains('\n'));
            prop_assert!(reason.starts_with(|c: char| c.is_ascii_alphabetic()) && reason.is_ascii());
        }

        let clusters: Vec<_> = copies.iter().map(|copy| copy.cluster.as_str()).collect();
        let read = on_binding::read(&conditions, &clusters, 1).unwrap();
        let facts = |all: &[CopyVerdict]| -> Vec<_> {
            all.iter().map(CopyVerdict::shown).map(|copy| (copy.verdict.state, copy.verdict.serving, copy.current)).collect()
        };
        prop_assert_eq!((facts(&read.copies), read.template_generation), (facts(&copies), Some(7)));
        prop_assert_eq!(summary::read(&conditions[0]), facts(&copies).iter().map(|fact| fact.0).min());
    }
}

/// Released programs have stored these. They must be read in every later release.
#[test]
fn a_healthy_condition_that_stands_alone_is_read_whole() {
    let stored = |message| {
        let mut healthy = Condition::new(HEALTHY, "False", "Degraded", message, 3);
        healthy.last_transition_time = Some(Timestamp::UNIX_EPOCH);
        [healthy]
    };
    let message = "generation 4 | east: Degraded (earlier generation): disk: full | west: Progressing";
    let read = on_binding::read(&stored(message), &["east", "north", "west"], 3).unwrap();
    let expected = vec![
        CopyVerdict {
            cluster: "east".into(),
            verdict: Verdict::new(State::Degraded, "", "disk: full"),
            current: false,
        },
        CopyVerdict { cluster: "north".into(), verdict: Verdict::new(State::Healthy, "", ""), current: true },
        CopyVerdict { cluster: "west".into(), verdict: Verdict::new(State::Progressing, "", ""), current: true },
    ];
    assert_eq!((read.copies, read.template_generation), (expected, Some(4)));

    let StoredVerdict { verdict, generation } = on_work::read_verdict(&stored("disk full")).unwrap();
    assert_eq!((verdict.state, &*verdict.message, verdict.serving), (State::Degraded, "disk full", false));
    assert_eq!((verdict.since, generation), (Some(Timestamp::UNIX_EPOCH), 3));
}
