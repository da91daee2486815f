//! The built-in rules, held against the real schemas of their kinds and Argo CD's cases.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_core::{Kind, Operation, PlacementState, StatusItem, json};
use vitals_e2e::{Crd, Fleet, Object, Server};
use vitals_interpreter::{Call, Interpreter, Judging, Limits, Registry};

use crate::{
    crds::{self, Served},
    shared,
    statuses::Statuses,
};

/// Every served version of each kind that has a rule in any version.
fn covered() -> Vec<&'static Served> {
    let has_rule = |served: &&Served| {
        Registry::builtin_kinds().any(|kind| (kind.group(), kind.name()) == (served.kind.group(), served.kind.name()))
    };
    let covered: Vec<_> = crds::served().iter().filter(has_rule).collect();
    assert!(!covered.is_empty(), "no CRD is of a built-in kind");
    covered
}

fn call() -> Call {
    Call::at("2026-03-01T12:00:00Z".parse().unwrap())
}

/// One template, whose members change at each step.
struct Template {
    served: &'static Served,
    interpreter: Interpreter,
    statuses: Statuses,
    random: Rng,
    object: Value,
}

impl Template {
    fn new(served: &'static Served, seed: u64) -> Self {
        let (interpreter, statuses) = (Interpreter::new(Limits::default()), Statuses::seeded(seed));
        Self {
            served,
            interpreter,
            statuses,
            random: Rng::with_seed(seed),
            object: json!({"metadata": {"generation": 2}}),
        }
    }

    /// Mostly a reflected status, with or without Karmada's stamp; sometimes none.
    fn member(&mut self, number: usize) -> StatusItem {
        let stamp = self.random.choice([None, Some("1"), Some("2"), Some("2")]);
        let object = json!({
            "metadata": {"generation": 2, "annotations": {"resourcetemplate.karmada.io/generation": stamp}},
            "status": self.statuses.fitting(&self.served.schema),
        });
        let rule = |operation| Registry::default().rule(&self.served.kind, operation);
        self.interpreter.health(&rule(Operation::InterpretHealth), &object, &mut call()).unwrap();
        let status = self.interpreter.reflect(&rule(Operation::InterpretStatus), &object, &mut call()).unwrap();
        let status = status.filter(|_| self.random.u8(..8) > 0);
        StatusItem { cluster_name: format!("member{number}"), status, applied: true, ..StatusItem::default() }
    }

    /// The status that this many new members give, which is then stored.
    fn step(&mut self, members: usize) -> Value {
        let items: Vec<_> = (0..members).map(|number| self.member(number)).collect();
        let leaving = Vec::from_iter((self.random.u8(..8) == 0).then(|| "member0".to_owned()));
        let placement_state =
            PlacementState { may_move: self.random.u8(..8) == 0, leaving, ..PlacementState::default() };
        let rule = Registry::default().rule(&self.served.kind, Operation::AggregateStatus);
        let aggregate = |object: &Value| {
            self.interpreter
                .aggregate_status(&rule, object, &items, &mut call().under(placement_state.clone()))
                .unwrap()
        };
        let status = aggregate(&self.object);
        self.object["status"] = self.served.schema.stored_status(&status);
        let again = self.served.schema.stored_status(&aggregate(&self.object));
        assert!(
            json::same(&again, &self.object["status"]),
            "{} does not settle: {status}, then {again}",
            self.served.kind
        );
        status
    }
}

#[test]
fn every_served_version_of_a_built_in_kind_has_a_rule() {
    let built: BTreeSet<_> = Registry::builtin_kinds().collect();
    let lacking: Vec<_> =
        covered().into_iter().map(|served| &served.kind).filter(|kind| !built.contains(kind)).collect();
    assert!(lacking.is_empty(), "{lacking:?}");
}

#[test]
fn statuses_from_one_two_and_no_members_aggregate_to_one_that_fits_the_schema() {
    let mut faults = BTreeSet::new();
    for served in covered() {
        for seed in 0..30 {
            let mut template = Template::new(served, seed);
            for members in [1, 2, 0, 2, 2].into_iter().cycle().skip(usize::try_from(seed % 3).unwrap()).take(5) {
                let status = template.step(members);
                let refused = served.schema.violations(&status).into_iter().map(|violation| violation.to_string());
                let pruned = served.schema.pruned(&status).into_iter().map(|path| format!("status{path} is pruned"));
                let mut seen = BTreeSet::new();
                let types =
                    status["conditions"].as_array().into_iter().flatten().filter_map(|entry| entry["type"].as_str());
                let repeated = types.filter(|kind| !seen.insert(*kind)).map(|kind| format!("{kind} is repeated"));
                faults.extend(refused.chain(pruned).chain(repeated).map(|fault| format!("{}: {fault}", served.kind)));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn argo_cds_cases_of_built_in_kinds_get_their_state() {
    let (interpreter, built) =
        (Interpreter::new(Limits::default()), Registry::builtin_kinds().collect::<BTreeSet<_>>());
    let cases = fs::read_to_string(shared("argo-cd/cases.jsonl")).unwrap();
    let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> =
        cases.filter(|case| Kind::of(&case["object"]).is_some_and(|kind| built.contains(&kind))).collect();
    assert!(!cases.is_empty(), "no case is of a built-in kind");
    for case in cases {
        let judging = Judging { object: &case["object"], declares_status: None, check: None, hook_answer: None };
        let verdict = interpreter.verdict(&judging, &mut call());
        // Argo CD calls a suspended CronJob Healthy, to get round a fault of its own.
        let suspended = case["object"]["spec"]["suspend"] == true;
        // It says the same of one that has run and never succeeded, which its users report as a fault.
        let has_never_succeeded = case["input"] == "batch/CronJob/testdata/never-succeeded.yaml";
        let expected = if suspended {
            "Suspended"
        } else if has_never_succeeded {
            "Degraded"
        } else {
            case["state"].as_str().unwrap()
        };
        assert_eq!(verdict.state.name(), expected, "{}: {verdict:?}", case["input"]);
    }
}

/// The version's definition alone, in a group of its own, since there is no conversion between versions.
fn alone(served: &Served) -> Crd {
    let mut crd = served.crd.clone();
    let group = format!("{}.{}", served.kind.version(), served.kind.group());
    crd["metadata"]["name"] = json!(format!("{}.{group}", crd["spec"]["names"]["plural"].as_str().unwrap()));
    crd["spec"]["group"] = json!(group);
    crd["spec"]["versions"].as_array_mut().unwrap().retain(|version| version["name"] == served.kind.version());
    crd["spec"]["versions"][0]["storage"] = json!(true);
    Crd(crd)
}

/// The status as the server would store it, or its refusal. Nothing is stored, so no earlier value excuses a fault.
fn try_status(server: &Server, object: &Object, status: &Value) -> Result<Value, String> {
    let mut changed = object.get();
    changed["status"] = status.clone();
    match server.request("PUT", &format!("{}/status?dryRun=All", object.path()), &changed) {
        Ok(mut stored) => Ok(stored["status"].take()),
        Err(refusal) if refusal.code == 422 => Err(refusal.message),
        Err(refusal) => panic!("{refusal}"),
    }
}

/// Breaks one place in a status, in a way that its schema may or may not mind. It keeps clear of the two faults that
/// only the validator refuses.
fn spoil(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() => spoil(random.choice(fields.values_mut()).unwrap(), random),
        Value::Array(items) if !items.is_empty() && random.bool() => items.push(items[0].clone()),
        Value::Array(items) if !items.is_empty() => spoil(&mut items[0], random),
        _ => {
            *value = random
                .choice([Value::Null, json!(""), json!("two words"), json!(-1), json!(0.5), json!(true)])
                .unwrap();
        }
    }
}

#[test]
fn a_real_api_server_accepts_each_kinds_status_and_refuses_what_the_validator_does() {
    let fleet = Fleet::lease();
    let server = fleet.control_plane();
    let kinds: Vec<_> = covered().into_iter().map(|served| (served, alone(served))).collect();
    // The server stalls each create while a definition is new, so all age together.
    for (_, crd) in &kinds {
        server.install(crd);
    }
    let (mut random, mut refusals) = (Rng::with_seed(1), 0);
    for (served, Crd(crd)) in &kinds {
        let api_version = format!("{}/{}", crd["spec"]["group"].as_str().unwrap(), served.kind.version());
        let object = server.apply(&vitals_e2e::Kind::new(&api_version, served.kind.name()).named("sample"));
        let mut template = Template::new(served, 1);
        for members in [1, 2, 0] {
            let status = template.step(members);
            let stored = try_status(server, &object, &status).unwrap_or_else(|refusal| panic!("{status}: {refusal}"));
            assert!(json::same(&stored, &template.object["status"]), "{}: {status} became {stored}", served.kind);
        }
        for _ in 0..8 {
            let mut status = template.statuses.fitting(&served.schema);
            spoil(&mut status, &mut random);
            let (answer, violations) = (try_status(server, &object, &status), served.schema.violations(&status));
            assert_eq!(answer.is_ok(), violations.is_empty(), "{}: {status}: {answer:?}, {violations:?}", served.kind);
            refusals += usize::from(answer.is_err());
        }
    }
    assert!(refusals > kinds.len(), "only {refusals} spoilt statuses were refused");
}
