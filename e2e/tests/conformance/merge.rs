//! The merge, as Argo CD's scripts read it and as real schemas take it.

#[path = "../../../crates/interpreter/src/merge/tests/provenance.rs"]
mod provenance;

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{CopyVerdict, Kind, Operation, PlacementState, State, StatusItem, Verdict, settle};
use vitals_interpreter::{Call, Interpreter, Judging, Limits, Merging, Policy, Registry, merge, observed};

use self::provenance::Sources;
use crate::{
    cases::{self, Case, score},
    crds::{self, Served},
    shared,
    statuses::Statuses,
};

/// No member is at this generation.
const GENERATION: i64 = 41;
const NOW: &str = "2026-03-01T00:00:00Z";

fn now() -> Timestamp {
    NOW.parse().unwrap()
}

/// A member's object as its Work reports it, when it was made from the template's current generation.
fn report(interpreter: &Interpreter, cluster: &str, object: &Value) -> (StatusItem, CopyVerdict) {
    let mut object = object.clone();
    object["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] = GENERATION.to_string().into();
    let rule = Registry::default().rule(&Kind::of(&object).unwrap(), Operation::InterpretStatus);
    let status = interpreter.reflect(&rule, &object, &mut Call::at(now())).unwrap();
    let judging = Judging { object: &object, declares_status: None, check: None, hook_answer: None };
    let verdict = interpreter.verdict(&judging, &mut Call::at(now()));
    let item = StatusItem { cluster_name: cluster.into(), status, applied: true, ..StatusItem::default() };
    (item, CopyVerdict { cluster: cluster.into(), verdict, current: observed(&object) != Some(false) })
}

/// The template of `model`, with the merged status of these copies.
fn merged(interpreter: &Interpreter, model: &Case, copies: [&Case; 2]) -> Value {
    let mut template = model.object.clone();
    template["metadata"]["generation"] = GENERATION.into();
    template["status"] = Value::Null;
    let (items, copy_verdicts): (Vec<_>, Vec<_>) = ["east", "west"]
        .into_iter()
        .zip(copies)
        .map(|(cluster, copy)| report(interpreter, cluster, &copy.object))
        .unzip();
    let divided = copies.iter().any(|copy| copy.object["spec"]["replicas"] != template["spec"]["replicas"]);
    let merging = Merging {
        template: &template,
        items: &items,
        copy_verdicts: &copy_verdicts,
        schema: None,
        divided,
        beside_karmada: false,
    };
    template["status"] = merge(&merging, &mut Call::at(now())).unwrap();
    template
}

/// What the script of a case makes of an object.
fn read_by_argo_cd(interpreter: &Interpreter, case: &Case, object: &Value) -> Option<State> {
    let lua = fs::read_to_string(shared("argo-cd/resource_customizations").join(&case.script)).unwrap();
    let spec =
        json!({"targets": [{"group": "*", "kind": "*"}], "health": {"argoCD": {"lua": lua, "useOpenLibs": true}}});
    let policy = Policy::parse(&json!({"metadata": {"name": "argo-cd"}, "spec": spec})).unwrap();
    let verdict = interpreter.check(policy.check().unwrap(), object, &mut Call::at(now()));
    verdict.map_or(Some(State::Unknown), |verdict| verdict.map(|verdict| verdict.state))
}

fn healthy_cases() -> impl Iterator<Item = &'static Case> {
    cases::all().iter().filter(|case| case.state == State::Healthy)
}

/// For each pair, whether Argo CD reads the state of its model, whose spec the template has.
fn read_rightly<'a>(pairs: impl Iterator<Item = (&'a Case, [&'a Case; 2])>) -> Vec<bool> {
    let interpreter = Interpreter::new(Limits::default());
    let is_right = |(model, copies): (&Case, [&Case; 2])| {
        let read = read_by_argo_cd(&interpreter, model, &merged(&interpreter, model, copies));
        if read != Some(model.state) {
            println!("{read:?}, not {}: {} with {}", model.state, copies[0].input, copies[1].input);
        }
        read == Some(model.state)
    };
    pairs.map(is_right).collect()
}

#[test]
fn argo_cd_reads_the_state_of_the_worse_copy() {
    let pairs = healthy_cases().flat_map(|healthy| {
        let is_akin =
            move |other: &&Case| other.script == healthy.script && other.object["kind"] == healthy.object["kind"];
        let others = cases::all().iter().filter(is_akin).filter(|other| other.input != healthy.input);
        others.flat_map(move |other| [(other, [healthy, other]), (other, [other, healthy])])
    });
    assert!(score("pairs read as the worse copy", &read_rightly(pairs), |right| *right) >= 94.0);
}

#[test]
fn argo_cd_reads_two_healthy_copies_as_healthy() {
    let pairs = healthy_cases().map(|case| (case, [case, case]));
    assert!(score("two Healthy copies read as Healthy", &read_rightly(pairs), |right| *right) >= 99.0);
}

/// A template of a real kind, with generated copies in any state.
#[derive(Clone)]
struct Fleet {
    served: &'static Served,
    template: Value,
    copies: Vec<(StatusItem, CopyVerdict)>,
    divided: bool,
    placement_state: PlacementState,
}

impl Fleet {
    fn generated(served: &'static Served, statuses: &mut Statuses, random: &mut Rng) -> Self {
        let mut template = json!({
            "apiVersion": served.kind.api_version(), "kind": served.kind.name(),
            "metadata": {"generation": GENERATION}, "spec": {"replicas": 2},
        });
        if random.bool() {
            template["status"] = statuses.fitting(&served.schema);
        }
        let clusters = random.u8(0..4);
        let copy = |place| {
            let cluster_name = format!("member{place}");
            let status = (random.u8(0..6) > 0).then(|| statuses.fitting(&served.schema));
            // A script may say anything of any status.
            let state = if random.bool() { State::Healthy } else { *random.choice(State::ALL).unwrap() };
            let copy_verdict = CopyVerdict {
                cluster: cluster_name.clone(),
                verdict: Verdict::new(state, "", "so it says"),
                current: random.u8(0..5) > 0,
            };
            (StatusItem { cluster_name, status, applied: true, ..StatusItem::default() }, copy_verdict)
        };
        let copies = (0..clusters).map(copy).collect();
        let leaving = if random.u8(0..6) == 0 { vec!["member0".to_owned()] } else { Vec::new() };
        Self {
            served,
            template,
            copies,
            divided: random.bool(),
            placement_state: PlacementState { may_move: random.u8(0..8) == 0, leaving, ..PlacementState::default() },
        }
    }

    fn merged(&self, now: Timestamp) -> Value {
        let (items, copy_verdicts): (Vec<_>, Vec<_>) = self.copies.iter().cloned().unzip();
        let merging = Merging {
            template: &self.template,
            items: &items,
            copy_verdicts: &copy_verdicts,
            schema: Some(&self.served.schema),
            divided: self.divided,
            beside_karmada: false,
        };
        merge(&merging, &mut Call::at(now).under(self.placement_state.clone())).unwrap()
    }

    fn staying(&self) -> impl Iterator<Item = &CopyVerdict> {
        self.copies
            .iter()
            .map(|(_, copy_verdict)| copy_verdict)
            .filter(|copy| !self.placement_state.leaving.contains(&copy.cluster))
    }
}

/// Whether kstatus would stop waiting, for a kind that it has no rule for.
fn is_current_to_kstatus(status: &Value) -> bool {
    let has = |name: &str, holds: bool| {
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        conditions.any(|condition| condition["type"] == name && (condition["status"] == "True") == holds)
    };
    let observed = &status["observedGeneration"];
    (observed.is_null() || *observed == GENERATION)
        && !has("Reconciling", true)
        && !has("Stalled", true)
        && !has("Ready", false)
}

#[test]
fn under_real_schemas_the_merge_fits_settles_ignores_order_and_is_never_ready_early() {
    let interpreter = Interpreter::new(Limits::default());
    let (mut statuses, mut random) = (Statuses::seeded(12), Rng::with_seed(12));
    for served in crds::served() {
        for _ in 0..40 {
            let fleet = Fleet::generated(served, &mut statuses, &mut random);
            let status = fleet.merged(now());
            let context = format!("{}: {status} from {:?} and {}", served.kind, fleet.copies, fleet.template);
            assert_eq!(served.schema.violations(&status), [], "{context}");
            assert_eq!(served.schema.stored_status(&status), status, "{context}");

            let mut other = fleet.clone();
            random.shuffle(&mut other.copies);
            assert_eq!(other.merged(now()), status, "order: {context}");
            other.template["status"] = status.clone();
            assert_eq!(other.merged(settle::later(now())), status, "settling: {context}");

            let is_unsound = |copy: &CopyVerdict| copy.verdict.state < State::Suspended || !copy.current;
            if fleet.staying().next().is_some() && !fleet.staying().any(is_unsound) {
                continue;
            }
            other.template["kind"] = "Unnamed".into();
            let judging =
                Judging { object: &other.template, declares_status: Some(true), check: None, hook_answer: None };
            let read = interpreter.verdict(&judging, &mut Call::at(now()));
            assert_ne!(read.state, State::Healthy, "{context}");
            let waited_for = ["Ready", "Available", "Succeeded", "Complete"];
            let mut conditions = status["conditions"].as_array().into_iter().flatten();
            assert!(
                !conditions.any(|c| c["status"] == "True" && waited_for.iter().any(|name| c["type"] == *name)),
                "{context}"
            );
            // A copy that gives no signal is as ready to kstatus as the template is; and some schemas leave no way to say.
            let can_say = |said: &Value| served.schema.pruned(said).is_empty();
            let ways = [json!({"observedGeneration": 1}), json!({"conditions": [{"type": "Ready"}]})];
            if fleet.staying().any(|copy| copy.verdict.state < State::Unknown) && ways.iter().any(can_say) {
                assert!(!is_current_to_kstatus(&status), "{context}");
            }
        }
    }
}

#[test]
fn under_real_schemas_every_value_comes_from_the_members() {
    let mut statuses = Statuses::seeded(14);
    let mut random = Rng::with_seed(14);
    let mut invented = BTreeSet::new();
    for served in crds::served() {
        for _ in 0..40 {
            let fleet = Fleet::generated(served, &mut statuses, &mut random);
            let Fleet { template, copies, divided, placement_state, .. } = &fleet;
            let sources = Sources {
                template,
                copies,
                schema: Some(&served.schema),
                divided: *divided,
                placement_state,
                now: NOW,
            };
            let status = fleet.merged(now());
            invented.extend(sources.invented(&status).iter().map(|value| format!("{}: {value}", served.kind)));
        }
    }
    assert!(invented.is_empty(), "{invented:#?}");
}

#[test]
fn a_hundred_failing_clusters_fit_every_real_schema() {
    let mut statuses = Statuses::seeded(13);
    for served in crds::served() {
        let mut fleet = Fleet::generated(served, &mut statuses, &mut Rng::with_seed(13));
        let status = statuses.fitting(&served.schema);
        let failing = |place| {
            let (cluster_name, text) = (format!("member{place}"), format!("{place}\n{}", "世".repeat(5000)));
            let mut status = status.clone();
            status["conditions"] = json!([{"type": "Ready", "status": "False", "reason": "Failed", "message": text}]);
            let copy_verdict = CopyVerdict {
                cluster: cluster_name.clone(),
                verdict: Verdict::new(State::Degraded, "", &text),
                current: true,
            };
            (StatusItem { cluster_name, status: Some(status), applied: true, ..StatusItem::default() }, copy_verdict)
        };
        fleet.copies = (0..100).map(failing).collect();
        let merged = fleet.merged(now());
        assert_eq!(served.schema.violations(&merged), [], "{}", served.kind);
        for message in merged["conditions"].as_array().into_iter().flatten().filter_map(|c| c["message"].as_str()) {
            assert!(message.len() < 2048 && !message.contains('\n') && message.ends_with("more"), "{message}");
        }
    }
}
