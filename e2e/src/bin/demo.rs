//! `make demo`: faults that Karmada leaves in a fleet, and Vitals finding and curing them.

use std::{env, fs::File, process::Stdio, thread, time::Instant};

use serde_json::{Value, json};
use vitals_e2e::{
    Behaviour, CERTIFICATE, Checks, Customization, Fleet, Kind, Kubelet, MEMBER1, MEMBER2, Output, Policy, Propagation,
    Reapply, RunControllers, RunVitals, Server, VIRTUAL_SERVICE, Vitals, Workload, binary, eventually, tool,
};

const LIST_STATES: &str = r"local states = {}
for _, item in ipairs(items or {}) do
  states[item.clusterName] = item.status and item.status.state
end
template.status = {states = states}";

const EXPIRED: &str = "certificate expired on 1 April";
const CRASHING: &str = "CrashLoopBackOff";

const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment");
/// What Karmada copies from a Deployment's status, and adds up on its template.
const COUNTS: [&str; 5] = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"];

fn main() {
    step("Starting etcd and three API servers on loopback: a control plane, member1 and member2");
    let fleet = Fleet::lease();
    fleet.install_policies();
    step("Starting Kubernetes' own controllers and scheduler in each member, with a stand-in for the kubelet");
    let _in_member1 = fleet.run_controllers(MEMBER1);
    let in_member2 = fleet.run_controllers(MEMBER2);

    let checkout = propagate_a_crashing_deployment(&fleet, in_member2.kubelet());
    let certificate = propagate_a_broken_kind_with_no_script(&fleet);
    find_both(&fleet);

    step("Ending the crashes of checkout in member2");
    in_member2.kubelet().behave("checkout", Behaviour::Sound);

    step("Propagating the VirtualService shop, whose CRD has no status subresource, and customizing its kind");
    let mut template = VIRTUAL_SERVICE.named("shop");
    template["spec"] = json!({"domains": ["shop.example.com"]});
    let shop = fleet.propagate(&template, [json!({"state": "Accepted"}), json!({"state": "Rejected"})]);
    customize(&fleet, "return true");
    shop.reflect_as_karmada("Healthy");
    let _karmada = shop.keep_reapplying(Reapply::RetainingStatus);

    step("Editing the health script, with no Vitals");
    customize(&fleet, r#"return object.status.state == "Accepted""#);
    show(&shop, "/status/state");
    println!("\n    This is where Karmada leaves it: member2 is still Healthy, and the template has no status.");
    ask(&fleet, "explain virtualservice/shop", &["StaleSinceEdit", "NoStatusSubresource"]);

    step("Starting vitals run --replace=workStatus,bindingStatus");
    let vitals = fleet.vitals().replacing_both().start();
    shop.wait_for_health(["Healthy", "Unhealthy"]);
    eventually("the template's status", || !shop.template.status().is_null());
    show(&shop, "/status/state");

    step("Editing the health script again, and touching nothing else");
    let edited = Instant::now();
    customize(&fleet, r#"return object.status.state == "Pending""#);
    shop.wait_for_health(["Unhealthy", "Unhealthy"]);
    let took = edited.elapsed();
    show(&shop, "/status/state");
    println!("\n    The binding had changed within {:.1} s.", took.as_secs_f64().max(0.1));

    take_it_on(&fleet, &certificate);

    step("Checking that nothing is written at rest");
    checkout.binding.wait_for_condition("Healthy", "True");
    fleet.assert_settled_for_a_while();

    if env::args().any(|argument| argument == "--keep") {
        suggest_commands(&fleet, &vitals);
        loop {
            thread::park();
        }
    }
    step("Stopping Vitals and the fleet. `make demo KEEP=1` leaves them up");
    vitals.stop();
}

fn propagate_a_crashing_deployment(fleet: &Fleet, in_member2: &Kubelet) -> Workload {
    step("Propagating the Deployment checkout. Its pods crash in member2");
    fleet.enact(short_wait());
    println!("    A StatusPolicy cuts the wait before a verdict of Degraded from a minute to 3 s.");
    in_member2.behave("checkout", Behaviour::Crash);
    let labels = json!({"app": "checkout"});
    let containers = json!([{"name": "server", "image": "registry.example.com/checkout:2.1"}]);
    let mut template = DEPLOYMENT.named("checkout");
    template["spec"] = json!({
        "replicas": 2,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": containers}},
    });
    let checkout = fleet.propagate(&template, [Value::Null, Value::Null]);

    checkout.member(MEMBER1).wait_for("/status/availableReplicas", 2);
    checkout.member(MEMBER2).wait_for("/status/updatedReplicas", 2);
    reflect_counts_as_karmada(&checkout);
    println!("\n    Status of the template: {}", checkout.template.status());
    println!("\n    Karmada has only these counts, which look the same in a rollout.");
    checkout
}

fn short_wait() -> Policy {
    Policy::new("deployments", &[DEPLOYMENT]).with("degradedAfter", "3s").with("merge", false)
}

fn reflect_counts_as_karmada(deployment: &Workload) {
    let mut sums = json!({"observedGeneration": 1});
    for placement in deployment.placements() {
        let status = placement.member.status();
        let mut reflected = json!({"generation": 1, "observedGeneration": 1, "resourceTemplateGeneration": 1});
        for field in COUNTS {
            let Some(count) = status[field].as_i64() else { continue };
            reflected[field] = json!(count);
            sums[field] = json!(sums[field].as_i64().unwrap_or_default() + count);
        }
        let health = if status["unavailableReplicas"].is_null() { "Healthy" } else { "Unhealthy" };
        placement.report_as_karmada(health, &reflected);
    }
    deployment.collect_as_karmada();
    deployment.template.set_status(sums);
}

fn propagate_a_broken_kind_with_no_script(fleet: &Fleet) -> Workload {
    step("Propagating the Certificate shop, whose kind has no script. Its copy in member2 has expired");
    let certificate = fleet.propagate(&CERTIFICATE.named("shop"), [issued(), ready("False", "Expired", EXPIRED)]);
    certificate.reflect_as_karmada("Healthy");
    show(&certificate, "/status/conditions/0/reason");
    println!("\n    Karmada calls any kind that it has no rule for Healthy.");
    certificate
}

fn find_both(fleet: &Fleet) {
    step("Finding both and asking why, with no controller of Vitals running");
    eventually("the wait to pass", || fleet.cli(["explain", "deployment/checkout"]).stdout.contains("Degraded"));
    ask(fleet, "status --unhealthy", &["Degraded", MEMBER2, "code 1", EXPIRED]);
    ask(fleet, "explain deployment/checkout", &["Degraded", CRASHING, "checkout-"]);
    ask(fleet, "explain certificate/shop", &["Degraded", EXPIRED]);

    step("The same verdicts with no Karmada at all, from what kubectl prints in member2");
    let words = "get deploy,rs,pods,events,certificates -o yaml";
    let mut kubectl = fleet.command(tool("kubectl"));
    kubectl.args(words.split(' ')).env("KUBECONFIG", fleet.member(MEMBER2).admin_kubeconfig());
    let listed = Output::of(&mut kubectl);
    assert_eq!(listed.code, 0, "kubectl {words}: {}", listed.stderr);
    let stdin = File::open(fleet.file("listed.yaml", listed.stdout)).map_or_else(|_| Stdio::null(), Stdio::from);
    let policy = fleet.file("policy.yaml", short_wait().0.to_string());
    let judged = Output::of(fleet.command(binary()).args(["judge", "-", "-f"]).arg(policy).stdin(stdin));
    print_run(&format!("kubectl {words} | vitals judge - -f policy.yaml"), &judged, &["Degraded", CRASHING, EXPIRED]);
}

fn take_it_on(fleet: &Fleet, certificate: &Workload) {
    let show_conditions = |holding| {
        let healthy = certificate.binding.wait_for_condition("Healthy", holding);
        let ready = certificate.template.wait_for_condition("Ready", holding);
        println!();
        for (object, condition) in [("binding: ", healthy), ("template:", ready)] {
            let [name, message] = ["type", "message"].map(|field| condition[field].as_str().unwrap_or_default());
            println!("    On the {object} {name}={holding}: {message}");
        }
    };
    step("Taking Certificates on, with a StatusPolicy that only names the kind");
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]));
    show_conditions("False");

    step("Renewing the certificate in member2");
    certificate.member(MEMBER2).set_status(issued());
    show_conditions("True");
}

fn issued() -> Value {
    ready("True", "Issued", "certificate is valid")
}

fn ready(status: &str, reason: &str, message: &str) -> Value {
    json!({"conditions": [{
        "type": "Ready", "status": status, "reason": reason, "message": message,
        "observedGeneration": 1, "lastTransitionTime": "2026-04-01T00:00:00Z",
    }]})
}

fn step(title: &str) {
    println!("\n==> {title}");
}

fn customize(fleet: &Fleet, health: &str) {
    let scripts = Customization::new("virtualservices", VIRTUAL_SERVICE).retain_status().aggregate(LIST_STATES);
    fleet.customize(scripts.health(health));
    println!("    function InterpretHealth(object) {health} end");
}

/// `state` points to what each member says of its copy.
fn show(shop: &Workload, state: &str) {
    println!("\n    {:<10}{:<12}HEALTH ON THE BINDING", "CLUSTER", "STATE");
    for (placement, health) in shop.placements().iter().zip(shop.health()) {
        let state = placement.member.at(state);
        println!("    {:<10}{:<12}{health}", placement.cluster, state.as_str().unwrap_or_default());
    }
    let status = shop.template.status();
    println!("    Status of the template: {}", if status.is_null() { "none".to_owned() } else { status.to_string() });
}

fn ask(fleet: &Fleet, words: &str, expected: &[&str]) {
    print_run(&format!("vitals {words}"), &fleet.cli(words.split(' ')), expected);
}

fn print_run(command: &str, output: &Output, expected: &[&str]) {
    println!("\n    $ {command}");
    for line in output.stdout.lines() {
        println!("{}", format!("    {line}").trim_end());
    }
    assert!(expected.iter().all(|text| output.stdout.contains(text)), "it missed a fault: {}", output.stderr);
}

fn suggest_commands(fleet: &Fleet, vitals: &Vitals) {
    let [control_plane, member] = [fleet.control_plane(), fleet.member(MEMBER2)].map(Server::admin_kubeconfig);
    let programs = [binary(), tool("kubectl")];
    let [vitals_folder, tools] = programs.each_ref().map(|program| program.parent().unwrap_or(program).display());
    step("The fleet stays up until you press Ctrl-C. Try these in another terminal");
    println!(
        r#"
    export KUBECONFIG={control_plane} PATH={vitals_folder}:{tools}:$PATH
    kubectl get resourcebinding shop-virtualservice -o jsonpath='{{.status.aggregatedStatus}}'
    kubectl get virtualservice shop -o jsonpath='{{.status}}'
    kubectl --kubeconfig {member} patch virtualservice shop --type merge -p '{{"status":{{"state":"Pending"}}}}'
    kubectl edit resourceinterpretercustomization virtualservices
    kubectl get events
    vitals status -A
    vitals explain virtualservice/shop
    curl http://{metrics}/metrics"#,
        control_plane = control_plane.display(),
        member = member.display(),
        metrics = vitals.metrics_address(),
    );
}
