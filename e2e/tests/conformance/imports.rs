//! Argo CD's scripts and Flux's expressions, imported by the binary and judged as a fleet would be.

use std::{fs, process::Command, sync::LazyLock};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{Kind, State, Verdict};
use vitals_e2e::{Crd, Fleet, Output, binary, documents, repository, tool};
use vitals_interpreter::{Call, HeldChange, Interpreter, Judging, Limits, Policy, PolicyReport, Registry};

use crate::shared;

static ARGO_CD: LazyLock<Output> = LazyLock::new(|| import("argo-cd", "argo-cd/resource_customizations"));
static FLUX: LazyLock<Output> = LazyLock::new(|| import("flux", "flux-expressions.yaml"));

fn import(tool: &str, path: &str) -> Output {
    let output = Output::of(Command::new(binary()).args(["import", tool]).arg(shared(path)));
    assert!(output.code == 0 && !output.stderr.contains("skipped"), "{}", output.stderr);
    output
}

/// Judges objects by the policies that an import printed.
fn judge(imported: &Output) -> impl Fn(&Value) -> Verdict {
    let policies = documents(&imported.stdout).into_iter().map(|object| Policy::parse(&object).unwrap().into());
    let (registry, interpreter) = (Registry::default().with_policies(policies), Interpreter::new(Limits::default()));
    move |object| {
        let kind = Kind::of(object).unwrap();
        let check = registry
            .coverage(&kind)
            .and_then(|coverage| coverage.check)
            .unwrap_or_else(|| panic!("no rule for {kind}"));
        let judging = Judging { object, declares_status: None, check: Some(&check), hook_answer: None };
        let verdict = interpreter.verdict(&judging, &mut Call::at(Timestamp::now()));
        assert_eq!(verdict.rule, check.to_string());
        verdict
    }
}

#[test]
fn every_case_of_argo_cds_gets_its_state_and_message() {
    let (judge, cases) = (judge(&ARGO_CD), fs::read_to_string(shared("argo-cd/cases.jsonl")).unwrap());
    let (mut wrong, mut deleted) = (Vec::new(), 0);
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let metadata = &case["object"]["metadata"];
        let is_hook = metadata["finalizers"].to_string().contains("\"argocd.argoproj.io/hook-finalizer\"");
        let expected = if metadata["deletionTimestamp"].is_string() && !is_hook {
            deleted += 1;
            Verdict::new(State::Progressing, "", "Pending deletion")
        } else {
            let state = State::parse(case["state"].as_str().unwrap()).unwrap();
            Verdict::new(state, "", case["message"].as_str().unwrap_or_default())
        };
        let verdict = judge(&case["object"]);
        if (verdict.state, &verdict.message) != (expected.state, &expected.message) {
            wrong.push(format!("{}: {verdict:?}, not {expected:?}", case["input"]));
        }
    }
    println!("{} cases of Argo CD's, {deleted} of them being deleted", cases.lines().count());
    assert!(deleted > 0 && wrong.is_empty(), "{wrong:#?}");
}

/// For an entry's group and kind, statuses that are Healthy, Degraded and Progressing, at generation 2.
fn statuses(group: &str, kind: &str) -> [Value; 3] {
    let with = |conditions: &[(&str, &str)]| {
        let spelt = |(name, status): &(&str, &str)| json!({"type": name, "status": status, "reason": "ReconcileError", "observedGeneration": 2});
        json!({"conditions": conditions.iter().map(spelt).collect::<Value>()})
    };
    let by = |name| ["True", "False", "Unknown"].map(|status| with(&[(name, status)]));
    match (group, kind) {
        ("fluxcd.controlplane.io", _) => {
            [with(&[("Ready", "True")]), with(&[("Stalled", "True"), ("Ready", "False")]), with(&[("Ready", "False")])]
        }
        (_, "CephCluster") => {
            ["HEALTH_OK", "HEALTH_ERR", "HEALTH_WARN"].map(|health| json!({"ceph": {"health": health}}))
        }
        (_, "Role") => [("True", "True"), ("False", "True"), ("True", "False")]
            .map(|(synced, ready)| with(&[("Synced", synced), ("Ready", ready)])),
        (_, "Provider") => by("Healthy"),
        (_, "SealedSecret") => by("Synced"),
        _ => by("Ready"),
    }
}

#[test]
fn every_entry_of_fluxs_gives_each_of_its_states() {
    let published = documents(&fs::read_to_string(shared("flux-expressions.yaml")).unwrap());
    let entries = published[0]["healthCheckExprs"].as_array().unwrap();
    assert_eq!(documents(&FLUX.stdout).len(), entries.len());
    let judge = judge(&FLUX);
    for entry in entries {
        let kind = Kind::new(entry["apiVersion"].as_str().unwrap(), entry["kind"].as_str().unwrap_or("Any"));
        let state = |status: Option<Value>| {
            let mut object =
                json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"generation": 2}});
            object.as_object_mut().unwrap().extend(status.map(|status| ("status".to_owned(), status)));
            judge(&object).state
        };
        let [healthy, degraded, progressing] = statuses(kind.group(), kind.name());
        let mut behind = healthy.clone();
        behind["observedGeneration"] = json!(1);
        let given = [healthy, degraded, progressing, behind, json!({"unrelated": 1})].map(Some).map(state);
        let expected = [State::Healthy, State::Degraded, State::Progressing, State::Progressing, State::Unknown];
        assert_eq!((given, state(None)), (expected, State::Progressing), "{kind}");
    }
}

#[test]
fn a_real_api_server_stores_the_imported_policies_and_their_status_unchanged() {
    let fleet = Fleet::lease();
    let server = fleet.control_plane();
    let crd = fs::read_to_string(repository().join("deploy/crds/statuspolicies.yaml")).unwrap();
    server.install(&Crd(documents(&crd).remove(0)));
    let both = format!("{}{}", ARGO_CD.stdout, FLUX.stdout);
    let mut kubectl = fleet.command(tool("kubectl"));
    kubectl
        .arg("--kubeconfig")
        .arg(server.admin_kubeconfig())
        .args(["apply", "-f"])
        .arg(fleet.file("policies.yaml", &both));
    let applied = Output::of(&mut kubectl);
    assert_eq!(applied.code, 0, "{}", applied.stderr);

    let kinds = vec![Kind::new("example.com/v1", "Widget")];
    let held =
        HeldChange { count: vitals_core::mass_failover::Count::default(), confirm: "kubectl annotate".to_owned() };
    let report = PolicyReport { kinds: kinds.clone(), held: Some(held), lacks_replace: true, lack_placeholder: kinds };
    for printed in documents(&both) {
        let path =
            format!("/apis/vitals.dev/v1alpha1/statuspolicies/{}", printed["metadata"]["name"].as_str().unwrap());
        let stored = server.request("GET", &path, &Value::Null).unwrap();
        assert_eq!(stored["spec"], printed["spec"], "nothing is pruned or defaulted");
        let status = Policy::parse(&stored).unwrap().status(&report, Timestamp::now());
        let written = server.request("PATCH", &format!("{path}/status"), &json!({"status": status})).unwrap();
        assert_eq!(written["status"], status);
    }

    let target = json!([{"group": "", "kind": "*"}]);
    let refused = [
        json!({"targets": []}),
        json!({"targets": [{"group": "apps/v1", "kind": "Deployment"}]}),
        json!({"targets": target, "staleAfter": "soon"}),
        json!({"targets": target, "health": {}}),
        json!({"targets": target, "health": {"cel": {"current": "true"}, "argoCD": {"lua": ""}}}),
    ];
    for spec in refused {
        let object =
            json!({"apiVersion": "vitals.dev/v1alpha1", "kind": Policy::KIND, "metadata": {"name": "p"}, "spec": spec});
        let refusal = server.request("POST", "/apis/vitals.dev/v1alpha1/statuspolicies", &object).unwrap_err();
        assert!(refusal.code == 422 && Policy::parse(&object).is_err(), "{spec}: {refusal}");
    }
}
