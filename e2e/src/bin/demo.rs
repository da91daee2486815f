//! `make demo`: two faults that Karmada leaves in a fleet, and Vitals curing them.

use std::{env, thread, time::Instant};

use serde_json::json;
use vitals_e2e::{
    Customization, Fleet, MEMBER2, Reapply, Server, VIRTUAL_SERVICE, Vitals, Workload, binary, eventually,
};

const LIST_STATES: &str = r"local states = {}
for _, item in ipairs(items or {}) do
  states[item.clusterName] = item.status and item.status.state
end
template.status = {states = states}";

fn main() {
    step("Starting etcd and three API servers on loopback: a control plane, member1 and member2");
    let fleet = Fleet::lease();

    step("Propagating the VirtualService shop, whose CRD has no status subresource, and customizing its kind");
    let mut template = VIRTUAL_SERVICE.named("shop");
    template["spec"] = json!({"domains": ["shop.example.com"]});
    let shop = fleet.propagate(&template, [json!({"state": "Accepted"}), json!({"state": "Rejected"})]);
    customize(&fleet, "return true");
    shop.reflect_as_karmada("Healthy");
    let _karmada = shop.keep_reapplying(Reapply::RetainingStatus);

    step("Editing the health script, with no Vitals");
    customize(&fleet, r#"return object.status.state == "Accepted""#);
    show(&shop);
    println!("\n    This is where Karmada leaves it: member2 is still Healthy, and the template has no status.");

    step("Asking why: vitals explain virtualservice/shop");
    explain(&fleet);

    step("Starting vitals run --replace=workStatus,bindingStatus");
    let vitals = fleet.vitals().replacing_both().start();
    shop.wait_for_health(["Healthy", "Unhealthy"]);
    eventually("the template's status", || !shop.template.status().is_null());
    show(&shop);

    step("Editing the health script again, and touching nothing else");
    let edited = Instant::now();
    customize(&fleet, r#"return object.status.state == "Pending""#);
    shop.wait_for_health(["Unhealthy", "Unhealthy"]);
    let took = edited.elapsed();
    show(&shop);
    println!("\n    The binding had changed within {:.1} s.", took.as_secs_f64().max(0.1));

    step("Checking that nothing is written at rest");
    fleet.assert_settled();

    if env::args().any(|argument| argument == "--keep") {
        suggest_commands(&fleet, &vitals);
        loop {
            thread::park();
        }
    }
    step("Stopping Vitals and the fleet. `make demo KEEP=1` leaves them up");
    vitals.stop();
}

fn step(title: &str) {
    println!("\n==> {title}");
}

fn customize(fleet: &Fleet, health: &str) {
    let scripts = Customization::new("virtualservices", VIRTUAL_SERVICE).retain_status().aggregate(LIST_STATES);
    fleet.customize(scripts.health(health));
    println!("    function InterpretHealth(object) {health} end");
}

fn show(shop: &Workload) {
    println!("\n    {:<10}{:<12}HEALTH ON THE BINDING", "CLUSTER", "STATE");
    for (placement, health) in shop.placements().iter().zip(shop.health()) {
        let state = placement.member.at("/status/state");
        println!("    {:<10}{:<12}{health}", placement.cluster, state.as_str().unwrap_or_default());
    }
    let status = shop.template.status();
    println!("    Status of the template: {}", if status.is_null() { "none".to_owned() } else { status.to_string() });
}

fn explain(fleet: &Fleet) {
    let output = fleet.cli(["explain", "virtualservice/shop"]);
    println!();
    for line in output.stdout.lines() {
        println!("{}", format!("    {line}").trim_end());
    }
    let found = ["StaleSinceEdit", "NoStatusSubresource"].iter().all(|cause| output.stdout.contains(cause));
    assert!(found, "explain missed a fault: {}", output.stderr);
}

fn suggest_commands(fleet: &Fleet, vitals: &Vitals) {
    let [control_plane, member] = [fleet.control_plane(), fleet.member(MEMBER2)].map(Server::admin_kubeconfig);
    let programs = [binary(), vitals_e2e::tool("kubectl")];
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
    vitals explain virtualservice/shop
    curl http://{metrics}/metrics"#,
        control_plane = control_plane.display(),
        member = member.display(),
        metrics = vitals.metrics_address(),
    );
}
